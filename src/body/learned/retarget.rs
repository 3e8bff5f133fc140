//! Retargets the body model's rotations to an avatar, so that each of its bones points as the wearer's does.

use glam::{Quat, Vec3};

use super::LEARNED;
use crate::humanoid::{Bone, PerBone, ScaledSkeleton, WorldPose};
use crate::math::Rigid;

/// Poses `skeleton` with the model's `rotations`, hanging from a head joint at `head`, and writes it to `world_pose`.
pub fn onto_avatar(rotations: &PerBone<Quat>, skeleton: &ScaledSkeleton, head: Vec3, world_pose: &mut WorldPose) {
    let back_correction = Quat::from_rotation_x(-rest_lean(skeleton));
    for bone in Bone::all() {
        let position = bone.parent().map_or(Vec3::ZERO, |parent| world_pose.get(parent) * skeleton.offsets[bone]);
        let correction = match bone {
            Bone::Spine | Bone::Chest | Bone::UpperChest | Bone::Neck => back_correction,
            Bone::LeftShoulder => Quat::from_rotation_y(-LEARNED.clavicle_yaw),
            Bone::RightShoulder => Quat::from_rotation_y(LEARNED.clavicle_yaw),
            _ => Quat::IDENTITY,
        };
        let rotation = rotations[bone] * correction;
        world_pose.set(bone, Rigid::new(position, rotation));
    }
    world_pose.translate(head - world_pose.positions[Bone::Head]);
}

/// The part of the back's forward lean in the T-pose, in radians, that comes of where the rigger put the joints.
///
/// The model's rotations are those of a back that is upright at rest, so this lean would be added to the wearer's.
/// What exceeds `max_rest_lean` is the character's own posture, and is kept.
fn rest_lean(skeleton: &ScaledSkeleton) -> f32 {
    let waist_to_head = skeleton.rest[Bone::Head] - skeleton.rest[Bone::Spine];
    waist_to_head.z.atan2(waist_to_head.y).clamp(-LEARNED.max_rest_lean, LEARNED.max_rest_lean)
}
