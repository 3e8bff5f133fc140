//! A serde deserializer over parsed TOML, which says in plain words what kind of value was expected.
//!
//! A type tells a deserializer what it wants by the method that it calls: `f32` calls `deserialize_f32`, a struct calls
//! `deserialize_struct`, and so on. The toml crate's deserializer ignores that hint and lets the type complain in
//! Rust's words. This one checks the value against the hint first.

use std::ops::Range;

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use toml::Spanned;
use toml::de::{DeInteger, DeValue};

use super::error::SettingError;
use super::suggest::list_of_options;

type Result<T> = std::result::Result<T, SettingError>;

/// Whether `name` is one of the private names by which `toml::Spanned` asks for a value's place in the file.
pub fn is_spanned_name(name: &str) -> bool {
    name.starts_with("$__serde_spanned")
}

/// One key or value of a TOML file, ready to be read as a Rust type.
#[derive(Clone)]
pub struct TomlDeserializer<'a> {
    value: &'a DeValue<'a>,
    /// The bytes of the file that hold the value.
    span: Range<usize>,
}

impl<'a> TomlDeserializer<'a> {
    pub fn new(value: &'a Spanned<DeValue<'a>>) -> Self {
        Self { value: value.get_ref(), span: value.span() }
    }

    /// Reads the value as the type that `seed` stands for, and blames the value for any error that has no place yet.
    fn read<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        let span = self.span.clone();
        seed.deserialize(self).map_err(|error| error.or_at(span))
    }

    /// Gives the value to `visitor` if it `fits`, and otherwise says that `wanted` was expected.
    fn visit_if<'de, V: Visitor<'de>>(self, fits: bool, wanted: &str, visitor: V) -> Result<V::Value> {
        if fits { self.deserialize_any(visitor) } else { Err(SettingError::expected(wanted)) }
    }

    fn is_number(&self) -> bool {
        self.value.is_float() || self.value.is_integer()
    }

    fn is_list_of_length(&self, length: usize) -> bool {
        self.value.as_array().is_some_and(|items| items.len() == length)
    }
}

