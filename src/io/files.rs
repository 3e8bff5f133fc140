//! Reading and writing whole files, with messages that name the file.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::sniff;
use crate::io::limits::{self, Budget};

/// The true name of every file that has been opened, however deep in a scene or a model it was named.
static INPUTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Opens a file that someone has named, unless it is plainly something else. The caller names it in any error.
pub fn open(path: &Path) -> Result<File> {
    let metadata = path.metadata().map_err(|error| sniff::by_name(path).map_or(error.into(), |why| anyhow!(why)))?;
    ensure!(!metadata.is_dir(), "it is a folder; give a file in it");
    // Merely opening a pipe can wait for ever, and a device need never end.
    ensure!(metadata.is_file(), "it is a pipe or a device; save its data to a file and give that");
    let (mut file, mut start) = (File::open(path)?, Vec::new());
    (&file).take(sniff::START_BYTES).read_to_end(&mut start)?;
    if let Some(what) = sniff::by_content(path, &start) {
        bail!(what);
    }
    file.rewind()?;
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner).extend(path.canonicalize());
    Ok(file)
}

pub fn is_input(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|path| INPUTS.lock().unwrap_or_else(PoisonError::into_inner).contains(&path))
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    read_within(path, &limits::FILE.budget())
}

pub fn read_within(path: &Path, budget: &Budget) -> Result<Vec<u8>> {
    let read = || -> Result<_> {
        let file = open(path)?;
        let size = file.metadata()?.len();
        budget.spend(size)?;
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(size).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// For a file of settings, which is never large.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(decode_text(&read_within(path, &limits::TEXT.budget())?))
}

/// Fails if `text` has the mark that [`decode_text`] leaves in place of bytes that are not valid in their encoding.
pub fn check_encoding(text: &str) -> Result<()> {
    ensure!(
        !text.contains(char::REPLACEMENT_CHARACTER),
        "\"{text}\" has letters in another encoding than UTF-8, such as Windows-1252; save the file as UTF-8"
    );
    Ok(())
}

/// Decodes UTF-8 or UTF-16, with or without a byte order mark. Invalid bytes are harmless in a comment, so they are
/// marked and not refused: callers pass each piece of text that they use to [`check_encoding`].
pub fn decode_text(bytes: &[u8]) -> String {
    unmarked_encoding(bytes).decode(bytes).0.into_owned()
}

/// Our formats all begin with ASCII, which UTF-16 pads with zeros.
pub fn unmarked_encoding(start: &[u8]) -> &'static Encoding {
    match start {
        [1..=127, 0, ..] => UTF_16LE,
        [0, 1..=127, ..] => UTF_16BE,
        _ => UTF_8,
    }
}

/// Whether `path` starts as `C:` does, on any system.
pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}

/// The folder that `path` is in, which is "." for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The ending of `path` in lower case, or nothing.
pub fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether both name one file that exists.
pub fn same(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}
