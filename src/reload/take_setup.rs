//! Loading the scene for a take, so that the take gives the body that it was recorded with.
//!
//! A take's notes, which are comments in its file, record its settings and name its avatar and its scene. The scene
//! that it was recorded in is its "own" scene. That scene supplies the world, but the take's settings win over the
//! file's. With any other scene, the settings that the file states win, and the take supplies the rest.
//!
//! Settings can change during a recording. A stage is the stretch of a take from one such change to the next.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::builder::SceneFile;
use super::{LoadedSetup, Setup};
use crate::io::files;
use crate::math::Rigid;
use crate::scene::{Restart, Scene, SettingsByKey, is_carried_by_takes, spawn_point};
use crate::take::{NotedFile, Notes, TakeReader};

/// The context of any error in a scene that the user did not ask for.
pub const OWN_SCENE_FAILED: &str = "cannot load the take's own scene; mend it, or name another with --scene";

/// A take's part in a [`Setup`].
#[derive(Clone, Debug)]
pub struct TakeSetup {
    /// The stage that begins at the first row, and then one for each change.
    pub stages: Arc<[TakeStage]>,
    /// The take's name, for messages.
    pub name: String,
    /// Whether the setup's scene is the one that the take was recorded in.
    pub is_own_scene: bool,
    /// The settings in the file of the take's own scene when it was opened. It is empty for any other scene. The take's
    /// values win over these. A key that is edited in the file during a replay no longer has the value that is kept
    /// here, and so the edit applies. If the file had 30 and the take 42, 42 is used until the file is changed to 50.
    pub file_values_at_open: SettingsByKey,
    /// Whether the user chose the scene. A scene that only the take names may not use the network or the microphone.
    pub scene_was_chosen: bool,
}

/// A take's notes from one row on, with the files that they name looked up.
#[derive(Debug)]
pub struct TakeStage {
    /// The seconds from the first row.
    pub seconds: f64,
    pub avatar: TakeAvatar,
    /// The scene's file. It is `None` for the built-in studio, which is also used if the file was not found.
    pub scene: Option<PathBuf>,
    pub settings: SettingsByKey,
    /// Where tracking space was in the world when the simulation last started, if the take says.
    pub start: Option<Rigid>,
    /// Set if the simulation started again at the beginning of this stage.
    pub restart: Option<Restart>,
}

#[derive(Clone, Debug)]
pub enum TakeAvatar {
    /// The take names no avatar, so its scene decides. In format 1 this also covers the built-in avatar.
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
    /// Records that the user has opened another scene during the replay.
    pub(super) fn leave_own_scene(&mut self) {
        self.is_own_scene = false;
        self.file_values_at_open.clear();
        self.scene_was_chosen = true;
    }

    /// Lets the scene file's value for `key` win over the take's from now on.
    pub(super) fn yield_to_file(&mut self, key: &str) {
        self.file_values_at_open.remove(key);
    }
}

impl Setup {
    /// Loads this setup for playing `take`, and warns if the take's avatar or scene has changed since the recording.
    pub fn load_for_take(mut self, take: &TakeReader) -> Result<LoadedSetup> {
        // Only the built-in demo has no path, and it plays in the setup as it is.
        let Some(take_path) = take.path() else { return self.load() };
        let scene_was_chosen = self.scene.is_some();
        if take.notes().format == 1 && !scene_was_chosen {
            // In this format the scene holds the wearer's settings and may name the avatar, so nothing can stand in.
            take.notes().scene.find(take_path, dirs::home_dir().as_deref()).map_err(|cause| {
                anyhow!("cannot find the scene of the take {}: {cause:#}; put it beside the take, or name it or another one with --scene", take.name())
            })?;
        }
        let mut stages = read_stages(take, take_path, !scene_was_chosen);
        if !take.notes().is_format_2() {
            complete_format_1(&mut stages[0], scene_was_chosen)?;
        }
        let noted_scene = stages[0].scene.clone();
        self.take = Some(TakeSetup {
            stages: stages.into(),
            name: take.name(),
            is_own_scene: false,
            file_values_at_open: SettingsByKey::new(),
            scene_was_chosen,
        });

        let loaded = if scene_was_chosen {
            self.load_in_chosen_scene(take, noted_scene.as_deref())?
        } else {
            self.scene = noted_scene;
            self.load_in_own_scene()?
        };
        report_differences(take, &loaded);
        Ok(loaded)
    }

    /// Loads the setup's scene as the one that its take was recorded in.
    fn load_in_own_scene(mut self) -> Result<LoadedSetup> {
        if let Some(take) = &mut self.take {
            take.is_own_scene = true;
            take.file_values_at_open = SceneFile::read(self.scene.as_deref()).context(OWN_SCENE_FAILED)?.stated();
        }
        self.load()
    }

