//! Opens and reads the files that a user names, decodes their text, and answers small questions about paths.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::limits::{self, Budget};
use super::sniff;

/// The canonical path of every file that [`open`] has opened, including those that a scene or a model names. It lets a
/// command refuse to write its output over one of its inputs.
static INPUTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn lock_inputs() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Opens a file for reading. It fails with advice if `path` is a common mistake, such as a URL, a folder or an archive.
///
/// An error calls the file "it", so the caller must add the file's name.
pub fn open(path: &Path) -> Result<File> {
    let metadata = path.metadata().map_err(|error| match sniff::explain_missing(path) {
        Some(explanation) => anyhow!(explanation),
        None => error.into(),
    })?;
    ensure!(!metadata.is_dir(), "it is a folder; give a file in it");
    // Merely opening a pipe can wait for ever, and a device need never end.
    ensure!(metadata.is_file(), "it is a pipe or a device; save its data to a file and give that");

    let mut file = File::open(path)?;
    let mut start = Vec::new();
    (&file).take(sniff::START_BYTES).read_to_end(&mut start)?;
    if let Some(explanation) = sniff::explain_wrong_content(path, &start) {
        bail!(explanation);
    }
    file.rewind()?;
    if let Ok(canonical_path) = path.canonicalize() {
        lock_inputs().insert(canonical_path);
    }
    Ok(file)
}

/// Whether this process has opened the file at `path` with [`open`], under any name.
pub fn is_input(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|path| lock_inputs().contains(&path))
}

/// Reads a whole file, up to the size of [`limits::FILE`]. An error names the file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    read_within(path, &limits::FILE.budget())
}

/// Reads a whole file, and charges its size to `budget` before any memory is taken. An error names the file.
pub fn read_within(path: &Path, budget: &Budget) -> Result<Vec<u8>> {
    let read = || -> Result<_> {
        let file = open(path)?;
        let size = file.metadata()?.len();
        budget.spend(size)?;
        let mut bytes = Vec::with_capacity(size as usize);
        // A file that grows meanwhile is read only as far as was charged for.
        file.take(size).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Reads and decodes a small text file, such as a scene, up to the size of [`limits::TEXT`].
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
    // `decode` lets a byte order mark override the encoding that was guessed.
    let (text, _encoding, _had_errors) = guess_encoding(bytes).decode(bytes);
    text.into_owned()
}

/// Guesses the encoding of text that has no byte order mark, from its first two bytes. Every format that we read begins
/// with an ASCII character, which UTF-16 pads with a zero byte.
pub fn guess_encoding(start: &[u8]) -> &'static Encoding {
    match start {
        [1..=127, 0, ..] => UTF_16LE,
        [0, 1..=127, ..] => UTF_16BE,
        _ => UTF_8,
    }
}

/// Whether `path` starts with a Windows drive, such as `C:`. The answer is the same on every system.
pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}

/// The folder that `path` is in, which is "." for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The extension of `path` in lower case and without its dot. It is empty if there is none.
pub fn lowercase_extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether `a` and `b` lead to the same existing file, once symbolic links are followed.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}
