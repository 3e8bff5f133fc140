//! The shape of the torso that the arms are kept out of.

use glam::Vec3;

use crate::humanoid::{Bone, ScaledSkeleton, WorldPose};

/// The capsule's radius, as a share of the distance between the shoulder joints. It is more than half, to allow for the
/// thickness of an arm.
const RADIUS: f32 = 0.55;
/// The spine runs up the back, so the capsule's axis is this many radii in front of it.
const FORWARD_OFFSET: f32 = 0.12;
/// The capsule's axis ends this share of the way from the hips to the neck.
const TOP: f32 = 0.9;

/// A capsule around the trunk, in world space.
pub struct TorsoCapsule {
    /// The points of the axis that are in front of the hips and of the neck.
    hips: Vec3,
    neck: Vec3,
    /// In metres.
    pub radius: f32,
}

impl TorsoCapsule {
    pub fn new(skeleton: &ScaledSkeleton, world_pose: &WorldPose) -> Self {
        let shoulder_width = skeleton.rest[Bone::LeftUpperArm].distance(skeleton.rest[Bone::RightUpperArm]);
        let radius = (RADIUS * shoulder_width).max(1e-3);
        let forward = world_pose.rotations[Bone::Chest] * Vec3::Z * FORWARD_OFFSET * radius;
        Self {
            hips: world_pose.positions[Bone::Hips] + forward,
            neck: world_pose.positions[Bone::Neck] + forward,
            radius,
        }
    }

    /// How deep `point` is, in radii: 1 on the axis, 0 at the surface, and negative outside.
    pub fn depth(&self, point: Vec3) -> f32 {
        1.0 - self.offset_from_axis(point).length() / self.radius
    }

    /// The vector to `point` from the nearest point of the axis.
    pub fn offset_from_axis(&self, point: Vec3) -> Vec3 {
        let Self { hips, neck, .. } = *self;
        let share = (point - hips).dot(neck - hips) / hips.distance_squared(neck).max(1e-6);
        point - hips.lerp(neck, share.clamp(0.0, TOP))
    }
}
