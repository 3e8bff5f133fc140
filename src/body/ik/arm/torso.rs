//! The shape of the torso that the arms are kept out of.

use glam::Vec3;

use super::parameters::ARM;
use crate::humanoid::{Bone, ScaledSkeleton, WorldPose};

/// A capsule around the trunk, in world space.
pub struct TorsoCapsule {
    /// The joints that the axis runs through.
    hips: Vec3,
    neck: Vec3,
    /// In metres.
    pub radius: f32,
}

impl TorsoCapsule {
    pub fn new(skeleton: &ScaledSkeleton, world_pose: &WorldPose) -> Self {
        let shoulder_width = skeleton.rest[Bone::LeftUpperArm].distance(skeleton.rest[Bone::RightUpperArm]);
        let radius = (ARM.torso_radius * shoulder_width).max(1e-3);
        Self { hips: world_pose.positions[Bone::Hips], neck: world_pose.positions[Bone::Neck], radius }
    }

    /// How deep `point` is, in radii: 1 on the axis, 0 at the surface, and negative outside.
    pub fn depth(&self, point: Vec3) -> f32 {
        1.0 - self.offset_from_axis(point).length() / self.radius
    }

    /// The vector to `point` from the nearest point of the axis.
    fn offset_from_axis(&self, point: Vec3) -> Vec3 {
        let Self { hips, neck, .. } = *self;
        let share = (point - hips).dot(neck - hips) / hips.distance_squared(neck).max(1e-6);
        point - hips.lerp(neck, share.clamp(0.0, ARM.torso_top))
    }
}
