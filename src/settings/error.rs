//! The error of reading a TOML value into a settings type, worded for the person who wrote the file.
//!
//! serde builds each kind of error through a method of [`serde::de::Error`]. The default methods speak of Rust's
//! fields, variants and types, so each is replaced here.

use std::fmt::Display;
use std::ops::Range;

use serde::de::{Expected, Unexpected};

use super::suggest::unknown;

/// What is wrong with a key or value, and where.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct SettingError {
    pub message: String,
    /// The bytes of the file to blame. It is `None` until [`Self::or_at`] supplies it.
    pub span: Option<Range<usize>>,
}

impl SettingError {
    pub fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), span: None }
    }

    /// The error for a value that is not `wanted`, which is a phrase such as "a number".
    pub fn expected(wanted: impl Display) -> Self {
        Self::new(format_args!("expected {wanted}"))
    }

    /// Blames `span`, unless a value nested inside it has been blamed already.
    pub fn or_at(mut self, span: Range<usize>) -> Self {
        self.span.get_or_insert(span);
        self
    }
}

impl serde::de::Error for SettingError {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(message)
    }

    // `TomlDeserializer` checks a value's kind before serde's own types see it. These three errors therefore come
    // only from the project's visitors, whose `wanted` is in plain words.
    fn invalid_type(_: Unexpected, wanted: &dyn Expected) -> Self {
        Self::expected(wanted)
    }

    fn invalid_value(_: Unexpected, wanted: &dyn Expected) -> Self {
        Self::expected(wanted)
    }

    fn invalid_length(_: usize, wanted: &dyn Expected) -> Self {
        Self::expected(wanted)
    }

    fn unknown_variant(name: &str, choices: &'static [&'static str]) -> Self {
        Self::new(unknown("choice", name, choices.iter().copied()))
    }

    fn unknown_field(name: &str, keys: &'static [&'static str]) -> Self {
        Self::new(unknown("key", name, keys.iter().copied()))
    }

    fn missing_field(key: &'static str) -> Self {
        Self::new(format_args!("the key `{key}` is missing"))
    }

    fn duplicate_field(key: &'static str) -> Self {
        Self::new(format_args!("the key `{key}` is given twice"))
    }
}
