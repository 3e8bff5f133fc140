//! The humanoid's bones as a plain joint hierarchy, for the formats that hold motion and no mesh: BVH and VRMA.

use glam::Vec3;

use super::FrameValues;
use crate::humanoid::{Bone, ScaledSkeleton, WorldPose};

/// One joint in a list that starts with the hips and has every parent before its children.
#[derive(Clone, Copy)]
pub struct HumanoidJoint {
    pub bone: Bone,
    /// The index of the nearest ancestor that is in the list. Only the hips have none.
    pub parent: Option<usize>,
    /// The joint's position from its parent in the T-pose, in metres. For the hips it is from the origin.
    pub offset: Vec3,
}

/// The hips' index in the list of joints.
pub const HIPS: usize = 0;

/// Lists the `wanted` bones that the avatar has. The bones that VRM requires are listed even if they are only
/// stand-ins, as in an avatar of only a trunk, head and hands, whose hands hang from invisible arms.
pub fn humanoid_joints(skeleton: &ScaledSkeleton, wanted: impl Fn(Bone) -> bool) -> Vec<HumanoidJoint> {
    let mut joints: Vec<HumanoidJoint> = Vec::new();
    for bone in Bone::all() {
        let exists = skeleton.present[bone] || bone.is_required();
        if !exists || !wanted(bone) {
            continue;
        }
        let mut ancestors = std::iter::successors(bone.parent(), |ancestor| ancestor.parent());
        let parent = ancestors.find_map(|ancestor| joints.iter().position(|joint| joint.bone == ancestor));
        let parent_position = parent.map_or(Vec3::ZERO, |parent| skeleton.rest[joints[parent].bone]);
        joints.push(HumanoidJoint { bone, parent, offset: skeleton.rest[bone] - parent_position });
    }
    joints
}

/// Appends each joint's transform in its parent's space to `values`. The hips' transform is in the world.
pub fn sample_joints(joints: &[HumanoidJoint], world_pose: &WorldPose, values: &mut FrameValues) {
    for joint in joints {
        let in_world = world_pose.get(joint.bone);
        values.transforms.push(match joint.parent {
            Some(parent) => world_pose.get(joints[parent].bone).inverse() * in_world,
            None => in_world,
        });
    }
}
