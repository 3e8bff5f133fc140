//! Settings for ragdolls, and for characters that fall from the sky.

use anyhow::Result;
use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::Role;
use super::characters::RoleReader;
use super::text::{CharacterText, Start};
use crate::io::limits;
use crate::settings::{Amount, Extent, Factor, Signed};

const MAX_CHARACTERS: usize = limits::CHARACTERS.most;

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RagdollSettings {
    /// Per second, from the limp pose into the get-up.
    #[serde(with = "Factor::<f32>")]
    pub blend_speed: f32,
}

impl Default for RagdollSettings {
    fn default() -> Self {
        Self { blend_speed: 1.2 }
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DropsText {
    #[serde(with = "Extent::<Option<f32>>")]
    every_seconds: Option<f32>,
    #[schemars(with = "Option<usize>")]
    limit: Option<Spanned<usize>>,
    #[serde(with = "Signed::<Option<Vec3>>")]
    position: Option<Vec3>,
    #[serde(with = "Amount::<Option<f32>>")]
    radius: Option<f32>,
    #[schemars(with = "Vec<String>")]
    paths: Vec<Spanned<String>>,
    seed: u64,
}

#[derive(Clone, Debug)]
pub struct Drops {
    pub every_seconds: Option<f32>,
    pub limit: usize,
    pub position: Vec3,
    pub radius: f32,
    /// At least one.
    pub roles: Vec<Role>,
    pub colourful: bool,
    pub seed: u64,
}

impl DropsText {
    pub fn check(&self, reader: &mut RoleReader) -> Result<Drops> {
        if let Some(limit) = self.limit.as_ref().filter(|limit| !(1..=MAX_CHARACTERS).contains(limit.as_ref())) {
            return Err(reader.document.mistake(limit.span(), format!("expected a number from 1 to {MAX_CHARACTERS}")));
        }
        let paths = self.paths.iter().cloned().map(Some).chain(self.paths.is_empty().then_some(None));
        let role = |path| {
            let text = CharacterText { path, start: Start::Ragdoll, wander: true, ..CharacterText::default() };
            reader.role(&Spanned::new(0..0, text))
        };
        Ok(Drops {
            every_seconds: self.every_seconds,
            limit: self.limit.as_ref().map_or(8, |limit| *limit.as_ref()),
            position: self.position.unwrap_or(Vec3::new(0.0, 4.0, -3.0)),
            radius: self.radius.unwrap_or(2.0),
            roles: paths.map(role).collect::<Result<_>>()?,
            colourful: self.paths.is_empty(),
            seed: self.seed,
        })
    }
}
