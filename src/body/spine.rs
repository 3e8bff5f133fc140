//! The chain of bones from the hips to the head, as the rules for clips and IK both bend it.

use glam::{Quat, Vec3};

use crate::humanoid::{Bone, PerBone, ScaledSkeleton, WorldPose};
use crate::math::{Rigid, rotation_between, rotation_vector};

const BONES: [Bone; 6] = [Bone::Hips, Bone::Spine, Bone::Chest, Bone::UpperChest, Bone::Neck, Bone::Head];

// Indices into `BONES`.
pub const HIPS: usize = 0;
pub const CHEST: usize = 2;
pub const UPPER_CHEST: usize = 3;
pub const NECK: usize = 4;
pub const HEAD: usize = 5;

/// The share of a turn that the hips, spine, chest, upper chest and neck each take. The shares apply to rotations in
/// world space, so they do not add up along the chain: all ones would turn the trunk rigidly.
pub type TurnShares = [f32; 5];

/// A spine that hangs from a fixed head position: turning its bones moves the hips and never the head.
pub struct Spine {
    /// Each bone's rotation in world space.
    pub rotations: [Quat; BONES.len()],
    /// Each joint's position in its parent's space.
    offsets: [Vec3; BONES.len()],
    /// The head joint, in world space.
    pub head_position: Vec3,
    /// The factor on the distances between the joints.
    pub length_scale: f32,
}

impl Spine {
    /// The spine of `animated`, moved so that its head joint is at `head_position`.
    pub fn new(animated: &WorldPose, head_position: Vec3) -> Self {
        Self {
            rotations: BONES.map(|bone| animated.rotations[bone]),
            offsets: BONES.map(|bone| animated.local(bone).position),
            head_position,
            length_scale: 1.0,
        }
    }

    /// The joint at `index`, in world space.
    pub fn position(&self, index: usize) -> Vec3 {
        let to_head: Vec3 = (index..HEAD).map(|bone| self.rotations[bone] * self.offsets[bone + 1]).sum();
        self.head_position - to_head * self.length_scale
    }

    /// The position and rotation of the bone at `index`, in world space.
    pub fn transform(&self, index: usize) -> Rigid {
        Rigid::new(self.position(index), self.rotations[index])
    }

    /// Turns each bone below the head by its share of `turn`, a rotation vector in world space.
    pub fn turn(&mut self, turn: Vec3, shares: TurnShares) {
        for (rotation, share) in self.rotations.iter_mut().zip(shares) {
            *rotation = Quat::from_scaled_axis(turn * share) * *rotation;
        }
    }

    /// Bends the spine so that the hips lie in `direction` from the head. A `weight` under 1 bends it only part way.
    pub fn aim_hips(&mut self, direction: Vec3, shares: TurnShares, weight: f32) {
        /// Shares other than 1 make each turn miss a little, so the turn is repeated.
        const ITERATIONS: usize = 3;

        let start = self.head_to_hips();
        let goal = rotation_between(start, direction).slerp(Quat::IDENTITY, 1.0 - weight) * start;
        for _ in 0..ITERATIONS {
            self.turn(rotation_vector(rotation_between(self.head_to_hips(), goal)), shares);
        }
    }

    /// Holds each bone between the hips and the head within its joint limits. The hips stay in the same direction.
    pub fn apply_limits(&mut self, skeleton: &ScaledSkeleton) {
        let to_hips = self.head_to_hips();
        for (index, &bone) in BONES[..HEAD].iter().enumerate().skip(1) {
            let parent = self.rotations[index - 1];
            let local = skeleton.limits[bone].clamp(parent.conjugate() * self.rotations[index]);
            self.rotations[index] = (parent * local).normalize();
        }
        self.turn(rotation_vector(rotation_between(self.head_to_hips(), to_hips)), [1.0; 5]);
    }

    /// Copies the six bones into `world_pose`, and moves all other bones with them.
    pub fn write(&self, world_pose: &mut WorldPose) {
        let moves = std::array::from_fn::<_, { BONES.len() }, _>(|index| {
            self.transform(index) * world_pose.get(BONES[index]).inverse()
        });
        let mut carriers = PerBone::from_fn(|_| HIPS);
        for bone in Bone::all() {
            // Each bone moves with itself if it is in the spine, and otherwise with whatever its parent moves with.
            let own_index = BONES.iter().position(|&in_spine| in_spine == bone);
            carriers[bone] = own_index.or(bone.parent().map(|parent| carriers[parent])).unwrap_or(HIPS);
            world_pose.set(bone, moves[carriers[bone]] * world_pose.get(bone));
        }
    }

    /// The vector from the head joint to the hips, in world space.
    pub fn head_to_hips(&self) -> Vec3 {
        self.position(HIPS) - self.head_position
    }
}
