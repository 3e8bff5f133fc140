//! The tables that describe the wearer: `[avatar]`, `[body]`, `[voice]` and `[spawn]`.

use std::collections::BTreeMap;

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::humanoid::{Bone, Description, Limit, Proportions};
use crate::settings::{Decibels, Degrees, Offset, Share, Signed};
use crate::tracking::FitMode;

/// The avatar that you wear.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AvatarText {
    /// A .glb, .gltf, .vrm or .fbx file. Without one, the built-in avatar is worn. An avatar on the command line overrides
    /// it.
    #[schemars(with = "Option<String>")]
    pub path: Option<Spanned<String>>,
    /// Which of your measurements the avatar is sized to.
    pub fit: FitMode,
    /// Factors on the lengths of the avatar's bones.
    pub proportions: Proportions,
    /// The name of the file's node for each bone that the automatic search gets wrong.
    pub bones: BTreeMap<Bone, String>,
    /// How the avatar's skeleton twists, stretches and bends.
    pub rig: RigText,
    /// Weights from 0 to 1 for the avatar's own morph targets and custom expressions, by name.
    #[schemars(with = "BTreeMap<String, f32>")]
    pub morphs: BTreeMap<Spanned<String>, toml::Value>,
}

/// How an avatar's skeleton twists, stretches and bends.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RigText {
    /// The fraction of the upper arm's twist that happens at the shoulder. The rest happens at the elbow.
    #[serde(with = "Share::<Option<f32>>")]
    upper_arm_twist: Option<f32>,
    /// The fraction of the hand's twist that happens at the elbow. The rest happens at the wrist.
    #[serde(with = "Share::<Option<f32>>")]
    lower_arm_twist: Option<f32>,
    /// The fraction of the thigh's twist that happens at the hip. The rest happens at the knee.
    #[serde(with = "Share::<Option<f32>>")]
    upper_leg_twist: Option<f32>,
    /// The fraction of the foot's twist that happens at the knee. The rest happens at the ankle.
    #[serde(with = "Share::<Option<f32>>")]
    lower_leg_twist: Option<f32>,
    /// How much an arm may stretch to reach its target, as a fraction of its length.
    #[serde(with = "Share::<Option<f32>>")]
    arm_stretch: Option<f32>,
    /// How much a leg may stretch to reach its target, as a fraction of its length.
    #[serde(with = "Share::<Option<f32>>")]
    leg_stretch: Option<f32>,
    /// Extra distance between the feet, in metres.
    #[serde(with = "Offset::<f32>")]
    feet_spacing: f32,
    /// Whether clips translate every bone, and not only the hips.
    translation: bool,
    /// Limits on the rotation of single bones, in place of a flexible person's range.
    limits: BTreeMap<Bone, Limit>,
}

impl RigText {
    /// Fills in the defaults, and combines these settings with the `bones` overrides of the same avatar.
    pub fn to_description(&self, bones: &BTreeMap<Bone, String>) -> Description {
        let defaults = Description::default();
        Description {
            bones: bones.clone(),
            upper_arm_twist: self.upper_arm_twist.unwrap_or(defaults.upper_arm_twist),
            lower_arm_twist: self.lower_arm_twist.unwrap_or(defaults.lower_arm_twist),
            upper_leg_twist: self.upper_leg_twist.unwrap_or(defaults.upper_leg_twist),
            lower_leg_twist: self.lower_leg_twist.unwrap_or(defaults.lower_leg_twist),
            arm_stretch: self.arm_stretch.unwrap_or(defaults.arm_stretch),
            leg_stretch: self.leg_stretch.unwrap_or(defaults.leg_stretch),
            feet_spacing: self.feet_spacing,
            translation: self.translation,
            limits: self.limits.clone(),
        }
    }
}

/// Where the pose of the untracked parts of your body comes from. "model" uses a neural network where it can, and
/// "clips" uses only animation clips.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BodySource {
    #[default]
    Model,
    Clips,
}

/// How your body's pose is estimated.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BodySettings {
    pub source: BodySource,
}

/// The sound that moves your avatar's lips. Give either `microphone` or `path`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct VoiceText {
    /// Whether to listen to the microphone. `solve` and `render` never do.
    pub microphone: bool,
    /// The microphone's name, as the panel lists it. By default it is the headset's, or else the system's default.
    pub device: Option<String>,
    /// Whether to save the microphone's sound beside each take that is recorded.
    pub record: bool,
    /// An uncompressed WAV file, which starts with the first frame. It is not played aloud.
    #[schemars(with = "Option<String>")]
    pub path: Option<Spanned<String>>,
    /// The sound level, in dBFS, below which the mouth is shut. Raise it in a loud room.
    #[serde(with = "Decibels::<Option<f32>>")]
    pub silence_db: Option<f32>,
}

/// Where you start in the world.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SpawnText {
    /// Where the origin of your real room is placed.
    #[serde(with = "Signed::<Vec3>")]
    pub position: Vec3,
    /// The direction that you start facing, measured to the left of -Z.
    #[serde(with = "Degrees::<f32>")]
    pub yaw_degrees: f32,
}
