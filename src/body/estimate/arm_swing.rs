//! Estimates the phase of a walk from the swing of the arms, so that the clips' legs can keep time with the wearer's.

use std::f32::consts::TAU;

use crate::animation::StrideHint;
use crate::body::parameters;
use crate::math::{SpringDamper, damp_factor, smoothstep};

parameters! {
    /// How the swing of the arms is turned into the phase of a stride.
    const ARM_SWING: ArmSwingParameters {
        /// The half-life with which the lead of one hand over the other is smoothed.
        lead_half_life: f32 = 0.015,
        /// The half-life of the lead's slow mean.
        mean_half_life: f32 = 1.5,
        /// The right hand is furthest forward this share of a stride before the left foot strikes the ground.
        phase_offset: f32 = 0.09,
        /// The swing's expected angular frequency on the slowest walk, in radians a second.
        base_frequency: f32 = 4.5,
        /// How much that frequency rises for each leg length a second of speed.
        frequency_per_speed: f32 = 1.1,
        /// The swing's amplitude, in leg lengths, below which the phase is not believed at all.
        min_amplitude: f32 = 0.04,
        /// The amplitude from which the phase is believed in full.
        full_amplitude: f32 = 0.16,
    }
}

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
        self.lead.update(right_hand_lead.unwrap_or(self.mean_lead), ARM_SWING.lead_half_life, dt);
        self.mean_lead += (self.lead.value - self.mean_lead) * damp_factor(ARM_SWING.mean_half_life, dt);
    }

    /// Estimates the phase of the stride. `speed` is the forward speed, in leg lengths a second.
    pub fn phase(&self, speed: f32) -> StrideHint {
        // The swing is taken to be a cosine wave. Its velocity, over its frequency, then gives the matching sine.
        let frequency = ARM_SWING.base_frequency + ARM_SWING.frequency_per_speed * speed;
        let cosine = self.lead.value - self.mean_lead;
        let sine = -self.lead.velocity / frequency;
        let phase = sine.atan2(cosine) / TAU - ARM_SWING.phase_offset;
        let confidence = smoothstep(ARM_SWING.min_amplitude, ARM_SWING.full_amplitude, sine.hypot(cosine));
        StrideHint { phase, confidence }
    }
}
