//! A scene file as it is written. TOML goes in, and a [`SceneText`] comes out, which has a type for each table.
//!
//! Reading checks only the keys, their types and their ranges. The rest of `scene` then fills in defaults, resolves
//! names and loads files. A type whose name ends in `Text` needs that second step, and the others are used as they are.
//!
//! Three conventions hold for all these types:
//!
//! - `#[serde(with = "Share::<f32>")]` and the like give a number its allowed range. `settings` defines the ranges.
//! - `Spanned` keeps a value's place in the file, so that a mistake that is found later can show its line.
//! - Doc comments become the descriptions in the JSON Schema, so they are written for users, as `docs/scene.md` is.

mod character;
mod view;
mod wearer;
mod world;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

pub use character::{CharacterText, ClipChoice, StartState};
pub use view::{Background, CameraAim, CameraText, DebugOverlays, PanelPlace, SoundSettings, ViewText};
pub use wearer::{AvatarText, BodySettings, BodySource, SpawnText, VoiceText};
pub use world::{BasicShape, FloorText, LampKind, LampText, LightText, MirrorText, ObjectText, PartText};

use super::drops::{DropsText, RagdollSettings};
use super::gaze::GazeText;
use crate::animation::GraphText;
use crate::body::FeetSettings;
use crate::locomotion::LocomotionSettings;
use crate::settings::StreamSettings;
use crate::tracking::{CalibrationSettings, InputSettings, TrackingSettings};

/// The settings and the world of a scene. Every key is optional. Lengths are in metres, Y is up, and paths are relative
/// to the scene's file. A `color` is red, green and blue from 0 to 1, in sRGB.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SceneText {
    /// The avatar that you wear.
    pub avatar: AvatarText,
    /// Your own size, if it is not to be measured, and whether you are seated.
    pub calibration: CalibrationSettings,
    /// Corrections to what the headset, controllers and trackers report.
    pub tracking: TrackingSettings,
    /// The controls and keys that are bound to each action or graph parameter.
    pub input: InputSettings,
    /// Moving, turning and teleporting with the sticks.
    pub locomotion: LocomotionSettings,
    /// How your body's pose is estimated.
    pub body: BodySettings,
    /// How each foot is planted on the ground.
    pub feet: FeetSettings,
    /// Where your avatar looks, and how its eyes show it.
    pub gaze: GazeText,
    /// The sound that moves your avatar's lips.
    pub voice: VoiceText,
    /// The animation graph, or additions to it.
    pub graph: GraphText,
    /// The window's camera and the headset's resolution.
    pub view: ViewText,
    /// Cameras that film you, in the window and in `render`.
    #[schemars(with = "Vec<CameraText>")]
    pub cameras: Vec<Spanned<CameraText>>,
    /// Footsteps, knocks, and the voice of a take that is replayed.
    pub sound: SoundSettings,
    /// The debug drawings that start switched on.
    pub debug: DebugOverlays,
    /// Sending and receiving poses with the VMC protocol.
    pub stream: StreamSettings,
    /// How ragdolls get up.
    pub ragdoll: RagdollSettings,
    /// Characters that fall from the sky. Without this table, none do.
    pub drops: Option<DropsText>,
    /// Where you start in the world.
    pub spawn: SpawnText,
    /// The sun and the environment.
    pub light: LightText,
    /// Point lights and spot lights.
    #[schemars(with = "Vec<LampText>")]
    pub lights: Vec<Spanned<LampText>>,
    /// The endless flat floor.
    pub floor: FloorText,
    /// Flat mirrors. Each one that is in view draws the scene again.
    #[schemars(with = "Vec<MirrorText>")]
    pub mirrors: Vec<Spanned<MirrorText>>,
    /// Scenery and props.
    #[schemars(with = "Vec<ObjectText>")]
    pub objects: Vec<Spanned<ObjectText>>,
    /// The other people in the scene.
    #[schemars(with = "Vec<CharacterText>")]
    pub characters: Vec<Spanned<CharacterText>>,
}
