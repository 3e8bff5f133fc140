//! The learned body model: a recurrent neural network that estimates a whole pose from a few tracked devices.
//!
//! In goes an [`Observation`] of the head, the wrists and any trackers. Out comes an [`Estimate`]: each bone's
//! rotation, the foot contacts, the support, and how familiar the input is. `tools/train_body.py` makes the weights.
//!
//! The network's hidden state advances in *ticks*, at the fixed rate that it was trained at, whatever the frame rate.
//! The pose is read out every frame from that state and the newest observation, so it neither lags nor moves in steps.

mod activation;
mod dense_layer;
mod familiarity;
mod features;
mod history;
mod network;
mod pose;
mod sample;
#[cfg(test)]
mod tests;
mod wearer_shape;

use glam::Quat;
use strum::EnumCount;

pub use wearer_shape::{Reach, WearerShape};

use super::LEARNED;
use crate::body::Support;
use crate::humanoid::PerBone;
use crate::math::{Inertializer, Rigid, SpringDamper};
use crate::tracking::Tracker;
use features::FeatureVector;
use history::SampleHistory;
use network::{HiddenState, Network};
use pose::{BONE_COUNT, NetworkPose};
use sample::Sample;

/// The time between updates of the hidden state.
const TICK_SECONDS: f64 = 0.05;

/// What is tracked, in metres, with the floor at y = 0. Rotations are the identity in a T-pose facing +Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Observation {
    pub wearer: WearerShape,
    /// The point between the eyes, turned as the head is.
    pub eyes: Rigid,
    /// The left and the right hand bone. `None`, here and for a tracker, means not tracked.
    pub wrists: [Option<Rigid>; 2],
    /// The joint that each tracker is worn at, indexed by [`Tracker`]. The rotations of elbows and knees are not used.
    pub trackers: [Option<Rigid>; Tracker::COUNT],
}

/// An estimated pose, in the observation's space. Hung from the observed head, it comes near the other devices
/// without meeting them exactly.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    /// The head and tracked hands are as observed. Bones that are not estimated, such as toes, turn with their parents.
    pub rotations: PerBone<Quat>,
    /// The probability that the left and the right foot are planted.
    pub contacts: [f32; 2],
    /// A score for each [`Support`]. The highest is the likeliest.
    pub supports: [f32; Support::COUNT],
    /// 1 for input like the training data, falling smoothly to 0 for input unlike it.
    pub familiarity: f32,
}

/// The model's state for one wearer.
#[derive(Clone, Debug)]
pub struct BodyModel {
    network: &'static Network,
    history: SampleHistory,
    /// The times of the newest frame and of the last tick, in seconds since the model last started.
    time: f64,
    tick_time: f64,
    hidden_state: HiddenState,
    /// `None` until the first tick.
    still_input: Option<StillInput>,
    /// These hide the jump of each bone when a device is lost or found.
    inertializers: [Inertializer; BONE_COUNT],
    /// The familiarity of the last tick's input, which `familiarity` follows smoothly.
    tick_familiarity: f32,
    familiarity: SpringDamper<f32>,
}

/// The input as it was when it last changed by more than a little.
#[derive(Clone, Copy, Debug)]
struct StillInput {
    /// The time of the tick at which the input changed.
    since: f64,
    features: FeatureVector,
}

impl Default for BodyModel {
    fn default() -> Self {
        Self::new()
    }
}

impl BodyModel {
    pub fn new() -> Self {
        Self {
            network: Network::embedded(),
            history: SampleHistory::new(),
            time: 0.0,
            tick_time: 0.0,
            hidden_state: HiddenState::default(),
            still_input: None,
            inertializers: Default::default(),
            tick_familiarity: 1.0,
            familiarity: SpringDamper::at(1.0),
        }
    }

    /// Estimates the pose for `observation`, `dt` seconds after the last one. `dt` may be zero.
    pub fn estimate(&mut self, observation: &Observation, dt: f32) -> Estimate {
        // A negative or NaN step becomes zero. A huge step is made finite, but still counts as a gap.
        let dt = if dt > 0.0 { dt.min(2.0 * LEARNED.max_gap_seconds) } else { 0.0 };
        let previous = if dt <= LEARNED.max_gap_seconds { self.history.latest() } else { None };
        let sample = match previous {
            Some(previous) => previous.followed_by(observation, dt),
            None => Sample::first(observation),
        };
        if previous.is_some() {
            self.advance(sample, dt);
        } else {
            self.restart(sample);
        }

        let mut pose = self.read_pose(&sample);
        for (rotation, inertializer) in pose.rotations.iter_mut().zip(&mut self.inertializers) {
            *rotation = inertializer.update_rotation(*rotation, sample.tracked_devices(), LEARNED.switch_half_life, dt);
        }

        let familiarity = self.familiarity.update(self.tick_familiarity, LEARNED.familiarity_half_life, dt);
        pose.to_estimate(&sample, familiarity.clamp(0.0, 1.0))
    }

    /// Moves the remembered observations by `by`, which must turn only about Y, so that a jump of tracking space is not
    /// taken for movement.
    pub fn rebase(&mut self, by: Rigid) {
        self.history.transform(by);
    }

    /// Forgets the past, and starts from `sample` with no velocity.
    fn restart(&mut self, sample: Sample) {
        self.time = 0.0;
        self.tick_time = 0.0;
        self.history.restart(sample);
        let features = FeatureVector::new(&sample, &sample);
        self.hidden_state = self.network.initial_state(&self.network.encode(&features));
        self.still_input = None;
        self.inertializers = Default::default();
        self.tick_familiarity = self.network.centroids.familiarity(&features);
        self.familiarity = SpringDamper::at(self.tick_familiarity);
    }

    /// Records `sample`, and runs every tick that has come due.
    fn advance(&mut self, sample: Sample, dt: f32) {
        // The last tick was at most `TICK_SECONDS` before the previous frame, so nothing older will be read again.
        self.history.forget_before(self.time - TICK_SECONDS);
        self.time += f64::from(dt);
        self.history.push(self.time, sample);
        if self.tick_time + TICK_SECONDS > self.time {
            // No tick is due, so this frame has time for a part of the next one.
            self.network.prepare_tick(&mut self.hidden_state);
        }
        while self.tick_time + TICK_SECONDS <= self.time {
            self.tick();
        }
    }

    /// Advances the hidden state by one tick, on input that is interpolated between frames.
    fn tick(&mut self) {
        let before = self.history.at(self.tick_time);
        self.tick_time += TICK_SECONDS;
        let features = FeatureVector::new(&self.history.at(self.tick_time), &before);

        let still_input = match self.still_input {
            Some(still_input) if features.is_near(&still_input.features) => still_input,
            _ => StillInput { since: self.tick_time, features },
        };
        self.still_input = Some(still_input);
        if self.tick_time - still_input.since < LEARNED.freeze_after_seconds {
            self.network.tick(&mut self.hidden_state, &self.network.encode(&features));
        } else {
            self.hidden_state.hold();
        }
        self.tick_familiarity = self.network.centroids.familiarity(&features);
    }

    /// Reads the network's pose for `sample` at the present time, without changing the hidden state.
    fn read_pose(&self, sample: &Sample) -> NetworkPose {
        let tick_share = ((self.time - self.tick_time) / TICK_SECONDS) as f32;
        let state = self.hidden_state.interpolate(tick_share);
        let before = self.history.at(self.time - TICK_SECONDS);
        let embedding = self.network.encode(&FeatureVector::new(sample, &before));
        NetworkPose::decode(&self.network.read_out(&embedding, &state))
    }
}
