//! `settings.toml`: the avatar and the changes that are remembered from one run to the next, when there is no scene
//! file to keep them in. A change is a setting that was made in the panel or the menu, stored by dotted key.
//!
//! Each avatar's toggles are remembered beside it in `toggles.toml`, whatever the scene.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::stored::{self, MergedFile};
use super::toggles::Toggles;
use super::{LoadedSetup, Setup};
use crate::scene::SettingsByKey;

/// A change is written this long after it is made, so that a slider is not written out at every step.
const WRITE_DELAY: Duration = Duration::from_secs(1);
/// The tables that describe the wearer and their room, and so apply in any scene that does not set them.
const WEARER_TABLES: [&str; 3] = ["tracking.", "locomotion.", "calibration."];

/// The content of `settings.toml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct StoredSettings {
    version: u32,
    avatar: Option<PathBuf>,
    #[serde(default)]
    changes: SettingsByKey,
}

/// What is remembered. Dropping it writes whatever has not been written.
pub struct Preferences {
    file: MergedFile<StoredSettings>,
    current: StoredSettings,
    /// The remembered avatar is not being worn, as when its drive is unplugged. It is kept until another is chosen.
    avatar_is_away: bool,
    unwritten_since: Option<Instant>,
    /// This is `None` if `toggles.toml` could not be read, and so is to be left alone.
    toggles_file: Option<MergedFile<Toggles>>,
}

impl Preferences {
    /// Loads the setup `given` on the command line, with what is remembered added. A mistake in what is remembered is
    /// logged and never stops the load. There are no preferences if `settings.toml` is unusable or has no folder.
    pub fn recall(given: Setup) -> Result<(LoadedSetup, Option<Self>)> {
        match stored::config_path("settings.toml") {
            Some(path) => Self::recall_from(path, given),
            None => Ok((given.load()?, None)),
        }
    }

    pub(super) fn recall_from(path: PathBuf, mut given: Setup) -> Result<(LoadedSetup, Option<Self>)> {
        let settings = match read(&path) {
            Ok(settings) => settings,
            Err(error) => {
                tracing::error!("{error:#}\nNothing is remembered until {} is mended or removed.", path.display());
                return Ok((given.load()?, None));
            }
        };
        let toggles_file = recall_toggles(path.with_file_name("toggles.toml"), &mut given);
        let file = MergedFile::new(path, settings.clone());
        let mut preferences =
            Self { file, current: settings, avatar_is_away: false, unwritten_since: None, toggles_file };
        let loaded = if given.scene.is_some() {
            Setup { remembered: preferences.wearer_settings(), ..given }.load()?
        } else {
            preferences.load_studio(given)?
        };
        preferences.avatar_is_away = loaded.setup.avatar.is_none() && preferences.current.avatar.is_some();
        Ok((loaded, Some(preferences)))
    }

    /// Loads the studio, which is the built-in scene, as it was left. It has the last avatar unless another is given.
    fn load_studio(&self, given: Setup) -> Result<LoadedSetup> {
        let setup = Setup { changes: self.current.changes.clone(), ..given };
        if setup.avatar.is_none() && self.current.avatar.is_some() {
            match (Setup { avatar: self.current.avatar.clone(), ..setup.clone() }).load() {
                Ok(loaded) => return Ok(loaded),
                Err(error) => tracing::error!("your last avatar cannot be worn: {error:#}"),
            }
        }
        setup.load()
    }

    /// The remembered settings that describe the wearer.
    pub(super) fn wearer_settings(&self) -> SettingsByKey {
        let mut settings = self.current.changes.clone();
        settings.retain(|key, _| WEARER_TABLES.iter().any(|table| key.starts_with(table)));
        settings
    }

    /// Remembers the avatar and the changes of `setup`, unless it has a scene file to keep them in.
    pub(super) fn note(&mut self, setup: &Setup) {
        if setup.scene.is_some() {
            return;
        }
        let before = self.current.clone();
        self.avatar_is_away &= setup.avatar.is_none();
        if !self.avatar_is_away {
            let absolute = setup.avatar.as_ref().and_then(|path| std::path::absolute(path).ok());
            // TOML can hold only a path that is valid Unicode.
            self.current.avatar = absolute.filter(|path| path.to_str().is_some());
        }
        self.current.changes.clone_from(&setup.changes);
        if self.current != before {
            self.unwritten_since.get_or_insert_with(Instant::now);
        }
    }

    pub(super) fn note_toggles(&self, toggles: &Toggles) {
        if let Some(file) = &self.toggles_file {
            file.write(toggles.clone());
        }
    }

    pub(super) fn write_if_due(&mut self) {
        if self.unwritten_since.is_some_and(|since| since.elapsed() > WRITE_DELAY) {
            self.write();
        }
    }

    fn write(&mut self) {
        self.unwritten_since = None;
        self.file.write(self.current.clone());
    }
}

impl Drop for Preferences {
    fn drop(&mut self) {
        self.write();
    }
}

/// Gives `setup` the toggles that are stored at `path`.
fn recall_toggles(path: PathBuf, setup: &mut Setup) -> Option<MergedFile<Toggles>> {
    match stored::read(&path) {
        Ok(toggles) => {
            setup.toggles = toggles.unwrap_or_default();
            Some(MergedFile::new(path, setup.toggles.clone()))
        }
        Err(error) => {
            tracing::error!("{error:#}\nToggles are not remembered until {} is mended or removed.", path.display());
            None
        }
    }
}

/// Reads the file, and checks its changes by applying them to the studio.
fn read(path: &Path) -> Result<StoredSettings> {
    let Some(settings) = stored::read::<StoredSettings>(path)? else {
        return Ok(StoredSettings { version: stored::FORMAT, avatar: None, changes: SettingsByKey::new() });
    };
    Setup { changes: settings.changes.clone(), ..Setup::default() }.load().context("a remembered setting is wrong")?;
    Ok(settings)
}
