//! Distributes each limb's twist (its roll about its own length) between the limb's joints.
//!
//! With linear blend skinning, a joint that takes a large twist alone pinches the mesh: the candy-wrapper artefact.

use std::f32::consts::PI;

use glam::{Quat, Vec3};

use super::{Bone, Limb, ScaledSkeleton, WorldPose};
use crate::math::{rotation_between, smoothstep, twist_angle};

/// A twist beyond this many radians is distributed less and less, and at a half turn not at all.
const TWIST_FADE_START: f32 = 0.8 * PI;
/// The same fade starts for a swing whose cosine is below this, which is a swing beyond 120°.
const SWING_FADE_START_COSINE: f32 = -0.5;

/// One number for each of the two long bones of a limb.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct PerSegment {
    /// The number for the upper arm or the thigh.
    pub upper: f32,
    /// The number for the forearm or the shin.
    pub lower: f32,
}

/// Gives the upper and lower bone of each limb the shares of twist that the avatar's [`super::Description`] sets.
///
/// This is the last change to a pose before it is mapped onto the file's nodes. No joint moves, and the hands and
/// feet keep their rotations. The function also passes the rotation of a missing chest bone down the spine.
pub fn distribute_twist(skeleton: &ScaledSkeleton, world_pose: &mut WorldPose) {
    let rotations = &mut world_pose.rotations;
    for (index, limb) in Limb::ALL.into_iter().enumerate() {
        let [upper, lower, end] = limb.bones();
        let axis = limb.axis();
        let parent_rotation = rotations[upper.parent().unwrap_or(Bone::Hips)];
        let upper_rotation = rotations[upper];
        // This is the rotation that the lower bone would have if the elbow or knee swung without twisting.
        let untwisted_lower = rotation_between(upper_rotation * axis, rotations[lower] * axis) * upper_rotation;
        let twist = PerSegment {
            upper: faded_twist(parent_rotation.conjugate() * upper_rotation, axis),
            lower: faded_twist(untwisted_lower.conjugate() * rotations[end], axis),
        };
        // `upper_rotation` has all of the upper twist already, so the excess is removed. `untwisted_lower` has none.
        let share = skeleton.twist_shares[index];
        rotations[upper] = upper_rotation * Quat::from_axis_angle(axis, twist.upper * (share.upper - 1.0));
        rotations[lower] = untwisted_lower * Quat::from_axis_angle(axis, twist.lower * share.lower);
        world_pose.twist_angles[index] = twist;
    }
    // Where a rig lacks a chest bone, that part of the mesh is skinned to the bone's parent, which must turn for both.
    for (bone, parent) in [(Bone::UpperChest, Bone::Chest), (Bone::Chest, Bone::Spine)] {
        if !skeleton.present[bone] {
            rotations[parent] = rotations[bone];
        }
    }
}

/// The twist of `rotation` about the unit vector `axis`, in radians, by swing-twist decomposition.
///
/// The result fades to zero near a half turn of twist or of swing, where the twist's sign would otherwise flip.
fn faded_twist(rotation: Quat, axis: Vec3) -> f32 {
    let angle = twist_angle(rotation, axis);
    let swing_cosine = (rotation * axis).dot(axis);
    angle * smoothstep(PI, TWIST_FADE_START, angle.abs()) * smoothstep(-1.0, SWING_FADE_START_COSINE, swing_cosine)
}
