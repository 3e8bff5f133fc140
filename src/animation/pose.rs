//! The local-space pose that clips store and the graph blends, with its operations: weighted sums, masked blends,
//! additive blends and forward kinematics.

use std::ops::{Index, IndexMut};

use glam::Vec3A;

use super::PoseChannel;
use super::joint_block::{self, JointBlock, LANES};
use super::mask::LayerMask;
use crate::math::Rigid;

/// A transform for each joint, and some float channels, which are read and written by indexing with a [`PoseChannel`].
///
/// A joint's rotation and translation are in its parent's space, and the translation is measured from the joint's rest
/// position. In a humanoid's pose, a joint's index is its `Bone` cast to `usize`, and translations are in leg lengths.
#[derive(Clone, Debug, PartialEq)]
pub struct LocalPose {
    blocks: Vec<JointBlock>,
    channels: Vec<f32>,
}

/// One term of [`LocalPose::set_weighted_sum`]: a pose that lies between two keys, and its weight.
#[derive(Clone, Copy, Debug)]
pub struct WeightedSample<'a> {
    pub from: &'a LocalPose,
    pub to: &'a LocalPose,
    /// 0 at `from`, and 1 at `to`.
    pub fraction: f32,
    pub weight: f32,
}

impl<'a> WeightedSample<'a> {
    /// A sample of a single pose.
    pub fn still(pose: &'a LocalPose, weight: f32) -> Self {
        Self { from: pose, to: pose, fraction: 0.0, weight }
    }
}

impl LocalPose {
    /// The rest pose, with every channel at 0.
    pub fn new(joint_count: usize, channel_count: usize) -> Self {
        Self { blocks: vec![JointBlock::identity(); joint_count.div_ceil(LANES)], channels: vec![0.0; channel_count] }
    }

    /// The memory that the joints and channels take.
    pub fn memory_bytes(&self) -> usize {
        size_of_val(&self.blocks[..]) + size_of_val(&self.channels[..])
    }

    #[inline]
    pub fn get(&self, joint: usize) -> Rigid {
        self.blocks[joint / LANES].get(joint % LANES)
    }

    pub fn set(&mut self, joint: usize, transform: Rigid) {
        self.blocks[joint / LANES].set(joint % LANES, transform);
    }

    /// Copies `other` without allocating. It must have the same numbers of joints and channels.
    pub fn copy_from(&mut self, other: &Self) {
        self.blocks.copy_from_slice(&other.blocks);
        self.channels.copy_from_slice(&other.channels);
    }

    /// Gives each quaternion the sign that is nearer to the same joint's in `other`. The rotations do not change, but
    /// the two poses can then be interpolated without a test of signs.
    pub fn match_hemispheres(&mut self, other: &Self) {
        for (block, other) in self.blocks.iter_mut().zip(&other.blocks) {
            block.match_hemispheres(other);
        }
    }

