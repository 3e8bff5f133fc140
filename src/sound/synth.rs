//! Synthesises a short impact: a few decaying sine waves (modal synthesis), and a burst of low-passed noise.

use std::f32::consts::TAU;

use fastrand::Rng;

use crate::simulation::{SoundEvent, SoundKind};

/// The frequencies of a struck block's first modes, as multiples of the lowest.
const MODE_RATIOS: [f32; 3] = [1.0, 2.3, 3.9];
/// A sound rises over this many seconds, so that it does not click.
const ATTACK_SECONDS: f32 = 0.002;
/// A sound ends after this many of its time constants, when it is 60 dB down.
const LENGTH_IN_TIME_CONSTANTS: f32 = 7.0;

/// One impact as it rings.
pub struct ImpactSound {
    /// The peak amplitude, at a distance of one metre.
    amplitude: f32,
    /// The lowest mode, in hertz.
    pitch: f32,
    /// The seconds in which the sound decays by a factor of e.
    time_constant: f32,
    /// The noise's share of the sound, and the frequency in hertz above which it is filtered out.
    noise_share: f32,
    noise_cutoff: f32,
    filtered_noise: f32,
    random: Rng,
    age: f32,
}

impl ImpactSound {
    /// `random` varies the pitch, so that no two sounds are quite alike.
    pub fn new(event: &SoundEvent, mut random: Rng) -> Self {
        let variation = 0.9 + 0.2 * random.f32();
        let footstep = Self {
            amplitude: 0.2 * event.strength,
            pitch: 95.0 * variation,
            time_constant: 0.022,
            noise_share: 0.7,
            noise_cutoff: 1100.0 * variation,
            filtered_noise: 0.0,
            random,
            age: 0.0,
        };
        match event.kind {
            SoundKind::Footstep => footstep,
            SoundKind::Thud => Self { pitch: 70.0 * variation, time_constant: 0.04, noise_cutoff: 450.0, ..footstep },
            // A body's modes fall as its length grows, and that is the cube root of its mass.
            SoundKind::Knock { mass } => Self {
                amplitude: 0.3 * event.strength,
                pitch: (380.0 / mass.cbrt()).clamp(90.0, 1500.0) * variation,
                noise_share: 0.25,
                noise_cutoff: 3500.0,
                ..footstep
            },
        }
    }

    pub fn is_over(&self) -> bool {
        self.age > LENGTH_IN_TIME_CONSTANTS * self.time_constant
    }

    /// The next sample, which is `dt` seconds after the last.
    pub fn next_sample(&mut self, dt: f32) -> f32 {
        self.age += dt;
        let decay = self.age / self.time_constant;
        // Higher modes are weaker, and die away sooner.
        let mode = |ratio: f32| (TAU * self.pitch * ratio * self.age).sin() * (-decay * ratio).exp() / ratio;
        let ringing: f32 = MODE_RATIOS.map(mode).iter().sum();
        let white_noise = 2.0 * self.random.f32() - 1.0;
        self.filtered_noise += (white_noise - self.filtered_noise) * (TAU * self.noise_cutoff * dt).min(1.0);
        let noise = 2.0 * self.filtered_noise * (-decay).exp();
        let attack = (self.age / ATTACK_SECONDS).min(1.0);
        self.amplitude * attack * (ringing + (noise - ringing) * self.noise_share)
    }
}
