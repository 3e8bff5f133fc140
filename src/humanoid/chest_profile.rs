//! The outline of the front of a chest, seen from the side, which the wearer's eyes must stay out of.

use std::f32::consts::FRAC_PI_2;

use glam::Vec3;

/// How many tangents make the outline. Their normals run evenly from straight ahead to straight up.
const TANGENT_COUNT: usize = 7;

/// A convex outline, as its tangents' distances from the joint at the base of the neck. Its axes are the upper chest's.
#[derive(Clone, Copy, Debug, Default)]
pub struct ChestProfile {
    distances: [f32; TANGENT_COUNT],
}

impl ChestProfile {
    /// The tightest outline around the base of the neck and `points`, which are relative to it.
    pub(super) fn around(points: impl Iterator<Item = Vec3>) -> Self {
        let normals: [Vec3; TANGENT_COUNT] = std::array::from_fn(normal);
        let mut distances = [0.0_f32; TANGENT_COUNT];
        for point in points {
            for (distance, normal) in distances.iter_mut().zip(normals) {
                *distance = distance.max(point.dot(normal));
            }
        }
        Self { distances }
    }

    pub(super) fn scaled(self, scale: f32) -> Self {
        Self { distances: self.distances.map(|distance| distance * scale) }
    }

    /// How far `point`, which is relative to the base of the neck, is outside the outline. It is negative inside.
    /// A point beside the neck counts as that far in front of it, so that a head may turn.
    pub fn clearance(&self, point: Vec3) -> f32 {
        let point = point.with_z(point.z.max(0.0).hypot(point.x) + point.z.min(0.0));
        (0..TANGENT_COUNT).map(|index| point.dot(normal(index)) - self.distances[index]).fold(f32::MIN, f32::max)
    }
}

fn normal(index: usize) -> Vec3 {
    let (sine, cosine) = (FRAC_PI_2 * index as f32 / (TANGENT_COUNT - 1) as f32).sin_cos();
    Vec3::new(0.0, sine, cosine)
}
