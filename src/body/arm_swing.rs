//! Where in its stride a walk is, from the swing of the arms.

use std::f32::consts::TAU;

use crate::math::{SpringDamper, damp_factor, smoothstep};

/// The right hand is furthest forward this share of a stride before the left foot strikes.
const LEAD: f32 = 0.09;

#[derive(Clone, Copy, Debug, Default)]
pub struct ArmSwing {
    /// How far the right hand is ahead of the left, and its slow mean, which is how they are being held.
    apart: SpringDamper<f32>,
    held: f32,
}

impl ArmSwing {
    /// `apart` is in leg lengths.
    pub fn update(&mut self, apart: Option<f32>, dt: f32) {
        self.apart.follow(apart.unwrap_or(self.held), 0.015, dt);
        self.held += (self.apart.value - self.held) * damp_factor(1.5, dt);
    }

    /// The strides since the left foot struck, and how sure that is. `speed` is in leg lengths a second.
    pub fn phase(&self, speed: f32) -> (f32, f32) {
        let radians_a_second = 4.5 + 1.1 * speed;
        let (cosine, sine) = (self.apart.value - self.held, -self.apart.velocity / radians_a_second);
        (sine.atan2(cosine) / TAU - LEAD, smoothstep(0.04, 0.16, sine.hypot(cosine)))
    }
}
