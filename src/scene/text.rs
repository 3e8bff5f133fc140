//! A scene as it is written. `docs/scene.md` describes each key.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::drops::{DropsText, RagdollSettings};
use super::gaze::GazeText;
use crate::animation::{ClipText, GraphText};
use crate::body::FeetSettings;
use crate::humanoid::{Bone, Description, Limit, Proportions};
use crate::locomotion::LocomotionSettings;
use crate::settings::StreamSettings;
use crate::settings::{self, Amount, Decibels, Degrees, Extent, Factor, Offset, Share, Signed};
use crate::tracking::{CalibrationSettings, FitMode, InputSettings, TrackingSettings};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SceneText {
    pub avatar: AvatarText,
    pub calibration: CalibrationSettings,
    pub tracking: TrackingSettings,
    pub input: InputSettings,
    pub locomotion: LocomotionSettings,
    pub body: BodySettings,
    pub feet: FeetSettings,
    pub gaze: GazeText,
    pub voice: VoiceText,
    pub graph: GraphText,
    pub view: ViewSettings,
    pub debug: Overlays,
    pub stream: StreamSettings,
    pub ragdoll: RagdollSettings,
    pub drops: Option<DropsText>,
    pub spawn: SpawnText,
    pub light: LightText,
    pub floor: FloorText,
    #[schemars(with = "Vec<MirrorText>")]
    pub mirrors: Vec<Spanned<MirrorText>>,
    #[schemars(with = "Vec<ObjectText>")]
    pub objects: Vec<Spanned<ObjectText>>,
    #[schemars(with = "Vec<CharacterText>")]
    pub characters: Vec<Spanned<CharacterText>>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AvatarText {
    #[schemars(with = "Option<String>")]
    pub path: Option<Spanned<String>>,
    pub fit: FitMode,
    pub proportions: Proportions,
    pub bones: BTreeMap<Bone, String>,
    pub rig: RigText,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RigText {
    #[serde(with = "Share::<Option<f32>>")]
    upper_arm_twist: Option<f32>,
    #[serde(with = "Share::<Option<f32>>")]
    lower_arm_twist: Option<f32>,
    #[serde(with = "Share::<Option<f32>>")]
    upper_leg_twist: Option<f32>,
    #[serde(with = "Share::<Option<f32>>")]
    lower_leg_twist: Option<f32>,
    #[serde(with = "Share::<Option<f32>>")]
    arm_stretch: Option<f32>,
    #[serde(with = "Share::<Option<f32>>")]
    leg_stretch: Option<f32>,
    #[serde(with = "Offset::<f32>")]
    feet_spacing: f32,
    translation: bool,
    limits: BTreeMap<Bone, Limit>,
}

impl RigText {
    pub fn describe(&self, bones: &BTreeMap<Bone, String>) -> Description {
        let usual = Description::default();
        Description {
            bones: bones.clone(),
            upper_arm_twist: self.upper_arm_twist.unwrap_or(usual.upper_arm_twist),
            lower_arm_twist: self.lower_arm_twist.unwrap_or(usual.lower_arm_twist),
            upper_leg_twist: self.upper_leg_twist.unwrap_or(usual.upper_leg_twist),
            lower_leg_twist: self.lower_leg_twist.unwrap_or(usual.lower_leg_twist),
            arm_stretch: self.arm_stretch.unwrap_or(usual.arm_stretch),
            leg_stretch: self.leg_stretch.unwrap_or(usual.leg_stretch),
            feet_spacing: self.feet_spacing,
            translation: self.translation,
            limits: self.limits.clone(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BodySource {
    #[default]
    Model,
    Clips,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BodySettings {
    pub source: BodySource,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct VoiceText {
    pub microphone: bool,
    pub record: bool,
    #[schemars(with = "Option<String>")]
    pub path: Option<Spanned<String>>,
    #[serde(with = "Decibels::<Option<f32>>")]
    pub silence_db: Option<f32>,
}

/// What the window shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WindowView {
    #[default]
    Eye,
    Third,
    Spectator,
}

/// What the spectator camera shows behind the avatar.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Background {
    #[default]
    Plain,
    Green,
    Scene,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ViewSettings {
    pub window: Option<WindowView>,
    pub background: Background,
    /// Multiplies the width and height that the runtime recommends. Without a number it is `"auto"`.
    #[serde(deserialize_with = "settings::resolution")]
    #[schemars(schema_with = "settings::resolution_schema")]
    pub render_scale: Option<f32>,
}

impl Default for ViewSettings {
    fn default() -> Self {
        Self { window: None, background: Background::default(), render_scale: Some(1.0) }
    }
}

/// Which debug drawings are on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Overlays {
    pub skeleton: bool,
    /// IK targets, and the points that elbows and knees aim at.
    pub targets: bool,
    pub rays: bool,
    pub colliders: bool,
}

impl Overlays {
    /// Takes over each switch that differs between two scenes, and leaves the others as F1 to F4 have set them.
    pub fn follow_change(&mut self, before: Self, after: Self) {
        let follow = |now: bool, before: bool, after: bool| if before == after { now } else { after };
        *self = Self {
            skeleton: follow(self.skeleton, before.skeleton, after.skeleton),
            targets: follow(self.targets, before.targets, after.targets),
            rays: follow(self.rays, before.rays, after.rays),
            colliders: follow(self.colliders, before.colliders, after.colliders),
        };
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SpawnText {
    #[serde(with = "Signed::<Vec3>")]
    pub position: Vec3,
    #[serde(with = "Degrees::<f32>")]
    pub yaw_degrees: f32,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LightText {
    #[serde(with = "Signed::<Option<Vec3>>")]
    pub towards_sun: Option<Vec3>,
    #[serde(with = "Amount::<Option<Vec3>>")]
    pub sun: Option<Vec3>,
    #[serde(with = "Amount::<Option<f32>>")]
    pub ambient: Option<f32>,
    #[serde(with = "Amount::<Option<f32>>")]
    pub exposure: Option<f32>,
    #[schemars(with = "Option<String>")]
    pub environment: Option<Spanned<String>>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FloorText {
    #[serde(with = "Share::<Option<Vec3>>")]
    pub color: Option<Vec3>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MirrorText {
    #[serde(with = "Extent::<Vec2>")]
    pub size: Vec2,
    #[serde(with = "Signed::<Vec3>")]
    pub position: Vec3,
    #[serde(default, with = "Degrees::<Vec3>")]
    pub rotation_degrees: Vec3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    #[default]
    Box,
    Sphere,
    Cylinder,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ObjectText {
    pub name: Option<String>,
    pub shape: Option<Shape>,
    #[serde(with = "Extent::<Option<Vec3>>")]
    pub size: Option<Vec3>,
    pub parts: Vec<PartText>,
    #[schemars(with = "Option<String>")]
    pub path: Option<Spanned<String>>,
    #[serde(with = "Extent::<Option<f32>>")]
    pub scale: Option<f32>,
    #[schemars(with = "Option<String>")]
    pub animation: Option<Spanned<String>>,
    #[serde(with = "Signed::<Vec3>")]
    pub position: Vec3,
    #[serde(with = "Degrees::<Vec3>")]
    pub rotation_degrees: Vec3,
    #[serde(with = "Share::<Option<Vec3>>")]
    pub color: Option<Vec3>,
    #[serde(with = "Share::<Option<f32>>")]
    pub roughness: Option<f32>,
    #[serde(with = "Share::<f32>")]
    pub metallic: f32,
    #[serde(with = "Amount::<f32>")]
    pub glow: f32,
    pub dynamic: bool,
    #[serde(with = "Extent::<Option<f32>>")]
    pub mass: Option<f32>,
    pub collide: Option<bool>,
    pub shadow: Option<bool>,
}

/// One of several shapes that make an object.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PartText {
    #[serde(default)]
    pub shape: Shape,
    #[serde(with = "Extent::<Vec3>")]
    pub size: Vec3,
    #[serde(default, with = "Signed::<Vec3>")]
    pub position: Vec3,
    #[serde(default, with = "Degrees::<Vec3>")]
    pub rotation_degrees: Vec3,
    #[serde(default, with = "Share::<Option<Vec3>>")]
    pub color: Option<Vec3>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Start {
    #[default]
    Standing,
    Ragdoll,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CharacterText {
    #[schemars(with = "Option<String>")]
    pub name: Option<Spanned<String>>,
    #[schemars(with = "Option<String>")]
    pub path: Option<Spanned<String>>,
    pub bones: BTreeMap<Bone, String>,
    pub rig: RigText,
    pub proportions: Proportions,
    #[serde(with = "Factor::<Option<f32>>")]
    pub scale: Option<f32>,
    #[serde(with = "Share::<Option<Vec3>>")]
    pub color: Option<Vec3>,
    #[serde(with = "Signed::<Vec3>")]
    pub position: Vec3,
    #[serde(with = "Degrees::<Vec3>")]
    pub rotation_degrees: Vec3,
    pub start: Start,
    pub gaze: GazeText,
    #[schemars(with = "Option<ClipChoice>")]
    pub clip: Option<Spanned<ClipChoice>>,
    #[serde(with = "Amount::<f32>")]
    pub clip_start: f32,
    #[serde(with = "Signed::<Option<f32>>")]
    pub clip_speed: Option<f32>,
    pub in_place: bool,
    pub wander: bool,
    #[serde(with = "Degrees::<f32>")]
    pub turn_degrees_per_second: f32,
}

/// A name or path alone, or a table.
#[derive(Debug, JsonSchema)]
#[serde(untagged)]
pub enum ClipChoice {
    Named(String),
    File(ClipText),
}

// An untagged enum would lose the lines of the table's keys.
impl<'de> Deserialize<'de> for ClipChoice {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = ClipChoice;

            fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str("a clip's name, a path, or a table with `path`")
            }

            fn visit_str<E>(self, name: &str) -> Result<ClipChoice, E> {
                Ok(ClipChoice::Named(name.to_owned()))
            }

            fn visit_map<M: MapAccess<'de>>(self, table: M) -> Result<ClipChoice, M::Error> {
                ClipText::deserialize(MapAccessDeserializer::new(table)).map(ClipChoice::File)
            }
        }
        input.deserialize_any(Either)
    }
}
