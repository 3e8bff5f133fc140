//! The one pose type, laid out so that the compiler works on eight joints at a time.

use std::ops::{Index, IndexMut};

use glam::{Quat, Vec3, Vec3A};
use multiversion::multiversion;

use super::Channel;
use super::mask::Mask;
use crate::math::Rigid;

pub const LANES: usize = 8;
pub type Lanes = [f32; LANES];

/// Eight joints: the x, y, z and w of their rotations, then the x, y and z of their translations.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(32))]
struct Block([Lanes; 7]);

impl Block {
    const ZERO: Self = Self([[0.0; LANES]; 7]);

    #[inline(always)]
    fn dot(&self, other: &Self) -> Lanes {
        let (a, b) = (&self.0, &other.0);
        lanes(|lane| {
            a[0][lane] * b[0][lane] + a[1][lane] * b[1][lane] + a[2][lane] * b[2][lane] + a[3][lane] * b[3][lane]
        })
    }

    /// `self * keep + other * take`, with each of the other's rotations on the near side of ours.
    #[inline(always)]
    fn mix(&mut self, keep: Lanes, other: &Self, take: Lanes) {
        let dot = self.dot(other);
        let near: Lanes = lanes(|lane| take[lane].copysign(dot[lane]));
        for part in 0..7 {
            let take = if part < 4 { near } else { take };
            self.0[part] = lanes(|lane| self.0[part][lane] * keep[lane] + other.0[part][lane] * take[lane]);
        }
    }

    #[inline(always)]
    fn normalise(&mut self) {
        let squared = self.dot(self);
        let scale: Lanes = lanes(|lane| 1.0 / squared[lane].sqrt());
        for part in &mut self.0[..4] {
            *part = lanes(|lane| part[lane] * scale[lane]);
        }
    }
}

/// Each joint's rotation in its parent and its shift from rest, and some float channels.
#[derive(Clone, Debug, PartialEq)]
pub struct LocalPose {
    blocks: Vec<Block>,
    channels: Vec<f32>,
}

impl LocalPose {
    /// The memory that the joints and channels take.
    pub fn memory_bytes(&self) -> usize {
        size_of_val(&self.blocks[..]) + size_of_val(&self.channels[..])
    }

    /// The rest pose.
    pub fn new(joints: usize, channels: usize) -> Self {
        let mut rest = Block::ZERO;
        rest.0[3] = [1.0; LANES];
        Self { blocks: vec![rest; joints.div_ceil(LANES)], channels: vec![0.0; channels] }
    }

    #[inline]
    pub fn get(&self, joint: usize) -> Rigid {
        let (parts, lane) = (&self.blocks[joint / LANES].0, joint % LANES);
        let rotation = Quat::from_xyzw(parts[0][lane], parts[1][lane], parts[2][lane], parts[3][lane]);
        Rigid::new(Vec3::new(parts[4][lane], parts[5][lane], parts[6][lane]), rotation)
    }

    pub fn set(&mut self, joint: usize, Rigid { position: p, rotation: q }: Rigid) {
        for (part, value) in self.blocks[joint / LANES].0.iter_mut().zip([q.x, q.y, q.z, q.w, p.x, p.y, p.z]) {
            part[joint % LANES] = value;
        }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.blocks.copy_from_slice(&other.blocks);
        self.channels.copy_from_slice(&other.channels);
    }

    /// Gives each rotation the sign nearest to the same joint's in `previous`, so that the two interpolate directly.
    pub fn follow_on(&mut self, previous: &Self) {
        for (block, previous) in self.blocks.iter_mut().zip(&previous.blocks) {
            let dot = block.dot(previous);
            block.0[..4].iter_mut().for_each(|part| *part = lanes(|lane| part[lane] * dot[lane].signum()));
        }
    }

