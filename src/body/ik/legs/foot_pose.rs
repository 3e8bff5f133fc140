//! A foot's pose, split into the parts that foot locking holds still and the parts that stay animated.

use glam::{Quat, Vec3};

use crate::humanoid::Sole;
use crate::math::{Rigid, facing, horizontal, rotation_between, yaw_of};

/// A foot's pose relative to the ground. `position` and `yaw` are its footprint, which does not move while the foot
/// rolls from heel to toe, so locking those two leaves the roll to the animation.
#[derive(Clone, Copy, Debug, Default)]
pub struct FootPose {
    /// Where the ankle would be if the foot rolled flat about its heel or its ball. In world space, with y = 0.
    pub position: Vec3,
    /// The way that the foot points, in radians about the world's Y.
    pub yaw: f32,
    /// The pitch and roll that remain of the foot's rotation once `yaw` is taken out.
    pub tilt: Quat,
    /// The height of the foot's lowest part above the ground, in metres.
    pub lift: f32,
}

impl FootPose {
    /// Splits up `ankle`, the foot bone in world space, over a level floor. [`Self::ankle`] is the inverse.
    pub fn from_ankle(ankle: Rigid, sole: &Sole, floor_height: f32) -> Self {
        let yaw = Self::yaw_of_ankle(ankle);
        let tilt = Quat::from_rotation_y(-yaw) * ankle.rotation;
        let at_origin = Self { position: Vec3::ZERO, yaw, tilt, lift: 0.0 };
        let footprint_to_ankle = at_origin.ankle(sole, 0.0, Vec3::Y).position;
        Self {
            position: horizontal(ankle.position - footprint_to_ankle),
            lift: ankle.position.y - floor_height - footprint_to_ankle.y,
            ..at_origin
        }
    }

    /// The way that the foot bone `ankle` points, in radians about the world's Y.
    pub fn yaw_of_ankle(ankle: Rigid) -> f32 {
        yaw_of(facing(ankle.rotation))
    }

    /// The footprint as a transform, at y = 0.
    pub fn flat(&self) -> Rigid {
        Rigid::upright(self.position, self.yaw)
    }

    /// The foot bone in world space, on ground that is at `ground_height` under the ankle and has the unit `normal`.
    pub fn ankle(&self, sole: &Sole, ground_height: f32, normal: Vec3) -> Rigid {
        let toes_are_up = (self.tilt * Vec3::Z).y > 0.0;
        let pivot = if toes_are_up { sole.heel } else { sole.ball };
        // Tilting about the pivot shifts the ankle, and the ankle is as high as the tilted sole is deep.
        let footprint_to_ankle = (pivot - self.tilt * pivot).with_y(sole.depth(self.tilt));
        let footprint_rotation = rotation_between(Vec3::Y, normal) * Quat::from_rotation_y(self.yaw);
        let footprint_position = self.position.with_y(ground_height + self.lift);
        Rigid::new(footprint_position + footprint_rotation * footprint_to_ankle, footprint_rotation * self.tilt)
    }
}
