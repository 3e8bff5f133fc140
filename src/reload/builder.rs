//! Turning a [`Setup`] into scenes. Every layer of settings is written into the scene's text, which is then read like
//! any file, so a slider or a take can do nothing that a scene could not.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use toml::Table;

use super::take_setup::{TakeAvatar, TakeStage};
use super::{Setup, edit};
use crate::io::Fingerprint;
use crate::scene::{self, AssetCache, Scene, SceneAssets, SceneChange, SceneTimeline, SettingsByKey};
use crate::settings::Document;
use crate::tracking::Action;
use crate::voice::VoiceSource;

/// A scene's file, as it is saved.
#[derive(Clone)]
pub struct SceneFile {
    /// `None` is the built-in studio.
    pub path: Option<PathBuf>,
    text: String,
    pub table: Table,
}

impl SceneFile {
    pub fn read(path: Option<&Path>) -> Result<Self> {
        let document = scene::document(path)?;
        Ok(Self { path: path.map(Path::to_owned), text: document.text().to_owned(), table: document.parse()? })
    }

    /// The settings that the file states.
    pub fn stated(&self) -> SettingsByKey {
        scene::flatten(&self.table)
    }

    /// A document that stands where this file does, and holds `text`.
    fn document(&self, text: &str) -> Document {
        Document::new(self.path.as_deref().unwrap_or(Path::new("studio.toml")), text)
    }
}

/// A kind of setting that refers to something by name, and so may not suit another scene or avatar than the take's.
#[derive(Clone, Copy)]
enum NamingKeys {
    /// Keys that name the avatar's nodes and materials.
    AvatarParts,
    /// The gaze target, which may name an object or a character.
    GazeTarget,
    /// The graph, whose clips the scene's characters name, and the bindings that name its parameters.
    Graph,
}

impl NamingKeys {
    fn has(self, key: &str) -> bool {
        match self {
            Self::AvatarParts => key.starts_with("avatar.bones.") || key == "gaze.eyes" || key == "gaze.material",
            Self::GazeTarget => key == "gaze.target",
            Self::Graph => {
                key == "graph" || key.strip_prefix("input.").is_some_and(|name| name.parse::<Action>().is_err())
            }
        }
    }
}

/// What a take adds to one scene.
#[derive(Clone, Copy)]
struct TakeLayer<'a> {
    stage: &'a TakeStage,
    /// What the scene's file states that gives way to the take. Only the take's own scene has any.
    superseded: &'a SettingsByKey,
    /// The take's settings that are not used.
    left_out: &'a [NamingKeys],
}

/// One load of a [`Setup`].
pub struct SceneBuilder<'a> {
    pub setup: &'a Setup,
    pub cache: &'a mut AssetCache,
    /// Every file that has been named so far, whether or not it could be opened.
    pub named_files: &'a mut BTreeSet<PathBuf>,
}

