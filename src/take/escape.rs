//! Writing paths and settings into a take's comments, so that they survive being opened and saved in a spreadsheet.
//!
//! A spreadsheet treats commas, semicolons, tabs and quotation marks as CSV syntax, so those are percent-encoded.

use std::fmt::Write;

use percent_encoding::percent_decode_str;
use toml::Value;

/// Percent-encodes what a spreadsheet would alter, and any byte that is not UTF-8. Letters stay as they are.
pub fn escape(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for letter in chunk.valid().chars() {
            if letter.is_ascii_control() || "%,;\"".contains(letter) {
                let _ = write!(text, "%{:02X}", u32::from(letter));
            } else {
                text.push(letter);
            }
        }
        for byte in chunk.invalid() {
            let _ = write!(text, "%{byte:02X}");
        }
    }
    text
}

pub fn unescape(text: &str) -> Vec<u8> {
    percent_decode_str(text).collect()
}

/// A setting's value as a take's comment gives it. Simple values need no commas or quotation marks, as in `42.0`,
/// `snap` and `[0.1 0.0 -0.03]`. Anything else is written as TOML.
pub fn write_value(value: &Value) -> String {
    if let Some(word) = as_word(value) {
        return word;
    }
    let words: Option<Vec<String>> = value.as_array().and_then(|items| items.iter().map(as_word).collect());
    match words {
        Some(words) => format!("[{}]", words.join(" ")),
        None => value.to_string(),
    }
}

/// Reads what [`write_value`] wrote. It also reads a list of numbers without brackets, as takes in format 1 have.
pub fn read_value(text: &str) -> Value {
    if let Ok(value) = text.parse() {
        return value;
    }
    let in_brackets = text.strip_prefix('[').and_then(|text| text.strip_suffix(']'));
    let words: Vec<Value> = in_brackets.unwrap_or(text).split_whitespace().map(read_word).collect();
    if in_brackets.is_some() || words.len() > 1 && !words.iter().any(Value::is_str) {
        words.into()
    } else {
        read_word(text)
    }
}

/// The value as one word, if it reads back the same without quotation marks.
fn as_word(value: &Value) -> Option<String> {
    match value {
        Value::Integer(_) | Value::Float(_) | Value::Boolean(_) => Some(value.to_string()),
        Value::String(word) => {
            let is_plain = word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
            (is_plain && !word.is_empty() && read_word(word) == *value).then(|| word.clone())
        }
        _ => None,
    }
}

/// A number, which a spreadsheet may have given a decimal comma, or `true` or `false`, or else text.
fn read_word(word: &str) -> Value {
    word.replace(',', ".").parse().unwrap_or_else(|_| word.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_value_reads_back() {
        let values = "[1, 2.0, -1e-9, true, 'snap', 'true', '42', '0x1', '', 'Left Arm, 50%', [], [1], ['key_w'], \
                      ['a', 'b c'], [0.1, 0, -3], { a = [{ b = 'c' }] }]";
        for value in values.parse::<Value>().unwrap().as_array().unwrap() {
            let written = escape(write_value(value).as_bytes());
            assert!(!written.contains([',', ';', '"']), "{written}");
            assert_eq!(&read_value(str::from_utf8(&unescape(&written)).unwrap()), value);
        }
    }
}
