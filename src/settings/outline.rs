//! Which key is at which place in a TOML file.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub type Value<'a> = Spanned<DeValue<'a>>;

/// Calls `meet` with every value at any depth, and the keys that lead to it.
pub fn visit<'a>(table: &'a DeTable, meet: &mut impl FnMut(&[&'a str], &Value)) {
    fn descend<'a>(value: &'a Value, keys: &mut Vec<&'a str>, meet: &mut impl FnMut(&[&'a str], &Value)) {
        meet(keys, value);
        match value.get_ref() {
            DeValue::Array(items) => items.iter().for_each(|item| descend(item, keys, meet)),
            DeValue::Table(table) => entries(table, keys, meet),
            _ => {}
        }
    }
    fn entries<'a>(table: &'a DeTable, keys: &mut Vec<&'a str>, meet: &mut impl FnMut(&[&'a str], &Value)) {
        for (key, value) in table {
            keys.push(key.get_ref());
            descend(value, keys, meet);
            keys.pop();
        }
    }
    entries(table, &mut Vec::new(), meet);
}

/// The keys that lead to the smallest value around `span`.
pub fn keys_at<'a>(table: &'a DeTable, span: &Range<usize>) -> Vec<&'a str> {
    let (mut smallest, mut found) = (usize::MAX, Vec::new());
    visit(table, &mut |keys, value| {
        let own = value.span();
        if own.start <= span.start && span.end <= own.end && own.len() <= smallest {
            (smallest, found) = (own.len(), keys.to_vec());
        }
    });
    found
}

/// The table whose own span is `span`, at or below `value`.
pub fn table_at<'a, 'text>(value: &'a mut Value<'text>, span: &Range<usize>) -> Option<&'a mut DeTable<'text>> {
    let is_it = value.span() == *span;
    match value.get_mut() {
        DeValue::Table(table) => {
            if is_it {
                return Some(table);
            }
            table.iter_mut().find_map(|(_, value)| table_at(value, span))
        }
        DeValue::Array(items) => items.iter_mut().find_map(|item| table_at(item, span)),
        _ => None,
    }
}
