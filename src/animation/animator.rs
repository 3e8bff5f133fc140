//! One character's run through a graph.

use std::sync::Arc;

use glam::Vec2;

use super::graph::{Graph, Layer, Space};
use super::mask::Mask;
use super::parameters::{Amount, Kind, Parameter};
use super::playback::{Blend, Playback};
use super::{BuiltinParameter, Channel, LocalPose};
use crate::humanoid::Bone;
use crate::math::smoothstep;

/// Poses made elsewhere. They have only the channels that motions have.
#[derive(Debug)]
pub struct Inputs {
    /// The body model's estimate.
    pub model: LocalPose,
    /// A character's own clip.
    pub performance: LocalPose,
    /// The phase that gaits are drawn towards, in strides from a strike of the left foot, and how strongly.
    pub stride: (f32, f32),
    /// What a later stage multiplies strides by.
    pub stride_scale: f32,
}

/// A layer waits rather than blend more states than this at once.
const MAX_FADES: usize = 8;

/// A state that is fading in over all that came before it. Interrupting a fade adds another, so nothing ever jumps.
#[derive(Clone, Copy, Debug)]
struct Fade {
    state: usize,
    playback: Playback,
    age: f32,
    blend_time: f32,
}

impl Fade {
    fn weight(&self) -> f32 {
        if self.age >= self.blend_time { 1.0 } else { smoothstep(0.0, self.blend_time, self.age) }
    }
}

#[derive(Debug)]
struct Machine {
    /// The current state is last.
    fades: Vec<Fade>,
    /// The layers below, with this one applied in full.
    pose: LocalPose,
}

#[derive(Debug)]
pub struct Animator {
    graph: Arc<Graph>,
    values: Vec<f32>,
    /// Triggers for the next update. One that a state sets reaches every layer, those before it too.
    fired: Vec<bool>,
    machines: Vec<Machine>,
    pub inputs: Inputs,
    rest: LocalPose,
    pose: LocalPose,
    scratch: Scratch,
}

#[derive(Debug)]
struct Scratch {
    blend: Blend,
    poses: [LocalPose; 3],
    whole: Mask,
}

impl Animator {
    pub fn new(graph: Arc<Graph>) -> Self {
        let rest = LocalPose::humanoid();
        let mut input = LocalPose::new(Bone::COUNT, Channel::OF_MOTIONS);
        super::hands::relax(&mut input);
        Self {
            values: graph.parameters.iter().map(|parameter| parameter.default).collect(),
            fired: vec![false; graph.parameters.len()],
            machines: graph
                .layers
                .iter()
                .map(|_| Machine { fades: Vec::with_capacity(MAX_FADES), pose: rest.clone() })
                .collect(),
            inputs: Inputs { model: input.clone(), performance: input, stride: (0.0, 0.0), stride_scale: 1.0 },
            pose: rest.clone(),
            scratch: Scratch { blend: Blend::new(), poses: std::array::from_fn(|_| rest.clone()), whole: Mask::all() },
            rest,
            graph,
        }
    }

    pub fn set(&mut self, parameter: BuiltinParameter, value: impl Into<f32>) {
        self.assign(parameter as usize, value.into());
    }

    /// A button that is bound to a parameter, by its place in [`Graph::parameter_names`], has moved.
    pub fn press(&mut self, parameter: usize, from: f32, to: f32) {
        if self.graph.parameters[parameter].kind != Kind::Trigger || (from < 0.5 && to >= 0.5) {
            self.assign(parameter, to);
        }
    }

    fn assign(&mut self, parameter: usize, value: f32) {
        match self.graph.parameters[parameter].kind {
            Kind::Trigger => self.fired[parameter] = value >= 0.5,
            Kind::Bool => self.values[parameter] = f32::from(value >= 0.5),
            Kind::Float | Kind::Button => self.values[parameter] = value,
        }
    }

    pub fn holds(&self, parameter: BuiltinParameter) -> bool {
        self.values[parameter as usize] >= 0.5
    }

    pub fn pose(&self) -> &LocalPose {
        &self.pose
    }

    /// Each layer that has states, and its current one.
    pub fn states(&self) -> impl Iterator<Item = (&str, &str)> {
        let layers = self.graph.layers.iter().zip(&self.machines);
        layers.filter_map(|(layer, machine)| Some((&*layer.name, &*layer.states[machine.fades.last()?.state].name)))
    }

    pub fn parameters(&self) -> impl Iterator<Item = (&Parameter, f32)> {
        self.graph.parameters.iter().zip(self.values.iter().copied())
    }

