//! One observation, together with the low-pass filters that follow the head.

use glam::{Quat, Vec3};
use strum::EnumCount;

use super::{Observation, WearerShape};
use crate::humanoid::Side;
use crate::math::{Rigid, horizontal, smoothstep, yaw_of};
use crate::tracking::Tracker;

// Devices are numbered in this order: the head, the wrists, and then the trackers in `Tracker`'s order.
pub const HEAD: usize = 0;
pub const LEFT_WRIST: usize = 1;
pub const RIGHT_WRIST: usize = 2;
pub const DEVICE_COUNT: usize = 3 + Tracker::COUNT;

/// The time constants of the filters on the head's facing and on its position, in seconds.
const FACING_TIME_CONSTANT: f32 = 0.3;
const TRAIL_TIME_CONSTANTS: [f32; TRAIL_COUNT] = [0.4, 2.0];
pub const TRAIL_COUNT: usize = 2;
/// The anchor follows the head with this time constant, and stops as the head sinks from the first of these shares of
/// its standing height to the second.
const ANCHOR_TIME_CONSTANT: f32 = 0.3;
const ANCHOR_HEIGHTS: [f32; 2] = [0.96, 0.92];

/// The devices at one instant, in the observation's space.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub wearer: WearerShape,
    /// The head joint of a standard human of the wearer's height.
    pub head: Rigid,
    /// Every device but the head: the wrists, then the trackers. `None` means not tracked.
    pub other_devices: [Option<Rigid>; DEVICE_COUNT - 1],
    /// The head's position, low-pass filtered with each of `TRAIL_TIME_CONSTANTS`, so that it trails behind the head.
    pub trails: [Vec3; TRAIL_COUNT],
    /// Where the head was when the wearer last stood upright. Only the horizontal part is used. The head's offset from
    /// there tells a squat (straight down) from a chair (back) and from kneeling (forwards), however long they last.
    pub anchor: Vec3,
    /// How sure it is, from 0 to 1, that the wearer has been seen upright.
    pub anchor_is_known: f32,
    /// The [`twist_direction`] of the head, low-pass filtered.
    smoothed_facing: Vec3,
}

impl Sample {
    /// A sample with no past.
    pub fn first(observation: &Observation) -> Self {
        let sample = Self::unfiltered(observation, Rigid::IDENTITY);
        Self { anchor_is_known: sample.uprightness(), ..sample }
    }

    /// The sample for an `observation` that comes `dt` seconds after this one.
    pub fn followed_by(&self, observation: &Observation, dt: f32) -> Self {
        let next = Self::unfiltered(observation, self.head);
        let trails = std::array::from_fn(|trail| {
            low_pass(self.trails[trail], self.head.position, next.head.position, dt / TRAIL_TIME_CONSTANTS[trail])
        });
        let last_facing = twist_direction(self.head.rotation);
        let next_facing = twist_direction(next.head.rotation);
        let smoothed_facing = low_pass(self.smoothed_facing, last_facing, next_facing, dt / FACING_TIME_CONSTANT);
        let catch_up = -(-next.uprightness() * dt / ANCHOR_TIME_CONSTANT).exp_m1();
        let anchor = self.anchor.lerp(next.head.position, catch_up);
        let anchor_is_known = self.anchor_is_known + (1.0 - self.anchor_is_known) * catch_up;
        Self { trails, smoothed_facing, anchor, anchor_is_known, ..next }
    }

    /// 1 while the head is at standing height, and 0 once it has sunk.
    fn uprightness(&self) -> f32 {
        let [upright, sunk] = ANCHOR_HEIGHTS;
        smoothstep(sunk, upright, self.head.position.y / self.wearer.head_height())
    }

