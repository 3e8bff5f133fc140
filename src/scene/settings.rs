//! The part of a scene that can change without restarting the simulation.

use anyhow::Result;
use strum::VariantArray;

use super::drops::RagdollSettings;
use super::text::{BodySettings, VoiceText};
use super::{AssetCache, Avatar, DebugOverlays, SceneAssets, SceneText, ViewSettings};
use crate::animation::Graph;
use crate::body::FeetSettings;
use crate::face::GazeSettings;
use crate::humanoid::{Description, Proportions};
use crate::locomotion::LocomotionSettings;
use crate::math::Rigid;
use crate::settings::{Document, StreamSettings};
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
    pub calibration: CalibrationSettings,
    pub tracking: TrackingSettings,
    pub input: InputSettings,
    pub locomotion: LocomotionSettings,
    pub body: BodySettings,
    pub feet: FeetSettings,
    pub gaze: GazeSettings,
    pub voice: VoiceSettings,
    pub view: ViewSettings,
    pub debug: DebugOverlays,
    pub stream: StreamSettings,
    /// Where tracking space starts in the world.
    pub spawn: Rigid,
    pub ragdoll: RagdollSettings,
}

impl SceneSettings {
    /// Checks the names that the settings use against the `avatar` and the `assets` that they refer to.
    pub(super) fn check(
        document: &Document,
        text: SceneText,
        avatar: &Avatar,
        assets: &SceneAssets,
        cache: &mut AssetCache,
    ) -> Result<Self> {
        if text.calibration.seated && text.avatar.fit == FitMode::None {
            cache.warn("`seated` does nothing while `fit` is \"none\"".into());
        }
        let spawn = spawn_point(&text);
        Ok(Self {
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
            view: text.view,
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
    Ok(VoiceSettings { source, record: text.record, silence_db })
}
