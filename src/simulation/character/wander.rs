//! Strolling about with nowhere to go.

use std::f32::consts::PI;

use glam::Vec3;

use crate::math::{horizontal, wrap, yaw_of};

/// Further from home than this, in metres, it turns back.
const RANGE: f32 = 4.0;

pub struct Wander {
    random: fastrand::Rng,
    /// In leg lengths a second.
    speed: f32,
    yaw: f32,
    seconds_left: f32,
}

impl Wander {
    pub fn new(seed: u64) -> Self {
        Self { random: fastrand::Rng::with_seed(seed), speed: 0.0, yaw: 0.0, seconds_left: 0.0 }
    }

    /// The speed and the turn rate to walk with.
    pub fn update(&mut self, to_home: Vec3, yaw: f32, blocked: bool, dt: f32) -> (f32, f32) {
        self.seconds_left -= dt * if blocked { 6.0 } else { 1.0 };
        if self.seconds_left <= 0.0 {
            let (far, pausing) = (horizontal(to_home).length() > RANGE, self.speed > 0.0 && self.random.f32() < 0.4);
            self.yaw = if far && !blocked { yaw_of(to_home) } else { yaw + (self.random.f32() - 0.5) * 1.8 * PI };
            self.speed = if pausing { 0.0 } else { 0.9 + 0.5 * self.random.f32() };
            self.seconds_left = 2.0 + 3.0 * self.random.f32();
        }
        (self.speed, (3.0 * wrap(self.yaw - yaw)).clamp(-1.3, 1.3) * f32::from(self.speed > 0.0))
    }
}
