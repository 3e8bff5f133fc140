//! The files in the user's config folder, which several running copies of inhabit may share.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::edit;
use crate::io::{self, Worker, files};
use crate::scene::{SettingsByKey, flatten};
use crate::settings::Document;
use crate::tracking::Calibration;

/// The format of the stored files that this release reads and writes.
pub const FORMAT: u32 = 1;

/// The path of the file `name` in inhabit's config folder, or `None` if this user has no such folder.
pub fn config_path(name: &str) -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("inhabit").join(name))
}

/// Reads a stored file. Returns `None` if there is none.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    if !path.exists() {
        return Ok(None);
    }
    let document = Document::read(path)?;
    // The version is checked first, since a newer format may have any other keys.
    if let Some(version) = document.parse::<Table>()?.get("version").and_then(Value::as_integer) {
        let name = path.display();
        ensure!(version <= FORMAT.into(), "{name} is in format {version}, from a newer release; update inhabit");
    }
    document.parse().map(Some)
}

/// Writes the keys that differ between `before` and `after`, and leaves the rest as another copy may have set them.
/// A file that this release cannot read is left alone.
pub fn merge<T: Serialize + DeserializeOwned>(path: &Path, before: Option<&T>, after: &T) -> Result<()> {
    let _lock = lock(path)?;
    let after_text = toml::to_string(after)?;
    if read::<T>(path)?.is_none() {
        return io::write_whole(path, |out| Ok(out.write_all(after_text.as_bytes())?));
    }
    let before = match before {
        Some(before) => flatten(&toml::to_string(before)?.parse()?),
        None => SettingsByKey::new(),
    };
    let mut changed = flatten(&after_text.parse()?);
    let removed: Vec<String> = before.keys().filter(|key| !changed.contains_key(*key)).cloned().collect();
    changed.retain(|key, value| before.get(key) != Some(value));
    edit::save(path, &removed, &changed)
}

/// A stored file that is kept up to date, by [`merge`] on another thread. Dropping it waits for the writing.
pub struct MergedFile<T> {
    path: PathBuf,
    /// The contents as this run last read or wrote them. Only what differs from these is ever written.
    written: Arc<Mutex<T>>,
    writer: Worker,
}

impl<T: Serialize + DeserializeOwned + PartialEq + Send + 'static> MergedFile<T> {
    /// `contents` are what the file at `path` has now.
    pub fn new(path: PathBuf, contents: T) -> Self {
        Self { path, written: Arc::new(Mutex::new(contents)), writer: Worker::default() }
    }

    /// Starts to write `contents`. A failure is logged.
    pub fn write(&self, contents: T) {
        let path = self.path.clone();
        let written = Arc::clone(&self.written);
        self.writer.run(move || {
            let mut written = written.lock().unwrap_or_else(PoisonError::into_inner);
            if *written == contents {
                return;
            }
            match merge(&path, Some(&*written), &contents) {
                Ok(()) => *written = contents,
                Err(error) => tracing::error!("cannot remember the settings in {}: {error:#}", path.display()),
            }
        });
    }
}

/// Writes `contents` in place of the whole file, unless the file is one that this release cannot read.
pub fn replace<T: Serialize + DeserializeOwned>(path: &Path, contents: &T) -> Result<()> {
    let _lock = lock(path)?;
    read::<T>(path)?;
    let text = toml::to_string(contents)?;
    io::write_whole(path, |out| Ok(out.write_all(text.as_bytes())?))
}

/// Creates the folder of `path`, and keeps other copies of inhabit from saving that file until the result is dropped.
fn lock(path: &Path) -> Result<File> {
    let folder = files::folder_of(path);
    std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    // The lock is on a separate file, because saving replaces the stored file. A failure to lock is ignored, since some
    // drives have no locks.
    let lock = File::create(path.with_extension("lock"))?;
    let _ = lock.lock();
    Ok(lock)
}

/// An empty file, which says that the guide for a first run has been seen in the headset.
const GUIDE_MARKER: &str = "guide-shown";

pub fn was_guide_shown() -> bool {
    config_path(GUIDE_MARKER).is_some_and(|path| path.exists())
}

/// A failure is ignored, since it only means that the guide is shown again.
pub fn note_guide_shown() {
    if let Some(path) = config_path(GUIDE_MARKER) {
        let _ = std::fs::create_dir_all(files::folder_of(&path)).and_then(|()| File::create(&path));
    }
}

/// The wearer's measurements, from one run in a headset to the next.
pub struct StoredCalibration {
    /// The file to write. It is `None` if there is no config folder, or if the file could not be read.
    path: Option<PathBuf>,
    /// What the file held when this run began.
    pub recalled: Option<Calibration>,
}

impl StoredCalibration {
    /// Reads `calibration.toml`. If that fails, the wearer is measured afresh and the file is left alone.
    pub fn recall() -> Self {
        Self::recall_from(config_path("calibration.toml"))
    }

    pub(super) fn recall_from(path: Option<PathBuf>) -> Self {
        let Some(file) = &path else { return Self { path, recalled: None } };
        match read(file) {
            Ok(recalled) => Self { path, recalled },
            Err(error) => {
                tracing::error!(
                    "{error:#}\nYour size is not remembered until {} is mended or removed.",
                    file.display()
                );
                Self { path: None, recalled: None }
            }
        }
    }

    /// Stores whatever this run has measured anew.
    pub fn remember(&self, measured: Calibration) {
        if let Some(path) = &self.path
            && self.recalled != Some(measured)
            && let Err(error) = merge(path, self.recalled.as_ref(), &measured)
        {
            tracing::warn!("cannot remember your size in {}: {error:#}", path.display());
        }
    }
}