    /// Makes this the weighted sum of `samples`: each is two keys, how far it is between them, and its weight.
    /// The weights sum to one. Channels that the keys lack are left alone.
    pub fn sum<'a>(&mut self, samples: impl Iterator<Item = ([&'a Self; 2], f32, f32)>) {
        self.blocks.fill(Block::ZERO);
        for (nth, ([from, to], along, weight)) in samples.enumerate() {
            accumulate(&mut self.blocks, [&from.blocks, &to.blocks], along, weight);
            for ((sum, from), to) in self.channels.iter_mut().zip(&from.channels).zip(&to.channels) {
                *sum = if nth == 0 { 0.0 } else { *sum } + (from + (to - from) * along) * weight;
            }
        }
        normalise(&mut self.blocks);
    }

    /// Writes each joint's place under `root`. `place` turns a joint's entry in this pose into its place in its parent,
    /// and parents come before their children.
    #[inline]
    pub fn compose(
        &self,
        parents: &[Option<usize>],
        root: Rigid,
        place: impl Fn(usize, Rigid) -> Rigid,
        out: &mut [Rigid],
    ) {
        for (joint, parent) in parents.iter().enumerate() {
            let (above, local) = (parent.map_or(root, |parent| out[parent]), place(joint, self.get(joint)));
            // The chain is too short for rounding to matter, so nothing is normalised.
            let position = Vec3A::from(above.position) + above.rotation * Vec3A::from(local.position);
            out[joint] = Rigid::new(position.into(), above.rotation * local.rotation);
        }
    }

    /// Moves towards `other` by `weight` times each joint's and channel's share of `mask`.
    pub fn blend(&mut self, other: &Self, mask: &Mask, weight: f32) {
        mix(&mut self.blocks, &other.blocks, &mask.joints, weight);
        for ((channel, other), share) in self.channels.iter_mut().zip(&other.channels).zip(&mask.channels) {
            *channel += (other - *channel) * share * weight;
        }
    }

    /// Adds how `pose` differs from `reference`.
    pub fn add(&mut self, pose: &Self, reference: &Self) {
        for joint in 0..self.blocks.len() * LANES {
            let [own, pose, reference] = [&*self, pose, reference].map(|pose| pose.get(joint));
            let rotation = own.rotation * reference.rotation.conjugate() * pose.rotation;
            self.set(joint, Rigid::new(own.position + pose.position - reference.position, rotation));
        }
    }
}

// Each of these is compiled twice, and AVX2 is chosen at run time. Nothing is fused, so both give the same bits.

#[multiversion(targets("x86_64+avx2"))]
fn accumulate(sums: &mut [Block], keys: [&[Block]; 2], along: f32, weight: f32) {
    for ((sum, from), to) in sums.iter_mut().zip(keys[0]).zip(keys[1]) {
        let mut key = *from;
        for (part, to) in key.0.iter_mut().zip(&to.0) {
            *part = lanes(|lane| part[lane] + (to[lane] - part[lane]) * along);
        }
        sum.mix([1.0; LANES], &key, [weight; LANES]);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn normalise(blocks: &mut [Block]) {
    for block in blocks {
        block.normalise();
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn mix(blocks: &mut [Block], others: &[Block], shares: &[Lanes], weight: f32) {
    for ((block, other), share) in blocks.iter_mut().zip(others).zip(shares) {
        if *share != [0.0; LANES] {
            block.mix(lanes(|lane| 1.0 - share[lane] * weight), other, lanes(|lane| share[lane] * weight));
            block.normalise();
        }
    }
}

/// Like `array::from_fn`, but sure to be inlined into the function that has the wider registers.
#[inline(always)]
fn lanes(value: impl Fn(usize) -> f32) -> Lanes {
    [value(0), value(1), value(2), value(3), value(4), value(5), value(6), value(7)]
}

impl Index<Channel> for LocalPose {
    type Output = f32;

    fn index(&self, channel: Channel) -> &f32 {
        &self.channels[channel as usize]
    }
}

impl IndexMut<Channel> for LocalPose {
    fn index_mut(&mut self, channel: Channel) -> &mut f32 {
        &mut self.channels[channel as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wide_sum_matches_a_plain_one_and_composes_like_matrices() {
        const JOINTS: usize = 19;
        let mut random = fastrand::Rng::with_seed(1);
        let mut vector = || Vec3::from([0; 3].map(|_| 4.0 * random.f32() - 2.0));
        let poses = [0; 2].map(|_| {
            let mut pose = LocalPose::new(JOINTS, 0);
            (0..JOINTS).for_each(|joint| pose.set(joint, Rigid::new(vector(), Quat::from_scaled_axis(vector() * 2.0))));
            pose
        });
        let mut sum = LocalPose::new(JOINTS, 0);
        sum.sum([([&poses[0]; 2], 0.5, 0.7), ([&poses[1]; 2], 0.0, 0.3)].into_iter());
        let parents: Vec<_> = (0..JOINTS).map(|joint| joint.checked_sub(1)).collect();
        let (mut composed, mut matrix) = ([Rigid::IDENTITY; JOINTS], glam::Affine3A::IDENTITY);
        sum.compose(&parents, Rigid::IDENTITY, |_, local| local, &mut composed);
        for (joint, composed) in composed.iter().enumerate() {
            let [a, b] = poses.each_ref().map(|pose| pose.get(joint));
            let plain = Rigid::new(a.position.lerp(b.position, 0.3), a.rotation.lerp(b.rotation, 0.3));
            matrix *= plain.affine();
            assert!(composed.affine().abs_diff_eq(matrix, 1e-4), "joint {joint}");
        }
    }
}
