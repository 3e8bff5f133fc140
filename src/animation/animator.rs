//! Runs the animation graph for one character: holds its parameter values, steps each layer's state machine, and
//! stacks the layers into one pose.

use std::sync::Arc;

use glam::Vec2;

use super::graph::{Assignment, BlendSpace, Graph, GraphLayer};
use super::layer_player::{LayerContext, LayerPlayer, LayerScratch, set_channels};
use super::parameters::{Parameter, ParameterKind, TRUE_THRESHOLD};
use super::playback::MotionPlayback;
use super::{BuiltinParameter, Clip, FaceRequest, LocalPose, PoseChannel, hands};
use crate::humanoid::Bone;

/// An estimate of where the wearer's real legs are in their stride.
#[derive(Clone, Copy, Debug, Default)]
pub struct StrideHint {
    /// In strides since a strike of the left foot, modulo 1.
    pub phase: f32,
    /// How far `phase` is to be believed, from 0 to 1.
    pub confidence: f32,
}

/// A moment of a clip.
#[derive(Debug)]
pub struct ClipPosition {
    pub clip: Arc<Clip>,
    /// In seconds.
    pub time: f64,
}

/// What the simulation gives the graph each frame, apart from parameters.
///
/// The two poses have only the first [`PoseChannel::MOTION_COUNT`] channels, as a clip's keys do.
#[derive(Debug)]
pub struct ExternalInputs {
    /// The pose that the body model estimates from tracking. A graph plays it as the motion `model`.
    pub model: LocalPose,
    /// The current pose of the clip that the scene gives a character. A graph plays it as the motion `performance`.
    pub performance: LocalPose,
    /// Where that pose comes from, for the sake of the clip's face.
    pub performed_clip: Option<ClipPosition>,
    /// The phase that the wearer's real arm swing suggests. Gaits (the clips that walk or run) speed up or slow down to
    /// reach that phase, in proportion to the hint's confidence.
    pub stride_hint: StrideHint,
    /// The factor, up to 1, by which the leg IK shortens each stride (stride warping). The cadence is divided by this
    /// factor, so that the feet still cover the ground at the same speed.
    pub stride_scale: f32,
}

/// One character's running instance of a [`Graph`]. Set its parameters and `inputs`, call [`Self::update`], and read
/// [`Self::pose`].
#[derive(Debug)]
pub struct Animator {
    graph: Arc<Graph>,
    /// The current value of each of the graph's parameters.
    values: Vec<f32>,
    /// For each parameter, whether it is a trigger that will be true during the next update. The delay lets a trigger
    /// that one layer's state sets reach every layer, including those that have already run in this update.
    pending_triggers: Vec<bool>,
    /// One player for each of the graph's layers.
    players: Vec<LayerPlayer>,
    pub inputs: ExternalInputs,
    /// The pose underneath the first layer: a T-pose with relaxed fingers.
    rest: LocalPose,
    /// The result of the last update.
    pose: LocalPose,
    scratch: LayerScratch,
}

impl Animator {
    pub fn new(graph: Arc<Graph>) -> Self {
        let rest = LocalPose::humanoid();
        let mut external_pose = LocalPose::new(Bone::COUNT, PoseChannel::MOTION_COUNT);
        hands::relax(&mut external_pose);
        Self {
            values: graph.parameters.iter().map(|parameter| parameter.default).collect(),
            pending_triggers: vec![false; graph.parameters.len()],
            players: graph.layers.iter().map(|_| LayerPlayer::new()).collect(),
            inputs: ExternalInputs {
                model: external_pose.clone(),
                performance: external_pose,
                performed_clip: None,
                stride_hint: StrideHint::default(),
                stride_scale: 1.0,
            },
            pose: rest.clone(),
            scratch: LayerScratch::new(),
            rest,
            graph,
        }
    }

    /// Sets a built-in parameter to a number or a bool.
    pub fn set(&mut self, parameter: BuiltinParameter, value: impl Into<f32>) {
        self.assign(parameter as usize, value.into());
    }

    /// Updates a parameter from the button that is bound to it, whose value has gone from `previous` to `current`, each
    /// from 0 to 1. A trigger fires only as the button goes down. `parameter` indexes [`Graph::parameter_names`].
    pub fn set_from_button(&mut self, parameter: usize, previous: f32, current: f32) {
        let is_trigger = self.graph.parameters[parameter].kind == ParameterKind::Trigger;
        let just_pressed = previous < TRUE_THRESHOLD && current >= TRUE_THRESHOLD;
        if !is_trigger || just_pressed {
            self.assign(parameter, current);
        }
    }

    /// Acts on the wearer's choice of the parameter called `name`: fires a trigger, or switches a bool over. A mood also
    /// switches the other moods off. An unknown name does nothing.
    pub fn choose(&mut self, name: &str) {
        let Some(chosen) = self.graph.parameter_names().position(|known| known == name) else { return };
        let was_on = self.values[chosen] >= TRUE_THRESHOLD;
        let is_mood = |name: &str| PoseChannel::EXPRESSIONS.iter().any(|&(mood, _)| mood == name);
        for (parameter, value) in self.graph.parameters.iter().zip(&mut self.values) {
            if is_mood(name) && is_mood(&parameter.name) {
                *value = 0.0;
            }
        }
        self.assign(chosen, f32::from(!was_on));
    }

    /// The name of each parameter that the wearer may choose, and whether it is now true.
    pub fn choices(&self) -> impl Iterator<Item = (&str, bool)> {
        self.graph
            .choices()
            .map(|index| (self.graph.parameters[index].name.as_str(), self.values[index] >= TRUE_THRESHOLD))
    }

