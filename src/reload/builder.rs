//! Turning a [`Setup`] into scenes. Every layer of settings is written into the scene's text, which is then read like
//! any file, so a slider or a take can do nothing that a scene could not.
//!
//! A take gives one scene for each of its stages, which are the stretches between the edits made while recording. Its
//! "own" scene is the one that it was recorded in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Error, Result, anyhow, bail};
use toml::Table;

use super::take_setup::{OWN_SCENE_FAILED, TakeAvatar, TakeStage};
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

    /// The settings that are written in the file, by dotted key. Defaults and the world's tables are not included.
    pub fn stated(&self) -> SettingsByKey {
        scene::flatten(&self.table)
    }

    pub fn document(&self) -> Document {
        self.document_with(&self.text)
    }

    /// A document that holds `text` and has this file's path, for error messages and for resolving relative paths.
    fn document_with(&self, text: &str) -> Document {
        Document::new(self.path.as_deref().unwrap_or(Path::new("studio.toml")), text)
    }
}

/// A kind of setting that refers to something by name, and so may not suit another scene or avatar than the take's.
#[derive(Clone, Copy)]
enum NamingKeys {
    /// Keys that name the avatar's nodes, materials and morph targets.
    AvatarParts,
    /// The gaze target, which may name an object or a character.
    GazeTarget,
    /// The animation graph, which may not suit the scene's clips, and the `[input]` keys that name its parameters.
    Graph,
}

impl NamingKeys {
    fn has(self, key: &str) -> bool {
        match self {
            Self::AvatarParts => {
                key.starts_with("avatar.bones.")
                    || key.starts_with("avatar.morphs.")
                    || key == "gaze.eyes"
                    || key == "gaze.material"
            }
            Self::GazeTarget => key == "gaze.target",
            Self::Graph => {
                key.starts_with("graph.")
                    || key.strip_prefix("input.").is_some_and(|name| name.parse::<Action>().is_err())
            }
        }
    }
}

/// What a take adds to one scene.
#[derive(Clone, Copy)]
struct TakeLayer<'a> {
    stage: &'a TakeStage,
    /// The file's settings that the take's may override. This is empty unless the scene is the take's own.
    file_values_at_open: &'a SettingsByKey,
    /// The kinds of the take's settings that are not to be used.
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
    /// Builds the scene of `file`, and one more for each later stage of the take. If `assets` are given, they are used
    /// in place of loading the file's world again.
    pub fn timeline(&mut self, file: &SceneFile, assets: Option<Arc<SceneAssets>>) -> Result<SceneTimeline> {
        let Some(take) = &self.setup.take else {
            return Ok(SceneTimeline { first: self.scene(file, None, assets)?, changes: Vec::new() });
        };
        let states_spawn = file.table.contains_key("spawn");
        let mut file_values_at_open = take.file_values_at_open.clone();
        let mut file = file.clone();
        let first = self.take_scene(&file, &take.stages[0], &file_values_at_open, assets)?;
        let mut assets = Arc::clone(&first.assets);
        let mut changes = Vec::new();
        for (before, stage) in take.stages.iter().zip(&take.stages[1..]) {
            // Follow a switch of scene that was made while recording, unless the user has chosen another scene.
            let scene_switches = take.is_own_scene && stage.scene != before.scene;
            if scene_switches {
                file = SceneFile::read(stage.scene.as_deref())?;
                file_values_at_open = file.stated();
            }
            let world_changes = scene_switches || !graph_of(stage).eq(graph_of(before));
            // A recorded restart is skipped if it would only send the wearer back to another scene's spawn point.
            let only_returns_to_spawn = !take.is_own_scene && states_spawn && !world_changes;
            let restart = if only_returns_to_spawn { None } else { stage.restart };
            // A running simulation cannot switch worlds, so new assets are loaded only at a restart.
            let needs_new_assets = restart.is_some() && world_changes;
            let kept_assets = if needs_new_assets { None } else { Some(assets) };
            let scene = self.take_scene(&file, stage, &file_values_at_open, kept_assets)?;
            assets = Arc::clone(&scene.assets);
            changes.push(SceneChange { seconds: stage.seconds, scene, restart });
        }
        Ok(SceneTimeline { first, changes })
    }

    /// Builds the scene for one stage of a take. If that fails, it tries again without each kind of [`NamingKeys`] in
    /// turn, and then without all three, and warns of what it left out.
    fn take_scene(
        &mut self,
        file: &SceneFile,
        stage: &TakeStage,
        file_values_at_open: &SettingsByKey,
        assets: Option<Arc<SceneAssets>>,
    ) -> Result<Scene> {
        use NamingKeys::{AvatarParts, GazeTarget, Graph};
        let error =
            match self.scene(file, Some(TakeLayer { stage, file_values_at_open, left_out: &[] }), assets.clone()) {
                Ok(scene) => return Ok(scene),
                Err(error) => error,
            };
        for left_out in [&[AvatarParts][..], &[GazeTarget], &[Graph], &[AvatarParts, GazeTarget, Graph]] {
            let keys = stage.settings.keys().filter(|key| left_out.iter().any(|kind| kind.has(key)));
            let keys: Vec<&str> = keys.map(String::as_str).collect();
            if !keys.is_empty()
                && let Ok(scene) =
                    self.scene(file, Some(TakeLayer { stage, file_values_at_open, left_out }), assets.clone())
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
        // First, the keys whose values are to come from the take are removed from the file's text.
        let mut stated = file.stated();
        let removed = take.map_or_else(Vec::new, |take| take.keys_to_remove(&stated));
        stated.retain(|key, _| !removed.contains(key));
        // Then the take, or else the remembered settings, fill in the keys that the text lacks. The unsaved changes
        // from the panel and the menu override everything.
        let mut added = match take {
            Some(take) => take.settings(),
            None => setup.remembered.clone(),
        };
        added.retain(|key, _| !stated.contains_key(key));
        added.extend(setup.changes.clone());

        // `None` leaves the choice to the text, which gives its `avatar.path` or else the built-in avatar.
        let avatar = match (&setup.avatar, take.map(|take| &take.stage.avatar)) {
            (Some(given), _) => Some(given.as_path()),
            _ if stated.contains_key("avatar.path") => None,
            (None, Some(TakeAvatar::Found(path))) => Some(path.as_path()),
            (None, Some(TakeAvatar::Missing { message, .. })) => bail!("{message}"),
            (None, _) => None,
        };
        self.named_files.extend(avatar.map(Path::to_owned));
        let mut build = |text: &str| {
            let document = file.document_with(text);
            let scene = Scene::build(&document, avatar, assets.clone(), self.cache);
            self.named_files.extend(document.named_files());
            scene
        };
        let mut scene = match edit::apply(&file.text, &removed, &added).and_then(|text| build(&text)) {
            Ok(scene) => scene,
            // If the saved file fails too, its error is the one shown, since its line numbers match the user's editor.
            Err(error) if added.is_empty() && removed.is_empty() => return Err(blame_file(setup, avatar, error)),
            Err(error) => match build(&file.text) {
                Err(file_error) => return Err(blame_file(setup, avatar, file_error)),
                Ok(_) => return Err(blame_layers(setup, error)),
            },
        };

        self.named_files.extend(scene.assets.files.iter().cloned());
        self.named_files.extend(scene.avatar.model.side_files.iter().map(|file| file.path.clone()));
        scene.origin.path.clone_from(&file.path);
        scene.origin.fingerprint = Fingerprint::of_table(&file.table).and(scene.assets.fingerprint);
        setup.toggles.apply(&mut scene);
        let settings = &mut scene.settings;
        // The wearer starts where the take did, unless the text still has a spawn point.
        if let Some(start) = take.and_then(|take| take.stage.start)
            && !stated.keys().any(|key| key.starts_with("spawn."))
        {
            settings.spawn = start;
        }
        // A take may come from anyone, so a scene that only the take names gets no network and no microphone.
        if setup.take.as_ref().is_some_and(|take| !take.scene_was_chosen) {
            settings.stream = Default::default();
            settings.voice.record = false;
            if settings.voice.uses_microphone() {
                settings.voice.source = VoiceSource::None;
            }
        }
        if let Some(voice) = &setup.voice {
            settings.voice.source = voice.clone();
        }
        Ok(scene)
    }
}

