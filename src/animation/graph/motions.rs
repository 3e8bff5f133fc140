//! Resolves the name of a motion to a clip, a blend space or an external pose, and compiles the blend spaces.
//!
//! A *source* is one of the files that make up the graph. Each source extends those before it.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Error, Result};
use glam::Vec2;

use super::text::{PointText, SpaceText, SpannedName};
use super::values::{ValueReader, as_number};
use super::{BlendSpace, ClipLoader, GraphSource, Motion};
use crate::animation::library::BUILT_IN;
use crate::animation::parameters::{NumberSource, Parameter};
use crate::animation::triangulation::BlendTriangulation;
use crate::animation::{Clip, ClipLibrary};
use crate::settings::{self, Document};

/// How deeply blend spaces may nest. Each level can triple the number of clips that a frame samples.
const MAX_NESTING: usize = 6;
/// Two points of a blend space that are closer than this count as being in the same place.
const MIN_POINT_DISTANCE: f32 = 1e-4;
/// The names of the poses that come from outside the graph.
const EXTERNAL_POSES: [(&str, Motion); 2] = [("model", Motion::Model), ("performance", Motion::Performance)];

/// A motion whose name has been looked up.
#[derive(Clone, Copy)]
struct ResolvedMotion {
    motion: Motion,
    /// The number of levels of blend space in the motion: 0 for a clip, 1 for a space of clips, and so on.
    levels: usize,
}

/// Looks up motions by name while a graph compiles, and collects the clips and blend spaces that a [`Motion`] indexes.
pub struct MotionResolver<'a> {
    pub clips: Vec<Arc<Clip>>,
    pub spaces: Vec<BlendSpace>,
    /// The built-in clips, and those that the sources declare.
    pub library: ClipLibrary,
    parameters: &'a [Parameter],
    /// The latest definition of each blend space, and the document that it is in.
    space_texts: BTreeMap<&'a str, (&'a Document, &'a SpaceText)>,
    /// The names that have been looked up so far, so that each clip or blend space is collected only once.
    resolved: BTreeMap<String, ResolvedMotion>,
}