/// Defines the `deserialize_*` method of each integer type.
macro_rules! whole_numbers {
    ($($method:ident: $integer:ty),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            let Some(integer) = self.value.as_integer() else {
                return Err(SettingError::expected("a whole number"));
            };
            let number = parse_integer(integer)?;
            if number < i128::from(<$integer>::MIN) {
                return Err(SettingError::expected(format_args!("a whole number, {} or more", <$integer>::MIN)));
            }
            if number > i128::from(<$integer>::MAX) {
                return Err(SettingError::expected(format_args!("a whole number, {} or less", <$integer>::MAX)));
            }
            self.deserialize_any(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for TomlDeserializer<'_> {
    type Error = SettingError;

    /// Gives `visitor` the value as whatever kind it is.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.value {
            DeValue::String(text) => visitor.visit_str(text),
            DeValue::Boolean(flag) => visitor.visit_bool(*flag),
            DeValue::Integer(integer) => {
                let number = parse_integer(integer)?;
                match i64::try_from(number) {
                    Ok(signed) => visitor.visit_i64(signed),
                    Err(_) => visitor.visit_u64(number.try_into().map_err(|_| too_many_digits())?),
                }
            }
            DeValue::Float(float) => {
                visitor.visit_f64(float.as_str().parse().map_err(|_| SettingError::expected("a number"))?)
            }
            DeValue::Datetime(_) => Err(SettingError::new("no setting takes a date or a time; put text in quotes")),
            DeValue::Array(items) => visitor.visit_seq(ListItems { remaining: items.iter() }),
            DeValue::Table(table) => visitor.visit_map(TableEntries { remaining: table.iter(), value: None }),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let fits = self.value.is_bool();
        self.visit_if(fits, "true or false", visitor)
    }

    whole_numbers!(deserialize_u8: u8, deserialize_u16: u16, deserialize_u32: u32, deserialize_u64: u64);
    whole_numbers!(deserialize_i8: i8, deserialize_i16: i16, deserialize_i32: i32, deserialize_i64: i64);

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let fits = self.is_number();
        self.visit_if(fits, "a number", visitor)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let fits = self.value.is_str();
        self.visit_if(fits, "text in quotes", visitor)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    /// TOML has no null, so an optional value that is written is always present.
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let fits = self.value.is_array();
        self.visit_if(fits, "a list", visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        let fits = self.is_list_of_length(length);
        self.visit_if(fits, &format!("a list of {length} values"), visitor)
    }

    /// The only tuple structs in settings are glam's vectors and quaternions.
    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &'static str, length: usize, visitor: V) -> Result<V::Value> {
        let given = self.value.as_array().map_or(0, |items| items.len());
        // A list that is too long is only warned of, so that existing scenes which give a colour an alpha still open.
        if given > length {
            tracing::warn!("a setting has a list of {given} numbers and takes {length}, so the rest are ignored");
        }
        self.visit_if(given >= length, &format!("a list of {length} numbers"), visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let fits = self.value.is_table();
        self.visit_if(fits, "a table", visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        if is_spanned_name(name) {
            visitor.visit_map(SpannedFields { remaining: fields, inner: self })
        } else {
            self.deserialize_map(visitor)
        }
    }

    /// An enum in settings is a choice among names, and carries no data.
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        choices: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        match self.value.as_str() {
            Some(name) => visitor.visit_enum(name.into_deserializer()),
            None => Err(SettingError::expected(format_args!("{}, in quotes", list_of_options(choices)))),
        }
    }

    serde::forward_to_deserialize_any! { char bytes byte_buf unit unit_struct identifier ignored_any }
}

fn parse_integer(integer: &DeInteger) -> Result<i128> {
    i128::from_str_radix(integer.as_str(), integer.radix()).map_err(|_| too_many_digits())
}

fn too_many_digits() -> SettingError {
    SettingError::new("this number has too many digits")
}

/// Hands serde the items of a list, one at a time.
struct ListItems<'a> {
    remaining: std::slice::Iter<'a, Spanned<DeValue<'a>>>,
}

impl<'de> SeqAccess<'de> for ListItems<'_> {
    type Error = SettingError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.remaining.next().map(|item| TomlDeserializer::new(item).read(seed)).transpose()
    }
}

/// Hands serde the keys and values of a table, in turn.
struct TableEntries<'a> {
    remaining: toml::map::Iter<'a, Spanned<toml::de::DeString<'a>>, Spanned<DeValue<'a>>>,
    /// The value of the key that was handed over last.
    value: Option<&'a Spanned<DeValue<'a>>>,
}

impl<'de> MapAccess<'de> for TableEntries<'_> {
    type Error = SettingError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some((key, value)) = self.remaining.next() else { return Ok(None) };
        self.value = Some(value);
        // A key is read like a string value, so that it too can be a choice or keep its span.
        let key_text = DeValue::String(key.get_ref().as_ref().into());
        TomlDeserializer { value: &key_text, span: key.span() }.read(seed).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        TomlDeserializer::new(self.value.take().expect("serde asks for a key before its value")).read(seed)
    }
}

/// Hands a `toml::Spanned` the three fields that it asks for: its span's start, its span's end, and its value.
struct SpannedFields<'a> {
    /// The names of the fields whose values have not been handed over yet.
    remaining: &'static [&'static str],
    inner: TomlDeserializer<'a>,
}

impl<'de> MapAccess<'de> for SpannedFields<'_> {
    type Error = SettingError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.remaining.first().map(|name| seed.deserialize(BorrowedStrDeserializer::new(name))).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let name = self.remaining.split_off_first().expect("serde asks for a key before its value");
        if name.ends_with("start") {
            seed.deserialize(self.inner.span.start.into_deserializer())
        } else if name.ends_with("end") {
            seed.deserialize(self.inner.span.end.into_deserializer())
        } else {
            seed.deserialize(self.inner.clone())
        }
    }
}
