//! Walking a parsed TOML file, and finding which key is at a given place in its text.

use std::ops::Range;

use toml::Spanned;
use toml::de::DeValue;

/// One value of a TOML file, at any depth.
pub struct OutlineEntry<'a, 'walk> {
    /// The keys that lead to the value, outermost first. The items of a list have the keys of the list.
    pub keys: &'walk [Spanned<&'a str>],
    pub value: &'a Spanned<DeValue<'a>>,
}

/// Calls `visit` with `root` and every value inside it, each before its contents.
pub fn walk<'a>(root: &'a Spanned<DeValue<'a>>, visit: &mut impl FnMut(OutlineEntry<'a, '_>)) {
    descend(root, &mut Vec::new(), visit);
}

fn descend<'a>(
    value: &'a Spanned<DeValue<'a>>,
    keys: &mut Vec<Spanned<&'a str>>,
    visit: &mut impl FnMut(OutlineEntry<'a, '_>),
) {
    visit(OutlineEntry { keys, value });
    match value.get_ref() {
        DeValue::Array(items) => {
            for item in items {
                descend(item, keys, visit);
            }
        }
        DeValue::Table(table) => {
            for (key, inner) in table {
                keys.push(Spanned::new(key.span(), key.get_ref()));
                descend(inner, keys, visit);
                keys.pop();
            }
        }
        _ => {}
    }
}

/// The path of keys, outermost first, to the place `span`, which is a range of bytes in the file.
///
/// Values nest, so `span` may lie inside several, such as a table and a number in that table. Of all the keys and
/// values whose text encloses `span`, the one with the shortest text is chosen. If none does, the path is empty.
pub fn keys_at<'a>(root: &'a Spanned<DeValue<'a>>, span: &Range<usize>) -> Vec<&'a str> {
    let mut smallest_length = usize::MAX;
    let mut found = Vec::new();
    walk(root, &mut |entry| {
        let key_span = entry.keys.last().map(Spanned::span);
        for candidate in [key_span, Some(entry.value.span())].into_iter().flatten() {
            let contains_span = candidate.start <= span.start && span.end <= candidate.end;
            if contains_span && candidate.len() <= smallest_length {
                smallest_length = candidate.len();
                found = entry.keys.iter().map(|key| *key.get_ref()).collect();
            }
        }
    });
    found
}
