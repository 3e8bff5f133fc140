//! Turns each of a scene's `[[characters]]` into checked settings, with its avatar and its clip loaded.

use std::sync::Arc;

use anyhow::Result;
use glam::Vec3;
use toml::Spanned;

use super::Avatar;
use super::cache::AssetLoader;
use super::gaze::GazeTargetNames;
use super::text::{CharacterText, ClipChoice, StartState};
use crate::animation::{Clip, ClipText, Graph};
use crate::face::GazeSettings;
use crate::humanoid::Proportions;
use crate::math::{Rigid, linear_from_srgb, rotation_from_degrees};
use crate::settings::Document;

/// Everything that the simulation needs to create one character.
#[derive(Clone, Debug)]
pub struct CharacterSettings {
    pub name: Option<String>,
    pub avatar: Arc<Avatar>,
    pub proportions: Proportions,
    /// Multiplies the size of the avatar.
    pub scale: f32,
    /// Multiplies the avatar's colours, in linear RGB.
    pub tint: Vec3,
    /// Where the character starts in the world: the point between its feet, with +Z the way that it faces.
    pub place: Rigid,
    pub start: StartState,
    /// Whether the character strolls about. This has no effect if it has a clip of its own.
    pub wander: bool,
    pub own_clip: Option<CharacterClip>,
    pub gaze: GazeSettings,
}

/// A clip that the scene tells one character to play, and how to play it.
#[derive(Clone, Debug)]
pub struct CharacterClip {
    pub clip: Arc<Clip>,
    /// The time in the clip at which playing starts.
    pub start_seconds: f32,
    /// Multiplies the playback speed. A negative speed plays the clip backwards.
    pub speed: f32,
    /// Whether the clip's root motion is ignored, so that the character stays where it is.
    pub in_place: bool,
    /// How fast the character turns to its left while the clip plays, in radians a second.
    pub turn_rate: f32,
}

/// Reads characters. It holds the parts of the scene that a character's text can refer to.
pub struct CharacterReader<'a, 'cache> {
    /// The scene's file, for resolving paths and for showing the line of a mistake.
    pub document: &'a Document,
    /// The animation graph, whose clips a character can play by name.
    pub graph: &'a Graph,
    pub gaze_target_names: &'a GazeTargetNames,
    pub loader: &'a mut AssetLoader<'cache>,
}

impl CharacterReader<'_, '_> {
    /// Checks one character's table, fills in its defaults and loads its files.
    pub fn read(&mut self, entry: &Spanned<CharacterText>) -> Result<CharacterSettings> {
        let text = entry.as_ref();
        let avatar = self.load_avatar(entry)?;
        let own_clip = match &text.clip {
            Some(choice) => Some(CharacterClip {
                clip: self.load_clip(choice, text, &avatar)?,
                start_seconds: text.clip_start,
                speed: text.clip_speed.unwrap_or(1.0),
                in_place: text.in_place,
                turn_rate: text.turn_degrees_per_second.to_radians(),
            }),
            None => None,
        };
        Ok(CharacterSettings {
            name: text.name.clone().map(Spanned::into_inner),
            proportions: text.proportions.clone(),
            scale: text.scale.unwrap_or(1.0),
            tint: text.color.map_or(Vec3::ONE, linear_from_srgb),
            place: Rigid::new(text.position, rotation_from_degrees(text.rotation_degrees)),
            start: text.start,
            wander: text.wander,
            gaze: text.gaze.check(self.document, self.gaze_target_names, &avatar.face_rig)?,
            avatar,
            own_clip,
        })
    }

    /// Loads the character's file, or else the built-in avatar.
    fn load_avatar(&mut self, entry: &Spanned<CharacterText>) -> Result<Arc<Avatar>> {
        let text = entry.as_ref();
        let description = text.rig.to_description(&text.bones);
        match &text.path {
            Some(path) => self.document.open(path, |path| self.loader.avatar(Some(path), &description)),
            None => {
                let built_in = self.loader.avatar(None, &description);
                built_in.map_err(|error| self.document.mistake(entry.span(), format!("{error:#}")))
            }
        }
    }

    /// Finds or loads the clip that `choice` refers to.
    ///
    /// A string is tried first as the name of one of the graph's clips, then as the name of an animation in the
    /// character's own file, and last as a path.
    fn load_clip(
        &mut self,
        choice: &Spanned<ClipChoice>,
        character: &CharacterText,
        avatar: &Avatar,
    ) -> Result<Arc<Clip>> {
        let name = match choice.as_ref() {
            ClipChoice::File(text) => return self.load_clip_file(text),
            ClipChoice::Named(name) => name,
        };
        if let Some(clip) = self.graph.library.get(name) {
            return Ok(Arc::clone(clip));
        }
        let animation_names = || avatar.model.animations.iter().map(|animation| animation.name.as_str());
        if let Some(avatar_path) = &character.path
            && animation_names().any(|known| known == name)
        {
            return self.load_clip_file(&ClipText {
                path: avatar_path.clone(),
                animation: Some(name.clone()),
                looping: None,
                bones: character.bones.clone(),
            });
        }
        let looks_like_path = name.contains(['.', '/', '\\']);
        if looks_like_path {
            return self.load_clip_file(&ClipText {
                path: Spanned::new(choice.span(), name.clone()),
                animation: None,
                looping: None,
                bones: Default::default(),
            });
        }
        let known_names = self.graph.library.keys().map(String::as_str).chain(animation_names());
        Err(self.document.mistake(choice.span(), crate::settings::unknown("clip", name, known_names)))
    }

    fn load_clip_file(&mut self, text: &ClipText) -> Result<Arc<Clip>> {
        self.document.open(&text.path, |path| self.loader.clip(path, text))
    }
}
