//! A procedural look-at that turns a character's chest, neck and head to follow its eyes, on top of its animation.
//!
//! The wearer's avatar does not use this, because its head is tracked.

use glam::{Quat, Vec2, Vec3};

use super::{gaze_angles, rotation_from_gaze_angles, viewpoint};
use crate::humanoid::{Bone, ScaledSkeleton, WorldPose};
use crate::math::SpringDamper;

/// The largest yaw and pitch that the head and chest reach together, in radians.
const MAX_ANGLES: Vec2 = Vec2::new(1.3, 0.7);
/// The half-life with which the head follows the eyes, in seconds.
const HALF_LIFE: f32 = 0.16;
/// A turn of fewer radians than this is not applied.
const NEGLIGIBLE_ANGLE: f32 = 1e-5;

/// The fractions, from 0 to 1, of the angle to the gaze's target that the head and the chest turn through. The eyes
/// cover the rest of the angle.
#[derive(Clone, Copy, Debug)]
pub struct HeadShares {
    /// This share is split equally between the neck bone and the head bone.
    pub head: f32,
    pub chest: f32,
}

impl Default for HeadShares {
    fn default() -> Self {
        Self { head: 0.55, chest: 0.15 }
    }
}

/// The state of one character's head turn.
pub struct HeadTurn {
    shares: HeadShares,
    /// The smoothed yaw to the left and pitch downwards of the whole turn, in radians.
    angles: SpringDamper<Vec2>,
}

impl HeadTurn {
    pub fn new(shares: HeadShares) -> Self {
        Self { shares, angles: SpringDamper::default() }
    }

    /// The whole turn that is being applied, in the space of the head as it was animated.
    pub fn rotation(&self) -> Quat {
        rotation_from_gaze_angles(self.angles.value)
    }

    /// Advances the turn by `dt` seconds, and applies it to `world_pose`, which must not have been turned yet.
    ///
    /// `point` is what the eyes are on, in world space; without one the head returns to its animated pose. `weight`,
    /// from 0 to 1, scales the turn.
    pub fn update(
        &mut self,
        skeleton: &ScaledSkeleton,
        world_pose: &mut WorldPose,
        point: Option<Vec3>,
        weight: f32,
        dt: f32,
    ) {
        let view = viewpoint(skeleton, world_pose);
        let total_share = self.shares.head + self.shares.chest;
        let angles_to_point = point.map_or(Vec2::ZERO, |point| gaze_angles(view.inverse() * point));
        let goal = (angles_to_point * total_share.min(1.0)).clamp(-MAX_ANGLES, MAX_ANGLES) * weight;
        let angles = self.angles.update(goal, HALF_LIFE, dt);
        // Shares of zero never get past this test, so the division by `total_share` below is safe.
        if angles.length() < NEGLIGIBLE_ANGLE {
            return;
        }

        // Each bone is listed with the fraction of the whole turn that it should end up with. A bone inherits its
        // parent's turn, so it adds only the difference.
        let chest_fraction = self.shares.chest / total_share;
        let neck_fraction = chest_fraction.midpoint(1.0);
        let mut inherited_turn = Quat::IDENTITY;
        for (bone, fraction) in [(Bone::Chest, chest_fraction), (Bone::Neck, neck_fraction), (Bone::Head, 1.0)] {
            let world_turn = view.rotation * rotation_from_gaze_angles(angles * fraction) * view.rotation.conjugate();
            world_pose.rotate_subtree(bone, world_turn * inherited_turn.conjugate());
            inherited_turn = world_turn;
        }
    }
}
