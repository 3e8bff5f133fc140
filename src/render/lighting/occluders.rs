//! Hands the shaders the capsules of the bodies that are nearest to the wearer, for ambient occlusion.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use crate::render_scene::BodyOccluder;

pub const MAX_BODIES: usize = 16;
/// A capsule darkens nothing further than this many radii from its axis. This must match `ambient.wgsl`.
const REACH_IN_RADII: f32 = 4.5;

/// The layout matches `Body` in `light.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BodyUniform {
    /// The corners of the box outside which the body darkens nothing.
    min: Vec4,
    max: Vec4,
    /// Each capsule is (start, radius), and then (end - start, 1 / length²).
    capsules: [[Vec4; 2]; BodyOccluder::CAPSULES],
}

impl BodyUniform {
    fn new(body: &BodyOccluder) -> Self {
        let mut min = Vec3::INFINITY;
        let mut max = Vec3::NEG_INFINITY;
        let capsules = body.capsules.map(|capsule| {
            min = min.min(capsule.from.min(capsule.to) - REACH_IN_RADII * capsule.radius);
            max = max.max(capsule.from.max(capsule.to) + REACH_IN_RADII * capsule.radius);
            let axis = capsule.to - capsule.from;
            [capsule.from.extend(capsule.radius), axis.extend(1.0 / axis.length_squared().max(1e-8))]
        });
        Self { min: min.extend(0.0), max: max.extend(0.0), capsules }
    }
}

/// Space for sorting the bodies, which is reused so that a frame allocates nothing.
#[derive(Default)]
pub struct NearestBodies {
    indices: Vec<usize>,
}

impl NearestBodies {
    /// Fills `uniforms` with the `bodies` that are nearest to `focus`, and returns their number.
    pub fn write(&mut self, bodies: &[BodyOccluder], focus: Vec3, uniforms: &mut [BodyUniform; MAX_BODIES]) -> u32 {
        // A body's first capsule starts at its hips.
        let distance = |index: usize| bodies[index].capsules[0].from.distance_squared(focus);
        self.indices.clear();
        self.indices.extend(0..bodies.len());
        self.indices.sort_unstable_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        for (uniform, &index) in uniforms.iter_mut().zip(&self.indices) {
            *uniform = BodyUniform::new(&bodies[index]);
        }
        bodies.len().min(MAX_BODIES) as u32
    }
}