/// If only a take names the scene, adds advice on how to get past its `error`. An error about `avatar` gets none.
fn blame_file(setup: &Setup, avatar: Option<&Path>, error: Error) -> Error {
    let is_about_avatar = avatar.is_some_and(|path| error.to_string().contains(&*path.to_string_lossy()));
    match &setup.take {
        Some(take) if !take.scene_was_chosen && !is_about_avatar => error.context(OWN_SCENE_FAILED),
        _ => error,
    }
}

/// Rewords an error that a take's settings caused. Only its first line, which names the key, is kept: the rest quotes
/// the edited text, which is in no file. If there are unsaved changes, they may be the cause, so the error is left
/// alone.
fn blame_layers(setup: &Setup, error: Error) -> Error {
    let Some(take) = setup.take.as_ref().filter(|_| setup.changes.is_empty()) else { return error };
    let message = format!("{error:#}");
    anyhow!("a `# set:` note of the take {} is wrong: {}", take.name, message.lines().next().unwrap_or_default())
}

impl TakeLayer<'_> {
    fn leaves_out(&self, key: &str) -> bool {
        self.left_out.iter().any(|kind| kind.has(key))
    }

    /// The take's settings that are to be used.
    fn settings(&self) -> SettingsByKey {
        let mut settings = self.stage.settings.clone();
        settings.retain(|key, _| !self.leaves_out(key));
        settings
    }

    /// The keys to remove from the scene's file so that the take's values apply. `stated` is what the file has now, and
    /// a key that has been edited since the take was opened is kept.
    fn keys_to_remove(&self, stated: &SettingsByKey) -> Vec<String> {
        let take_decides = |key: &str, value: &toml::Value| match key {
            _ if self.leaves_out(key) => false,
            "avatar.path" => match &self.stage.avatar {
                TakeAvatar::Unnoted => false,
                TakeAvatar::BuiltIn | TakeAvatar::Found(_) => true,
                // If the scene names a file of the same name, that is probably the missing avatar, so its path stays.
                TakeAvatar::Missing { noted, .. } => {
                    file_name(&noted.to_string_lossy()) != file_name(value.as_str().unwrap_or_default())
                }
            },
            _ if key.starts_with("spawn.") => self.stage.start.is_some(),
            _ => scene::is_carried_by_takes(key),
        };
        let unedited = stated.iter().filter(|(key, value)| self.file_values_at_open.get(*key) == Some(value));
        unedited.filter(|(key, value)| take_decides(key, value)).map(|(key, _)| key.clone()).collect()
    }
}

/// The settings of `stage` that are under `[graph]`.
fn graph_of(stage: &TakeStage) -> impl Iterator<Item = (&String, &toml::Value)> {
    stage.settings.iter().filter(|(key, _)| key.starts_with("graph."))
}

/// The last part of a path from any system.
fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}
