//! The people in a scene other than the wearer.

use std::sync::Arc;

use anyhow::Result;
use glam::Vec3;
use toml::Spanned;

use super::Avatar;
use super::cache::AssetLoader;
use super::gaze::Subjects;
use super::text::{CharacterText, ClipChoice, Start};
use crate::animation::{Clip, ClipText, Graph};
use crate::face::GazeSettings;
use crate::humanoid::Proportions;
use crate::math::{Rigid, linear_from_srgb, rotation_from_degrees};
use crate::settings::Document;

/// Who a character is, and what they start out doing.
#[derive(Clone, Debug)]
pub struct Role {
    pub name: Option<String>,
    pub avatar: Arc<Avatar>,
    pub proportions: Proportions,
    pub scale: f32,
    pub tint: Vec3,
    pub place: Rigid,
    pub start: Start,
    pub wander: bool,
    pub act: Option<Act>,
    pub gaze: GazeSettings,
}

/// A clip that a character plays.
#[derive(Clone, Debug)]
pub struct Act {
    pub clip: Arc<Clip>,
    pub start: f32,
    pub speed: f32,
    pub in_place: bool,
    /// In radians a second.
    pub turn_rate: f32,
}

/// What is needed to turn a character's text into a [`Role`].
pub struct RoleReader<'a, 'cache> {
    pub document: &'a Document,
    pub graph: &'a Graph,
    pub subjects: &'a Subjects,
    pub loader: &'a mut AssetLoader<'cache>,
}

impl RoleReader<'_, '_> {
    pub fn role(&mut self, entry: &Spanned<CharacterText>) -> Result<Role> {
        let (text, document) = (entry.as_ref(), self.document);
        let description = text.rig.describe(&text.bones);
        let avatar = match &text.path {
            Some(path) => document.open(path, |path| self.loader.avatar(Some(path), &description))?,
            None => self
                .loader
                .avatar(None, &description)
                .map_err(|error| document.mistake(entry.span(), format!("{error:#}")))?,
        };
        let act = text.clip.as_ref().map(|choice| self.clip(choice, text, &avatar)).transpose()?.map(|clip| Act {
            clip,
            start: text.clip_start,
            speed: text.clip_speed.unwrap_or(1.0),
            in_place: text.in_place,
            turn_rate: text.turn_degrees_per_second.to_radians(),
        });
        Ok(Role {
            name: text.name.clone().map(Spanned::into_inner),
            proportions: text.proportions.clone(),
            scale: text.scale.unwrap_or(1.0),
            tint: text.color.map_or(Vec3::ONE, linear_from_srgb),
            place: Rigid::new(text.position, rotation_from_degrees(text.rotation_degrees)),
            start: text.start,
            wander: text.wander,
            gaze: text.gaze.check(document, self.subjects, &avatar.features)?,
            avatar,
            act,
        })
    }

    /// A word names one of the graph's clips, else an animation in the character's own file, else a file.
    fn clip(&mut self, choice: &Spanned<ClipChoice>, character: &CharacterText, avatar: &Avatar) -> Result<Arc<Clip>> {
        let own = || avatar.model.animations.iter().map(|animation| animation.name.as_str());
        let text = match (choice.as_ref(), &character.path) {
            (ClipChoice::File(text), _) => text.clone(),
            (ClipChoice::Named(name), _) if self.graph.library.contains_key(name) => {
                return Ok(Arc::clone(&self.graph.library[name]));
            }
            (ClipChoice::Named(name), Some(path)) if own().any(|own| own == name) => ClipText {
                path: path.clone(),
                animation: Some(name.clone()),
                looping: None,
                bones: character.bones.clone(),
            },
            (ClipChoice::Named(path), _) if path.contains(['.', '/', '\\']) => ClipText {
                path: Spanned::new(choice.span(), path.clone()),
                animation: None,
                looping: None,
                bones: Default::default(),
            },
            (ClipChoice::Named(name), _) => {
                let known = self.graph.library.keys().map(String::as_str).chain(own());
                return Err(self.document.mistake(choice.span(), crate::settings::unknown("clip", name, known)));
            }
        };
        self.document.open(&text.path, |path| self.loader.clip(path, &text))
    }
}
