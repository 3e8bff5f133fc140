//! Noticing that files have been saved.
//!
//! It asks after each file by name. So it does not matter whether an editor writes in place, renames another file over
//! it or replaces its folder, or whether it lies behind a link or on a network drive, which sends no events.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::io::FileStamp;

#[derive(Clone, Default)]
pub struct Watch {
    /// Each file as it was loaded, and as it was last seen.
    files: BTreeMap<PathBuf, [FileStamp; 2]>,
}

impl Watch {
    /// Whether a file has changed, and all have been left alone since the last call: a save may take several steps.
    pub fn poll(&mut self) -> bool {
        let (mut changed, mut settled) = (false, true);
        for (path, [loaded, seen]) in &mut self.files {
            let now = FileStamp::of(path);
            changed |= now != *loaded;
            settled &= now == std::mem::replace(seen, now);
        }
        changed && settled
    }

    pub fn changed(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().filter(|(path, [loaded, _])| FileStamp::of(path) != *loaded).map(|(path, _)| path.as_path())
    }

    /// Watches the files that `load` names. They are stamped beforehand where possible, so no save is missed meanwhile.
    pub fn during<T>(&mut self, load: impl FnOnce(&mut Vec<PathBuf>) -> T) -> T {
        let before: BTreeMap<_, _> = self.files.keys().map(|path| (path.clone(), FileStamp::of(path))).collect();
        let mut named = Vec::new();
        let loaded = load(&mut named);
        let stamp = |path: &PathBuf| before.get(path).copied().unwrap_or_else(|| FileStamp::of(path));
        self.files = named.iter().map(|path| (path.clone(), [stamp(path); 2])).collect();
        loaded
    }
}
