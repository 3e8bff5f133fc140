//! Spreading each limb's roll between its joints, so that no one of them is wrung like a sweet wrapper.

use std::f32::consts::PI;

use glam::{Quat, Vec3};

use super::{Bone, Limb, ScaledSkeleton, WorldPose};
use crate::math::{rotation_between, smoothstep, twist_angle};

/// The last step on a posture. No joint moves, and hands and feet keep their rotation.
pub fn share_roll(skeleton: &ScaledSkeleton, world_pose: &mut WorldPose) {
    for (index, limb) in Limb::ALL.into_iter().enumerate() {
        let ([upper, lower, end], axis) = (limb.bones(), limb.axis());
        let parent = world_pose.rotations[upper.parent().unwrap_or(Bone::Hips)];
        let upper_rotation = world_pose.rotations[upper];
        let hinged = rotation_between(upper_rotation * axis, world_pose.rotations[lower] * axis) * upper_rotation;
        let rolls = [
            roll(parent.conjugate() * upper_rotation, axis),
            roll(hinged.conjugate() * world_pose.rotations[end], axis),
        ];
        let [upper_share, lower_share] = skeleton.twist[index];
        world_pose.rotations[upper] = upper_rotation * Quat::from_axis_angle(axis, rolls[0] * (upper_share - 1.0));
        world_pose.rotations[lower] = hinged * Quat::from_axis_angle(axis, rolls[1] * lower_share);
        world_pose.rolls[index] = rolls;
    }
    // The mesh of a missing chest belongs to the bone below, which must turn for both.
    for (bone, parent) in [(Bone::UpperChest, Bone::Chest), (Bone::Chest, Bone::Spine)] {
        if !skeleton.present[bone] {
            world_pose.rotations[parent] = world_pose.rotations[bone];
        }
    }
}

/// The roll in `rotation`. It fades to nothing near a half turn of roll or of swing, where its sign would flip.
fn roll(rotation: Quat, axis: Vec3) -> f32 {
    let angle = twist_angle(rotation, axis);
    angle * smoothstep(PI, 0.55 * PI, angle.abs()) * smoothstep(-1.0, -0.5, (rotation * axis).dot(axis))
}
