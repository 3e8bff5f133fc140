//! The `gaze` table of the wearer or of a character.

use anyhow::Result;
use glam::{Vec2, Vec3};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::text::SceneText;
use crate::face::{EyeKind, EyeSettings, Eyes, Features, GazeSettings, HeadShares, Target, UvLimits};
use crate::settings::Document;
use crate::settings::{self, Offset, Share, Signed};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GazeText {
    #[schemars(with = "Option<TargetText>")]
    target: Option<Spanned<TargetText>>,
    #[schemars(with = "Option<EyeKind>")]
    eyes: Option<Spanned<EyeKind>>,
    #[schemars(with = "Option<String>")]
    material: Option<Spanned<String>>,
    #[serde(with = "Offset::<Option<Vec2>>")]
    uv_gain: Option<Vec2>,
    uv_limits: UvLimits,
    #[serde(with = "Share::<Option<f32>>")]
    head: Option<f32>,
    #[serde(with = "Share::<Option<f32>>")]
    chest: Option<f32>,
    seed: u64,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected [x, y, z], \"wearer\", or the name of a character or object")]
enum TargetText {
    Point(#[serde(with = "Signed::<Vec3>")] Vec3),
    Named(String),
}

/// The name of each thing that can be looked at: the wearer, the objects, and then the characters.
#[derive(Clone, Debug)]
pub struct Subjects(Vec<Option<String>>);

impl Subjects {
    pub(super) fn new(text: &SceneText) -> Self {
        let objects = text.objects.iter().map(|object| object.as_ref().name.clone());
        let characters = text.characters.iter().map(|entry| entry.as_ref().name.clone().map(Spanned::into_inner));
        Self([Some("wearer".to_owned())].into_iter().chain(objects).chain(characters).collect())
    }

    /// A character wins over an object of the same name.
    pub fn find(&self, name: &str) -> Result<Target, String> {
        let found = self.0.iter().rposition(|known| known.as_deref() == Some(name)).map(Target::Interest);
        found.ok_or_else(|| settings::unknown("character or object", name, self.0.iter().flatten().map(String::as_str)))
    }
}

impl GazeText {
    pub fn check(&self, document: &Document, subjects: &Subjects, features: &Features) -> Result<GazeSettings> {
        let target = match self.target.as_ref().map(|target| (target.as_ref(), target.span())) {
            None => Target::Free,
            Some((&TargetText::Point(point), _)) => Target::Point(point),
            Some((TargetText::Named(name), span)) => {
                subjects.find(name).map_err(|message| document.mistake(span, message))?
            }
        };
        let usual = HeadShares::default();
        let shares = HeadShares { head: self.head.unwrap_or(usual.head), chest: self.chest.unwrap_or(usual.chest) };
        Ok(GazeSettings { target, eyes: self.eyes(document, features)?, shares, seed: self.seed })
    }

    fn eyes(&self, document: &Document, features: &Features) -> Result<EyeSettings> {
        if let Some(material) = &self.material {
            let names = features.material_names.iter().map(String::as_str).filter(|name| !name.is_empty());
            document.find("material", material, names)?;
        }
        let settings = EyeSettings {
            kind: self.eyes.clone().map(Spanned::into_inner),
            material: self.material.clone().map(Spanned::into_inner),
            uv_gain: self.uv_gain.unwrap_or(EyeSettings::default().uv_gain),
            uv_limits: self.uv_limits,
        };
        match &self.eyes {
            Some(kind) if Eyes::new(features, &settings).kind != *kind.as_ref() => {
                let lack = match kind.as_ref() {
                    EyeKind::Bones => "eye bones that move its mesh",
                    EyeKind::Morphs => "look morphs",
                    EyeKind::Uv | EyeKind::None => "eye material, unless `material` names one",
                };
                Err(document
                    .mistake(kind.span(), format!("this avatar has no {lack}; without `eyes` the best is chosen")))
            }
            _ => Ok(settings),
        }
    }
}
