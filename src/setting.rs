//! Checks that settings pass as they are read, so that a mistake is reported at its line.

use glam::{Vec2, Vec3};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// Something made of numbers that can each be checked.
pub trait Numbers {
    fn all(&self, test: &dyn Fn(f32) -> bool) -> bool;
}

impl Numbers for f32 {
    fn all(&self, test: &dyn Fn(f32) -> bool) -> bool {
        test(*self)
    }
}

impl<const N: usize> Numbers for [f32; N] {
    fn all(&self, test: &dyn Fn(f32) -> bool) -> bool {
        self.iter().copied().all(test)
    }
}

impl Numbers for Vec2 {
    fn all(&self, test: &dyn Fn(f32) -> bool) -> bool {
        self.to_array().all(test)
    }
}

impl Numbers for Vec3 {
    fn all(&self, test: &dyn Fn(f32) -> bool) -> bool {
        self.to_array().all(test)
    }
}

impl<T: Numbers> Numbers for Option<T> {
    fn all(&self, test: &dyn Fn(f32) -> bool) -> bool {
        self.iter().all(|value| value.all(test))
    }
}

impl<K, T: Numbers> Numbers for std::collections::BTreeMap<K, T> {
    fn all(&self, test: &dyn Fn(f32) -> bool) -> bool {
        self.values().all(|value| value.all(test))
    }
}

macro_rules! ranges {
    ($($(#[$doc:meta])* $name:ident: $low:literal ..= $high:literal,)*) => {$(
        $(#[$doc])*
        pub fn $name<'de, D: Deserializer<'de>, T: Deserialize<'de> + Numbers>(input: D) -> Result<T, D::Error> {
            let value = T::deserialize(input)?;
            if value.all(&|number| ($low..=$high).contains(&number)) {
                Ok(value)
            } else {
                Err(D::Error::custom(format_args!("expected a number from {} to {}", $low, $high)))
            }
        }
    )*};
}

ranges! {
    /// A weight, or a part of a colour.
    share: 0.0..=1.0,
    /// What a length is multiplied by.
    factor: 0.1..=10.0,

    /// A small correction, in metres.
    offset: -2.0..=2.0,
    /// A person's height or arm span, in metres.
    stature: 0.5..=2.8,
    /// The size of a thing, in metres.
    extent: 0.001..=10000.0,
    /// A speed, time or brightness.
    amount: 0.0..=1000.0,
    /// A position, or any other number that may be negative.
    signed: -100000.0..=100000.0,
    degrees: -360.0..=360.0,
    /// A sound's level, from that of the loudest.
    decibels: -100.0..=0.0,
}

/// What a picture's width and height are multiplied by, or `None` for `"auto"`.
pub fn resolution<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f32>, D::Error> {
    let value = toml::Value::deserialize(input)?;
    match value.as_float().or(value.as_integer().map(|whole| whole as f64)) {
        Some(scale) if (0.1..=2.0).contains(&scale) => Ok(Some(scale as f32)),
        None if value.as_str() == Some("auto") => Ok(None),
        _ => Err(D::Error::custom("expected a number from 0.1 to 2, or \"auto\"")),
    }
}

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
