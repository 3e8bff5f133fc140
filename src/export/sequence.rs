//! Pictures as numbered PNG files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use image::{ImageFormat, RgbaImage};

use crate::io::files;

pub fn save_picture(picture: &RgbaImage, path: &Path) -> Result<()> {
    let failed = || format!("cannot write {}", path.display());
    crate::io::write_whole(path, |file| picture.write_to(file, ImageFormat::Png).with_context(failed))
}

/// Files whose names differ only in a number.
#[derive(Debug)]
pub struct Sequence {
    pattern: PathBuf,
    /// What the name has before the number, and after it.
    round: [String; 2],
    digits: usize,
}

impl Sequence {
    /// If the file's name has a place for the number: `####` or `%04d`.
    pub fn of(pattern: &Path) -> Option<Self> {
        let name = pattern.file_name()?.to_str()?;
        let (before, digits, after) = printf_place(name).or_else(|| hashes(name))?;
        Some(Self { pattern: pattern.to_owned(), round: [before, after].map(str::to_owned), digits })
    }

    pub fn path(&self, frame: usize) -> PathBuf {
        let Self { pattern, round: [before, after], digits } = self;
        pattern.with_file_name(format!("{before}{frame:0digits$}{after}"))
    }

    pub fn save(&self, frame: usize, picture: &RgbaImage) -> Result<()> {
        let folder = files::folder_of(&self.pattern);
        std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        save_picture(picture, &self.path(frame))
    }
}

fn printf_place(name: &str) -> Option<(&str, usize, &str)> {
    let (before, rest) = name.rsplit_once('%')?;
    let (digits, after) = rest.split_once('d')?;
    Some((before, if digits.is_empty() { 1 } else { digits.parse::<u8>().ok()?.into() }, after))
}

/// A run that a digit follows is part of a name, as in `take #2.png`.
fn hashes(name: &str) -> Option<(&str, usize, &str)> {
    let (rest, after) =
        name.rsplit_once('#').filter(|(_, after)| !after.starts_with(|next: char| next.is_ascii_digit()))?;
    let before = rest.trim_end_matches('#');
    Some((before, rest.len() - before.len() + 1, after))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_number_takes_the_place_of_hashes_or_a_printf_field() {
        let name = |pattern: &str| Sequence::of(Path::new(pattern)).map(|sequence| sequence.path(12));
        for (pattern, expected) in
            [("a#/b-####.png", "a#/b-0012.png"), ("%03d.png", "012.png"), ("#1-%d.png", "#1-12.png")]
        {
            assert_eq!(name(pattern), Some(expected.into()));
        }
        assert_eq!(["##/me.png", "take #2.png", "100% good.png"].map(name), [None, None, None]);
    }
}
