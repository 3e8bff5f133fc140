//! Writes pictures as numbered PNG files, and decides which file names ask for that.
//!
//! A name asks for a sequence if it has a placeholder for the frame number:
//!
//! - A padded placeholder, such as `####` or `%04d`, counts anywhere in the name.
//! - A short one, `#` or `%d`, also occurs in ordinary names. It counts only directly before `.`, `_` or `-`, and not
//!   where it reads as a percentage (`100%d`) or as a sharp after a lone letter (`C#`).

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use image::RgbaImage;

use super::save_picture;
use crate::io::files;

/// A short placeholder must be followed by one of these.
const SEPARATORS: [char; 3] = ['.', '_', '-'];

/// A set of files whose names differ only in a frame number.
#[derive(Debug)]
pub struct Sequence {
    /// The path as it was given, with its placeholder.
    pattern: PathBuf,
    /// The part of the file name before the number.
    prefix: String,
    /// The part of the file name after the number.
    suffix: String,
    /// The number is padded with zeros to this many digits.
    digits: usize,
}

/// The place for the frame number in a file name.
struct Placeholder {
    /// The bytes of the name that the number replaces.
    bytes: Range<usize>,
    digits: usize,
}

impl Sequence {
    /// The sequence that `pattern` asks for, or `None` if its file name is an ordinary one. Of several placeholders,
    /// the last printf field is used, or else the last run of hashes.
    pub fn of(pattern: &Path) -> Option<Self> {
        let name = pattern.file_name()?.to_str()?;
        let printf = name.rmatch_indices('%').find_map(|(percent, _)| printf_field(name, percent));
        let hashes = || name.rmatch_indices('#').find_map(|(hash, _)| run_of_hashes(name, hash));
        let Placeholder { bytes, digits } = printf.or_else(hashes)?;
        let prefix = name[..bytes.start].to_owned();
        let suffix = name[bytes.end..].to_owned();
        Some(Self { pattern: pattern.to_owned(), prefix, suffix, digits })
    }

    /// The path of the picture with the number `frame`.
    pub fn path(&self, frame: usize) -> PathBuf {
        let Self { pattern, prefix, suffix, digits } = self;
        pattern.with_file_name(format!("{prefix}{frame:0digits$}{suffix}"))
    }

    /// Writes one picture, and creates the sequence's folder if it is missing.
    pub fn save(&self, frame: usize, picture: &RgbaImage) -> Result<()> {
        let folder = files::folder_of(&self.pattern);
        std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        save_picture(picture, &self.path(frame))
    }
}

/// The placeholder, if any, that starts with the `%` at byte `percent` of `name`.
fn printf_field(name: &str, percent: usize) -> Option<Placeholder> {
    let (width, after) = name[percent + 1..].split_once('d')?;
    if !width.chars().all(is_digit) {
        return None;
    }
    let digits = if width.is_empty() { 1 } else { usize::from(width.parse::<u8>().ok()?) };
    let is_padded = width.starts_with('0');
    let is_percentage = name[..percent].ends_with(is_digit);
    let counts = is_padded || (after.starts_with(SEPARATORS) && !is_percentage);
    counts.then(|| Placeholder { bytes: percent..name.len() - after.len(), digits })
}

/// The placeholder, if any, that ends with the `#` at byte `last_hash` of `name`.
fn run_of_hashes(name: &str, last_hash: usize) -> Option<Placeholder> {
    let before = name[..last_hash].trim_end_matches('#');
    let after = &name[last_hash + 1..];
    let bytes = before.len()..last_hash + 1;
    let counts = if bytes.len() > 1 {
        // A run ends only at its last hash. Hashes before a digit are a number sign, as in `take ##2.png`.
        !after.starts_with(|next| next == '#' || is_digit(next))
    } else {
        let letters_before = before.chars().rev().take_while(|letter| letter.is_alphabetic()).count();
        after.starts_with(SEPARATORS) && letters_before != 1
    };
    counts.then(|| Placeholder { digits: bytes.len(), bytes })
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path_of_frame_12(pattern: &str) -> Option<PathBuf> {
        Sequence::of(Path::new(pattern)).map(|sequence| sequence.path(12))
    }

    #[test]
    fn the_number_takes_the_place_of_hashes_or_a_printf_field() {
        for (pattern, expected) in [
            ("a#/b-####.png", "a#/b-0012.png"),
            ("%03d.png", "012.png"),
            ("#1-%d.png", "#1-12.png"),
            ("frame%d.png", "frame12.png"),
            ("frame%3d.png", "frame012.png"),
            ("%d_left.png", "12_left.png"),
            ("frame_#.png", "frame_12.png"),
            ("frame#.png", "frame12.png"),
            ("frames/#.png", "frames/12.png"),
            ("take2%04dleft.png", "take20012left.png"),
            ("%04d 50%done.png", "0012 50%done.png"),
            ("### C# demo.png", "012 C# demo.png"),
        ] {
            assert_eq!(path_of_frame_12(pattern), Some(expected.into()), "{pattern}");
        }
    }

    #[test]
    fn an_ordinary_name_is_one_picture() {
        let percents = ["50%done.png", "100%d.png", "100% good.png", "my%20dog.png", "a%dog.png", "%.png"];
        let hashes = ["C# demo.png", "C#.png", "in F#-minor.png", "take #2.png", "take ###2.png", "#tag.png"];
        for name in percents.into_iter().chain(hashes).chain(["##/me.png"]) {
            assert_eq!(path_of_frame_12(name), None, "{name}");
        }
    }
}