    /// Loads a scene that the user has named. It counts as the take's own only if it is unchanged, since someone who
    /// edits a scene and then asks for it by name wants the edit.
    fn load_in_chosen_scene(self, take: &TakeReader, noted_scene: Option<&Path>) -> Result<LoadedSetup> {
        let noted = &take.notes().scene;
        let may_be_own = match (&self.scene, noted_scene) {
            (Some(chosen), Some(found)) => files::is_same_file(chosen, found),
            // The noted file is gone, so this may be it under another name. Its hash will tell.
            _ => noted.path.is_some() && noted.fingerprint.is_some(),
        };
        // A scene's hash covers the files that it names, so it is known only once the scene has been loaded.
        if may_be_own
            && let Ok(loaded) = self.clone().load_in_own_scene()
            && has_noted_scene(take, loaded.scene())
        {
            return Ok(loaded);
        }
        self.load()
    }
}

/// Makes the take's stages, and finds the files that they name. With `needs_scenes`, a missing scene gets a warning.
fn read_stages(take: &TakeReader, take_path: &Path, needs_scenes: bool) -> Vec<TakeStage> {
    let home = dirs::home_dir();
    let name = take.name();
    let find_avatar = |noted: &NotedFile| match noted.find(take_path, home.as_deref()) {
        Ok(Some(path)) => TakeAvatar::Found(path),
        Ok(None) if take.notes().is_format_2() => TakeAvatar::BuiltIn,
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
    // Each file is looked for once, and nothing is warned of twice.
    let mut avatars = HashMap::new();
    let mut scenes = HashMap::new();
    let mut ignored_keys = HashSet::new();
    let mut stage = |seconds: f64, notes: &Notes, restarts: bool| {
        let mut settings = notes.settings.clone();
        for (key, _) in settings.extract_if(.., |key, _| !is_carried_by_takes(key)) {
            if ignored_keys.insert(key.clone()) {
                tracing::warn!("{name}: `{key}` is not a setting that a take can have, and is ignored");
            }
        }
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

/// Completes a stage from format 1, which notes only the settings that differed from its scene. The other settings, and
/// the spawn point, are read from that scene's file. If the user has chosen a scene, a mistake in that file is only a
/// warning.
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
        if is_carried_by_takes(&key) {
            stage.settings.entry(key).or_insert(value);
        }
    }
    if let Ok(text) = file.document().parse() {
        stage.start.get_or_insert(spawn_point(&text));
    }
    Ok(())
}

/// Whether `scene` matches the hash that the take notes at any of its stages.
fn has_noted_scene(take: &TakeReader, scene: &Scene) -> bool {
    let mut all_notes = [take.notes()].into_iter().chain(take.changes().iter().map(|change| &change.notes));
    all_notes.any(|notes| notes_match_scene(notes, scene))
}

/// Whether `scene` has the world that the take had from its stage at `index` until the simulation next started again.
/// Saving a setting during that time changed the scene's hash and not its world, so the hash of any stage will do.
fn is_world_as_noted(take: &TakeReader, index: usize, scene: &Scene) -> bool {
    // Stage 0 comes before any change, so stage N begins with change N - 1, and change N is the next.
    let at_start = index.checked_sub(1).map_or(take.notes(), |change| &take.changes()[change].notes);
    let later = take.changes()[index..].iter().take_while(|change| !change.restarts).map(|change| &change.notes);
    [at_start].into_iter().chain(later).any(|notes| notes_match_scene(notes, scene))
}

/// Whether `notes` have the hash of `scene`, or have no hash to compare.
fn notes_match_scene(notes: &Notes, scene: &Scene) -> bool {
    notes.scene.fingerprint.is_none_or(|noted| noted == scene.origin.fingerprint)
}

/// Logs which avatar and scene are in use, and warns of each one that differs from what the take was recorded with.
fn report_differences(take: &TakeReader, loaded: &LoadedSetup) {
    let Some(take_setup) = &loaded.setup.take else { return };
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
        let starts_world = index == 0 || take_setup.stages[index].restart.is_some();
        if starts_world && !is_world_as_noted(take, index, scene) {
            let effect = if take_setup.is_own_scene {
                "the wearer's settings are still the take's, but the world and the files that it names are as they are now"
            } else {
                "whatever it sets replaces the take's own"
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
    if let Some(path) = origin.path.as_ref().filter(|_| !take_setup.scene_was_chosen) {
        tracing::info!("The take's scene is {}", path.display());
    }
}
