//! The part of a scene that can change without restarting the simulation.

use std::collections::BTreeMap;

use anyhow::Result;
use strum::VariantArray;

use super::drops::RagdollSettings;
use super::text::{AvatarText, BodySettings, SoundSettings, VoiceText};
use super::{AssetCache, Avatar, DebugOverlays, SceneAssets, SceneCamera, SceneText, ViewSettings, view};
use crate::animation::Graph;
use crate::body::FeetSettings;
use crate::face::GazeSettings;
use crate::humanoid::{Description, Proportions};
use crate::locomotion::LocomotionSettings;
use crate::math::Rigid;
use crate::settings::{self, Document, StreamSettings};
use crate::tracking::{Action, CalibrationSettings, FitMode, InputSettings, InputSource, TrackingSettings};
use crate::voice::{VoiceSettings, VoiceSource};

/// Parameters of the default graph, each with the key that sets it unless `[input]` says otherwise.
const DEFAULT_PARAMETER_KEYS: [(&str, &str); 6] = [
    ("wave", "key_g"),
    ("happy", "key_1"),
    ("angry", "key_2"),
    ("sad", "key_3"),
    ("relaxed", "key_4"),
    ("surprised", "key_5"),
];

/// Checked settings, with their defaults filled in. Unless noted, a field is the scene's table of that name.
#[derive(Clone, Debug)]
pub struct SceneSettings {
    /// `bones` and `rig` under `[avatar]`.
    pub description: Description,
    /// `proportions` under `[avatar]`.
    pub proportions: Proportions,
    /// `fit` under `[avatar]`.
    pub fit: FitMode,
    /// `morphs` under `[avatar]`, with only the names that the avatar has.
    pub morphs: BTreeMap<String, f32>,
    pub calibration: CalibrationSettings,
    pub tracking: TrackingSettings,
    pub input: InputSettings,
    pub locomotion: LocomotionSettings,
    pub body: BodySettings,
    pub feet: FeetSettings,
    pub gaze: GazeSettings,
    pub voice: VoiceSettings,
    pub view: ViewSettings,
    pub cameras: Vec<SceneCamera>,
    pub sound: SoundSettings,
    pub debug: DebugOverlays,
    pub stream: StreamSettings,
    /// Where tracking space starts in the world.
    pub spawn: Rigid,
    pub ragdoll: RagdollSettings,
}

impl SceneSettings {
    /// Checks the names that the settings use against the `avatar` and the `assets` that they refer to. `is_own_avatar`
    /// is false if the avatar is worn in place of the one that the scene was written for.
    pub(super) fn check(
        document: &Document,
        text: SceneText,
        avatar: &Avatar,
        is_own_avatar: bool,
        assets: &SceneAssets,
        cache: &mut AssetCache,
    ) -> Result<Self> {
        if text.calibration.seated && text.avatar.fit == FitMode::None {
            cache.warn("`seated` does nothing while `fit` is \"none\"".into());
        }
        let spawn = spawn_point(&text);
        let cameras = view::check_cameras(document, &text.cameras)?;
        warn_of_unknown_graph_morphs(avatar, assets, cache);
        Ok(Self {
            morphs: check_morphs(document, &text.avatar, avatar, is_own_avatar, cache)?,
            description: text.avatar.rig.to_description(&text.avatar.bones),
            proportions: text.avatar.proportions,
            fit: text.avatar.fit,
            calibration: text.calibration,
            tracking: text.tracking,
            input: check_input(document, text.input, &assets.graph)?,
            locomotion: text.locomotion,
            body: text.body,
            feet: text.feet,
            gaze: text.gaze.check(document, &assets.gaze_target_names, &avatar.face_rig)?,
            voice: check_voice(document, &text.voice, cache)?,
            view: ViewSettings::check(document, &text.view, &cameras)?,
            cameras,
            sound: text.sound,
            debug: text.debug,
            stream: text.stream,
            spawn,
            ragdoll: text.ragdoll,
        })
    }
}

/// Where tracking space starts in the world.
pub fn spawn_point(text: &SceneText) -> Rigid {
    Rigid::upright(text.spawn.position, text.spawn.yaw_degrees.to_radians())
}

/// A name that the scene's own avatar lacks is a mistake. Another avatar cannot be expected to have it.
fn check_morphs(
    document: &Document,
    text: &AvatarText,
    avatar: &Avatar,
    is_own_avatar: bool,
    cache: &mut AssetCache,
) -> Result<BTreeMap<String, f32>> {
    let mut morphs = BTreeMap::new();
    for (name, value) in &text.morphs {
        let weight = value.as_bool().map(f32::from).or_else(|| value.clone().try_into().ok());
        let Some(weight) = weight.filter(|weight| (0.0..=1.0).contains(weight)) else {
            return Err(document.mistake(name.span(), "expected a number from 0 to 1"));
        };
        if avatar.face_rig.resting_weight(name.as_ref()).is_some() {
            morphs.insert(name.as_ref().clone(), weight);
            continue;
        }
        let message = settings::unknown("morph target or expression", name.as_ref(), avatar.face_rig.own_names());
        if is_own_avatar {
            return Err(document.mistake(name.span(), message));
        }
        cache.warn(format!("[avatar.morphs]: {message}"));
    }
    Ok(morphs)
}

/// The graph serves every body in the scene, so a name in it is doubtful only if none of them has that name.
fn warn_of_unknown_graph_morphs(avatar: &Avatar, assets: &SceneAssets, cache: &mut AssetCache) {
    for name in assets.graph.morph_names() {
        let mut avatars = assets.characters.iter().map(|character| &*character.avatar).chain([avatar]);
        if !avatars.any(|avatar| avatar.face_rig.resting_weight(name).is_some()) {
            let message = settings::unknown("morph target or expression", name, avatar.face_rig.own_names());
            cache.warn(format!("in the graph's `morphs`, {message}"));
        }
    }
}

/// Checks the scene's bindings, and adds the default binding for each name that the scene does not bind.
fn check_input(document: &Document, mut input: InputSettings, graph: &Graph) -> Result<InputSettings> {
    let actions: Vec<String> = Action::VARIANTS.iter().map(Action::to_string).collect();
    for name in input.bindings.keys() {
        let known = actions.iter().map(String::as_str).chain(graph.parameter_names());
        document.find("action or parameter", name, known)?;
    }
    input.bind_default_actions();
    // Each button also sets the graph parameter of its own name.
    for source in InputSource::on_hands() {
        input.bind_default(&source.name(), vec![source]);
    }
    for (parameter, key) in DEFAULT_PARAMETER_KEYS {
        if graph.parameter_names().any(|name| name == parameter) {
            input.bind_default(parameter, vec![InputSource::try_from(key.to_owned()).map_err(anyhow::Error::msg)?]);
        }
    }
    Ok(input)
}

fn check_voice(document: &Document, text: &VoiceText, cache: &mut AssetCache) -> Result<VoiceSettings> {
    let source = match (&text.path, text.microphone) {
        (Some(path), true) => return Err(document.mistake(path.span(), "choose either `path` or `microphone`")),
        (Some(path), false) => VoiceSource::Recording(document.open(path, |path| cache.recording(path))?),
        (None, true) => VoiceSource::Microphone,
        (None, false) => VoiceSource::None,
    };
    let silence_db = text.silence_db.unwrap_or(VoiceSettings::DEFAULT_SILENCE_DB);
    Ok(VoiceSettings {
        source,
        device: text.device.clone().filter(|name| !name.is_empty()),
        record: text.record,
        silence_db,
    })
}
