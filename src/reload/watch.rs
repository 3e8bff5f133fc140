//! Noticing that files have been saved.
//!
//! Each file is polled by name. So it does not matter whether an editor writes in place, renames another file over it
//! or replaces its folder, or whether it lies behind a link or on a network drive, which sends no events.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::io::FileStamp;

/// A set of files, each with the stamp that it had when it was loaded. A stamp changes whenever its file is saved.
#[derive(Clone, Default)]
pub struct FileWatch {
    files: BTreeMap<PathBuf, WatchedFile>,
}

#[derive(Clone, Copy)]
struct WatchedFile {
    loaded: FileStamp,
    /// The file's stamp at the last poll.
    seen: FileStamp,
}

impl WatchedFile {
    fn now(path: &Path) -> Self {
        let stamp = FileStamp::of(path);
        Self { loaded: stamp, seen: stamp }
    }
}

impl FileWatch {
    /// Whether a file differs from when it was loaded, and no file has changed since the last poll. The second
    /// condition waits out a save that takes several steps.
    pub fn poll(&mut self) -> bool {
        let mut changed = false;
        let mut settled = true;
        for (path, file) in &mut self.files {
            let stamp = FileStamp::of(path);
            changed |= stamp != file.loaded;
            settled &= stamp == file.seen;
            file.seen = stamp;
        }
        changed && settled
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.keys()
    }

    /// The files that are no longer as they were loaded.
    pub fn changed(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().filter(|(path, file)| FileStamp::of(path) != file.loaded).map(|(path, _)| path.as_path())
    }

    /// A watch on the same files with their present stamps. Call this before a load, so that a save during the load
    /// still counts as a change.
    pub fn restamped(&self) -> Self {
        Self { files: self.files.keys().map(|path| (path.clone(), WatchedFile::now(path))).collect() }
    }

    /// A watch on `paths`. Those that this one watches keep their stamps.
    pub fn moved_to(&self, paths: BTreeSet<PathBuf>) -> Self {
        let watched = |path: &PathBuf| self.files.get(path).copied().unwrap_or_else(|| WatchedFile::now(path));
        Self { files: paths.iter().map(|path| (path.clone(), watched(path))).collect() }
    }
}
