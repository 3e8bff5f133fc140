//! The storage and inner loops of a pose. Joints are kept eight to a block as a structure of arrays (SoA), so that the
//! compiler vectorises each operation across eight joints.

use glam::{Quat, Vec3};
use multiversion::multiversion;

use crate::math::Rigid;

/// The number of joints in a block, which is the number of floats in an AVX register.
pub const LANES: usize = 8;
/// One float for each joint of a block.
pub type Lanes = [f32; LANES];

/// A joint is seven floats: the four of its rotation, then the three of its translation.
const COMPONENTS: usize = 7;
const ROTATION_COMPONENTS: usize = 4;

/// The transforms of eight joints. Each joint occupies one lane.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(32))]
pub struct JointBlock {
    /// The x, y, z and w of the rotations, then the x, y and z of the translations.
    components: [Lanes; COMPONENTS],
}

impl JointBlock {
    /// The value that a weighted sum starts from. Its rotations are not valid.
    pub const ZERO: Self = Self { components: [[0.0; LANES]; COMPONENTS] };

    /// Eight joints with no rotation or translation.
    pub fn identity() -> Self {
        let mut block = Self::ZERO;
        for lane in 0..LANES {
            block.set(lane, Rigid::IDENTITY);
        }
        block
    }

    #[inline]
    pub fn get(&self, lane: usize) -> Rigid {
        let [qx, qy, qz, qw, x, y, z] = &self.components;
        Rigid::new(Vec3::new(x[lane], y[lane], z[lane]), Quat::from_xyzw(qx[lane], qy[lane], qz[lane], qw[lane]))
    }

    pub fn set(&mut self, lane: usize, Rigid { position, rotation }: Rigid) {
        let values = [rotation.x, rotation.y, rotation.z, rotation.w, position.x, position.y, position.z];
        for (component, value) in self.components.iter_mut().zip(values) {
            component[lane] = value;
        }
    }

    /// Negates each quaternion that is in the opposite hemisphere from the same joint's in `other`.
    pub fn match_hemispheres(&mut self, other: &Self) {
        let dot = self.rotation_dot(other);
        for component in &mut self.components[..ROTATION_COMPONENTS] {
            *component = lanes(|lane| component[lane] * dot[lane].signum());
        }
    }

    /// For each joint, the dot product of its quaternions in the two blocks.
    #[inline(always)]
    fn rotation_dot(&self, other: &Self) -> Lanes {
        let [ax, ay, az, aw, ..] = &self.components;
        let [bx, by, bz, bw, ..] = &other.components;
        lanes(|lane| ax[lane] * bx[lane] + ay[lane] * by[lane] + az[lane] * bz[lane] + aw[lane] * bw[lane])
    }

    /// Sets each joint to `self * own_weight + other * other_weight`, without normalising. A quaternion of `other` that
    /// is in the opposite hemisphere is negated, so that the blend takes the shorter way round.
    #[inline(always)]
    fn combine(&mut self, own_weight: Lanes, other: &Self, other_weight: Lanes) {
        let dot = self.rotation_dot(other);
        let signed_weight = lanes(|lane| other_weight[lane].copysign(dot[lane]));
        for index in 0..COMPONENTS {
            let other_weight = if index < ROTATION_COMPONENTS { signed_weight } else { other_weight };
            self.components[index] = lanes(|lane| {
                self.components[index][lane] * own_weight[lane] + other.components[index][lane] * other_weight[lane]
            });
        }
    }

    /// Scales each quaternion to unit length.
    #[inline(always)]
    fn normalise(&mut self) {
        let length_squared = self.rotation_dot(self);
        let scale = lanes(|lane| 1.0 / length_squared[lane].sqrt());
        for component in &mut self.components[..ROTATION_COMPONENTS] {
            *component = lanes(|lane| component[lane] * scale[lane]);
        }
    }
}

// `multiversion` compiles each of the next three functions with and without AVX2, and chooses at run time. Neither
// version uses fused multiply-add, so both give the same bits.

/// Interpolates from the key `from` to the key `to` by `fraction`, and adds the result to `sums` with `weight`. The two
/// keys' quaternions must already be in matching hemispheres.
#[multiversion(targets("x86_64+avx2"))]
pub fn accumulate(sums: &mut [JointBlock], from: &[JointBlock], to: &[JointBlock], fraction: f32, weight: f32) {
    for ((sum, from), to) in sums.iter_mut().zip(from).zip(to) {
        let mut sample = *from;
        for (component, end) in sample.components.iter_mut().zip(&to.components) {
            *component = lanes(|lane| component[lane] + (end[lane] - component[lane]) * fraction);
        }
        sum.combine([1.0; LANES], &sample, [weight; LANES]);
    }
}

/// Scales every quaternion to unit length.
#[multiversion(targets("x86_64+avx2"))]
pub fn normalise(blocks: &mut [JointBlock]) {
    for block in blocks {
        block.normalise();
    }
}

/// Blends each joint of `blocks` towards the same joint of `targets`, by `weight` times the joint's weight in `mask`.
/// Rotations use normalised linear interpolation (nlerp).
#[multiversion(targets("x86_64+avx2"))]
pub fn blend(blocks: &mut [JointBlock], targets: &[JointBlock], mask: &[Lanes], weight: f32) {
    for ((block, target), mask) in blocks.iter_mut().zip(targets).zip(mask) {
        if *mask != [0.0; LANES] {
            let target_weight = lanes(|lane| mask[lane] * weight);
            block.combine(lanes(|lane| 1.0 - target_weight[lane]), target, target_weight);
            block.normalise();
        }
    }
}

/// Computes a value for each lane. Unlike `array::from_fn`, this is always inlined, and so is compiled for AVX2 when
/// its caller is.
#[inline(always)]
fn lanes(value: impl Fn(usize) -> f32) -> Lanes {
    [value(0), value(1), value(2), value(3), value(4), value(5), value(6), value(7)]
}
