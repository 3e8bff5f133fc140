//! Hands the shaders the capsules of the bodies that are nearest to the wearer, for ambient occlusion.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use crate::math::horizontal;
use crate::render_scene::BodyOccluder;

pub const MAX_BODIES: usize = 16;
/// A capsule darkens nothing further than this many radii from its axis. This must match `ambient.wgsl`.
const REACH_IN_RADII: f32 = 4.5;
const CAPSULES_PER_BODY: usize = 1 + BodyOccluder::CAPSULES;

/// One body's run of `Light.capsules` in `light.wgsl`. Each capsule is (start, radius), and then (end - start, 0).
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BodyUniform {
    /// The upright capsule outside which the body darkens nothing.
    bounds: [Vec4; 2],
    capsules: [[Vec4; 2]; BodyOccluder::CAPSULES],
}

impl BodyUniform {
    fn new(body: &BodyOccluder) -> Self {
        let pack = |from: Vec3, to: Vec3, radius: f32| [from.extend(radius), (to - from).extend(0.0)];
        let ends = body.capsules.iter().flat_map(|capsule| [capsule.from, capsule.to].map(|end| (end, capsule.radius)));
        let min = ends.clone().fold(Vec3::INFINITY, |min, (end, _)| min.min(end));
        let max = ends.clone().fold(Vec3::NEG_INFINITY, |max, (end, _)| max.max(end));
        let centre = min.midpoint(max);
        let reach = |(end, radius): (Vec3, f32)| horizontal(end - centre).length() + REACH_IN_RADII * radius;
        Self {
            bounds: pack(centre.with_y(min.y), centre.with_y(max.y), ends.map(reach).fold(0.0, f32::max)),
            capsules: body.capsules.map(|capsule| pack(capsule.from, capsule.to, capsule.radius)),
        }
    }
}

/// Space for sorting the bodies, which is reused so that a frame allocates nothing.
#[derive(Default)]
pub struct NearestBodies {
    indices: Vec<usize>,
}

impl NearestBodies {
    /// Fills `uniforms` with the `bodies` that are nearest to `focus`, and returns the number of their capsules.
    pub fn write(&mut self, bodies: &[BodyOccluder], focus: Vec3, uniforms: &mut [BodyUniform; MAX_BODIES]) -> u32 {
        // A body's first capsule starts at its hips.
        let distance = |index: usize| bodies[index].capsules[0].from.distance_squared(focus);
        self.indices.clear();
        self.indices.extend(0..bodies.len());
        self.indices.sort_unstable_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        for (uniform, &index) in uniforms.iter_mut().zip(&self.indices) {
            *uniform = BodyUniform::new(&bodies[index]);
        }
        (bodies.len().min(MAX_BODIES) * CAPSULES_PER_BODY) as u32
    }
}
