//! Reads the `gaze` table of the wearer or of a character, and checks it against the scene and the avatar's face.

use anyhow::Result;
use glam::{Vec2, Vec3};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::text::SceneText;
use crate::face::{EyeKind, EyeRig, EyeRigSettings, FaceRig, GazeSettings, HeadShares, LookTarget, UvLimits};
use crate::settings::{self, Document, Offset, Share, Signed};

/// Where someone looks, and how their eyes show it.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GazeText {
    /// What to look at. Without a target, the eyes choose for themselves.
    #[schemars(with = "Option<TargetText>")]
    target: Option<Spanned<TargetText>>,
    /// How the eyes show the gaze. By default this is chosen from what the avatar's file has.
    #[schemars(with = "Option<EyeKind>")]
    eyes: Option<Spanned<EyeKind>>,
    /// The material whose textures shift to show the gaze. Setting it also selects "uv".
    #[schemars(with = "Option<String>")]
    material: Option<Spanned<String>>,
    /// How far the texture shifts in U and V, as a multiple of the sideways and upward components of the gaze
    /// direction. A negative number reverses the shift.
    #[serde(with = "Offset::<Option<Vec2>>")]
    uv_gain: Option<Vec2>,
    /// The greatest shifts of the texture.
    uv_limits: UvLimits,
    /// The fraction of the turn towards a target that a character makes with its head. It does not apply to the wearer.
    #[serde(with = "Share::<Option<f32>>")]
    head: Option<f32>,
    /// The fraction of the turn towards a target that a character makes with its chest. It does not apply to the
    /// wearer.
    #[serde(with = "Share::<Option<f32>>")]
    chest: Option<f32>,
    /// Varies the glances and blinks.
    seed: u64,
}

/// A point in the world, "wearer", or the name of a character or object, which is followed as it moves.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected [x, y, z], \"wearer\", or the name of a character or object")]
enum TargetText {
    Point(#[serde(with = "Signed::<Vec3>")] Vec3),
    Named(String),
}

/// Looks up the things that a gaze can be aimed at by name.
#[derive(Clone, Debug)]
pub struct GazeTargetNames {
    /// The names of the wearer, the objects and then the characters, with `None` for any that has no name. The
    /// simulation lists its points of interest in the same order.
    names: Vec<Option<String>>,
}

impl GazeTargetNames {
    pub(super) fn new(text: &SceneText) -> Self {
        let mut names = vec![Some("wearer".to_owned())];
        for object in &text.objects {
            names.push(object.as_ref().name.clone());
        }
        for character in &text.characters {
            names.push(character.as_ref().name.clone().map(Spanned::into_inner));
        }
        Self { names }
    }

    /// Returns the target called `name`, or else a message for the user.
    ///
    /// If a name is repeated, the last is chosen, so a character takes precedence over an object.
    pub fn find(&self, name: &str) -> Result<LookTarget, String> {
        match self.names.iter().rposition(|known| known.as_deref() == Some(name)) {
            Some(index) => Ok(LookTarget::Interest(index)),
            None => {
                let known_names = self.names.iter().flatten().map(String::as_str);
                Err(settings::unknown("character or object", name, known_names))
            }
        }
    }
}

impl GazeText {
    /// Resolves the target's name, checks the eyes' settings against `face_rig`, and fills in the defaults.
    pub fn check(
        &self,
        document: &Document,
        target_names: &GazeTargetNames,
        face_rig: &FaceRig,
    ) -> Result<GazeSettings> {
        let defaults = HeadShares::default();
        Ok(GazeSettings {
            target: self.resolve_target(document, target_names)?,
            eyes: self.check_eyes(document, face_rig)?,
            shares: HeadShares {
                head: self.head.unwrap_or(defaults.head),
                chest: self.chest.unwrap_or(defaults.chest),
            },
            seed: self.seed,
        })
    }

    fn resolve_target(&self, document: &Document, target_names: &GazeTargetNames) -> Result<LookTarget> {
        let Some(target) = &self.target else { return Ok(LookTarget::Free) };
        match target.as_ref() {
            TargetText::Point(point) => Ok(LookTarget::Point(*point)),
            TargetText::Named(name) => {
                target_names.find(name).map_err(|message| document.mistake(target.span(), message))
            }
        }
    }

    /// Fails if the table asks for a material or a kind of eyes that the avatar does not have.
    fn check_eyes(&self, document: &Document, face_rig: &FaceRig) -> Result<EyeRigSettings> {
        if let Some(material) = &self.material {
            let names = face_rig.material_names.iter().map(String::as_str).filter(|name| !name.is_empty());
            document.find("material", material, names)?;
        }
        let settings = EyeRigSettings {
            kind: self.eyes.clone().map(Spanned::into_inner),
            material: self.material.clone().map(Spanned::into_inner),
            uv_gain: self.uv_gain.unwrap_or(EyeRigSettings::default().uv_gain),
            uv_limits: self.uv_limits,
        };
        // `EyeRig::new` falls back to another kind if the avatar lacks the wanted one, so compare the kind that it
        // chose.
        if let Some(wanted) = &self.eyes
            && EyeRig::new(face_rig, &settings).kind != *wanted.as_ref()
        {
            let missing = match wanted.as_ref() {
                EyeKind::Bones => "eye bones that move its mesh",
                EyeKind::Morphs => "look morphs",
                EyeKind::Uv | EyeKind::None => "eye material, unless `material` names one",
            };
            let message = format!("this avatar has no {missing}; without `eyes` the best is chosen");
            return Err(document.mistake(wanted.span(), message));
        }
        Ok(settings)
    }
}
