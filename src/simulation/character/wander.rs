//! Steers a character that strolls about at random. Every few seconds it picks a new heading and speed, or pauses.

use std::f32::consts::PI;

use glam::Vec3;

use crate::math::{horizontal, wrap_angle, yaw_of};

/// A character's home is where it started. Further from home than this, its next heading is back towards home.
const HOME_RADIUS: f32 = 4.0;
/// The chance that a walk is followed by a pause.
const PAUSE_CHANCE: f32 = 0.4;
/// The width of the range of random turns, in half turns. The range is centred on straight ahead.
const TURN_SPREAD: f32 = 1.8;
/// The slowest walk, and the most that is added to it at random, in leg lengths a second.
const MIN_SPEED: f32 = 0.9;
const SPEED_SPREAD: f32 = 0.5;
/// The shortest time between two choices, and the most that is added to it at random.
const MIN_CHOICE_SECONDS: f32 = 2.0;
const CHOICE_SECONDS_SPREAD: f32 = 3.0;
/// The next choice comes this many times sooner while an obstacle blocks the way.
const BLOCKED_HURRY: f32 = 6.0;
/// The turn rate for each radian that is left to turn, and its limit, in radians a second.
const TURN_GAIN: f32 = 3.0;
const MAX_TURN_RATE: f32 = 1.3;

/// One character's current choice of heading and speed.
pub struct Wander {
    random: fastrand::Rng,
    speed: f32,
    target_yaw: f32,
    seconds_until_choice: f32,
}

impl Wander {
    /// `home` seeds the random choices, so that characters differ from each other but are the same in every run.
    pub fn new(home: Vec3) -> Self {
        let seed = home.to_array().iter().map(|coordinate| u64::from(coordinate.to_bits())).sum();
        Self { random: fastrand::Rng::with_seed(seed), speed: 0.0, target_yaw: 0.0, seconds_until_choice: 0.0 }
    }

    /// Makes a new choice if one is due. `to_home` runs from the character to its home, and `yaw` is how it now faces.
    pub fn update(&mut self, to_home: Vec3, yaw: f32, is_blocked: bool, dt: f32) {
        let hurry = if is_blocked { BLOCKED_HURRY } else { 1.0 };
        self.seconds_until_choice -= dt * hurry;
        if self.seconds_until_choice > 0.0 {
            return;
        }
        let will_pause = self.speed > 0.0 && self.random.f32() < PAUSE_CHANCE;
        let is_far_from_home = horizontal(to_home).length() > HOME_RADIUS;
        self.target_yaw = if is_far_from_home && !is_blocked {
            yaw_of(to_home)
        } else {
            yaw + (self.random.f32() - 0.5) * TURN_SPREAD * PI
        };
        self.speed = if will_pause { 0.0 } else { MIN_SPEED + SPEED_SPREAD * self.random.f32() };
        self.seconds_until_choice = MIN_CHOICE_SECONDS + CHOICE_SECONDS_SPREAD * self.random.f32();
    }

    /// The forward speed to walk at, in leg lengths a second. It is 0 during a pause.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// The rate, in radians a second, at which to turn from `yaw` to the chosen heading. It is 0 during a pause.
    pub fn turn_rate(&self, yaw: f32) -> f32 {
        let walking_weight = if self.speed > 0.0 { 1.0 } else { 0.0 };
        (TURN_GAIN * wrap_angle(self.target_yaw - yaw)).clamp(-MAX_TURN_RATE, MAX_TURN_RATE) * walking_weight
    }
}
