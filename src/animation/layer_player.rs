//! Plays the states of one layer for one character, and cross-fades between them.
//!
//! A transition pushes its new state onto a stack, where the state fades in over everything beneath it. Interrupting a
//! transition only pushes another state, so the pose never jumps.

use super::graph::{ChannelSetting, Graph, GraphLayer};
use super::mask::LayerMask;
use super::playback::{FlatBlend, MotionPlayback};
use super::{ExternalInputs, FaceTarget, LocalPose};
use crate::math::smoothstep;

/// The most states that a layer blends at once. With this many, it takes no transition until a state has faded out.
const MAX_ACTIVE_STATES: usize = 8;

/// A state that contributes to its layer's pose: the current state, or an earlier one that is not yet faded out.
#[derive(Clone, Copy, Debug)]
pub struct ActiveState {
    /// An index into the layer's states.
    pub state: usize,
    pub playback: MotionPlayback,
    /// Seconds since the state was entered.
    age: f32,
    /// Seconds that the state takes to fade in.
    blend_time: f32,
}

/// What a layer reads while it plays.
pub struct LayerContext<'a> {
    pub graph: &'a Graph,
    pub layer: &'a GraphLayer,
    /// The current value of each of the graph's parameters.
    pub values: &'a [f32],
    pub inputs: &'a ExternalInputs,
}

/// Working memory that a character's layers share, so that an update allocates nothing.
#[derive(Debug)]
pub struct LayerScratch {
    /// The pose of a state that is about to be cross-faded in.
    state_pose: LocalPose,
    /// A mask of the whole body, for cross-fades.
    full_mask: LayerMask,
    motion: MotionScratch,
}

/// Working memory for sampling one state's motion.
#[derive(Debug)]
struct MotionScratch {
    blend: FlatBlend,
    /// In an additive layer, the motion's current pose.
    additive_pose: LocalPose,
    /// In an additive layer, the motion's starting pose, which is subtracted from the current one.
    additive_reference: LocalPose,
}

impl LayerScratch {
    pub fn new() -> Self {
        Self {
            state_pose: LocalPose::humanoid(),
            full_mask: LayerMask::all(),
            motion: MotionScratch {
                blend: FlatBlend::new(),
                additive_pose: LocalPose::humanoid(),
                additive_reference: LocalPose::humanoid(),
            },
        }
    }
}

/// The states that one layer is playing, and the pose that they make.
#[derive(Debug)]
pub struct LayerPlayer {
    /// The oldest state comes first, and the current state last.
    active: Vec<ActiveState>,
    pose: LocalPose,
}

impl LayerPlayer {
    pub fn new() -> Self {
        Self { active: Vec::with_capacity(MAX_ACTIVE_STATES), pose: LocalPose::humanoid() }
    }

    /// The state that was entered last. There is none before the first update, or if the layer has no states.
    pub fn current(&self) -> Option<&ActiveState> {
        self.active.last()
    }

    /// Whether the layer is blending too many states to enter another.
    pub fn is_full(&self) -> bool {
        self.active.len() >= MAX_ACTIVE_STATES
    }

    /// The pose of the layers below with this layer applied in full, that is, without its mask and weight.
    pub fn pose(&self) -> &LocalPose {
        &self.pose
    }

    /// Makes `state` the current state, and fades it in over `blend_time` seconds.
    pub fn fade_to(&mut self, state: usize, playback: MotionPlayback, blend_time: f32) {
        self.active.push(ActiveState { state, playback, age: 0.0, blend_time });
    }

    /// Advances the active states by `dt` seconds, and rebuilds [`Self::pose`] on top of `below`, the pose of the
    /// earlier layers. Returns false if no active state plays a motion or sets a channel, so the layer can be skipped.
    pub fn play(&mut self, context: &LayerContext, below: &LocalPose, scratch: &mut LayerScratch, dt: f32) -> bool {
        for active in &mut self.active {
            active.age += dt;
        }
        // A state that has fully faded in hides all older ones.
        if let Some(opaque) = self.active.iter().rposition(|active| active.fade_weight() == 1.0) {
            self.active.drain(..opaque);
        }

        self.pose.copy_from(below);
        let mut has_effect = false;
        for (index, active) in self.active.iter_mut().enumerate() {
            if index == 0 {
                active.play(context, &mut self.pose, &mut scratch.motion, dt);
            } else {
                scratch.state_pose.copy_from(below);
                active.play(context, &mut scratch.state_pose, &mut scratch.motion, dt);
                self.pose.blend(&scratch.state_pose, &scratch.full_mask, active.fade_weight());
            }
            let state = &context.layer.states[active.state];
            has_effect |= state.motion.is_some() || !state.channels.is_empty();
        }
        has_effect
    }

    /// Calls `visit` with all that the active states ask of the face, and with each state's share of the layer.
    pub fn sample_face(
        &self,
        context: &LayerContext,
        scratch: &mut LayerScratch,
        mut visit: impl FnMut(FaceTarget, f32),
    ) {
        let &LayerContext { graph, layer, values, inputs } = context;
        let blend = &mut scratch.motion.blend;
        let mut uncovered = 1.0;
        for (index, active) in self.active.iter().enumerate().rev() {
            let share = if index == 0 { uncovered } else { uncovered * active.fade_weight() };
            uncovered -= share;
            let state = &layer.states[active.state];
            for morph in &state.morphs {
                visit(FaceTarget::Named { name: &morph.name, weight: morph.weight.get(values).clamp(0.0, 1.0) }, share);
            }
            blend.flatten(graph, state.motion, values);
            active.playback.sample_face(graph, blend, inputs, |target, weight| visit(target, weight * share));
        }
    }
}

impl ActiveState {
    /// How far the state has faded in, from 0 to 1.
    fn fade_weight(&self) -> f32 {
        if self.age >= self.blend_time { 1.0 } else { smoothstep(0.0, self.blend_time, self.age) }
    }

    /// Advances the state's motion by `dt` seconds. Applies the motion and the state's channel settings to `pose`,
    /// which arrives holding the pose of the layers below.
    fn play(&mut self, context: &LayerContext, pose: &mut LocalPose, scratch: &mut MotionScratch, dt: f32) {
        let &LayerContext { graph, layer, values, inputs } = context;
        let MotionScratch { blend, additive_pose, additive_reference } = scratch;
        let state = &layer.states[self.state];
        blend.flatten(graph, state.motion, values);
        self.playback.advance(graph, blend, inputs, dt * state.speed.get(values));
        if state.motion.is_some() {
            if layer.additive {
                self.playback.sample(graph, blend, inputs, additive_pose);
                // Clocks at zero give the motion's starting pose.
                MotionPlayback::default().sample(graph, blend, inputs, additive_reference);
                pose.add_difference(additive_pose, additive_reference);
            } else {
                self.playback.sample(graph, blend, inputs, pose);
            }
        }
        set_channels(pose, &state.channels, values, 1.0);
    }
}

/// Blends channels of `pose` towards their `settings` by `weight`, from 0 to 1. `values` are the graph's parameters.
pub fn set_channels(pose: &mut LocalPose, settings: &[ChannelSetting], values: &[f32], weight: f32) {
    for &ChannelSetting { channel, value } in settings {
        let target = value.get(values).clamp(0.0, 1.0);
        pose[channel] += (target - pose[channel]) * weight;
    }
}
