//! The head and chest of a character that nobody wears, turning after its eyes.

use glam::{Quat, Vec2, Vec3};

use super::{angles, turned_by, viewpoint};
use crate::humanoid::{Bone, ScaledSkeleton, WorldPose};
use crate::math::{Rigid, SpringDamper};

/// The most that head and chest turn together, to the side and up or down, in radians.
const WIDEST: Vec2 = Vec2::new(1.3, 0.7);
const HALF_LIFE: f32 = 0.16;

/// The part of the angle to the target that each takes. The eyes do the rest.
#[derive(Clone, Copy, Debug)]
pub struct HeadShares {
    pub head: f32,
    pub chest: f32,
}

impl Default for HeadShares {
    fn default() -> Self {
        Self { head: 0.55, chest: 0.15 }
    }
}

pub struct HeadTurn {
    shares: HeadShares,
    angles: SpringDamper<Vec2>,
}

impl HeadTurn {
    pub fn new(shares: HeadShares) -> Self {
        Self { shares, angles: SpringDamper::default() }
    }

    /// How far the head has been turned, in its own space.
    pub fn turn(&self) -> Quat {
        turned_by(self.angles.value)
    }

    pub fn follow(
        &mut self,
        skeleton: &ScaledSkeleton,
        world_pose: &mut WorldPose,
        point: Option<Vec3>,
        weight: f32,
        dt: f32,
    ) {
        let HeadShares { head, chest } = self.shares;
        let view = viewpoint(skeleton, world_pose);
        let wanted = point.map_or(Vec2::ZERO, |point| angles(view.inverse() * point)) * (head + chest).min(1.0);
        let whole = self.angles.follow(wanted.clamp(-WIDEST, WIDEST) * weight, HALF_LIFE, dt);
        if whole.length() < 1e-5 {
            return;
        }
        let of_chest = chest / (head + chest);
        let mut done = Quat::IDENTITY;
        for (bone, so_far) in [(Bone::Chest, of_chest), (Bone::Neck, of_chest.midpoint(1.0)), (Bone::Head, 1.0)] {
            let total = view.rotation * turned_by(whole * so_far) * view.rotation.conjugate();
            let (turn, pivot) = (total * std::mem::replace(&mut done, total).conjugate(), world_pose.positions[bone]);
            let about_joint = Rigid::new(pivot - turn * pivot, turn);
            for carried in Bone::all().filter(|carried| carried.is_within(bone)) {
                world_pose.set(carried, about_joint * world_pose.get(carried));
            }
        }
    }
}
