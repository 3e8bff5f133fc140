//! The `[[characters]]` tables, which describe the people in a scene other than the wearer.

use std::collections::BTreeMap;

use glam::Vec3;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use toml::Spanned;

use super::wearer::RigText;
use crate::animation::ClipText;
use crate::humanoid::{Bone, Proportions};
use crate::scene::gaze::GazeText;
use crate::settings::{Amount, Degrees, Factor, Share, Signed};

/// Whether a character starts on its feet, or limp as a ragdoll that falls and then gets up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum StartState {
    #[default]
    Standing,
    Ragdoll,
}

/// Another person in the scene.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CharacterText {
    /// The name by which `solve --character` and gaze targets refer to the character.
    #[schemars(with = "Option<String>")]
    pub name: Option<Spanned<String>>,
    /// A .glb, .gltf, .vrm or .fbx file. Without one, the character uses the built-in avatar.
    #[schemars(with = "Option<String>")]
    pub path: Option<Spanned<String>>,
    /// The name of the file's node for each bone that the automatic search gets wrong.
    pub bones: BTreeMap<Bone, String>,
    /// How the character's skeleton twists, stretches and bends.
    pub rig: RigText,
    /// Factors on the lengths of the character's bones.
    pub proportions: Proportions,
    /// Multiplies the character's size.
    #[serde(with = "Factor::<Option<f32>>")]
    pub scale: Option<f32>,
    /// A tint on the character's own colours.
    #[serde(with = "Share::<Option<Vec3>>")]
    pub color: Option<Vec3>,
    /// The point between the character's feet.
    #[serde(with = "Signed::<Vec3>")]
    pub position: Vec3,
    /// The rotation in degrees about the world's X axis, then Y, then Z. Unrotated, the character faces +Z.
    #[serde(with = "Degrees::<Vec3>")]
    pub rotation_degrees: Vec3,
    pub start: StartState,
    /// Where the character looks, and how its eyes show it.
    pub gaze: GazeText,
    /// The clip that the character plays.
    #[schemars(with = "Option<ClipChoice>")]
    pub clip: Option<Spanned<ClipChoice>>,
    /// The time in the clip to start at, in seconds.
    #[serde(with = "Amount::<f32>")]
    pub clip_start: f32,
    /// Multiplies the clip's playback speed.
    #[serde(with = "Signed::<Option<f32>>")]
    pub clip_speed: Option<f32>,
    /// Whether the character stays where it is. Otherwise a looping clip's root motion moves it.
    pub in_place: bool,
    /// Whether a character that has no clip strolls about.
    pub wander: bool,
    /// Makes the character turn steadily while it plays its clip.
    #[serde(with = "Degrees::<f32>")]
    pub turn_degrees_per_second: f32,
}

/// The name of one of the graph's clips or of an animation in the character's file, the path of a clip, or a table that
/// describes a clip.
#[derive(Debug, JsonSchema)]
#[serde(untagged)]
pub enum ClipChoice {
    Named(String),
    File(ClipText),
}

// This is written by hand because serde's derive for an untagged enum first copies the input into a buffer. The copy
// has no positions in the file, so a mistake in the table could not show its line.
impl<'de> Deserialize<'de> for ClipChoice {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct ClipChoiceVisitor;

        impl<'de> Visitor<'de> for ClipChoiceVisitor {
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
        input.deserialize_any(ClipChoiceVisitor)
    }
}