    /// Overwrites this pose with the weighted sum of `samples`, whose weights must add up to 1. A sample may have
    /// fewer channels than this pose, as a clip's keys do, and the remaining channels are then left alone.
    pub fn set_weighted_sum<'a>(&mut self, samples: impl Iterator<Item = WeightedSample<'a>>) {
        self.blocks.fill(JointBlock::ZERO);
        for (index, WeightedSample { from, to, fraction, weight }) in samples.enumerate() {
            joint_block::accumulate(&mut self.blocks, &from.blocks, &to.blocks, fraction, weight);
            for ((channel, from), to) in self.channels.iter_mut().zip(&from.channels).zip(&to.channels) {
                let sum_so_far = if index == 0 { 0.0 } else { *channel };
                let value = from + (to - from) * fraction;
                *channel = sum_so_far + value * weight;
            }
        }
        joint_block::normalise(&mut self.blocks);
    }

    /// Forward kinematics: writes each joint's world transform to `out`.
    ///
    /// - `parents` has each joint's parent, and parents must come before their children.
    /// - `root` is the world transform that joints without a parent hang from.
    /// - `fit_to_skeleton` takes a joint's index and its transform in this pose, and returns its full transform in its
    ///   parent's space, rest offset included.
    #[inline]
    pub fn local_to_world(
        &self,
        parents: &[Option<usize>],
        root: Rigid,
        fit_to_skeleton: impl Fn(usize, Rigid) -> Rigid,
        out: &mut [Rigid],
    ) {
        for (joint, parent) in parents.iter().enumerate() {
            let parent = parent.map_or(root, |parent| out[parent]);
            let local = fit_to_skeleton(joint, self.get(joint));
            // This is `parent * local` without its normalisation, as a chain of bones is too short for rounding to
            // matter.
            let position = Vec3A::from(parent.position) + parent.rotation * Vec3A::from(local.position);
            out[joint] = Rigid::new(position.into(), parent.rotation * local.rotation);
        }
    }

    /// Blends the joints and channels that `mask` includes towards `target`, by `weight`, from 0 to 1.
    pub fn blend(&mut self, target: &Self, mask: &LayerMask, weight: f32) {
        joint_block::blend(&mut self.blocks, &target.blocks, &mask.joints, weight);
        for ((channel, target), mask_weight) in self.channels.iter_mut().zip(&target.channels).zip(&mask.channels) {
            *channel += (target - *channel) * mask_weight * weight;
        }
    }

    /// Additive blending: applies to each joint the change that takes `reference` to `pose`. Channels are left alone.
    pub fn add_difference(&mut self, pose: &Self, reference: &Self) {
        for joint in 0..self.blocks.len() * LANES {
            let base = self.get(joint);
            let pose = pose.get(joint);
            let reference = reference.get(joint);
            let rotation = base.rotation * reference.rotation.conjugate() * pose.rotation;
            self.set(joint, Rigid::new(base.position + pose.position - reference.position, rotation));
        }
    }
}

impl Index<PoseChannel> for LocalPose {
    type Output = f32;

    fn index(&self, channel: PoseChannel) -> &f32 {
        &self.channels[channel as usize]
    }
}

impl IndexMut<PoseChannel> for LocalPose {
    fn index_mut(&mut self, channel: PoseChannel) -> &mut f32 {
        &mut self.channels[channel as usize]
    }
}

#[cfg(test)]
mod tests {
    use glam::{Affine3A, Quat, Vec3};

    use super::*;

    /// Two full blocks and part of a third.
    const JOINTS: usize = 19;

    fn random_pose(random: &mut fastrand::Rng) -> LocalPose {
        let mut vector = || Vec3::from_array(std::array::from_fn(|_| 4.0 * random.f32() - 2.0));
        let mut pose = LocalPose::new(JOINTS, 0);
        for joint in 0..JOINTS {
            pose.set(joint, Rigid::new(vector(), Quat::from_scaled_axis(vector() * 2.0)));
        }
        pose
    }

    #[test]
    fn a_weighted_sum_and_forward_kinematics_match_scalar_lerps_and_matrices() {
        let mut random = fastrand::Rng::with_seed(1);
        let first = random_pose(&mut random);
        let second = random_pose(&mut random);
        let samples = [
            WeightedSample { from: &first, to: &first, fraction: 0.5, weight: 0.7 },
            WeightedSample::still(&second, 0.3),
        ];
        let mut blended = LocalPose::new(JOINTS, 0);
        blended.set_weighted_sum(samples.into_iter());

        // The joints form a single chain.
        let parents: Vec<_> = (0..JOINTS).map(|joint| joint.checked_sub(1)).collect();
        let mut world = [Rigid::IDENTITY; JOINTS];
        blended.local_to_world(&parents, Rigid::IDENTITY, |_, local| local, &mut world);

        let mut expected = Affine3A::IDENTITY;
        for (joint, actual) in world.iter().enumerate() {
            let a = first.get(joint);
            let b = second.get(joint);
            expected *= Rigid::new(a.position.lerp(b.position, 0.3), a.rotation.lerp(b.rotation, 0.3)).affine();
            assert!(actual.affine().abs_diff_eq(expected, 1e-4), "joint {joint}");
        }
    }
}
