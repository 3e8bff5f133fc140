//! Help with a name that does not exist: the name that was probably meant, or else a list of the valid ones.

/// The most names that one message lists. It is enough to list all the keys of any table in a scene.
const MAX_LISTED: usize = 24;

/// All of `options`, sorted so that the one most like `word` comes first. Case is ignored.
pub fn nearest<'a>(word: &str, options: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let word = word.to_lowercase();
    // The first score rewards shared pairs of letters in any order, and the second rewards needing few edits.
    let likeness = |option: &str| {
        let option = option.to_lowercase();
        strsim::sorensen_dice(&word, &option) + strsim::normalized_damerau_levenshtein(&word, &option)
    };
    let mut ranked: Vec<_> = options.into_iter().map(|option| (likeness(option), option)).collect();
    ranked.sort_by(|(first, _), (second, _)| second.total_cmp(first));
    ranked.into_iter().map(|(_, option)| option).collect()
}

/// The message "there is no KIND called NAME", followed by the option that was probably meant. If no option is close
/// to `name`, the message lists the options instead.
pub fn unknown<'a>(kind: &str, name: &str, options: impl IntoIterator<Item = &'a str>) -> String {
    let mut seen = std::collections::BTreeSet::new();
    let options: Vec<&str> = options.into_iter().filter(|option| !option.is_empty() && seen.insert(*option)).collect();
    let advice = match probably_meant(name, &options) {
        Some(best) => format!("; did you mean `{best}`?"),
        None if options.is_empty() => String::new(),
        None => format!("; expected {}", list_of_options(&options)),
    };
    format!("there is no {kind} called `{name}`{advice}")
}

/// `options` as a phrase, such as "`a`, `b` or `c`". A long list is cut short, and ends with how many are left out.
pub(super) fn list_of_options(options: &[&str]) -> String {
    let mut listed: Vec<String> = options.iter().take(MAX_LISTED).map(|option| format!("`{option}`")).collect();
    if options.len() > MAX_LISTED {
        listed.push(format!("{} more", options.len() - MAX_LISTED));
    }
    let last = listed.pop().unwrap_or_default();
    if listed.is_empty() { last } else { format!("{} or {last}", listed.join(", ")) }
}

/// The option that someone who wrote `word` most likely meant, or `None` if no option is close to it.
fn probably_meant<'a>(word: &str, options: &[&'a str]) -> Option<&'a str> {
    let sorted_letters = |text: &str| {
        let mut letters: Vec<char> = text.to_lowercase().chars().collect();
        letters.sort_unstable();
        letters
    };
    let close_options = nearest(word, options.iter().copied().filter(|option| is_close(word, option)));
    // An option with the same letters in another order wins. `nearest` alone would answer `Haed` with `Hand`.
    let same_letters = close_options.iter().find(|option| sorted_letters(option) == sorted_letters(word));
    same_letters.or(close_options.first()).copied()
}

/// Whether someone who wrote `word` could well have meant `option`. Case is ignored.
fn is_close(word: &str, option: &str) -> bool {
    /// A shorter fragment than this occurs in too many names by chance.
    const SHORTEST_FRAGMENT: usize = 3;
    /// The share of letter pairs that two names have in common when one has the other's words in another order.
    const LEAST_SHARED_PAIRS: f64 = 0.7;
    let word = word.to_lowercase();
    let option = option.to_lowercase();
    let longer_length = word.chars().count().max(option.chars().count());
    let shorter_length = word.chars().count().min(option.chars().count());

    // A typo changes one letter, or up to a third of the letters of a longer name, but never all of them.
    let edits = strsim::damerau_levenshtein(&word, &option);
    let is_typo = edits <= (longer_length / 3).max(1) && edits < longer_length;
    // For example, `yaw` for `yaw_degrees`.
    let is_fragment = shorter_length >= SHORTEST_FRAGMENT && (option.contains(&word) || word.contains(&option));
    // For example, `trigger_left` for `left_trigger`.
    let is_reordered = strsim::sorensen_dice(&word, &option) >= LEAST_SHARED_PAIRS;
    is_typo || is_fragment || is_reordered
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_miss_is_answered_with_the_name_that_was_meant() {
        let options =
            ["fit", "walk", "left_trigger", "left_grip", "Head", "Hand", "speed", "told", "x", "yaw_degrees", "color"];
        for (written, meant) in [
            ("fitt", "fit"),
            ("wlk", "walk"),
            ("left_triger", "left_trigger"),
            ("trigger_left", "left_trigger"),
            ("Haed", "Head"),
            ("HEAD", "Head"),
            ("sped", "speed"),
            ("tolled", "told"),
            ("xx", "x"),
            ("yaw", "yaw_degrees"),
            ("colour", "color"),
        ] {
            let expected = format!("there is no key called `{written}`; did you mean `{meant}`?");
            assert_eq!(unknown("key", written, options), expected);
        }
    }

    #[test]
    fn a_name_like_no_other_is_answered_with_the_valid_ones() {
        assert_eq!(unknown("clip", "z", ["x", "y", "x", ""]), "there is no clip called `z`; expected `x` or `y`");
        assert_eq!(unknown("clip", "dance", ["idle"]), "there is no clip called `dance`; expected `idle`");
        assert_eq!(unknown("clip", "dance", []), "there is no clip called `dance`");
        let many: Vec<String> = (1..=100).map(|number| format!("take{number}")).collect();
        assert!(unknown("clip", "dance", many.iter().map(String::as_str)).ends_with("`take24` or 76 more"));
    }
}
