//! Resolving the names of clips, blend spaces and inputs.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use glam::Vec2;

use super::names::{Names, number};
use super::text::{Name, PointText, SpaceText};
use super::{Motion, Part, Space};

use super::ClipLoader;
use crate::animation::blend_space::BlendSpace;
use crate::animation::library::BUILT_IN;
use crate::animation::parameters::{Amount, Parameter};
use crate::animation::{Clip, Library};
use crate::settings;
use crate::settings::Document;

/// Each level of nesting may triple the work of a frame.
const MAX_NESTING: usize = 6;
const INPUTS: [(&str, Motion); 2] = [("model", Motion::Model), ("performance", Motion::Performance)];

pub struct Motions<'a> {
    pub clips: Vec<Arc<Clip>>,
    pub spaces: Vec<Space>,
    pub library: Library,
    parameters: &'a [Parameter],
    space_texts: BTreeMap<&'a str, (&'a Document, &'a SpaceText)>,
    /// Each with how many spaces deep it goes.
    resolved: BTreeMap<String, (Motion, usize)>,
}

impl<'a> Motions<'a> {
    pub fn new(parts: &[Part<'a>], parameters: &'a [Parameter], load_clip: &mut ClipLoader) -> Result<Self> {
        let (mut library, mut space_texts) = (BUILT_IN.clone(), BTreeMap::new());
        for &(document, text) in parts {
            for (name, clip) in &text.clips {
                library.insert(name.as_ref().clone(), load_clip(document, clip)?);
                space_texts.remove(name.as_ref().as_str());
            }
            space_texts.extend(text.spaces.iter().map(|(name, space)| (name.as_ref().as_str(), (document, space))));
        }
        let resolved = INPUTS.map(|(name, motion)| (name.to_owned(), (motion, 0))).into();
        let mut motions = Self { clips: Vec::new(), spaces: Vec::new(), library, parameters, space_texts, resolved };
        // A mistake in a space that nothing uses yet is still a mistake.
        for (document, text) in parts {
            text.spaces.keys().try_for_each(|name| motions.find(document, name).map(drop))?;
        }
        Ok(motions)
    }

    pub fn find(&mut self, document: &Document, name: &Name) -> Result<Motion> {
        Ok(self.resolve(document, name, 0)?.0)
    }

    fn resolve(&mut self, document: &Document, name: &Name, depth: usize) -> Result<(Motion, usize)> {
        let word = name.as_ref().as_str();
        if depth + self.resolved.get(word).map_or(0, |known| known.1) > MAX_NESTING {
            return Err(document
                .mistake(name.span(), format!("spaces nest more than {MAX_NESTING} deep, or one contains itself")));
        }
        let motion = if let Some(&known) = self.resolved.get(word) {
            known
        } else if let Some(&(document, text)) = self.space_texts.get(word) {
            let (space, height) = self.space(document, word, text, depth)?;
            self.spaces.push(space);
            (Motion::Space(self.spaces.len() - 1), height)
        } else if let Some(clip) = self.library.get(word) {
            self.clips.push(Arc::clone(clip));
            (Motion::Clip(self.clips.len() - 1), 0)
        } else {
            let known = self
                .library
                .keys()
                .map(String::as_str)
                .chain(self.space_texts.keys().copied())
                .chain(INPUTS.map(|input| input.0));
            return Err(document.mistake(name.span(), settings::unknown("clip or space", word, known)));
        };
        self.resolved.insert(word.to_owned(), motion);
        Ok(motion)
    }

    fn space(&mut self, document: &Document, name: &str, text: &SpaceText, depth: usize) -> Result<(Space, usize)> {
        let names = Names { document, parameters: self.parameters };
        let axes = [names.amount(&text.x)?, text.y.as_ref().map_or(Ok(Amount::Fixed(0.0)), |y| names.amount(y))?];
        let (mut motions, mut places, mut height) = (Vec::new(), Vec::<Vec2>::new(), 0);
        for point in text.points.as_ref() {
            let (motion, below) = self.resolve(document, &point.motion, depth + 1)?;
            let place = self.place(document, text, point, motion)?;
            if places.iter().any(|other| other.distance(place) < 1e-4) {
                return Err(document.mistake(point.motion.span(), format!("another point is at {place} already")));
            }
            motions.push(motion);
            places.push(place);
            height = height.max(below + 1);
        }
        if places.is_empty() {
            return Err(document.mistake(text.points.span(), "a space needs at least one point"));
        }
        let labels = text.points.as_ref().iter().map(|point| point.motion.as_ref().clone()).collect();
        Ok((
            Space {
                name: name.to_owned(),
                labels,
                axes,
                shape: BlendSpace::new(places),
                motions,
                match_speed: text.match_speed,
            },
            height,
        ))
    }

    fn place(&self, document: &Document, space: &SpaceText, point: &PointText, motion: Motion) -> Result<Vec2> {
        match (&point.at, motion) {
            (Some(at), _) if space.y.is_some() => {
                let pair = at.as_ref().as_array().filter(|pair| pair.len() == 2);
                let place = pair.and_then(|pair| Some(Vec2::new(number(&pair[0])?, number(&pair[1])?)));
                place.ok_or_else(|| document.mistake(at.span(), "this space has two axes; expected [x, y]"))
            }
            (Some(at), _) => {
                let place = number(at.as_ref()).map(|x| Vec2::X * x);
                place.ok_or_else(|| document.mistake(at.span(), "this space has one axis; expected a number"))
            }
            (None, Motion::Clip(clip)) if space.match_speed => {
                let velocity = self.clips[clip].velocity;
                Ok(if space.y.is_some() { Vec2::new(velocity.x, velocity.z) } else { Vec2::X * velocity.z })
            }
            (None, _) => Err(document.mistake(
                point.motion.span(),
                "this point needs `at`; only a clip in a space with `match_speed` places itself",
            )),
        }
    }
}
