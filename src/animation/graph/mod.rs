//! A checked animation graph, which any number of characters share.

mod layers;
mod motions;
mod names;
mod text;

use std::sync::Arc;

use anyhow::Result;

pub use text::GraphText;

use super::blend_space::BlendSpace;
use super::mask::Mask;
use super::parameters::{Amount, Condition, Parameter};
use super::{Channel, Clip, ClipText, Library};
use crate::settings::Document;

#[derive(Debug)]
pub struct Graph {
    pub(super) parameters: Vec<Parameter>,
    pub(super) clips: Vec<Arc<Clip>>,
    pub(super) spaces: Vec<Space>,
    pub(super) layers: Vec<Layer>,
    /// Every clip that has a name, used or not.
    pub library: Library,
}

#[derive(Clone, Copy, Debug)]
pub enum Motion {
    Clip(usize),
    Space(usize),
    /// The poses of [`super::Inputs`].
    Model,
    Performance,
}

#[derive(Debug)]
pub struct Space {
    pub name: String,
    /// Those of `motions`.
    pub labels: Vec<String>,
    pub axes: [Amount; 2],
    pub shape: BlendSpace,
    pub motions: Vec<Motion>,
    /// Whether the axes are a velocity, which the strides must cover.
    pub match_speed: bool,
}

#[derive(Debug)]
pub struct Layer {
    pub name: String,
    pub mask: Mask,
    pub weight: Amount,
    pub additive: bool,
    pub channels: Vec<(Channel, Amount)>,
    /// An earlier layer whose pose this one uses, in place of states of its own.
    pub sync: Option<usize>,
    pub states: Vec<State>,
    pub default: usize,
    /// In order of priority.
    pub transitions: Vec<Transition>,
}

#[derive(Debug)]
pub struct State {
    pub name: String,
    /// Without one, the layers below show through.
    pub motion: Option<Motion>,
    pub speed: Amount,
    pub channels: Vec<(Channel, Amount)>,
    pub on_enter: Vec<(usize, f32)>,
    pub on_exit: Vec<(usize, f32)>,
}

#[derive(Debug)]
pub struct Transition {
    pub from: Vec<usize>,
    pub to: usize,
    pub conditions: Vec<Condition>,
    /// In plays of the state's motion.
    pub exit_time: Option<f32>,
    pub blend_time: f32,
}

/// One file's contribution to a graph.
type Part<'a> = (&'a Document, &'a GraphText);

/// Loads a clip that a document names. The scene supplies it, so that clips share the scene's cache and budget.
type ClipLoader<'a> = dyn FnMut(&Document, &ClipText) -> Result<Arc<Clip>> + 'a;

impl Graph {
    /// The default graph's file.
    pub fn default_document() -> Document {
        Document::new("graph.toml", include_str!("../../../config/graph.toml"))
    }

    /// Each part extends those before it. `buttons` name the parameters that stand for the controllers' buttons.
    pub fn new(parts: &[Part], buttons: impl Iterator<Item = String>, load_clip: &mut ClipLoader) -> Result<Self> {
        let parameters = names::parameters(parts, buttons)?;
        let mut motions = motions::Motions::new(parts, &parameters, load_clip)?;
        let layers = layers::build(parts, &parameters, &mut motions)?;
        let motions::Motions { clips, spaces, library, .. } = motions;
        Ok(Self { parameters, clips, spaces, layers, library })
    }

    pub fn parameter_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.parameters.iter().map(|parameter| parameter.name.as_str())
    }
}
