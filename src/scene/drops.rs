//! The `[ragdoll]` and `[drops]` tables: how ragdolls get up, and characters that fall from the sky as ragdolls.

use anyhow::Result;
use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::CharacterSettings;
use super::characters::CharacterReader;
use super::text::{CharacterText, StartState};
use crate::io::limits;
use crate::settings::{Amount, Extent, Factor, Signed};

const MAX_CHARACTERS: usize = limits::CHARACTERS.max;
const DEFAULT_LIMIT: usize = 8;
/// Above the ground, and ahead of a wearer who starts at the origin.
const DEFAULT_POSITION: Vec3 = Vec3::new(0.0, 4.0, -3.0);
const DEFAULT_RADIUS_METRES: f32 = 2.0;

/// How ragdolls get up.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RagdollSettings {
    /// How fast a ragdoll's pose blends into the get-up clip. The blend lasts 1 / `blend_speed` seconds.
    #[serde(with = "Factor::<f32>")]
    pub blend_speed: f32,
}

impl Default for RagdollSettings {
    fn default() -> Self {
        Self { blend_speed: 1.2 }
    }
}

/// Characters that fall from the sky as ragdolls, get up and wander about.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DropsText {
    /// The time between drops. Without it, only the `drop` action drops a character.
    #[serde(with = "Extent::<Option<f32>>")]
    every_seconds: Option<f32>,
    /// The most dropped characters that exist at once. After that, each drop replaces the oldest.
    #[schemars(with = "Option<usize>")]
    limit: Option<Spanned<usize>>,
    /// The centre of the horizontal circle in which the characters appear.
    #[serde(with = "Signed::<Option<Vec3>>")]
    position: Option<Vec3>,
    /// The radius of the circle in which the characters appear.
    #[serde(with = "Amount::<Option<f32>>")]
    radius: Option<f32>,
    /// The avatars to drop, which are used in turn. Without any, the built-in avatar is dropped in random colours.
    #[schemars(with = "Vec<String>")]
    paths: Vec<Spanned<String>>,
    /// Seeds the random variation.
    seed: u64,
}

/// A checked [`DropsText`], with its defaults filled in and its avatars loaded. Fields of the same name mean the same.
#[derive(Clone, Debug)]
pub struct DropSettings {
    pub every_seconds: Option<f32>,
    pub limit: usize,
    pub position: Vec3,
    pub radius: f32,
    /// The characters to drop, in turn. There is at least one. The simulation chooses where each drop appears.
    pub characters: Vec<CharacterSettings>,
    /// Whether each dropped character is tinted a random colour.
    pub has_random_tints: bool,
    pub seed: u64,
}

impl DropsText {
    /// Checks the limit, fills in the defaults and loads the avatars.
    pub fn check(&self, reader: &mut CharacterReader) -> Result<DropSettings> {
        if let Some(limit) = &self.limit
            && !(1..=MAX_CHARACTERS).contains(limit.as_ref())
        {
            return Err(reader.document.mistake(limit.span(), format!("expected a number from 1 to {MAX_CHARACTERS}")));
        }
        let uses_built_in_avatar = self.paths.is_empty();
        let mut characters = Vec::new();
        if uses_built_in_avatar {
            characters.push(read_dropped_character(reader, None)?);
        }
        for path in &self.paths {
            characters.push(read_dropped_character(reader, Some(path.clone()))?);
        }
        Ok(DropSettings {
            every_seconds: self.every_seconds,
            limit: self.limit.as_ref().map_or(DEFAULT_LIMIT, |limit| *limit.as_ref()),
            position: self.position.unwrap_or(DEFAULT_POSITION),
            radius: self.radius.unwrap_or(DEFAULT_RADIUS_METRES),
            characters,
            has_random_tints: uses_built_in_avatar,
            seed: self.seed,
        })
    }
}

/// Makes a character that starts as a ragdoll and then wanders. It wears the avatar at `path`, or the built-in one.
fn read_dropped_character(reader: &mut CharacterReader, path: Option<Spanned<String>>) -> Result<CharacterSettings> {
    let text = CharacterText { path, start: StartState::Ragdoll, wander: true, ..CharacterText::default() };
    // This character is not written in the scene's file, so its span is empty.
    reader.read(&Spanned::new(0..0, text))
}
