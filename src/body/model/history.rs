//! The last few observations, to be sampled at any time between them.

use std::collections::VecDeque;

use glam::{Quat, Vec3};
use strum::EnumCount;

use super::Observation;
use crate::math::{Rigid, horizontal, yaw_of};
use crate::tracking::Tracker;

/// The head, the wrists, then the trackers.
pub const DEVICES: usize = 3 + Tracker::COUNT;
/// Time constants, in seconds.
const HEADING_LAG: f32 = 0.3;
const TRAIL_LAGS: [f32; 2] = [0.4, 2.0];
/// Enough for two ticks at 600 frames a second.
const CAPACITY: usize = 64;
/// No device is this many metres from the origin. Beyond it, differences could overflow.
const FARTHEST: f32 = 1e9;

/// An observation, and the filters that follow the head.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub head: Rigid,
    /// The wrists, then the trackers.
    pub others: [Option<Rigid>; DEVICES - 1],
    /// Where the head has been lately, and for longer.
    pub trails: [Vec3; 2],
    facing: Vec3,
}

impl Moment {
    pub fn first(seen: &Observation) -> Self {
        Self::at_rest(seen, Rigid::IDENTITY)
    }

    fn at_rest(seen: &Observation, last_head: Rigid) -> Self {
        // One bad number would stay in the memory for good.
        let sound = |place: &Rigid| place.position.length() < FARTHEST && place.rotation.length() < 2.0;
        let head = Some(seen.head).filter(sound).unwrap_or(last_head);
        let mut devices = seen.wrists.iter().chain(&seen.trackers);
        let others = std::array::from_fn(|_| devices.next().and_then(|device| device.filter(sound)));
        Self { head, others, trails: [head.position; 2], facing: facing(head.rotation) }
    }

    pub fn followed_by(&self, seen: &Observation, dt: f32) -> Self {
        let next = Self::at_rest(seen, self.head);
        let heads = [self.head.position, next.head.position];
        Self {
            trails: [0, 1].map(|trail| lagged(self.trails[trail], heads, dt / TRAIL_LAGS[trail])),
            facing: lagged(self.facing, [facing(self.head.rotation), next.facing], dt / HEADING_LAG),
            ..next
        }
    }

    /// The yaw that the network's inputs and outputs are relative to.
    pub fn heading(&self) -> f32 {
        // In a spin the lagged vector shrinks to nothing, so a share of the present one is kept.
        yaw_of(self.facing + 0.3 * facing(self.head.rotation))
    }

    /// This moment as if no device had been lost or found since `previous`; `None` if none was.
    pub fn with_devices_of(&self, previous: &Self) -> Option<Self> {
        let others = std::array::from_fn(|i| previous.others[i].map(|old| self.others[i].unwrap_or(old)));
        (others != self.others).then_some(Self { others, ..*self })
    }

    fn lerp(&self, next: &Self, share: f32) -> Self {
        Self {
            head: self.head.lerp(next.head, share),
            others: std::array::from_fn(|i| {
                self.others[i].map(|own| next.others[i].map_or(own, |next| own.lerp(next, share)))
            }),
            trails: [0, 1].map(|trail| self.trails[trail].lerp(next.trails[trail], share)),
            facing: self.facing.lerp(next.facing, share),
        }
    }
}

/// The head's twist about Y as a level vector, which stays defined when it looks straight up or down.
fn facing(head: Quat) -> Vec3 {
    horizontal(head * Vec3::Z) + (head * Vec3::X).cross(Vec3::Y)
}

/// A first-order lag after `span` time constants, exact for a goal that moves steadily between its two values.
fn lagged(value: Vec3, [from, to]: [Vec3; 2], span: f32) -> Vec3 {
    let closed = -(-span).exp_m1();
    let mean = if span > 0.0 { closed / span } else { 1.0 };
    value + (from - value) * closed + (to - from) * (1.0 - mean)
}

/// Moments by time, oldest first.
#[derive(Clone, Debug)]
pub struct History(VecDeque<(f64, Moment)>);

impl History {
    pub fn new() -> Self {
        Self(VecDeque::with_capacity(CAPACITY))
    }

    pub fn latest(&self) -> Option<Moment> {
        self.0.back().map(|&(_, moment)| moment)
    }

    pub fn restart(&mut self, now: Moment) {
        self.0.clear();
        self.0.push_back((0.0, now));
    }

    pub fn push(&mut self, time: f64, now: Moment) {
        if self.0.len() == CAPACITY || self.0.back().is_some_and(|&(last, _)| last == time) {
            self.0.pop_back();
        }
        // A device that has just been found is taken to have been there, so that its velocity grows from zero.
        for (device, place) in now.others.iter().enumerate().filter(|(_, place)| place.is_some()) {
            if self.0.back().is_some_and(|(_, last)| last.others[device].is_none()) {
                self.0.iter_mut().for_each(|(_, moment)| moment.others[device] = *place);
            }
        }
        self.0.push_back((time, now));
    }

    pub fn forget_before(&mut self, time: f64) {
        while self.0.get(1).is_some_and(|&(second, _)| second <= time) {
            self.0.pop_front();
        }
    }

    /// The first moment stands for all earlier times. There must be one.
    pub fn at(&self, time: f64) -> Moment {
        let later = self.0.partition_point(|&(own, _)| own <= time);
        let (start, earlier) = &self.0[later.saturating_sub(1)];
        match self.0.get(later).filter(|_| later > 0) {
            Some((end, next)) => earlier.lerp(next, ((time - start) / (end - start)) as f32),
            None => *earlier,
        }
    }

    pub fn transform(&mut self, by: Rigid) {
        for (_, moment) in &mut self.0 {
            *moment = Moment {
                head: by * moment.head,
                others: moment.others.map(|place| place.map(|place| by * place)),
                trails: moment.trails.map(|trail| by * trail),
                facing: by.rotation * moment.facing,
            };
        }
    }
}
