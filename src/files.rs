//! Reading and writing whole files, with messages that name the file.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};

pub fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// UTF-8, or whatever a byte order mark says.
pub fn decode_text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

pub fn read_text(path: &Path) -> Result<String> {
    Ok(decode_text(&read(path)?))
}

/// The folder that `path` is in, which is "." for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The ending of `path` in lower case, or nothing.
pub fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Writes beside `path` and then renames, so that the file appears whole or not at all.
pub fn write_whole(path: &Path, fill: impl FnOnce(&mut BufWriter<File>) -> Result<()>) -> Result<()> {
    let failed = || format!("cannot write {}", path.display());
    let (file, scratch) = tempfile::Builder::new()
        .make_in(folder_of(path), |name| File::create_new(name))
        .with_context(failed)?
        .into_parts();
    let mut writer = BufWriter::new(file);
    fill(&mut writer)?;
    writer.flush().with_context(failed)?;
    drop(writer);
    scratch.persist(path).with_context(failed)
}
