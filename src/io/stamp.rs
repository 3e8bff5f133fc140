//! Telling whether a file has been saved, without reading it.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The metadata that changes when a file is saved. For a missing file every field is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FileStamp {
    length: Option<u64>,
    modified: Option<SystemTime>,
    /// The creation time changes when an editor renames a new file over the old one.
    created: Option<SystemTime>,
}

impl FileStamp {
    pub fn of(path: &Path) -> Self {
        let Ok(file) = path.metadata() else { return Self::default() };
        Self { length: Some(file.len()), modified: file.modified().ok(), created: file.created().ok() }
    }
}

/// A file, and its stamp at the time when it was read.
#[derive(Clone, Debug)]
pub struct StampedFile {
    pub path: PathBuf,
    stamp: FileStamp,
}

impl StampedFile {
    pub fn now(path: PathBuf) -> Self {
        Self { stamp: FileStamp::of(&path), path }
    }

    pub fn is_unchanged(&self) -> bool {
        FileStamp::of(&self.path) == self.stamp
    }
}
