//! Blinking.

use fastrand::Rng;

use crate::math::smoothstep;

/// Seconds into a blink at which the lids have met, start to part, and are open again.
const SHUT: f32 = 0.07;
const PARTING: f32 = 0.11;
const OPEN: f32 = 0.26;
/// No blink follows another sooner than this many seconds.
const SHORTEST_GAP: f32 = 1.0;
/// A jump of the eyes by more than this many radians often brings a blink with it.
const LARGE_JUMP: f32 = 0.45;

pub struct Blink {
    random: Rng,
    /// Seconds since the last blink began, and from then until the next.
    age: f32,
    gap: f32,
}

impl Blink {
    pub fn new(mut random: Rng) -> Self {
        // The first comes late, so that an early picture has open eyes.
        Self { age: OPEN, gap: 2.5 + gap(&mut random), random }
    }

    /// How far the lids are shut, from 0 to 1. `jump` is the angle of a saccade that has just begun.
    pub fn step(&mut self, jump: f32, dt: f32) -> f32 {
        self.age += dt;
        if self.age >= self.gap || (jump > LARGE_JUMP && self.age > SHORTEST_GAP && self.random.bool()) {
            (self.age, self.gap) = (0.0, gap(&mut self.random));
        }
        smoothstep(0.0, SHUT, self.age) * smoothstep(OPEN, PARTING, self.age)
    }
}

/// Mostly short and now and then long, for about 16 blinks a minute.
fn gap(random: &mut Rng) -> f32 {
    SHORTEST_GAP + 11.0 * random.f32() * random.f32()
}
