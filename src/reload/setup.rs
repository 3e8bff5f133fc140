//! What a scene is to be made from.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::edit;
use super::take_setup::TakeSetup;
use super::toggles::Toggles;
use crate::io::files;
use crate::scene::SettingsByKey;
use crate::voice::VoiceSource;

/// A scene file, and the layers of settings over and under it. For each key, the first of these that has it wins:
///
/// 1. `changes`, from the panel and the menu;
/// 2. the scene file;
/// 3. the `take` that is played, or else the `remembered` settings;
/// 4. the default.
///
/// The exception is the scene that a take was recorded in, where the take wins over the file. See [`TakeSetup`].
#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// The scene's file, or `None` for the built-in studio.
    pub scene: Option<PathBuf>,
    /// An avatar to wear in place of the scene's or the take's.
    pub avatar: Option<PathBuf>,
    /// A voice from the command line, in place of the scene's.
    pub voice: Option<VoiceSource>,
    /// Changes that have not been saved to the scene's file.
    pub changes: SettingsByKey,
    /// Settings from earlier runs that describe the wearer, such as their wrists.
    pub remembered: SettingsByKey,
    /// What the wearer has toggled on each avatar. It applies to the names that no other layer sets.
    pub(super) toggles: Toggles,
    pub(super) take: Option<TakeSetup>,
}

impl Setup {
    pub fn new(scene: Option<PathBuf>, avatar: Option<PathBuf>) -> Self {
        Self { scene, avatar, ..Self::default() }
    }

    /// Switches to another scene file, and forgets the avatar and the changes that belonged to the previous scene.
    pub(super) fn open_scene(&mut self, path: PathBuf) {
        self.scene = Some(path);
        self.avatar = None;
        self.changes.clear();
        if let Some(take) = &mut self.take {
            take.leave_own_scene();
        }
    }

    /// Lets the scene's file decide `key` from now on, because the file has just been given a value for it.
    pub(super) fn yield_to_file(&mut self, key: &str) {
        self.changes.remove(key);
        if key == "avatar.path" {
            self.avatar = None;
        }
        if let Some(take) = &mut self.take {
            take.yield_to_file(key);
        }
    }

    /// Writes the changes into the scene's file, and the avatar too if asked. Returns what it wrote.
    pub(super) fn save(&self, with_avatar: bool) -> Result<SettingsByKey> {
        let scene = self.scene.as_deref().context("there is no scene file to save to")?;
        let mut changes = self.changes.clone();
        if let Some(avatar) = self.avatar.as_deref().filter(|_| with_avatar) {
            changes.insert("avatar.path".into(), path_in_scene(avatar, scene)?.into());
        }
        edit::save(scene, &[], &changes)?;
        tracing::info!("Saved {}", scene.display());
        Ok(changes)
    }
}

/// The path to write in the scene at `scene` for `file`: relative if the file is under the scene's folder, and
/// otherwise absolute.
fn path_in_scene(file: &Path, scene: &Path) -> Result<String> {
    let file = std::path::absolute(file)?;
    let path = file.strip_prefix(std::path::absolute(files::folder_of(scene))?).unwrap_or(&file);
    let text = path.to_str().with_context(|| format!("a scene cannot name {}; rename it", path.display()))?;
    Ok(text.replace('\\', "/"))
}
