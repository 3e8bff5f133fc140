//! Converts a joint's rotations to Euler angles that are continuous from frame to frame (an Euler filter).

use glam::{DVec3, EulerRot, Quat};

use crate::humanoid::{Bone, Side};

/// The order in which a joint's three rotation channels apply.
#[derive(Clone, Copy, Debug)]
pub struct ChannelOrder {
    axes: EulerRot,
    /// The same order as a BVH's `CHANNELS` line spells it.
    pub names: &'static str,
}

impl ChannelOrder {
    /// Gimbal lock comes when the middle angle nears 90°, so the middle axis is the one that `bone` turns about least.
    pub fn of(bone: Bone) -> Self {
        // A bone on the right is matched as its twin on the left.
        match bone.on(Side::Left) {
            Bone::Hips | Bone::LeftLowerArm | Bone::LeftHand => {
                Self { axes: EulerRot::YZX, names: "Yrotation Zrotation Xrotation" }
            }
            Bone::LeftShoulder | Bone::LeftUpperArm => {
                Self { axes: EulerRot::ZXY, names: "Zrotation Xrotation Yrotation" }
            }
            _ => Self { axes: EulerRot::ZYX, names: "Zrotation Yrotation Xrotation" },
        }
    }
}

/// Chooses one joint's angles for each frame in turn.
#[derive(Clone, Copy, Debug)]
pub struct EulerFilter {
    order: ChannelOrder,
    /// The previous frame's angles, in degrees and in channel order.
    previous: DVec3,
}

impl EulerFilter {
    pub fn new(order: ChannelOrder) -> Self {
        Self { order, previous: DVec3::ZERO }
    }

    /// Of all the angles that give `rotation`, returns those nearest to the previous frame's, in degrees and in channel
    /// order. A program that interpolates the angles then never spins the joint.
    pub fn next_angles(&mut self, rotation: Quat) -> DVec3 {
        // Every rotation has two sets of Euler angles, and whole turns can be added to any angle of either set.
        let principal = DVec3::from(rotation.as_dquat().normalize().to_euler(self.order.axes)).map(f64::to_degrees);
        let flipped = DVec3::new(principal.x + 180.0, 180.0 - principal.y, principal.z + 180.0);
        let previous = self.previous;
        let add_whole_turns = |angles: DVec3| angles + ((previous - angles) / 360.0).round() * 360.0;
        let principal = add_whole_turns(principal);
        let flipped = add_whole_turns(flipped);

        let principal_is_nearer = principal.distance_squared(previous) <= flipped.distance_squared(previous);
        self.previous = if principal_is_nearer { principal } else { flipped };
        self.previous
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn whole_turns_about_any_axis_have_no_leap() {
        for (channel, axis) in [Vec3::Y, Vec3::Z, Vec3::X].into_iter().enumerate() {
            let mut filter = EulerFilter::new(ChannelOrder::of(Bone::Hips));
            for degrees in (0..600).step_by(7) {
                let angles = filter.next_angles(Quat::from_axis_angle(axis, (degrees as f32).to_radians()));
                assert!(angles.abs_diff_eq(DVec3::AXES[channel] * f64::from(degrees), 0.01), "{angles}");
            }
        }
    }
}