impl<'a> MotionResolver<'a> {
    /// Loads every clip and compiles every blend space that `sources` declare. A clip or space replaces any of the same
    /// name in an earlier source.
    pub fn new(sources: &[GraphSource<'a>], parameters: &'a [Parameter], load_clip: &mut ClipLoader) -> Result<Self> {
        let mut library = BUILT_IN.clone();
        let mut space_texts = BTreeMap::new();
        for &(document, text) in sources {
            for (name, clip) in &text.clips {
                library.insert(name.as_ref().clone(), load_clip(document, clip)?);
                // Spaces are looked up before clips, so an earlier space of this name would hide the clip.
                space_texts.remove(name.as_ref().as_str());
            }
            for (name, space) in &text.spaces {
                space_texts.insert(name.as_ref().as_str(), (document, space));
            }
        }
        let resolved =
            EXTERNAL_POSES.map(|(name, motion)| (name.to_owned(), ResolvedMotion { motion, levels: 0 })).into();
        let mut resolver = Self { clips: Vec::new(), spaces: Vec::new(), library, parameters, space_texts, resolved };
        // Spaces that no state uses are compiled too, so that their mistakes are reported.
        for (document, text) in sources {
            for name in text.spaces.keys() {
                resolver.find(document, name)?;
            }
        }
        Ok(resolver)
    }

    /// The motion called `name`, which is written in `document`.
    pub fn find(&mut self, document: &Document, name: &SpannedName) -> Result<Motion> {
        Ok(self.resolve(document, name, 0)?.motion)
    }

    /// Looks up `name`, which is used inside `depth` levels of blend space.
    fn resolve(&mut self, document: &Document, name: &SpannedName, depth: usize) -> Result<ResolvedMotion> {
        let key = name.as_ref().as_str();
        let known = self.resolved.get(key).copied();
        // There is no separate check for cycles: a space that contains itself recurses until it passes this limit.
        if depth + known.map_or(0, |known| known.levels) > MAX_NESTING {
            let message = format!("spaces nest more than {MAX_NESTING} deep, or one contains itself");
            return Err(document.mistake(name.span(), message));
        }
        if let Some(known) = known {
            return Ok(known);
        }
        let resolved = if let Some(&(space_document, text)) = self.space_texts.get(key) {
            self.add_space(space_document, key, text, depth)?
        } else if let Some(clip) = self.library.get(key) {
            self.clips.push(Arc::clone(clip));
            ResolvedMotion { motion: Motion::Clip(self.clips.len() - 1), levels: 0 }
        } else {
            return Err(self.unknown_name(document, name));
        };
        self.resolved.insert(key.to_owned(), resolved);
        Ok(resolved)
    }

    /// The error for a name that matches no clip, blend space or external pose.
    fn unknown_name(&self, document: &Document, name: &SpannedName) -> Error {
        let clips = self.library.keys().map(String::as_str);
        let spaces = self.space_texts.keys().copied();
        let known = clips.chain(spaces).chain(EXTERNAL_POSES.map(|(name, _)| name));
        document.mistake(name.span(), settings::unknown("clip or space", name.as_ref(), known))
    }

    /// Compiles a blend space, and any that are nested in it, and adds it to `self.spaces`.
    fn add_space(&mut self, document: &Document, name: &str, text: &SpaceText, depth: usize) -> Result<ResolvedMotion> {
        let reader = ValueReader { document, parameters: self.parameters };
        let x_axis = reader.number(&text.x)?;
        let y_axis = match &text.y {
            Some(y) => reader.number(y)?,
            None => NumberSource::Constant(0.0),
        };

        let mut motions = Vec::new();
        let mut labels = Vec::new();
        let mut positions: Vec<Vec2> = Vec::new();
        let mut levels = 0;
        for point in text.points.as_ref() {
            let child = self.resolve(document, &point.motion, depth + 1)?;
            let position = self.point_position(document, text, point, child.motion)?;
            if positions.iter().any(|other| other.distance(position) < MIN_POINT_DISTANCE) {
                return Err(document.mistake(point.motion.span(), format!("another point is at {position} already")));
            }
            motions.push(child.motion);
            labels.push(point.motion.as_ref().clone());
            positions.push(position);
            levels = levels.max(child.levels + 1);
        }
        if positions.is_empty() {
            return Err(document.mistake(text.points.span(), "a space needs at least one point"));
        }

        self.spaces.push(BlendSpace {
            name: name.to_owned(),
            x_axis,
            y_axis,
            triangulation: BlendTriangulation::new(positions),
            motions,
            labels,
            match_speed: text.match_speed,
        });
        Ok(ResolvedMotion { motion: Motion::BlendSpace(self.spaces.len() - 1), levels })
    }

    /// Where `point` lies in `space`: at its `at` key, or else, with `match_speed`, at its clip's root motion velocity.
    fn point_position(
        &self,
        document: &Document,
        space: &SpaceText,
        point: &PointText,
        motion: Motion,
    ) -> Result<Vec2> {
        let has_two_axes = space.y.is_some();
        match (&point.at, motion) {
            (Some(at), _) if has_two_axes => {
                let position = match at.as_ref().as_array().map(Vec::as_slice) {
                    Some([x, y]) => as_number(x).zip(as_number(y)).map(Vec2::from),
                    _ => None,
                };
                position.ok_or_else(|| document.mistake(at.span(), "this space has two axes; expected [x, y]"))
            }
            (Some(at), _) => {
                let position = as_number(at.as_ref()).map(|x| Vec2::X * x);
                position.ok_or_else(|| document.mistake(at.span(), "this space has one axis; expected a number"))
            }
            (None, Motion::Clip(clip)) if space.match_speed => {
                // Two axes are the velocity to the left and forwards. A single axis is the velocity forwards.
                let velocity = self.clips[clip].velocity;
                Ok(if has_two_axes { Vec2::new(velocity.x, velocity.z) } else { Vec2::X * velocity.z })
            }
            (None, _) => Err(document.mistake(
                point.motion.span(),
                "this point needs `at`; only a clip in a space with `match_speed` places itself",
            )),
        }
    }
}
