//! The rigid parts that every ragdoll is made of, with their masses and the joints between them.

use glam::{Quat, Vec3};
use rapier3d::prelude::{GenericJointBuilder, JointAxesMask, JointAxis};

use crate::humanoid::{Bone, Side};
use crate::math::Rigid;
use crate::physics::to_rapier;

/// How strongly a joint resists turning, per second.
const JOINT_DAMPING: f32 = 12.0;

/// One rigid body of a ragdoll, and the joint by which it hangs from its parent part.
///
/// The joint's range is given as a centre and a half-width, because Rapier's limits hold well only within a right
/// angle of the joint's zero. The angles are about the T-pose's X, Y and Z axes, and are those of the left side.
#[derive(Clone, Copy)]
pub struct RagdollPart {
    /// The bone at whose joint the part starts. The part also moves that bone's descendants, up to the next part.
    pub bone: Bone,
    /// The part's share of the whole mass. The shares are more even than a person's, because joints between bodies of
    /// similar mass are more stable.
    pub mass_share: f32,
    /// The rotation from the T-pose to the centre of the joint's range, as axis times angle.
    centre_degrees: [f32; 3],
    /// How far the joint turns either way from that centre about each axis. An axis with 0 is locked.
    range_degrees: [f32; 3],
}

const fn part(bone: Bone, mass_share: f32, centre_degrees: [f32; 3], range_degrees: [f32; 3]) -> RagdollPart {
    RagdollPart { bone, mass_share, centre_degrees, range_degrees }
}

const MIDLINE_PARTS: [RagdollPart; 3] = [
    part(Bone::Hips, 0.2, [0.0; 3], [0.0; 3]),
    part(Bone::Chest, 0.22, [12.0, 0.0, 0.0], [32.0, 28.0, 22.0]),
    part(Bone::Neck, 0.08, [5.0, 0.0, 0.0], [40.0, 55.0, 25.0]),
];
const LEFT_PARTS: [RagdollPart; 5] = [
    part(Bone::LeftUpperArm, 0.04, [0.0, -25.0, -25.0], [60.0, 65.0, 65.0]),
    part(Bone::LeftLowerArm, 0.035, [0.0, -70.0, 0.0], [0.0, 68.0, 0.0]),
    part(Bone::LeftUpperLeg, 0.09, [-42.0, 5.0, 12.0], [60.0, 28.0, 26.0]),
    part(Bone::LeftLowerLeg, 0.055, [68.0, 0.0, 0.0], [67.0, 0.0, 0.0]),
    part(Bone::LeftFoot, 0.03, [15.0, 0.0, 0.0], [38.0, 15.0, 15.0]),
];
pub const PART_COUNT: usize = MIDLINE_PARTS.len() + 2 * LEFT_PARTS.len();
/// The index in [`all_parts`] of the hips, the only part that has no parent.
pub const HIPS_PART: usize = 0;

/// The parts of the midline, then of the left side, then of the right side. Each comes after its parent.
pub fn all_parts() -> [RagdollPart; PART_COUNT] {
    std::array::from_fn(|index| {
        if index < MIDLINE_PARTS.len() {
            return MIDLINE_PARTS[index];
        }
        let index_in_sides = index - MIDLINE_PARTS.len();
        let side = Side::BOTH[index_in_sides / LEFT_PARTS.len()];
        let left_part = LEFT_PARTS[index_in_sides % LEFT_PARTS.len()];
        RagdollPart { bone: left_part.bone.on(side), ..left_part }
    })
}

/// The index in `parts` of the part that moves `bone`.
pub fn part_moving(parts: &[RagdollPart], bone: Bone) -> usize {
    let part_starting_at = |bone: Bone| parts.iter().position(|part| part.bone == bone);
    part_starting_at(bone).or_else(|| bone.ancestors().find_map(part_starting_at)).unwrap_or(HIPS_PART)
}

impl RagdollPart {
    /// The limited ball joint or hinge that holds the part's origin at `anchor`, a point in the parent part's space.
    pub fn joint(&self, anchor: Vec3) -> GenericJointBuilder {
        // Mirroring from left to right keeps turns about X, and reverses turns about Y and Z.
        let left_centre = Vec3::from(self.centre_degrees.map(f32::to_radians));
        let centre = (left_centre * self.bone.side().map_or(1.0, Side::sign)).with_x(left_centre.x);

        let mut locked_axes = JointAxesMask::LIN_AXES;
        let mut joint = GenericJointBuilder::new(locked_axes)
            .contacts_enabled(false)
            .local_frame1(to_rapier(Rigid::new(anchor, Quat::from_scaled_axis(centre))));
        let ranges = self.range_degrees.map(f32::to_radians);
        for (axis, range) in [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ].into_iter().zip(ranges) {
            if range == 0.0 {
                locked_axes |= axis.into();
            } else {
                // A motor whose target velocity is zero acts as a damper.
                joint = joint.limits(axis, [-range, range]).motor_velocity(axis, 0.0, JOINT_DAMPING);
            }
        }
        joint.locked_axes(locked_axes)
    }
}
