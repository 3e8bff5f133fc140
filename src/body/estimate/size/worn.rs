//! Tells a headset that is worn from one that has been put down, for runtimes and takes that do not say.

use super::parameters::SIZE;
use crate::math::Rigid;

/// Watches for movement. No one holds their head quite still, but a shelf does.
#[derive(Clone, Copy, Debug, Default)]
pub struct MotionDetector {
    /// The head's pose when it last moved, or when it was first seen.
    anchor: Option<Rigid>,
    /// How long the head has stayed near `anchor`.
    still_seconds: f32,
    /// How much longer a headset that has been picked up may still be on its way to a head.
    donning_seconds: f32,
    has_ever_moved: bool,
}

impl MotionDetector {
    /// Whether the head, whose pose is now `eyes`, moves as a worn one does.
    pub fn seems_worn(&mut self, eyes: Rigid, dt: f32) -> bool {
        let anchor = *self.anchor.get_or_insert(eyes);
        // For a small turn, the vector part of a quaternion is half as long as the angle.
        let turn = 2.0 * (eyes.rotation * anchor.rotation.conjugate()).xyz().length();
        if eyes.position.distance(anchor.position) > SIZE.worn_movement || turn > SIZE.worn_turn {
            self.anchor = Some(eyes);
            self.still_seconds = 0.0;
            self.has_ever_moved = true;
        } else {
            self.still_seconds += dt;
        }
        let is_put_down = self.still_seconds > SIZE.motionless_seconds;
        self.donning_seconds = if is_put_down { SIZE.donning_seconds } else { self.donning_seconds - dt };
        self.has_ever_moved && self.donning_seconds <= 0.0
    }
}
