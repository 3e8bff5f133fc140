//! The learned body model: a whole pose from the head, the wrists and any trackers.
//!
//! Its memory ticks at the rate that it was trained at, whatever the frame rate. The pose is read out each frame from
//! that memory and the newest observation, so it neither lags nor steps. `tools/train_body.py` makes the weights.

mod familiarity;
mod features;
mod history;
mod layer;
mod network;
mod pose;
#[cfg(test)]
mod tests;

use glam::{Quat, Vec3};
use strum::EnumCount;

use crate::humanoid::{PerBone, ScaledSkeleton};
use crate::math::{Rigid, SpringDamper};
use crate::tracking::Tracker;
use features::Features;
use history::{History, Moment};
use network::{Memory, Network};
use pose::{Handover, Pose};

/// Seconds between updates of the memory.
const TICK: f64 = 0.05;
/// After a longer gap between frames, in seconds, what went before says nothing about the pose.
const LONGEST_STEP: f32 = 0.5;
/// The memory rests once the input has been still for this many seconds. Left to run, it would slowly widen the stance.
const SETTLING: f64 = 3.0;
const FAMILIARITY_HALF_LIFE: f32 = 0.25;

/// What is tracked, in metres, with the floor at y = 0. Rotations are the identity in a T-pose facing +Z.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Observation {
    /// The head joint.
    pub head: Rigid,
    pub wrists: [Option<Rigid>; 2],
    /// By [`Tracker`], each at its joint. The rotations of elbows and knees are not used.
    pub trackers: [Option<Rigid>; Tracker::COUNT],
}

/// A pose that hangs from the observed head, and comes near the other devices without meeting them.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    /// In the observation's space. The head and tracked hands are as observed; toes and fingers follow their parents.
    pub rotations: PerBone<Quat>,
    pub hips: Vec3,
    /// How likely it is that each foot is planted.
    pub contacts: [f32; 2],
    /// 1 for input like the training data, falling smoothly to 0 for input unlike it.
    pub familiarity: f32,
}

/// The model's state for one wearer.
#[derive(Clone, Debug)]
pub struct BodyModel {
    network: &'static Network,
    history: History,
    /// Seconds since the first frame.
    time: f64,
    last_tick: f64,
    memory: Memory,
    /// The tick at which the input last changed, and what it became.
    still_since: Option<(f64, Features)>,
    handover: Handover,
    /// The familiarity at the last tick, which `familiarity` follows.
    likeness: f32,
    familiarity: SpringDamper<f32>,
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
            history: History::new(),
            time: 0.0,
            last_tick: 0.0,
            memory: Memory::default(),
            still_since: None,
            handover: Handover::default(),
            likeness: 1.0,
            familiarity: SpringDamper::at(1.0),
        }
    }

    /// The pose of `skeleton` for `seen`, which comes `dt` seconds after the last observation. `dt` may be zero.
    pub fn estimate(&mut self, skeleton: &ScaledSkeleton, seen: &Observation, dt: f32) -> Estimate {
        let dt = if dt > 0.0 { dt.min(2.0 * LONGEST_STEP) } else { 0.0 };
        let previous = self.history.latest().filter(|_| dt <= LONGEST_STEP);
        let now = match previous {
            Some(previous) => self.advance(skeleton, previous.followed_by(seen, dt), dt),
            None => self.start(skeleton, Moment::first(seen)),
        };

        let recalled = self.memory.recall(((self.time - self.last_tick) / TICK) as f32);
        let before = self.history.at(self.time - TICK);
        let read = |now: &Moment| {
            let code = self.network.encode(&Features::new(skeleton, now, &before));
            Pose::decode(&self.network.read_out(&code, &recalled), now.heading())
        };
        let mut pose = read(&now);
        self.handover.fade(dt);
        if let Some(unchanged) = previous.and_then(|previous| now.with_devices_of(&previous)) {
            self.handover.absorb(&read(&unchanged), &pose);
        }
        self.handover.apply(&mut pose);
        let familiarity = self.familiarity.follow(self.likeness, FAMILIARITY_HALF_LIFE, dt);
        pose.complete(skeleton, &now, familiarity.clamp(0.0, 1.0))
    }

    /// The space was moved, and turned about Y, by `by`. The jump in the next observation is not a movement.
    pub fn rebase(&mut self, by: Rigid) {
        self.history.transform(by);
    }

    fn start(&mut self, skeleton: &ScaledSkeleton, now: Moment) -> Moment {
        (self.time, self.last_tick) = (0.0, 0.0);
        self.history.restart(now);
        let features = Features::new(skeleton, &now, &now);
        self.memory = self.network.first_memory(&self.network.encode(&features));
        self.still_since = None;
        self.handover = Handover::default();
        self.likeness = self.network.examples.likeness(&features);
        self.familiarity = SpringDamper::at(self.likeness);
        now
    }

    fn advance(&mut self, skeleton: &ScaledSkeleton, now: Moment, dt: f32) -> Moment {
        self.history.forget_before(self.time - TICK);
        self.time += f64::from(dt);
        self.history.push(self.time, now);
        while self.last_tick + TICK <= self.time {
            let before = self.history.at(self.last_tick);
            self.last_tick += TICK;
            let features = Features::new(skeleton, &self.history.at(self.last_tick), &before);
            self.still_since.take_if(|(_, held)| !features.is_near(held));
            let (since, _) = self.still_since.get_or_insert((self.last_tick, features));
            if self.last_tick - *since < SETTLING {
                self.network.tick(&mut self.memory, &self.network.encode(&features));
            } else {
                self.memory.hold();
            }
            self.likeness = self.network.examples.likeness(&features);
        }
        now
    }
}
