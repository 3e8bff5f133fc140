//! Estimates the phase of a walk from the swing of the arms, so that the clips' legs can keep time with the wearer's.

use std::f32::consts::TAU;

use crate::animation::StrideHint;
use crate::math::{SpringDamper, damp_factor, smoothstep};

const LEAD_HALF_LIFE: f32 = 0.015;
const MEAN_HALF_LIFE: f32 = 1.5;
/// The right hand is furthest forward this share of a stride before the left foot strikes the ground.
const PHASE_OFFSET: f32 = 0.09;
/// The swing's expected angular frequency, in radians a second: for the slowest walk, and more for each leg length a
/// second of speed.
const BASE_FREQUENCY: f32 = 4.5;
const FREQUENCY_PER_SPEED: f32 = 1.1;
/// The swing's amplitudes, in leg lengths, at which the phase is not believed at all and is believed in full.
const MIN_AMPLITUDE: f32 = 0.04;
const FULL_AMPLITUDE: f32 = 0.16;

#[derive(Clone, Copy, Debug, Default)]
pub struct ArmSwing {
    /// How far the right hand is ahead of the left, in leg lengths. The spring also gives its rate of change.
    lead: SpringDamper<f32>,
    /// The slow mean of `lead`, which comes from how the hands are held and not from their swing.
    mean_lead: f32,
}

impl ArmSwing {
    /// `right_hand_lead` is how far the right hand is ahead of the left, in leg lengths, if both are tracked.
    pub fn update(&mut self, right_hand_lead: Option<f32>, dt: f32) {
        self.lead.update(right_hand_lead.unwrap_or(self.mean_lead), LEAD_HALF_LIFE, dt);
        self.mean_lead += (self.lead.value - self.mean_lead) * damp_factor(MEAN_HALF_LIFE, dt);
    }

    /// Estimates the phase of the stride. `speed` is the forward speed, in leg lengths a second.
    pub fn phase(&self, speed: f32) -> StrideHint {
        // The swing is taken to be a cosine wave. Its velocity, over its frequency, then gives the matching sine.
        let frequency = BASE_FREQUENCY + FREQUENCY_PER_SPEED * speed;
        let cosine = self.lead.value - self.mean_lead;
        let sine = -self.lead.velocity / frequency;
        let phase = sine.atan2(cosine) / TAU - PHASE_OFFSET;
        let confidence = smoothstep(MIN_AMPLITUDE, FULL_AMPLITUDE, sine.hypot(cosine));
        StrideHint { phase, confidence }
    }
}
