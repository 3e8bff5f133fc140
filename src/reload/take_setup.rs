//! Loading the scene for a take, so that the take gives the body that it was recorded with.
//!
//! A take carries its own settings, and names its avatar and its scene. Its own scene supplies only the world. Any
//! other scene changes what it states and nothing more.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::builder::SceneFile;
use super::{LoadedSetup, Setup};
use crate::io::files;
use crate::math::Rigid;
use crate::scene::{Restart, Scene, SettingsByKey, is_carried_by_takes};
use crate::take::{FORMAT, NotedFile, Notes, TakeReader};

/// A take's part in a [`Setup`].
#[derive(Clone, Debug)]
pub struct TakeSetup {
    /// How things stood at the first row, and then after each change.
    pub stages: Arc<[TakeStage]>,
    /// Set if the setup's scene is the take's own: what its file stated when it was opened. Those values give way to
    /// the take's. A key that is edited later, during a replay, differs from this and so applies.
    pub superseded: Option<SettingsByKey>,
    /// Whether the user chose the scene. One that only a take names may open neither the network nor the microphone.
    pub scene_was_chosen: bool,
}

/// A take's notes from one row on, with the files that they name looked up.
#[derive(Debug)]
pub struct TakeStage {
    /// The seconds from the first row.
    pub seconds: f64,
    pub avatar: TakeAvatar,
    /// The scene's file. It is `None` for the studio, which also stands in for a file that was not found.
    pub scene: Option<PathBuf>,
    pub settings: SettingsByKey,
    pub start: Option<Rigid>,
    pub restart: Option<Restart>,
}

#[derive(Clone, Debug)]
pub enum TakeAvatar {
    /// The take leaves the avatar to its scene. Format 1 says the same of the built-in avatar as of none.
    Unnoted,
    BuiltIn,
    Found(PathBuf),
    /// The file is gone. That is an error only if no other avatar is given.
    Missing {
        noted: PathBuf,
        message: String,
    },
}

impl TakeSetup {
    pub(super) fn leave_own_scene(&mut self) {
        self.superseded = None;
        self.scene_was_chosen = true;
    }

    pub(super) fn yield_to_file(&mut self, key: &str) {
        if let Some(superseded) = &mut self.superseded {
            superseded.remove(key);
        }
    }
}

impl Setup {
    /// Loads this setup for playing `take`, and warns if the take's avatar or scene is not as it was.
    pub fn load_for_take(mut self, take: &TakeReader) -> Result<LoadedSetup> {
        let Some(take_path) = take.path() else { return self.load() };
        let mut stages = read_stages(take, take_path, self.scene.is_none());
        let noted_scene = stages[0].scene.clone();
        if take.notes().format < FORMAT {
            complete_format_1(&mut stages[0], self.scene.is_some())?;
        }
        let chosen_scene = self.scene.clone();
        let mut layer = TakeSetup { stages: stages.into(), superseded: None, scene_was_chosen: chosen_scene.is_some() };
        let as_other_scene = Setup { take: Some(layer.clone()), ..self.clone() };

        let names_own_scene = match (&chosen_scene, &noted_scene) {
            (None, _) => true,
            (Some(chosen), Some(noted)) => files::same(chosen, noted),
            // A scene that has been moved or renamed is still known by its hash.
            (Some(_), None) => take.notes().scene.path.is_some() && take.notes().format >= FORMAT,
        };
        let loaded = if names_own_scene {
            self.scene = chosen_scene.clone().or(noted_scene);
            layer.superseded = Some(SceneFile::read(self.scene.as_deref())?.stated());
            self.take = Some(layer);
            match self.load() {
                // Someone who edits the scene and then asks for it by name wants the edit.
                Ok(own) if chosen_scene.is_some() && !has_noted_scene(take, own.scene()) => as_other_scene.load()?,
                Err(_) if chosen_scene.is_some() => as_other_scene.load()?,
                own => own?,
            }
        } else {
            as_other_scene.load()?
        };
        report_differences(take, &loaded);
        Ok(loaded)
    }
}