    /// Calls `visit` with all that the playing states ask of the face by name, from the first layer to the last.
    pub fn sample_face(&mut self, mut visit: impl FnMut(FaceRequest)) {
        let performs_face = self.inputs.performed_clip.as_ref().is_some_and(|performed| performed.clip.face.is_some());
        if !self.graph.drives_face_by_name && !performs_face {
            return;
        }
        for (index, (layer, player)) in self.graph.layers.iter().zip(&self.players).enumerate() {
            let context = LayerContext { graph: &self.graph, layer, values: &self.values, inputs: &self.inputs };
            let layer_weight = layer.weight.get(&self.values).clamp(0.0, 1.0);
            player.sample_face(&context, &mut self.scratch, |target, share| {
                visit(FaceRequest { layer: index, strength: share * layer_weight, target });
            });
        }
    }

    /// Stores `value` in the way that the parameter's kind requires.
    fn assign(&mut self, parameter: usize, value: f32) {
        let is_true = value >= TRUE_THRESHOLD;
        match self.graph.parameters[parameter].kind {
            ParameterKind::Trigger => self.pending_triggers[parameter] = is_true,
            ParameterKind::Bool => self.values[parameter] = f32::from(is_true),
            ParameterKind::Float | ParameterKind::Button => self.values[parameter] = value,
        }
    }

    /// Reads a built-in bool parameter.
    pub fn is_true(&self, parameter: BuiltinParameter) -> bool {
        self.values[parameter as usize] >= TRUE_THRESHOLD
    }

    /// The pose that the last [`Self::update`] produced.
    pub fn pose(&self) -> &LocalPose {
        &self.pose
    }

    /// The name of each layer that has states, with the name of its current state.
    pub fn states(&self) -> impl Iterator<Item = (&str, &str)> {
        self.graph.layers.iter().zip(&self.players).filter_map(|(layer, player)| {
            let state = &layer.states[player.current()?.state];
            Some((layer.name.as_str(), state.name.as_str()))
        })
    }

    /// Each parameter, with its current value.
    pub fn parameters(&self) -> impl Iterator<Item = (&Parameter, f32)> {
        self.graph.parameters.iter().zip(self.values.iter().copied())
    }

    /// Each blend space, with the position in it that the current parameter values select.
    pub fn spaces(&self) -> impl Iterator<Item = (&BlendSpace, Vec2)> {
        self.graph.spaces.iter().map(|space| (space, space.position(&self.values)))
    }

    /// Advances every layer by `dt` seconds, and rebuilds the pose from the first layer to the last.
    pub fn update(&mut self, dt: f32) {
        // A second handle lets the graph be read while `self` is changed.
        let graph = Arc::clone(&self.graph);
        for (index, parameter) in graph.parameters.iter().enumerate() {
            if parameter.kind == ParameterKind::Trigger {
                self.values[index] = f32::from(self.pending_triggers[index]);
                self.pending_triggers[index] = false;
            }
        }
        self.pose.copy_from(&self.rest);
        for (index, layer) in graph.layers.iter().enumerate() {
            self.step_state_machine(index, layer);
            self.apply_layer(index, layer, dt);
        }
    }

    /// Plays one layer, and blends the result over `self.pose` through the layer's mask and weight.
    fn apply_layer(&mut self, index: usize, layer: &GraphLayer, dt: f32) {
        let context = LayerContext { graph: &self.graph, layer, values: &self.values, inputs: &self.inputs };
        let has_effect = self.players[index].play(&context, &self.pose, &mut self.scratch, dt);
        let weight = layer.weight.get(&self.values).clamp(0.0, 1.0);
        // A layer with `sync` has no states of its own, and reuses the pose of the earlier layer `source`.
        if let Some(source) = layer.sync {
            self.pose.blend(self.players[source].pose(), &layer.mask, weight);
        } else if has_effect {
            self.pose.blend(self.players[index].pose(), &layer.mask, weight);
        }
        set_channels(&mut self.pose, &layer.channels, &self.values, weight);
    }

    /// Enters the layer's default state on the first update. Then takes the first transition that applies, if any does.
    fn step_state_machine(&mut self, index: usize, layer: &GraphLayer) {
        let is_first_update = self.players[index].current().is_none();
        if is_first_update && !layer.states.is_empty() {
            self.enter_state(index, layer, layer.default_state, 0.0);
        }
        let player = &self.players[index];
        let Some(&current) = player.current() else { return };
        // A layer that is cross-fading as many states as it can hold takes no transition until one has faded out.
        if player.is_full() {
            return;
        }
        let transition = layer.transitions.iter().find(|transition| {
            transition.from.contains(&current.state)
                && transition.exit_time.is_none_or(|exit_time| current.playback.progress >= exit_time)
                && transition.conditions.iter().all(|condition| condition.holds(&self.values))
        });
        if let Some(transition) = transition {
            self.assign_all(&layer.states[current.state].on_exit);
            // Before the first update nothing has been shown, so there is no pose to blend from.
            let blend_time = if is_first_update { 0.0 } else { transition.blend_time };
            self.enter_state(index, layer, transition.to, blend_time);
        }
    }

    /// Makes the `on_enter` assignments of `state`, and starts a cross-fade to it that lasts `blend_time` seconds.
    fn enter_state(&mut self, index: usize, layer: &GraphLayer, state: usize, blend_time: f32) {
        self.assign_all(&layer.states[state].on_enter);
        let playback = MotionPlayback::start(&self.graph, &layer.states[state], &self.values);
        self.players[index].fade_to(state, playback, blend_time);
    }

    fn assign_all(&mut self, assignments: &[Assignment]) {
        for assignment in assignments {
            self.assign(assignment.parameter, assignment.value);
        }
    }
}
