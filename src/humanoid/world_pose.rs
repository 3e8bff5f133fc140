//! Where every bone of a figure is.

use glam::{Quat, Vec3};

use super::{Bone, PerBone, ScaledSkeleton, Side};
use crate::math::Rigid;

/// Each bone's joint and rotation in one common space, usually the world's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorldPose {
    pub positions: PerBone<Vec3>,
    /// The identity in the T-pose.
    pub rotations: PerBone<Quat>,
    /// For the upper and lower bone of each limb, the roll that is spread along it, in radians.
    pub(super) rolls: [[f32; 2]; 4],
}

impl WorldPose {
    pub fn get(&self, bone: Bone) -> Rigid {
        Rigid::new(self.positions[bone], self.rotations[bone])
    }

    pub fn set(&mut self, bone: Bone, place: Rigid) {
        (self.positions[bone], self.rotations[bone]) = (place.position, place.rotation);
    }

    /// `bone` relative to its parent.
    pub fn local(&self, bone: Bone) -> Rigid {
        bone.parent().map_or(self.get(bone), |parent| self.get(parent).inverse() * self.get(bone))
    }

    /// Puts `bone` at `local` in its parent.
    pub fn attach(&mut self, bone: Bone, local: Rigid) {
        self.set(bone, bone.parent().map_or(local, |parent| self.get(parent) * local));
    }

    /// Moves the whole body.
    pub fn transform(&mut self, by: Rigid) {
        Bone::all().for_each(|bone| self.set(bone, by * self.get(bone)));
    }

    /// Moves each bone, in its parent, towards where `other` has it.
    pub fn blend(&mut self, other: &Self, amount: f32) {
        let locals = PerBone::from_fn(|bone| self.local(bone).lerp(other.local(bone), amount));
        Bone::all().for_each(|bone| self.attach(bone, locals[bone]));
    }

    /// Turns `bone` about its joint, with all that hangs from it.
    pub fn bend(&mut self, bone: Bone, rotation: Quat) {
        let bend = Rigid::new(self.positions[bone] - rotation * self.positions[bone], rotation);
        Bone::all().filter(|other| other.is_within(bone)).for_each(|bone| self.set(bone, bend * self.get(bone)));
    }

    pub fn shift(&mut self, by: Vec3) {
        Bone::all().for_each(|bone| self.positions[bone] += by);
    }

    /// The height of the lowest part of a foot.
    pub fn sole_height(&self, skeleton: &ScaledSkeleton, side: Side) -> f32 {
        let foot = self.get(Bone::LeftFoot.on(side));
        foot.position.y - skeleton.soles[side as usize].depth(foot.rotation)
    }

    pub fn lowest_sole(&self, skeleton: &ScaledSkeleton) -> f32 {
        self.sole_height(skeleton, Side::Left).min(self.sole_height(skeleton, Side::Right))
    }
}
