//! The humanoid as a plain skeleton, for the formats that hold motion alone.

use glam::Vec3;

use super::Key;
use crate::humanoid::{Bone, ScaledSkeleton, WorldPose};

#[derive(Clone, Copy)]
pub struct Joint {
    pub bone: Bone,
    /// Its place in the same list.
    pub parent: Option<usize>,
}

/// Each after its parent.
pub struct Bones(pub Vec<Joint>);

impl Bones {
    /// Those that the avatar has and are `wanted`. A half body's unseen limbs are among them, to carry its hands.
    pub fn new(skeleton: &ScaledSkeleton, wanted: impl Fn(Bone) -> bool) -> Self {
        let bones: Vec<Bone> =
            Bone::all().filter(|&bone| (skeleton.present[bone] || bone.is_required()) && wanted(bone)).collect();
        let parent = |bone: Bone| {
            std::iter::successors(bone.parent(), |bone| bone.parent())
                .find_map(|above| bones.binary_search(&above).ok())
        };
        Self(bones.iter().map(|&bone| Joint { bone, parent: parent(bone) }).collect())
    }

    /// Adds a place for each joint.
    pub fn key(&self, world_pose: &WorldPose, key: &mut Key) {
        key.places.extend(self.0.iter().map(|joint| {
            let own = world_pose.get(joint.bone);
            joint.parent.map_or(own, |parent| world_pose.get(self.0[parent].bone).inverse() * own)
        }));
    }

    /// From the joint's parent, in the T-pose.
    pub fn offset(&self, skeleton: &ScaledSkeleton, joint: usize) -> Vec3 {
        let Joint { bone, parent } = self.0[joint];
        skeleton.rest[bone] - parent.map_or(Vec3::ZERO, |parent| skeleton.rest[self.0[parent].bone])
    }

    pub fn children(&self, joint: usize) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(move |&child| self.0[child].parent == Some(joint))
    }

    /// From `joint` up to the hips, which are left out.
    pub fn path(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |&joint| self.0[joint].parent).filter(|&joint| joint > 0)
    }
}
