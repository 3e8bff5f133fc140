//! What a scene is made from: a file, an avatar, and the settings that have been changed since the file was saved.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::edit::{self, Changes};
use crate::io::files;
use crate::math::Rigid;
use crate::scene::{Files, Scene, SceneText};
use crate::settings::Document;
use crate::tracking::Notes;
use crate::voice::VoiceSource;

/// The tables that bear on the body, and so the only ones that a take may change.
const NOTED_TABLES: [&str; 8] = ["ragdoll", "avatar", "calibration", "tracking", "locomotion", "body", "feet", "gaze"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    /// The studio if absent.
    pub scene: Option<PathBuf>,
    /// In place of the scene's own.
    pub avatar: Option<PathBuf>,
    pub changes: Changes,
    /// A take's, which lie under those and are never saved.
    pub(super) noted: Changes,
    /// In place of the scene's spawn point.
    start: Option<Rigid>,
    /// The scene was named by a take and not by the user, so it may open neither the network nor the microphone.
    unasked: bool,
}

impl Setup {
    pub fn new(scene: Option<PathBuf>, avatar: Option<PathBuf>) -> Self {
        Self { scene, avatar, ..Self::default() }
    }

    /// Fills in what was not given from the notes of the take at `take`. Those of another scene are not used.
    pub fn completed_by(self, notes: &Notes, take: &Path) -> Self {
        let same = |given: &Path, noted: &Path| find(noted, take).is_some_and(|noted| files::same(given, &noted));
        if self.scene.as_deref().is_some_and(|given| !notes.scene.as_deref().is_some_and(|noted| same(given, noted))) {
            return self;
        }
        let noted = |kind: &str, path: &Option<PathBuf>| {
            let (path, take_name) = (path.as_deref()?, take.display());
            let found = find(path, take);
            match &found {
                Some(found) => tracing::info!("The take's {kind} is {}", found.display()),
                None => tracing::warn!(
                    "{take_name} names the {kind} {}, which was not found; name one yourself",
                    path.display()
                ),
            }
            found
        };
        // A scene that is asked for by name keeps its own avatar.
        let dressed = |scene: &Path| {
            Document::read(scene).and_then(|it| it.parse::<SceneText>()).is_ok_and(|text| text.avatar.path.is_some())
        };
        let dressed = self.scene.as_deref().is_some_and(dressed);
        Self {
            unasked: self.scene.is_none(),
            scene: self.scene.or_else(|| noted("scene", &notes.scene)),
            avatar: self.avatar.or_else(|| if dressed { None } else { noted("avatar", &notes.avatar) }),
            changes: self.changes,
            noted: bodily(notes.changes.clone()),
            start: notes.start,
        }
    }

    /// What a take should say of this setup, which was loaded as `scene`.
    pub fn notes(&self, scene: &Scene) -> Notes {
        let absolute = |path: &PathBuf| std::path::absolute(path).unwrap_or_else(|_| path.clone());
        Notes {
            avatar: scene.avatar_path.as_ref().map(absolute),
            scene: self.scene.as_ref().map(absolute),
            changes: bodily(self.all_changes()),
            start: self.start,
            calibration: None,
        }
    }

    fn all_changes(&self) -> Changes {
        self.noted.clone().into_iter().chain(self.changes.clone()).collect()
    }

    pub fn load(&self) -> Result<Scene> {
        self.build(&crate::scene::document(self.scene.as_deref())?, &mut Files::default())
    }

    pub(super) fn build(&self, saved: &Document, files: &mut Files) -> Result<Scene> {
        let mut build = |document: &Document| Scene::build(document, self.avatar.as_deref(), files);
        let changes = self.all_changes();
        let mut scene = if changes.is_empty() {
            build(saved)?
        } else {
            // A mistake that is also in the saved file is shown there, where its line is the editor's.
            let changed = edit::apply(saved.text(), &changes).and_then(|text| build(&saved.with_text(text)));
            changed.or_else(|error| build(saved).and(Err(error)))?
        };
        scene.spawn = self.start.unwrap_or(scene.spawn);
        if self.unasked {
            (scene.stream, scene.voice.record) = Default::default();
            if scene.voice.listens() {
                scene.voice.source = VoiceSource::None;
            }
        }
        Ok(scene)
    }

    /// Moves the changes into the scene's file, and the avatar too if asked.
    pub fn save(&mut self, with_avatar: bool) -> Result<()> {
        let scene = self.scene.as_deref().context("there is no scene file to save to")?;
        let mut changes = self.changes.clone();
        if let Some(avatar) = self.avatar.as_deref().filter(|_| with_avatar) {
            let (avatar, folder) = (std::path::absolute(avatar)?, std::path::absolute(files::folder_of(scene))?);
            let path = avatar.strip_prefix(folder).unwrap_or(&avatar);
            let path = path.to_str().with_context(|| format!("a scene cannot name {}; rename it", path.display()))?;
            changes.insert("avatar.path".into(), path.replace('\\', "/").into());
        }
        edit::save(scene, &changes)?;
        self.noted.retain(|key, _| !changes.contains_key(key));
        self.changes.clear();
        self.avatar.take_if(|_| with_avatar);
        Ok(())
    }
}

fn bodily(mut changes: Changes) -> Changes {
    let noted = |key: &str| key.split_once('.').is_some_and(|(table, _)| NOTED_TABLES.contains(&table));
    changes.retain(|key, _| noted(key) && key != "avatar.path");
    changes
}

/// Where it was, or else beside the take, as when a folder has gone to another computer.
fn find(noted: &Path, take: &Path) -> Option<PathBuf> {
    let name = noted.to_string_lossy().rsplit(['/', '\\']).next()?.to_owned();
    // Merely asking after `\\host\share` would make Windows sign in to that host, so only the take's own is tried.
    let host = |path: &Path| {
        Some(path.to_string_lossy().replace('\\', "/").strip_prefix("//")?.split('/').next()?.to_lowercase())
    };
    let trusted =
        host(noted).is_none_or(|named| std::path::absolute(take).is_ok_and(|take| host(&take) == Some(named)));
    let places = trusted.then(|| noted.to_owned()).into_iter().chain([files::folder_of(take).join(name)]);
    places.into_iter().find(|path| path.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_take_finds_its_moved_scene_but_opens_no_network_or_microphone() {
        let folder = tempfile::tempdir().unwrap();
        let (scene, take) = (folder.path().join("room.toml"), folder.path().join("take.csv"));
        std::fs::write(&scene, "stream.vmc = 9\nvoice.microphone = true").unwrap();
        let changes = [("tracking.floor_offset".into(), 0.5.into()), ("stream.vmc_listen".into(), 9.into())];
        let notes = Notes { scene: Some("D:\\gone\\room.toml".into()), changes: changes.into(), ..Notes::default() };

        let loaded = Setup::default().completed_by(&notes, &take).load().unwrap();
        assert!(loaded.mirrors.is_empty() && loaded.tracking.floor_offset == 0.5);
        assert!(loaded.stream == Default::default() && matches!(loaded.voice.source, VoiceSource::None));

        let asked = Setup::new(Some(scene), None).completed_by(&notes, &take).load().unwrap();
        assert!(asked.stream != Default::default() && asked.tracking.floor_offset == 0.5);

        let other = Setup::new(Some("other.toml".into()), None);
        assert_eq!(other.clone().completed_by(&notes, &take), other);
    }
}