    /// A sample whose filters have settled on the head. A device with invalid numbers counts as not tracked, and
    /// `fallback_head` replaces such a head.
    fn unfiltered(observation: &Observation, fallback_head: Rigid) -> Self {
        let wearer = observation.wearer;
        let head = if is_valid(&observation.eyes) { wearer.head_joint(observation.eyes) } else { fallback_head };
        let mut other_devices = [None; DEVICE_COUNT - 1];
        for (slot, device) in other_devices.iter_mut().zip(observation.wrists.iter().chain(&observation.trackers)) {
            *slot = device.filter(is_valid);
        }
        Self {
            wearer,
            head,
            other_devices,
            anchor: head.position,
            anchor_is_known: 0.0,
            trails: [head.position; TRAIL_COUNT],
            smoothed_facing: twist_direction(head.rotation),
        }
    }

    /// The device with the number `device`, if it is tracked.
    pub fn device(&self, device: usize) -> Option<Rigid> {
        if device == HEAD { Some(self.head) } else { self.other_devices[device - 1] }
    }

    pub fn wrist(&self, side: Side) -> Option<Rigid> {
        self.device(LEFT_WRIST + side as usize)
    }

    /// The yaw that the network's inputs and outputs are relative to, in radians.
    pub fn heading(&self) -> f32 {
        /// In a spin the smoothed vector shrinks to nothing, so this much of the present one is added.
        const PRESENT_SHARE: f32 = 0.3;

        yaw_of(self.smoothed_facing + PRESENT_SHARE * twist_direction(self.head.rotation))
    }

    /// A number with one bit for each device but the head, which is set if that device is tracked.
    pub fn tracked_devices(&self) -> u32 {
        self.other_devices.iter().fold(0, |bits, device| bits << 1 | u32::from(device.is_some()))
    }

    /// Interpolates towards `next` by `share`, from 0 to 1. The result has the devices that this sample has.
    pub fn lerp(&self, next: &Self, share: f32) -> Self {
        Self {
            wearer: next.wearer,
            head: self.head.lerp(next.head, share),
            anchor: self.anchor.lerp(next.anchor, share),
            anchor_is_known: self.anchor_is_known + (next.anchor_is_known - self.anchor_is_known) * share,
            other_devices: std::array::from_fn(|index| {
                let own = self.other_devices[index]?;
                Some(next.other_devices[index].map_or(own, |next| own.lerp(next, share)))
            }),
            trails: std::array::from_fn(|trail| self.trails[trail].lerp(next.trails[trail], share)),
            smoothed_facing: self.smoothed_facing.lerp(next.smoothed_facing, share),
        }
    }

    /// This sample moved by `by`, which must turn only about Y.
    pub fn transformed(&self, by: Rigid) -> Self {
        Self {
            head: by * self.head,
            other_devices: self.other_devices.map(|device| device.map(|device| by * device)),
            trails: self.trails.map(|trail| by * trail),
            smoothed_facing: by.rotation * self.smoothed_facing,
            anchor: by * self.anchor,
            ..*self
        }
    }
}

/// Whether a device's numbers are finite and of a sane size. One bad number would stay in the hidden state for good.
fn is_valid(device: &Rigid) -> bool {
    /// Beyond this distance from the origin, in metres, the squares of differences could overflow.
    const MAX_DISTANCE: f32 = 1e9;

    device.position.length() < MAX_DISTANCE && device.rotation.length() < 2.0
}

/// A horizontal vector along the head's twist about Y, in the sense of a swing-twist decomposition. Unlike the
/// direction of the gaze, it stays defined when the head looks straight up or down. It is not of unit length.
fn twist_direction(head: Quat) -> Vec3 {
    horizontal(head * Vec3::Z) + (head * Vec3::X).cross(Vec3::Y)
}

/// Advances a first-order low-pass filter from `value` by `elapsed` time constants. The result is exact for an input
/// that moves steadily from `from` to `to` in that time, so it does not depend on the frame rate.
fn low_pass(value: Vec3, from: Vec3, to: Vec3, elapsed: f32) -> Vec3 {
    // The filter closes this share, 1 - e^-elapsed, of its gap to a constant input.
    let step_response = -(-elapsed).exp_m1();
    // It falls behind by this share of the input's own movement.
    let ramp_lag = if elapsed > 0.0 { step_response / elapsed } else { 1.0 };
    value + (from - value) * step_response + (to - from) * (1.0 - ramp_lag)
}
