//! Turns the network's outputs into a whole pose, and hides the jump when a device is lost or found.

use glam::{Quat, Vec3};

use super::Estimate;
use super::network::sigmoid;
use super::sample::Sample;
use crate::humanoid::{Bone, PerBone, ScaledSkeleton, Side};
use crate::math::{SpringDamper, align, rotation_vector};

/// The bones whose rotations the network outputs, in its order, each with the axis that lies along it in the T-pose.
/// The axis is always the positive one, so it points back up the limb in a leg or a right arm.
const BONES: [(Bone, Vec3); 17] = [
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
/// The rotations are followed by the logits of the left and the right foot's contact.
const FIRST_CONTACT: usize = OUTPUTS_PER_BONE * BONES.len();
pub const OUTPUT_COUNT: usize = FIRST_CONTACT + 2;

/// The part of a pose that the network estimates.
#[derive(Clone, Debug)]
pub struct NetworkPose {
    /// The rotation of each of `BONES`, in the observation's space.
    rotations: [Quat; BONES.len()],
    /// The probability that the left and the right foot are planted.
    contacts: [f32; 2],
}

impl NetworkPose {
    /// Decodes `outputs`, whose directions are relative to the yaw `heading`.
    pub fn decode(outputs: &[f32; OUTPUT_COUNT], heading: f32) -> Self {
        let heading = Quat::from_rotation_y(heading);
        let rotations = std::array::from_fn(|index| {
            let (_, rest_axis) = BONES[index];
            let numbers = &outputs[OUTPUTS_PER_BONE * index..];
            let long_axis = Vec3::from_slice(numbers);
            let z_axis = Vec3::from_slice(&numbers[3..]);
            heading * align([rest_axis, Vec3::Z], [long_axis, z_axis])
        });
        Self { rotations, contacts: Side::BOTH.map(|side| sigmoid(outputs[FIRST_CONTACT + side as usize])) }
    }

    /// Adds the bones that the network does not estimate, and finds the hips by walking down the spine from the head.
    pub fn to_estimate(&self, skeleton: &ScaledSkeleton, sample: &Sample, familiarity: f32) -> Estimate {
        let mut known = PerBone::<Option<Quat>>::default();
        for (&(bone, _), rotation) in BONES.iter().zip(self.rotations) {
            known[bone] = Some(rotation);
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

        let mut hips_to_head = Vec3::ZERO;
        let mut bone = Bone::Head;
        while let Some(parent) = bone.parent() {
            hips_to_head += rotations[parent] * skeleton.offsets[bone];
            bone = parent;
        }
        Estimate { rotations, hips: sample.head.position - hips_to_head, contacts: self.contacts, familiarity }
    }
}

/// Inertialization of the network's pose: a jump is recorded as an offset on each bone, which then decays to zero.
#[derive(Clone, Debug, Default)]
pub struct PoseInertializer {
    /// A rotation vector for each of `BONES`, in the bone's own space.
    offsets: [SpringDamper<Vec3>; BONES.len()],
}

impl PoseInertializer {
    /// Adds the jump from `old` to `new` to the offsets, so that the shown pose does not change at the switch.
    pub fn record_jump(&mut self, old: &NetworkPose, new: &NetworkPose) {
        for (index, offset) in self.offsets.iter_mut().enumerate() {
            let jump = new.rotations[index].conjugate() * old.rotations[index];
            offset.value = rotation_vector(jump * Quat::from_scaled_axis(offset.value));
        }
    }

    pub fn decay(&mut self, dt: f32) {
        const HALF_LIFE: f32 = 0.15;
        /// An offset whose squared angle is smaller than this is set to exactly zero.
        const NEGLIGIBLE: f32 = 1e-14;

        for offset in &mut self.offsets {
            if offset.update(Vec3::ZERO, HALF_LIFE, dt).length_squared() < NEGLIGIBLE {
                *offset = SpringDamper::default();
            }
        }
    }

    /// Adds the offsets to `pose`.
    pub fn apply(&self, pose: &mut NetworkPose) {
        for (rotation, offset) in pose.rotations.iter_mut().zip(&self.offsets) {
            *rotation *= Quat::from_scaled_axis(offset.value);
        }
    }
}
