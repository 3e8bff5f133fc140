//! Compiles an animation graph from its TOML.
//!
//! **In:** one or more parsed graph files ([`GraphText`]), each of which extends those before it.
//!
//! **Out:** a [`Graph`], in which every name has been checked and replaced by an index, or an error that points at the
//! offending line. A graph never changes, so any number of characters can share it.

mod declarations;
mod layers;
mod motions;
mod text;
mod values;

use std::sync::Arc;

use anyhow::Result;
use glam::Vec2;
use strum::VariantArray;

pub use text::GraphText;

use super::mask::LayerMask;
use super::parameters::{Condition, NumberSource, Parameter, ParameterKind};
use super::triangulation::BlendTriangulation;
use super::{BuiltinParameter, Clip, ClipLibrary, ClipText, PoseChannel};
use crate::settings::Document;
use motions::MotionResolver;

/// A compiled animation graph.
#[derive(Debug)]
pub struct Graph {
    /// The built-in parameters, then the controllers' buttons, then the parameters that the graph declares.
    pub(super) parameters: Vec<Parameter>,
    /// The clips that states and blend spaces use.
    pub(super) clips: Vec<Arc<Clip>>,
    /// The blend spaces.
    pub(super) spaces: Vec<BlendSpace>,
    /// Each layer is applied on top of those before it.
    pub(super) layers: Vec<GraphLayer>,
    /// Every built-in or declared clip, whether or not the graph uses it.
    pub library: ClipLibrary,
    /// Whether any state has `morphs`, or any clip has a face.
    pub(super) drives_face_by_name: bool,
}

/// Something that a state or a point of a blend space can play.
#[derive(Clone, Copy, Debug)]
pub enum Motion {
    /// An index into [`Graph::clips`].
    Clip(usize),
    /// An index into [`Graph::spaces`].
    BlendSpace(usize),
    /// The pose in [`super::ExternalInputs::model`].
    Model,
    /// The pose in [`super::ExternalInputs::performance`].
    Performance,
}

/// Motions placed at points on a line or a plane. Parameters select a position, and the motions around it are blended.
#[derive(Debug)]
pub struct BlendSpace {
    pub name: String,
    pub x_axis: NumberSource,
    /// A space with one axis has the constant 0 here.
    pub y_axis: NumberSource,
    /// The points, and the triangles between them.
    pub triangulation: BlendTriangulation,
    /// The motion at each point.
    pub motions: Vec<Motion>,
    /// The name of the motion at each point, for display.
    pub labels: Vec<String>,
    /// Whether the axes are a velocity. If so, walks and runs change their cadence until their strides match it.
    pub match_speed: bool,
}

impl BlendSpace {
    /// The position in this space that the parameters' current `values` select.
    pub(super) fn position(&self, values: &[f32]) -> Vec2 {
        Vec2::new(self.x_axis.get(values), self.y_axis.get(values))
    }
}

/// A state machine whose pose is blended over that of the earlier layers, through a mask.
#[derive(Debug)]
pub struct GraphLayer {
    pub name: String,
    pub mask: LayerMask,
    /// How strongly the layer is applied, from 0 to 1.
    pub weight: NumberSource,
    /// Whether motions are added to the pose below, as differences from their starting pose, rather than replacing it.
    pub additive: bool,
    /// The IK weights that the layer sets, whichever state it is in.
    pub channels: Vec<ChannelSetting>,
    /// The index of an earlier layer. If present, this layer has no states, and applies the earlier layer's pose
    /// through its own mask and weight.
    pub sync: Option<usize>,
    pub states: Vec<GraphState>,
    /// The index of the state that the layer starts in.
    pub default_state: usize,
    /// In order of priority: the first that applies is taken.
    pub transitions: Vec<Transition>,
}

/// One state of a layer's state machine.
#[derive(Debug)]
pub struct GraphState {
    pub name: String,
    /// Without a motion, the pose of the layers below shows through.
    pub motion: Option<Motion>,
    /// The playback rate, which is negative to play backwards.
    pub speed: NumberSource,
    /// The IK, expression and look-at weights that the state sets.
    pub channels: Vec<ChannelSetting>,
    pub morphs: Vec<MorphSetting>,
    pub on_enter: Vec<Assignment>,
    pub on_exit: Vec<Assignment>,
}

