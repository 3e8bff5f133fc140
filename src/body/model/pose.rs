//! From the network's outputs to a whole pose.

use glam::{Quat, Vec3};

use super::Estimate;
use super::history::Moment;
use super::network::sigmoid;
use crate::humanoid::{Bone, PerBone, ScaledSkeleton};
use crate::math::{SpringDamper, align, rotation_vector};

/// The bones that the network turns, in its order, each with the axis that lies along it in the T-pose.
pub const BONES: [(Bone, Vec3); 17] = [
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
/// Where each bone's own axis and its Z point, then the logit of each foot's contact.
pub const OUTPUTS: usize = 6 * BONES.len() + 2;
const HANDOVER_HALF_LIFE: f32 = 0.15;

#[derive(Clone, Debug)]
pub struct Pose {
    rotations: [Quat; BONES.len()],
    contacts: [f32; 2],
}

impl Pose {
    pub fn decode(outputs: &[f32; OUTPUTS], heading: f32) -> Self {
        let turn = Quat::from_rotation_y(heading);
        let rotations = std::array::from_fn(|i| {
            turn * align([BONES[i].1, Vec3::Z], [0, 3].map(|axis| Vec3::from_slice(&outputs[6 * i + axis..])))
        });
        Self { rotations, contacts: [OUTPUTS - 2, OUTPUTS - 1].map(|i| sigmoid(outputs[i])) }
    }

    /// Adds the bones that the network does not turn, and hangs the hips from the head.
    pub fn complete(&self, skeleton: &ScaledSkeleton, now: &Moment, familiarity: f32) -> Estimate {
        let mut known = PerBone::<Option<Quat>>::default();
        for (&(bone, _), rotation) in BONES.iter().zip(self.rotations) {
            known[bone] = Some(rotation);
        }
        known[Bone::Head] = Some(now.head.rotation);
        [known[Bone::LeftHand], known[Bone::RightHand]] = [0, 1].map(|i| now.others[i].map(|wrist| wrist.rotation));

        let mut rotations = PerBone::<Quat>::default();
        for bone in Bone::all() {
            rotations[bone] = known[bone].or(bone.parent().map(|parent| rotations[parent])).unwrap_or_default();
        }
        let trunk = std::iter::successors(Some(Bone::Head), |bone| bone.parent())
            .filter_map(|bone| Some(rotations[bone.parent()?] * skeleton.offsets[bone]));
        let hips = now.head.position - trunk.sum::<Vec3>();
        Estimate { rotations, hips, contacts: self.contacts, familiarity }
    }
}

/// Hides the jump when a device is lost or found, as a turn of each bone in its own space that dies away.
#[derive(Clone, Debug, Default)]
pub struct Handover([SpringDamper<Vec3>; BONES.len()]);

impl Handover {
    pub fn absorb(&mut self, old: &Pose, new: &Pose) {
        for ((offset, old), new) in self.0.iter_mut().zip(old.rotations).zip(new.rotations) {
            offset.value = rotation_vector(new.conjugate() * old * Quat::from_scaled_axis(offset.value));
        }
    }

    pub fn fade(&mut self, dt: f32) {
        for offset in &mut self.0 {
            if offset.follow(Vec3::ZERO, HANDOVER_HALF_LIFE, dt).length_squared() < 1e-14 {
                *offset = SpringDamper::default();
            }
        }
    }

    pub fn apply(&self, pose: &mut Pose) {
        for (rotation, offset) in pose.rotations.iter_mut().zip(&self.0) {
            *rotation *= Quat::from_scaled_axis(offset.value);
        }
    }
}