impl SceneBuilder<'_> {
    /// Builds the scene of `file`, and one more for each change in the take. `assets` saves loading the world again.
    pub fn timeline(&mut self, file: &SceneFile, assets: Option<Arc<SceneAssets>>) -> Result<SceneTimeline> {
        let Some(take) = &self.setup.take else {
            return Ok(SceneTimeline { first: self.scene(file, None, assets)?, changes: Vec::new() });
        };
        let is_own_scene = take.superseded.is_some();
        let mut superseded = take.superseded.clone().unwrap_or_default();
        let mut file = file.clone();
        let first = self.take_scene(&file, &take.stages[0], &superseded, assets)?;
        let mut assets = Arc::clone(&first.assets);
        let mut changes = Vec::new();
        for (before, stage) in take.stages.iter().zip(&take.stages[1..]) {
            // Another scene was opened while recording. A scene that the user has chosen stays throughout.
            let scene_switches = is_own_scene && stage.scene != before.scene;
            if scene_switches {
                file = SceneFile::read(stage.scene.as_deref())?;
                superseded = file.stated();
            }
            let world_changes = scene_switches || stage.settings.get("graph") != before.settings.get("graph");
            let restart = stage.restart.filter(|_| is_own_scene || world_changes);
            // Only a simulation that starts again can take up another world.
            let kept_assets = (restart.is_none() || !world_changes).then_some(assets);
            let scene = self.take_scene(&file, stage, &superseded, kept_assets)?;
            assets = Arc::clone(&scene.assets);
            changes.push(SceneChange { seconds: stage.seconds, scene, restart });
        }
        Ok(SceneTimeline { first, changes })
    }

    /// Builds the scene for one stage of a take. Settings that name what is not there are left out, with a warning.
    fn take_scene(
        &mut self,
        file: &SceneFile,
        stage: &TakeStage,
        superseded: &SettingsByKey,
        assets: Option<Arc<SceneAssets>>,
    ) -> Result<Scene> {
        use NamingKeys::{AvatarParts, GazeTarget, Graph};
        let error = match self.scene(file, Some(TakeLayer { stage, superseded, left_out: &[] }), assets.clone()) {
            Ok(scene) => return Ok(scene),
            Err(error) => error,
        };
        for left_out in [&[AvatarParts][..], &[GazeTarget], &[Graph], &[AvatarParts, GazeTarget, Graph]] {
            let keys = stage.settings.keys().filter(|key| left_out.iter().any(|kind| kind.has(key)));
            let keys: Vec<&str> = keys.map(String::as_str).collect();
            if !keys.is_empty()
                && let Ok(scene) = self.scene(file, Some(TakeLayer { stage, superseded, left_out }), assets.clone())
            {
                let keys = keys.join("`, `");
                self.cache.warn(format!("the take's `{keys}` cannot apply to this scene and avatar, and is not used"));
                return Ok(scene);
            }
        }
        Err(error)
    }

    /// Builds one scene, from `file` with all the setup's layers applied.
    fn scene(&mut self, file: &SceneFile, take: Option<TakeLayer>, assets: Option<Arc<SceneAssets>>) -> Result<Scene> {
        let setup = self.setup;
        let mut underneath = take.map_or(&setup.remembered, |take| &take.stage.settings).clone();
        let mut stated = file.stated();
        let mut removed = Vec::new();
        if let Some(take) = take {
            underneath.retain(|key, _| !take.left_out.iter().any(|kind| kind.has(key)));
            removed = take.keys_to_remove(&stated);
            stated.retain(|key, _| !removed.contains(key));
        }
        let mut added = underneath;
        added.retain(|key, _| !stated.contains_key(key));
        added.extend(setup.changes.clone());

        let avatar = match (&setup.avatar, take.map(|take| &take.stage.avatar)) {
            (Some(given), _) => Some(given.as_path()),
            _ if stated.contains_key("avatar.path") => None,
            (None, Some(TakeAvatar::Found(path))) => Some(path.as_path()),
            (None, Some(TakeAvatar::Missing { message, .. })) => bail!("{message}"),
            (None, _) => None,
        };
        self.named_files.extend(avatar.map(Path::to_owned));
        let mut build = |text: &str| {
            let document = file.document(text);
            let scene = Scene::build(&document, avatar, assets.clone(), self.cache);
            self.named_files.extend(document.named_files());
            scene
        };
        let mut scene = if added.is_empty() && removed.is_empty() {
            build(&file.text)?
        } else {
            // A mistake that is also in the saved file is shown there, where its line is the one in the user's editor.
            let edited = edit::apply(&file.text, &removed, &added).and_then(|text| build(&text));
            edited.or_else(|error| build(&file.text).and(Err(error)))?
        };

        self.named_files.extend(scene.assets.files.iter().cloned());
        self.named_files.extend(scene.avatar.model.side_files.iter().map(|file| file.path.clone()));
        scene.origin.path.clone_from(&file.path);
        scene.origin.fingerprint = Fingerprint::of_table(&file.table).and(scene.assets.fingerprint);
        let settings = &mut scene.settings;
        if let Some(start) = take.and_then(|take| take.stage.start)
            && !stated.keys().any(|key| key.starts_with("spawn."))
        {
            settings.spawn = start;
        }
        if setup.take.as_ref().is_some_and(|take| !take.scene_was_chosen) {
            settings.stream = Default::default();
            settings.voice.record = false;
            if settings.voice.listens() {
                settings.voice.source = VoiceSource::None;
            }
        }
        if let Some(voice) = &setup.voice {
            settings.voice.source = voice.clone();
        }
        Ok(scene)
    }
}

impl TakeLayer<'_> {
    /// The keys of the scene's file that the take decides, given what the file now states.
    fn keys_to_remove(&self, stated: &SettingsByKey) -> Vec<String> {
        let take_decides = |key: &str, value: &toml::Value| match key {
            _ if self.left_out.iter().any(|kind| kind.has(key)) => false,
            "graph" => self.stage.settings.contains_key(key),
            "avatar.path" => match &self.stage.avatar {
                TakeAvatar::Unnoted => false,
                TakeAvatar::BuiltIn | TakeAvatar::Found(_) => true,
                // When a whole project has moved, its scene knows where the avatar of that name is now.
                TakeAvatar::Missing { noted, .. } => {
                    file_name(&noted.to_string_lossy()) != file_name(value.as_str().unwrap_or_default())
                }
            },
            _ if key.starts_with("spawn.") => self.stage.start.is_some(),
            _ => scene::is_carried_by_takes(key, value),
        };
        let unedited = stated.iter().filter(|(key, value)| self.superseded.get(*key) == Some(value));
        unedited.filter(|(key, value)| take_decides(key, value)).map(|(key, _)| key.clone()).collect()
    }
}

/// The last part of a path from any system.
fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}
