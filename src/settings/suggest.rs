//! Suggestions for a misspelt name.

/// The options most like `word`, best first.
pub fn nearest<'a>(word: &str, options: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let word = word.to_lowercase();
    let likeness = |option: &str| {
        let option = option.to_lowercase();
        strsim::sorensen_dice(&word, &option) + strsim::normalized_damerau_levenshtein(&word, &option)
    };
    let mut ranked: Vec<_> = options.into_iter().map(|option| (likeness(option), option)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().map(|(_, option)| option).collect()
}

/// "there is no KIND called NAME", with the likeliest alternative.
pub fn unknown<'a>(kind: &str, name: &str, options: impl IntoIterator<Item = &'a str>) -> String {
    let hint = nearest(name, options).first().map(|best| format!("; did you mean `{best}`?")).unwrap_or_default();
    format!("there is no {kind} called `{name}`{hint}")
}
