//! A short hash of a file's content, by which a take tells that its avatar or scene has changed.

use std::fmt;
use std::str::FromStr;

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A 64-bit XXH3 hash, written as `xxh3-` and 16 hexadecimal digits. Takes store it, so the algorithm is fixed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fingerprint(u64);

const PREFIX: &str = "xxh3-";

impl Fingerprint {
    pub fn of(bytes: &[u8]) -> Self {
        Self::default().followed_by(bytes)
    }

    /// The fingerprint of a TOML file's keys and values, which its comments, layout and encoding do not affect.
    pub fn of_table(table: &toml::Table) -> Self {
        Self::of(&serde_json::to_vec(table).expect("every key of a TOML table is text"))
    }

    /// Extends the fingerprint to cover `bytes` too, by hashing them with the present value as the seed.
    pub fn followed_by(self, bytes: &[u8]) -> Self {
        Self(xxh3_64_with_seed(bytes, self.0))
    }

    /// Combines two fingerprints into one. Their order matters.
    pub fn and(self, other: Self) -> Self {
        self.followed_by(&other.0.to_le_bytes())
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{PREFIX}{:016x}", self.0)
    }
}

impl FromStr for Fingerprint {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(text.trim_start_matches(PREFIX), 16).map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_plain_xxh3_and_reads_back() {
        let empty = Fingerprint::of(b"");
        assert_eq!(empty.to_string(), "xxh3-2d06800538d394c2");
        assert_eq!(empty.to_string().parse(), Ok(empty));
    }
}
