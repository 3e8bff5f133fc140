//! Expresses a pose in a file's own axes and at the file's own size, for another program that has the same file.

use glam::{Affine3A, Quat};

use super::{Bone, Humanoid, ScaledSkeleton, WorldPose};
use crate::import::Model;
use crate::math::{Rigid, rotation_of};

impl Humanoid {
    /// The rotation from the file's axes to those of standard space.
    pub(crate) fn turn_from_file(&self) -> Quat {
        rotation_of(&self.standard_from_file)
    }

    /// The transform in its parent node that puts the node of `bone` in `world_pose`, if the file's origin stands at
    /// `root` and faces its +Z. Only the hips move from where the file has them.
    pub(crate) fn local_in_file(
        &self,
        model: &Model,
        skeleton: &ScaledSkeleton,
        world_pose: &WorldPose,
        root: Rigid,
        bone: Bone,
    ) -> Option<Rigid> {
        let node = self.nodes[bone]?;
        let parent = model.skeleton.nodes()[node].parent;
        let standard_from_parent = parent.map_or(self.standard_from_file, |parent| self.tpose[parent]);
        let turn_of = |bone: Bone| self.posed_bone(skeleton, world_pose, bone).rotation;
        let parent_turn =
            parent.filter(|_| bone != Bone::Hips).map_or(root.rotation, |parent| turn_of(self.owners[parent]));
        let parent_rotation = parent_turn * rotation_of(&standard_from_parent);
        let rotation = parent_rotation.conjugate() * turn_of(bone) * rotation_of(&self.tpose[node]);
        if bone != Bone::Hips {
            return Some(Rigid::new(model.skeleton.nodes()[node].rest.translation, rotation));
        }
        // Standard space has its origin under the hips, which the file's origin need not be.
        let about_file_origin =
            Affine3A::from_translation((-self.standard_from_file.translation).into()) * standard_from_parent;
        let hips = root.inverse() * world_pose.positions[bone] / skeleton.scale;
        Some(Rigid::new(about_file_origin.inverse().transform_point3(hips), rotation))
    }
}
