//! Bakes how fixed scenery blocks and bounces ambient light, by casting rays from a grid of light probes.
//!
//! The scenery, its lamps and the sun go in. A volume texture comes out, which `ambient.wgsl` reads.
//!
//! Each probe is an *ambient cube*: the light on a surface that faces along each of the six axis directions. A face's
//! RGB is the light that scenery gives off or has bounced from the sun and the lamps, and the direct light of baked
//! lamps. Its alpha is the share of the environment's light that arrives, so the bake does not depend on the
//! environment.

mod gather;
mod grid;
mod surfaces;

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec3, Vec3, Vec4};
use half::f16;

use crate::gpu::{GpuImage, ImageShape, Upload};
use crate::render_scene::Light;
pub use grid::ProbeGrid;
use surfaces::SceneSurfaces;

/// The direction of each face of an ambient cube.
const FACES: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
/// The light under an open sky: no bounce, and all of the environment.
const OPEN: Vec4 = Vec4::W;

type AmbientCube = [Vec4; FACES.len()];

/// The layout matches `ProbeVolume` in `light.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ProbeVolumeUniform {
    /// The position of the first probe.
    origin: Vec3,
    /// The distance between neighbouring probes, or 0 if nothing blocks the light.
    spacing: f32,
    /// The number of probes along each axis.
    counts: Vec3,
    _padding: f32,
}

pub struct ProbeVolume {
    /// The grid once for each of [`FACES`], side by side along X.
    pub image: Arc<GpuImage>,
    pub uniform: ProbeVolumeUniform,
    pub grid: ProbeGrid,
}

impl ProbeVolume {
    /// Bakes the scenery of `light`, and stages the result in `upload`.
    pub fn bake(upload: &mut Upload, light: &Light) -> Result<Self> {
        let mut grid = ProbeGrid { origin: Vec3::ZERO, spacing: 0.0, counts: UVec3::splat(2) };
        let mut cubes = vec![[OPEN; FACES.len()]; grid.len()];
        if let Some(scenery) = &light.scenery
            && let Some(surfaces) = SceneSurfaces::new(scenery)
        {
            grid = ProbeGrid::enclosing(surfaces.bounds);
            cubes = gather::light_probes(&grid, &surfaces, light, &scenery.lamps);
        }

        let mut texels = Vec::new();
        for row in cubes.chunks(grid.counts.x as usize) {
            for face in 0..FACES.len() {
                texels.extend(
                    row.iter().map(|cube| cube[face].min(Vec4::splat(f16::MAX.into())).to_array().map(f16::from_f32)),
                );
            }
        }
        let size = UVec2::new(grid.counts.x * FACES.len() as u32, grid.counts.y);
        let shape = ImageShape { depth: grid.counts.z, ..ImageShape::flat(vk::Format::R16G16B16A16_SFLOAT, size) };
        Ok(Self {
            image: upload.texture("the light probes", shape, &[bytemuck::cast_slice(&texels)])?,
            uniform: ProbeVolumeUniform {
                origin: grid.origin,
                spacing: grid.spacing,
                counts: grid.counts.as_vec3(),
                _padding: 0.0,
            },
            grid,
        })
    }
}
