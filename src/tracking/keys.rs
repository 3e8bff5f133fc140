//! The keys that `[input]` can bind.

use std::fmt;

const NAMED: [&str; 8] = ["space", "shift", "enter", "backspace", "up", "down", "left", "right"];
const CHARACTERS: &str = "abcdefghijklmnopqrstuvwxyz0123456789";

/// A set of keys, each named for its place on a US keyboard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Keys(u64);

impl Keys {
    pub fn names() -> impl Iterator<Item = &'static str> {
        (0..CHARACTERS.len()).map(|at| &CHARACTERS[at..=at]).chain(NAMED)
    }

    /// The set of one key.
    pub fn named(name: &str) -> Option<Self> {
        Self::names().position(|known| known.eq_ignore_ascii_case(name)).map(|bit| Self(1 << bit))
    }

    pub fn set(&mut self, keys: Self, down: bool) {
        self.0 = if down { self.0 | keys.0 } else { self.0 & !keys.0 };
    }

    pub fn holds(self, keys: Self) -> bool {
        self.0 & keys.0 != 0
    }
}

/// The names, joined by `+`.
impl fmt::Display for Keys {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let held = Self::names().enumerate().filter(|(bit, _)| self.0 >> bit & 1 == 1);
        held.enumerate().try_for_each(|(nth, (_, name))| write!(out, "{}{name}", if nth == 0 { "" } else { "+" }))
    }
}

impl std::str::FromStr for Keys {
    type Err = ();

    fn from_str(names: &str) -> Result<Self, ()> {
        names.split('+').try_fold(Self(0), |keys, name| Ok(Self(keys.0 | Self::named(name).ok_or(())?.0)))
    }
}
