//! A scene as it is written. `docs/scene.md` describes each key.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use toml::Spanned;

use super::drops::{DropsText, RagdollSettings};
use super::gaze::GazeText;
use crate::animation::{ClipText, GraphText};
use crate::body::FeetSettings;
use crate::humanoid::{Bone, Description, Limit, Proportions};
use crate::locomotion::LocomotionSettings;
use crate::setting;
use crate::tracking::{CalibrationSettings, FitMode, InputSettings, TrackingSettings};

#[derive(Debug, Default, Deserialize)]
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
    pub ragdoll: RagdollSettings,
    pub drops: Option<DropsText>,
    pub spawn: SpawnText,
    pub light: LightText,
    pub floor: FloorText,
    pub mirrors: Vec<MirrorText>,
    pub objects: Vec<Spanned<ObjectText>>,
    pub characters: Vec<Spanned<CharacterText>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AvatarText {
    pub path: Option<Spanned<String>>,
    pub fit: FitMode,
    pub proportions: Proportions,
    pub bones: BTreeMap<Bone, String>,
    pub rig: RigText,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RigText {
    #[serde(deserialize_with = "setting::share")]
    upper_arm_twist: Option<f32>,
    #[serde(deserialize_with = "setting::share")]
    lower_arm_twist: Option<f32>,
    #[serde(deserialize_with = "setting::share")]
    upper_leg_twist: Option<f32>,
    #[serde(deserialize_with = "setting::share")]
    lower_leg_twist: Option<f32>,
    #[serde(deserialize_with = "setting::share")]
    arm_stretch: Option<f32>,
    #[serde(deserialize_with = "setting::share")]
    leg_stretch: Option<f32>,
    #[serde(deserialize_with = "setting::offset")]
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BodySource {
    #[default]
    Model,
    Clips,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BodySettings {
    pub source: BodySource,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct VoiceText {
    pub microphone: bool,
    pub path: Option<Spanned<String>>,
    #[serde(deserialize_with = "setting::decibels")]
    pub silence_db: Option<f32>,
}

/// What the window shows while a headset is worn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WindowView {
    #[default]
    Eye,
    Third,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ViewSettings {
    pub window: WindowView,
    /// Multiplies the width and height that the runtime recommends; `None` is `"auto"`.
    #[serde(deserialize_with = "setting::resolution")]
    pub render_scale: Option<f32>,
}

impl Default for ViewSettings {
    fn default() -> Self {
        Self { window: WindowView::default(), render_scale: Some(1.0) }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SpawnText {
    #[serde(deserialize_with = "setting::signed")]
    pub position: Vec3,
    #[serde(deserialize_with = "setting::degrees")]
    pub yaw_degrees: f32,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LightText {
    #[serde(deserialize_with = "setting::signed")]
    pub towards_sun: Option<Vec3>,
    #[serde(deserialize_with = "setting::amount")]
    pub sun: Option<Vec3>,
    #[serde(deserialize_with = "setting::amount")]
    pub ambient: Option<f32>,
    #[serde(deserialize_with = "setting::amount")]
    pub exposure: Option<f32>,
    pub environment: Option<Spanned<String>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FloorText {
    #[serde(deserialize_with = "setting::share")]
    pub color: Option<Vec3>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MirrorText {
    #[serde(deserialize_with = "setting::extent")]
    pub size: Vec2,
    #[serde(deserialize_with = "setting::signed")]
    pub position: Vec3,
    #[serde(default, deserialize_with = "setting::degrees")]
    pub rotation_degrees: Vec3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    #[default]
    Box,
    Sphere,
    Cylinder,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ObjectText {
    pub name: Option<String>,
    pub shape: Option<Shape>,
    #[serde(deserialize_with = "setting::extent")]
    pub size: Option<Vec3>,
    pub parts: Vec<PartText>,
    pub path: Option<Spanned<String>>,
    #[serde(deserialize_with = "setting::extent")]
    pub scale: Option<f32>,
    pub animation: Option<Spanned<String>>,
    #[serde(deserialize_with = "setting::signed")]
    pub position: Vec3,
    #[serde(deserialize_with = "setting::degrees")]
    pub rotation_degrees: Vec3,
    #[serde(deserialize_with = "setting::share")]
    pub color: Option<Vec3>,
    #[serde(deserialize_with = "setting::share")]
    pub roughness: Option<f32>,
    #[serde(deserialize_with = "setting::share")]
    pub metallic: f32,
    #[serde(deserialize_with = "setting::amount")]
    pub glow: f32,
    pub dynamic: bool,
    #[serde(deserialize_with = "setting::extent")]
    pub mass: Option<f32>,
    pub collide: Option<bool>,
    pub shadow: Option<bool>,
}

/// One of several shapes that make an object.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PartText {
    #[serde(default)]
    pub shape: Shape,
    #[serde(deserialize_with = "setting::extent")]
    pub size: Vec3,
    #[serde(default, deserialize_with = "setting::signed")]
    pub position: Vec3,
    #[serde(default, deserialize_with = "setting::degrees")]
    pub rotation_degrees: Vec3,
    #[serde(default, deserialize_with = "setting::share")]
    pub color: Option<Vec3>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Start {
    #[default]
    Standing,
    Ragdoll,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CharacterText {
    pub name: Option<Spanned<String>>,
    pub path: Option<Spanned<String>>,
    pub bones: BTreeMap<Bone, String>,
    pub rig: RigText,
    pub proportions: Proportions,
    #[serde(deserialize_with = "setting::factor")]
    pub scale: Option<f32>,
    #[serde(deserialize_with = "setting::share")]
    pub color: Option<Vec3>,
    #[serde(deserialize_with = "setting::signed")]
    pub position: Vec3,
    #[serde(deserialize_with = "setting::degrees")]
    pub rotation_degrees: Vec3,
    pub start: Start,
    pub gaze: GazeText,
    pub clip: Option<Spanned<ClipChoice>>,
    #[serde(deserialize_with = "setting::amount")]
    pub clip_start: f32,
    #[serde(deserialize_with = "setting::signed")]
    pub clip_speed: Option<f32>,
    pub in_place: bool,
    pub wander: bool,
    #[serde(deserialize_with = "setting::degrees")]
    pub turn_degrees_per_second: f32,
}

/// A name or path alone, or a table.
#[derive(Debug)]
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
