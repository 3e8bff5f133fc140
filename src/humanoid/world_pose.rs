//! A pose of the standard humanoid with every bone in one common space, which is the form that IK and physics use.

use glam::{Quat, Vec3};

use super::twist::PerSegment;
use super::{Bone, PerBone, ScaledSkeleton, Side};
use crate::math::Rigid;

/// Each bone's position and rotation in one common space, which is usually the world's.
///
/// The bones are stored independently, so changing one bone does not move its children.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorldPose {
    /// The position of each bone's joint, in metres.
    pub positions: PerBone<Vec3>,
    /// Each bone's rotation. All are the identity in a T-pose that faces +Z.
    pub rotations: PerBone<Quat>,
    /// For each limb in the order of `Limb::ALL`, the twist along its two long bones, in radians. `distribute_twist`
    /// writes the angles, and `NodeMap` reads them to turn the rig's twist bones.
    pub(super) twist_angles: [PerSegment; 4],
}

impl WorldPose {
    /// The position and rotation of `bone` in the common space.
    pub fn get(&self, bone: Bone) -> Rigid {
        Rigid::new(self.positions[bone], self.rotations[bone])
    }

    /// Sets the position and rotation of `bone` in the common space.
    pub fn set(&mut self, bone: Bone, transform: Rigid) {
        self.positions[bone] = transform.position;
        self.rotations[bone] = transform.rotation;
    }

    /// The transform of `bone` relative to its parent. The hips have no parent, so theirs is in the common space.
    pub fn local(&self, bone: Bone) -> Rigid {
        match bone.parent() {
            Some(parent) => self.get(parent).inverse() * self.get(bone),
            None => self.get(bone),
        }
    }

    /// Sets the transform of `bone` relative to where its parent is now.
    pub fn set_local(&mut self, bone: Bone, local: Rigid) {
        let transform = match bone.parent() {
            Some(parent) => self.get(parent) * local,
            None => local,
        };
        self.set(bone, transform);
    }

    /// Moves and turns the whole body by a transform of the common space.
    pub fn transform(&mut self, by: Rigid) {
        for bone in Bone::all() {
            self.set(bone, by * self.get(bone));
        }
    }

    /// Moves the whole body by `offset`.
    pub fn translate(&mut self, offset: Vec3) {
        for bone in Bone::all() {
            self.positions[bone] += offset;
        }
    }

    /// Blends towards `other` by `weight`, from 0 to 1. Each bone is blended relative to its parent, so that limbs
    /// swing through arcs and keep their length.
    pub fn blend(&mut self, other: &Self, weight: f32) {
        let locals = PerBone::from_fn(|bone| self.local(bone).lerp(other.local(bone), weight));
        for bone in Bone::all() {
            self.set_local(bone, locals[bone]);
        }
    }

    /// Turns `root` and all its descendants about the joint of `root`. `rotation` is in the common space.
    pub fn rotate_subtree(&mut self, root: Bone, rotation: Quat) {
        let pivot = self.positions[root];
        let about_pivot = Rigid::new(pivot - rotation * pivot, rotation);
        for &bone in root.subtree() {
            self.set(bone, about_pivot * self.get(bone));
        }
    }

    /// Brings the fingers on `side` along with their hand, which has been moved from `hand_before` without them.
    pub fn carry_fingers(&mut self, side: Side, hand_before: Rigid) {
        let hand_move = self.get(Bone::LeftHand.on(side)) * hand_before.inverse();
        for bone in (0..5).flat_map(|finger| Bone::finger(side, finger)) {
            self.set(bone, hand_move * self.get(bone));
        }
    }

    /// The height of the lowest point of one sole, in metres.
    pub fn sole_height(&self, skeleton: &ScaledSkeleton, side: Side) -> f32 {
        let foot = self.get(Bone::LeftFoot.on(side));
        foot.position.y - skeleton.soles[side as usize].depth(foot.rotation)
    }

    /// The height of the lowest point of either sole, in metres.
    pub fn lowest_sole(&self, skeleton: &ScaledSkeleton) -> f32 {
        self.sole_height(skeleton, Side::Left).min(self.sole_height(skeleton, Side::Right))
    }
}