/// Looks up the files of each of the take's stages. `needs_scenes` asks for a warning about a scene that is gone.
fn read_stages(take: &TakeReader, take_path: &Path, needs_scenes: bool) -> Vec<TakeStage> {
    let home = dirs::home_dir();
    let name = take.name();
    let find_avatar = |noted: &NotedFile| match noted.find(take_path, home.as_deref()) {
        Ok(Some(path)) => TakeAvatar::Found(path),
        Ok(None) if take.notes().format >= FORMAT => TakeAvatar::BuiltIn,
        Ok(None) => TakeAvatar::Unnoted,
        Err(cause) => TakeAvatar::Missing {
            noted: noted.path.clone().unwrap_or_default(),
            message: format!(
                "cannot find the avatar of the take {name}: {cause:#}; put it beside the take, or name it or another \
                 one, with --avatar FILE for `solve` and as the first argument otherwise"
            ),
        },
    };
    let find_scene = |noted: &NotedFile| {
        noted.find(take_path, home.as_deref()).unwrap_or_else(|cause| {
            if needs_scenes {
                tracing::warn!("cannot find the scene of the take {name}: {cause:#}; the studio stands in until you name one with --scene");
            }
            None
        })
    };
    // Each file is looked for, and warned of, once.
    let mut avatars = HashMap::new();
    let mut scenes = HashMap::new();
    let mut stage = |seconds: f64, notes: &Notes, restarts: bool| {
        let mut settings = notes.settings.clone();
        settings.retain(|key, value| is_carried_by_takes(key, value));
        TakeStage {
            seconds,
            avatar: avatars.entry(notes.avatar.path.clone()).or_insert_with(|| find_avatar(&notes.avatar)).clone(),
            scene: scenes.entry(notes.scene.path.clone()).or_insert_with(|| find_scene(&notes.scene)).clone(),
            settings,
            start: notes.start,
            restart: restarts.then_some(Restart { calibration: notes.calibration }),
        }
    };
    let mut stages = vec![stage(0.0, take.notes(), false)];
    stages.extend(take.changes().iter().map(|change| stage(change.seconds, &change.notes, change.restarts)));
    stages
}

/// Migrates format 1, which notes only the settings that differed from its scene: the rest are read from that file.
/// If the user has chosen a scene, a mistake in the take's own is no reason to stop.
fn complete_format_1(stage: &mut TakeStage, scene_was_chosen: bool) -> Result<()> {
    let Some(path) = &stage.scene else { return Ok(()) };
    let file = match SceneFile::read(Some(path)) {
        Err(error) if scene_was_chosen => {
            tracing::warn!("the settings in the take's own scene are not used: {error:#}");
            return Ok(());
        }
        file => file?,
    };
    for (key, value) in file.stated() {
        if is_carried_by_takes(&key, &value) {
            stage.settings.entry(key).or_insert(value);
        }
    }
    Ok(())
}

/// Whether `scene` is as it was at some time during the recording, as far as the take can tell.
fn has_noted_scene(take: &TakeReader, scene: &Scene) -> bool {
    let mut all_notes = [take.notes()].into_iter().chain(take.changes().iter().map(|change| &change.notes));
    all_notes.any(|notes| notes.scene.fingerprint.is_none_or(|noted| noted == scene.origin.fingerprint))
}

/// Logs which avatar and scene are in use, and warns of each one that differs from what the take was recorded with.
fn report_differences(take: &TakeReader, loaded: &LoadedSetup) {
    let Some(layer) = &loaded.setup.take else { return };
    let name = take.name();
    let describe = |path: &Option<PathBuf>, built_in: &str| match path {
        Some(path) => path.display().to_string(),
        None => built_in.to_owned(),
    };
    let all_notes = [take.notes()].into_iter().chain(take.changes().iter().map(|change| &change.notes));
    let mut warnings = Vec::new();
    for (index, (notes, scene)) in all_notes.zip(loaded.timeline.scenes()).enumerate() {
        let avatar = describe(&scene.origin.avatar_path, "the built-in avatar");
        if notes.avatar.fingerprint.is_some_and(|noted| noted != scene.avatar.model.fingerprint) {
            warnings.push(format!("{avatar} differs from the avatar that {name} was recorded with"));
        }
        // Saving a setting during the recording changes the scene's hash, and not its world.
        let world_lasts = || !layer.stages[index + 1..].iter().any(|stage| stage.restart.is_some());
        let starts_world = index == 0 || layer.stages[index].restart.is_some();
        let is_as_noted = notes.scene.fingerprint.is_none_or(|noted| noted == scene.origin.fingerprint);
        if starts_world && !is_as_noted && !(world_lasts() && has_noted_scene(take, scene)) {
            let effect = match layer.superseded {
                Some(_) => "the wearer's settings are still the take's, but the world is as it is now",
                None => "whatever it sets replaces the take's own",
            };
            let file = describe(&scene.origin.path, "the built-in studio");
            warnings.push(format!("{file} differs from the scene that {name} was recorded with; {effect}"));
        }
    }
    warnings.sort();
    warnings.dedup();
    for warning in warnings {
        tracing::warn!("{warning}");
    }
    let origin = &loaded.scene().origin;
    if let Some(path) = origin.avatar_path.as_ref().filter(|_| loaded.setup.avatar.is_none()) {
        tracing::info!("The avatar is {}", path.display());
    }
    if let Some(path) = origin.path.as_ref().filter(|_| !layer.scene_was_chosen) {
        tracing::info!("The take's scene is {}", path.display());
    }
}
