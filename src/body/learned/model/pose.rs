//! Turns the network's outputs into a whole pose.

use glam::{Quat, Vec3};
use strum::EnumCount;

use super::Estimate;
use super::activation::sigmoid;
use super::sample::Sample;
use crate::body::Support;
use crate::humanoid::{Bone, PerBone, Side};
use crate::math::align;

pub const BONE_COUNT: usize = 17;
/// The bones whose rotations the network outputs, in its order, each with the axis that lies along it in the T-pose.
/// The axis is always the positive one, so it points back up the limb in a leg or a right arm.
const BONES: [(Bone, Vec3); BONE_COUNT] = [
    (Bone::Hips, Vec3::Y),
    (Bone::Spine, Vec3::Y),
    (Bone::Chest, Vec3::Y),
    (Bone::UpperChest, Vec3::Y),
    (Bone::Neck, Vec3::Y),
    (Bone::LeftShoulder, Vec3::X),
    (Bone::RightShoulder, Vec3::X),
    (Bone::LeftUpperArm, Vec3::X),
    (Bone::RightUpperArm, Vec3::X),
    (Bone::LeftLowerArm, Vec3::X),
    (Bone::RightLowerArm, Vec3::X),
    (Bone::LeftUpperLeg, Vec3::Y),
    (Bone::RightUpperLeg, Vec3::Y),
    (Bone::LeftLowerLeg, Vec3::Y),
    (Bone::RightLowerLeg, Vec3::Y),
    (Bone::LeftFoot, Vec3::Y),
    (Bone::RightFoot, Vec3::Y),
];
/// A rotation is output in the 6D representation: the directions of the bone's long axis and of its Z axis.
const OUTPUTS_PER_BONE: usize = 6;
/// The rotations are followed by the logits of the left and the right foot's contact, and then of each support.
const FIRST_CONTACT: usize = OUTPUTS_PER_BONE * BONE_COUNT;
const FIRST_SUPPORT: usize = FIRST_CONTACT + 2;
pub const OUTPUT_COUNT: usize = FIRST_SUPPORT + Support::COUNT;

/// The part of a pose that the network estimates.
#[derive(Clone, Debug)]
pub struct NetworkPose {
    /// The rotation of each of `BONES`, relative to the sample's heading.
    pub rotations: [Quat; BONE_COUNT],
    /// The probability that the left and the right foot are planted.
    contacts: [f32; 2],
    /// The logit of each [`Support`].
    supports: [f32; Support::COUNT],
}

impl NetworkPose {
    pub fn decode(outputs: &[f32; OUTPUT_COUNT]) -> Self {
        let rotations = std::array::from_fn(|index| {
            let (_, rest_axis) = BONES[index];
            let numbers = &outputs[OUTPUTS_PER_BONE * index..];
            let long_axis = Vec3::from_slice(numbers);
            let z_axis = Vec3::from_slice(&numbers[3..]);
            align([rest_axis, Vec3::Z], [long_axis, z_axis])
        });
        Self {
            rotations,
            contacts: Side::BOTH.map(|side| sigmoid(outputs[FIRST_CONTACT + side as usize])),
            supports: std::array::from_fn(|index| outputs[FIRST_SUPPORT + index]),
        }
    }

    /// Turns the pose into the observation's space, and adds the bones that the network does not estimate.
    pub fn to_estimate(&self, sample: &Sample, familiarity: f32) -> Estimate {
        let heading = Quat::from_rotation_y(sample.heading());
        let mut known = PerBone::<Option<Quat>>::default();
        for (&(bone, _), rotation) in BONES.iter().zip(self.rotations) {
            known[bone] = Some(heading * rotation);
        }
        known[Bone::Head] = Some(sample.head.rotation);
        for side in Side::BOTH {
            known[Bone::LeftHand.on(side)] = sample.wrist(side).map(|wrist| wrist.rotation);
        }

        // Any other bone turns with its parent.
        let mut rotations = PerBone::<Quat>::default();
        for bone in Bone::all() {
            let parent_rotation = bone.parent().map(|parent| rotations[parent]);
            rotations[bone] = known[bone].or(parent_rotation).unwrap_or_default();
        }
        Estimate { rotations, contacts: self.contacts, supports: self.supports, familiarity }
    }
}
