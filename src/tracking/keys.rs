//! The keyboard's keys that a scene's `[input]` table can bind, as a bit set.

use std::fmt;
use std::str::FromStr;

/// The keys whose name is the one character that they type.
const CHARACTER_KEYS: &str = "abcdefghijklmnopqrstuvwxyz0123456789";
const OTHER_KEYS: [&str; 8] = ["space", "shift", "enter", "backspace", "up", "down", "left", "right"];

/// A set of keys. Each key is named for what its position types on a US keyboard, whatever the user's layout is.
///
/// As text, such as in a take, a set is its keys' names joined by `+`: `w+shift`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Keys {
    /// There is a bit for each of [`Self::names`], starting from the lowest.
    bits: u64,
}

impl Keys {
    /// The name of every key that can be bound: the letters, the digits, and then the others.
    pub fn names() -> impl Iterator<Item = &'static str> {
        let characters = (0..CHARACTER_KEYS.len()).map(|index| &CHARACTER_KEYS[index..=index]);
        characters.chain(OTHER_KEYS)
    }

    /// The set that holds only the key called `name`, in upper or lower case. Returns `None` if there is no such key.
    pub fn named(name: &str) -> Option<Self> {
        let bit = Self::names().position(|known| known.eq_ignore_ascii_case(name))?;
        Some(Self { bits: 1 << bit })
    }

    /// Adds `keys` to the set if they are `down`, and otherwise removes them.
    pub fn set(&mut self, keys: Self, down: bool) {
        if down {
            self.bits |= keys.bits;
        } else {
            self.bits &= !keys.bits;
        }
    }

    pub fn contains_any(self, keys: Self) -> bool {
        self.bits & keys.bits != 0
    }
}

impl fmt::Display for Keys {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut separator = "";
        for (bit, name) in Self::names().enumerate() {
            if self.bits & (1 << bit) != 0 {
                write!(out, "{separator}{name}")?;
                separator = "+";
            }
        }
        Ok(())
    }
}

impl FromStr for Keys {
    type Err = ();

    /// Fails if any of the names is unknown or empty.
    fn from_str(text: &str) -> Result<Self, ()> {
        let mut keys = Self::default();
        for name in text.split('+') {
            let key = Self::named(name).ok_or(())?;
            keys.set(key, true);
        }
        Ok(keys)
    }
}
