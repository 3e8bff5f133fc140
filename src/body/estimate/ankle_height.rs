//! Fits a tracked ankle to an avatar whose own ankle is higher or lower than the wearer's.

use glam::Vec3;

use crate::body::parameters;
use crate::math::{Rigid, damp_factor, smoothstep};

parameters! {
    /// How the height of a standing ankle is measured and made up for.
    const ANKLE: AnkleParameters {
        /// A foot may be flat on the floor while the cosine of its tilt is above this.
        min_flat_cosine: f32 = 0.94,
        /// No ankle on the floor is higher than this, in metres.
        max_height: f32 = 0.16,
        /// The half-life with which the measured height falls to a lower flat ankle.
        fall_half_life: f32 = 0.05,
        /// The half-life with which it rises to a higher one, which may only be taking a step.
        rise_half_life: f32 = 1.5,
        /// A foot this high, in metres, is at its tracker whatever the avatar's ankle.
        free_height: f32 = 0.34,
    }
}

/// Measures how high one tracked ankle is when its foot is flat on the floor.
#[derive(Clone, Copy, Debug, Default)]
pub struct AnkleHeight {
    /// In metres. `None` until the foot has been seen flat and near the floor.
    standing: Option<f32>,
}

impl AnkleHeight {
    /// Returns the tracked `ankle`, raised or lowered so that an avatar whose ankle stands `avatar_height` high has its
    /// sole on the floor when the wearer does. Both poses are in tracking space.
    pub fn fit(&mut self, ankle: Rigid, avatar_height: f32, dt: f32) -> Rigid {
        let height = ankle.position.y;
        let uprightness = (ankle.rotation * Vec3::Y).y;
        if uprightness > ANKLE.min_flat_cosine && height < ANKLE.max_height {
            let standing = self.standing.get_or_insert(height);
            let half_life = if height < *standing { ANKLE.fall_half_life } else { ANKLE.rise_half_life };
            *standing += (height - *standing) * damp_factor(half_life, dt);
        }
        let difference = self.standing.map_or(0.0, |standing| avatar_height - standing.max(0.0));
        let weight = smoothstep(ANKLE.free_height, ANKLE.max_height, height) * uprightness.max(0.0);
        Rigid::new(ankle.position + Vec3::Y * difference * weight, ankle.rotation)
    }
}
