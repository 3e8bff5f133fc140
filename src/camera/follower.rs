//! Follows a moving pose smoothly.

use crate::math::{Rigid, damp_factor};

/// A pose after each of two stages of exponential smoothing. With one stage alone, a camera would start with a jolt.
#[derive(Clone, Copy, Default)]
pub struct Follower {
    /// `None` until the first update.
    stages: Option<[Rigid; 2]>,
}

impl Follower {
    /// Advances by `dt` seconds towards `subject`, and returns the smoothed pose. `half_life` is that of each stage.
    pub fn update(&mut self, subject: Rigid, half_life: f32, dt: f32) -> Rigid {
        let blend = damp_factor(half_life, dt);
        let [once, twice] = self.stages.get_or_insert([subject; 2]);
        *once = once.lerp(subject, blend);
        *twice = twice.lerp(*once, blend);
        *twice
    }

    pub fn pose(&self) -> Rigid {
        self.stages.map_or(Rigid::IDENTITY, |[_, twice]| twice)
    }
}