    /// Each blend space, and where on its axes the parameters are.
    pub fn spaces(&self) -> impl Iterator<Item = (&Space, Vec2)> {
        self.graph.spaces.iter().map(|space| (space, space.axes.map(|axis| axis.get(&self.values)).into()))
    }

    pub fn update(&mut self, dt: f32) {
        let graph = Arc::clone(&self.graph);
        for (index, _) in graph.parameters.iter().enumerate().filter(|(_, parameter)| parameter.kind == Kind::Trigger) {
            self.values[index] = std::mem::take(&mut self.fired[index]).into();
        }
        self.pose.copy_from(&self.rest);
        for (index, layer) in graph.layers.iter().enumerate() {
            self.change_state(index, layer);
            let Self { machines, pose, scratch, values, inputs, .. } = self;
            let acts = machines[index].play(&graph, layer, (values, inputs, pose), scratch, dt);
            let weight = layer.weight.get(values).clamp(0.0, 1.0);
            match layer.sync {
                Some(source) => pose.blend(&machines[source].pose, &layer.mask, weight),
                None if acts => pose.blend(&machines[index].pose, &layer.mask, weight),
                None => {}
            }
            set_channels(pose, &layer.channels, values, weight);
        }
    }

    fn change_state(&mut self, index: usize, layer: &Layer) {
        let fades = &self.machines[index].fades;
        let starting = fades.is_empty();
        if starting && !layer.states.is_empty() {
            self.enter(index, layer, layer.default, 0.0);
        }
        let fades = &self.machines[index].fades;
        let Some(&current) = fades.last().filter(|_| fades.len() < MAX_FADES) else { return };
        let taken = layer.transitions.iter().find(|transition| {
            transition.from.contains(&current.state)
                && transition.exit_time.is_none_or(|exit_time| current.playback.progress >= exit_time)
                && transition.conditions.iter().all(|condition| condition.holds(&self.values))
        });
        if let Some(transition) = taken {
            layer.states[current.state].on_exit.iter().for_each(|&(parameter, value)| self.assign(parameter, value));
            // In the first frame there is nothing on show to blend from.
            self.enter(index, layer, transition.to, if starting { 0.0 } else { transition.blend_time });
        }
    }

    fn enter(&mut self, index: usize, layer: &Layer, state: usize, blend_time: f32) {
        layer.states[state].on_enter.iter().for_each(|&(parameter, value)| self.assign(parameter, value));
        let playback = Playback::start(&self.graph, &layer.states[state], &self.values);
        self.machines[index].fades.push(Fade { state, playback, age: 0.0, blend_time });
    }
}

impl Machine {
    /// Brings `self.pose` up to date, and says whether it differs from the pose below.
    fn play(
        &mut self,
        graph: &Graph,
        layer: &Layer,
        (values, inputs, below): (&[f32], &Inputs, &LocalPose),
        scratch: &mut Scratch,
        dt: f32,
    ) -> bool {
        self.fades.iter_mut().for_each(|fade| fade.age += dt);
        let hidden = self.fades.iter().rposition(|fade| fade.weight() == 1.0);
        self.fades.drain(..hidden.unwrap_or(0));
        self.pose.copy_from(below);
        let Scratch { blend, poses: [own, motion, reference], whole } = scratch;
        let mut acts = false;
        for (nth, fade) in self.fades.iter_mut().enumerate() {
            let state = &layer.states[fade.state];
            blend.flatten(graph, state.motion, values);
            fade.playback.advance(graph, blend, inputs, dt * state.speed.get(values));
            let pose = if nth == 0 { &mut self.pose } else { &mut *own };
            if nth > 0 {
                pose.copy_from(below);
            }
            match state.motion {
                Some(_) if layer.additive => {
                    fade.playback.sample(graph, blend, inputs, motion);
                    Playback::default().sample(graph, blend, inputs, reference);
                    pose.add(motion, reference);
                }
                Some(_) => fade.playback.sample(graph, blend, inputs, pose),
                None => {}
            }
            set_channels(pose, &state.channels, values, 1.0);
            acts |= state.motion.is_some() || !state.channels.is_empty();
            if nth > 0 {
                self.pose.blend(own, whole, fade.weight());
            }
        }
        acts
    }
}

fn set_channels(pose: &mut LocalPose, channels: &[(Channel, Amount)], values: &[f32], weight: f32) {
    for &(channel, amount) in channels {
        pose[channel] += (amount.get(values).clamp(0.0, 1.0) - pose[channel]) * weight;
    }
}