/// A value that a layer or state gives to one channel of the pose.
#[derive(Clone, Copy, Debug)]
pub struct ChannelSetting {
    pub channel: PoseChannel,
    /// Clamped to the range from 0 to 1 when it is applied.
    pub value: NumberSource,
}

/// A weight that a state gives to one of the avatar's own morph targets or expressions.
#[derive(Clone, Debug)]
pub struct MorphSetting {
    pub name: String,
    pub weight: NumberSource,
}

/// A value that a state gives to a parameter as the state is entered or left.
#[derive(Clone, Copy, Debug)]
pub struct Assignment {
    /// An index into [`Graph::parameters`].
    pub parameter: usize,
    pub value: f32,
}

/// A way from any of several states to another. States are indices into the layer's states.
#[derive(Debug)]
pub struct Transition {
    pub from: Vec<usize>,
    pub to: usize,
    /// All of these must hold.
    pub conditions: Vec<Condition>,
    /// How many times the current state's motion must have played first. If that state has no clip, this is in seconds.
    pub exit_time: Option<f32>,
    /// The length of the cross-fade, in seconds.
    pub blend_time: f32,
}

/// One file's contribution to a graph: the file's text, for error messages, and the graph that was parsed from it.
type GraphSource<'a> = (&'a Document, &'a GraphText);

/// Loads a clip that a document names. The caller supplies it, so that this folder reads no files.
type ClipLoader<'a> = dyn FnMut(&Document, &ClipText) -> Result<Arc<Clip>> + 'a;

impl Graph {
    /// The text of the default graph, which the executable embeds.
    pub fn default_document() -> Document {
        Document::new("graph.toml", include_str!("../../../config/graph.toml"))
    }

    /// Compiles `sources`, each of which extends those before it. `buttons` are the names of the controllers' buttons,
    /// each of which becomes a parameter.
    pub fn new(
        sources: &[GraphSource],
        buttons: impl Iterator<Item = String>,
        load_clip: &mut ClipLoader,
    ) -> Result<Self> {
        let parameters = declarations::collect_parameters(sources, buttons)?;
        let mut motions = MotionResolver::new(sources, &parameters, load_clip)?;
        let layers = layers::compile(sources, &parameters, &mut motions)?;
        let MotionResolver { clips, spaces, library, .. } = motions;
        let drives_face_by_name = clips.iter().any(|clip| clip.face.is_some())
            || layers.iter().flat_map(|layer| &layer.states).any(|state| !state.morphs.is_empty());
        Ok(Self { parameters, clips, spaces, layers, library, drives_face_by_name })
    }

    /// The names in the `morphs` of every state.
    pub fn morph_names(&self) -> impl Iterator<Item = &str> {
        self.states().flat_map(|state| &state.morphs).map(|morph| morph.name.as_str())
    }

    fn states(&self) -> impl Iterator<Item = &GraphState> {
        self.layers.iter().flat_map(|layer| &layer.states)
    }

    /// The indices of the parameters that the wearer may choose: the declared bools and triggers that no state sets. A
    /// take stores the chosen name in a cell, so the name must be a plain word.
    pub(super) fn choices(&self) -> impl Iterator<Item = usize> {
        (BuiltinParameter::VARIANTS.len()..self.parameters.len()).filter(|&index| {
            let Parameter { name, kind, .. } = &self.parameters[index];
            let mut assignments = self.states().flat_map(|state| state.on_enter.iter().chain(&state.on_exit));
            matches!(kind, ParameterKind::Bool | ParameterKind::Trigger)
                && name.chars().all(|letter| letter.is_alphanumeric() || "_-".contains(letter))
                && !assignments.any(|assignment| assignment.parameter == index)
        })
    }

    /// The name of each parameter, in the order of their indices.
    pub fn parameter_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.parameters.iter().map(|parameter| parameter.name.as_str())
    }
}
