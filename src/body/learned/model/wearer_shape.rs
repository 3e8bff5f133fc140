//! What the network is told of the wearer's body. It sees every wearer as a standard human, resized to their height.

use glam::Vec3;

use crate::math::Rigid;

/// The height of the standard human's head joint, and the offset from there to the eyes, in metres.
pub const STANDARD_HEAD_HEIGHT: f32 = 1.6;
const STANDARD_HEAD_TO_EYES: Vec3 = Vec3::new(0.0, 0.07, 0.09);

/// The wearer's height and arms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WearerShape {
    /// The height of the eyes when standing, in metres.
    pub eye_height: f32,
    pub reach: Reach,
}

/// How far the wearer's wrists reach, in shares of their eye height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reach {
    /// From wrist to wrist, with the arms spread.
    pub span: f32,
    /// From the eyes down to a wrist that hangs.
    pub drop: f32,
}

impl Reach {
    pub const TYPICAL: Self = Self { span: 0.84, drop: 0.46 };
}

impl WearerShape {
    /// The factor that resizes the wearer to the standard human.
    pub fn resize(self) -> f32 {
        (STANDARD_HEAD_HEIGHT + STANDARD_HEAD_TO_EYES.y) / self.eye_height.max(1e-3)
    }

    /// The height of the wearer's head joint when standing, in metres.
    pub fn head_height(self) -> f32 {
        STANDARD_HEAD_HEIGHT / self.resize()
    }

    /// The pose of the wearer's head joint, from that of their `eyes`.
    pub fn head_joint(self, eyes: Rigid) -> Rigid {
        Rigid::new(eyes * (-STANDARD_HEAD_TO_EYES / self.resize()), eyes.rotation)
    }
}
