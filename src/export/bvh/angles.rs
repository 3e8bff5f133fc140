//! Euler angles that run on from frame to frame.

use std::fmt;

use glam::{DVec3, EulerRot, Quat};

use crate::humanoid::{Bone, Side};

/// The order of a joint's channels, and their names.
#[derive(Clone, Copy, Debug)]
pub struct Order(EulerRot, pub &'static str);

impl Order {
    /// Angles lock when the middle one is a right angle, so that is the one that the bone uses least.
    pub fn of(bone: Bone) -> Self {
        match bone.on(Side::Left) {
            Bone::Hips | Bone::LeftLowerArm | Bone::LeftHand => Self(EulerRot::YZX, "Yrotation Zrotation Xrotation"),
            Bone::LeftShoulder | Bone::LeftUpperArm => Self(EulerRot::ZXY, "Zrotation Xrotation Yrotation"),
            _ => Self(EulerRot::ZYX, "Zrotation Yrotation Xrotation"),
        }
    }
}

/// In degrees.
#[derive(Clone, Copy, Debug)]
pub struct Angles(Order, DVec3);

impl Angles {
    pub fn new(order: Order) -> Self {
        Self(order, DVec3::ZERO)
    }

    /// Moves to the nearest angles that give `rotation`, so that a program which blends them does not spin the joint.
    pub fn follow(&mut self, rotation: Quat) -> Self {
        let Self(Order(order, _), last) = *self;
        let usual = DVec3::from(rotation.as_dquat().normalize().to_euler(order)).map(f64::to_degrees);
        let over_the_top = DVec3::new(usual.x + 180.0, 180.0 - usual.y, usual.z + 180.0);
        let [a, b] = [usual, over_the_top].map(|angles| angles + ((last - angles) / 360.0).round() * 360.0);
        self.1 = if a.distance_squared(last) <= b.distance_squared(last) { a } else { b };
        *self
    }
}

impl fmt::Display for Angles {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:.3} {:.3} {:.3}", self.1.x, self.1.y, self.1.z)
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn whole_turns_about_any_axis_have_no_leap() {
        for (channel, axis) in [Vec3::Y, Vec3::Z, Vec3::X].into_iter().enumerate() {
            let mut angles = Angles::new(Order::of(Bone::Hips));
            for degrees in (0..600).step_by(7) {
                angles.follow(Quat::from_axis_angle(axis, (degrees as f32).to_radians()));
                assert!(angles.1.abs_diff_eq(DVec3::AXES[channel] * f64::from(degrees), 0.01), "{angles}");
            }
        }
    }
}
