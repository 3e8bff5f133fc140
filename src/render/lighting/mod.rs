//! Prepares the light of each frame.
//!
//! A scene's sun, lamps, environment and bodies go in. Shadow maps come out, with the other resources that the shaders
//! read through `light.wgsl`.
//!
//! Direct light is worked out for each pixel, from the sun and the lamps that matter most (`lamps`, `shadows`). Ambient
//! light comes from the environment map (`environment`). Fixed scenery blocks and bounces it, as baked into a grid of
//! light probes (`probes`), which also hold the light of baked lamps. Bodies block it as capsules (`occluders`).
//!
//! All of this is in world space, so both eyes and every mirror agree on it.

mod ambient;
mod cube_map;
mod environment;
mod lamps;
mod occluders;
mod probes;
mod shadows;

use std::sync::Arc;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

pub use ambient::BakedLight;
pub use lamps::ChosenLamps;

use crate::gpu::{CommandRecorder, Gpu, GpuSampler, PipelineLayout, Resource};
use crate::render_scene::{Lamp, Light, RenderScene};
use ambient::AmbientLight;
use lamps::{LampUniform, MAX_LAMPS, SHADOWED_LAMPS};
use occluders::{BodyUniform, MAX_BODIES, NearestBodies};
use probes::ProbeVolumeUniform;
use shadows::{LampShadowUniform, ShadowMaps};

/// All the light of a frame as the shaders read it. The layout matches `Light` in `light.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LightUniform {
    /// The projection into the clip space of the sun's shadow map.
    shadow_from_world: Mat4,
    towards_sun: Vec3,
    shadow_texel_metres: f32,
    sun: Vec3,
    ambient: f32,
    /// The environment's diffuse light, as spherical-harmonic coefficients.
    irradiance: [Vec4; 9],
    exposure: f32,
    /// This is 1 to draw the sun in the generated sky, and 0 for a panorama, which shows its own sun.
    sun_disc: f32,
    capsule_count: u32,
    _padding: u32,
    volume: ProbeVolumeUniform,
    lamps: [LampUniform; MAX_LAMPS],
    lamp_shadows: [LampShadowUniform; SHADOWED_LAMPS],
    bodies: [BodyUniform; MAX_BODIES],
}

/// The direct lights that a shader is compiled for. A smaller set makes a shorter shader. `RenderTargets` keeps
/// a pipeline for each, in this order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightSet {
    Sun,
    /// The two lamps that can cast shadows.
    TwoLamps,
    All,
}

impl LightSet {
    /// The smallest set that has the sun, if `light` has one, and the lamps in `lamp_bits`.
    pub fn covering(light: &Light, lamp_bits: u32) -> Self {
        if lamp_bits == 0 {
            Self::Sun
        } else if light.sun == Vec3::ZERO && lamp_bits >> SHADOWED_LAMPS == 0 {
            Self::TwoLamps
        } else {
            Self::All
        }
    }
}

/// The light of the latest frame.
pub struct Lighting {
    pub ambient: AmbientLight,
    pub lamps: ChosenLamps,
    pub shadows: ShadowMaps,
    /// Space for the lamps that `lamps` are chosen from, which is reused so that a frame allocates nothing.
    unbaked_lamps: Vec<Lamp>,
    bodies: NearestBodies,
    uniform: Box<LightUniform>,
    shadow_sampler: GpuSampler,
    clamped_sampler: GpuSampler,
}

impl Lighting {
    pub fn new(gpu: &Arc<Gpu>, layout: &PipelineLayout) -> Result<Self> {
        Ok(Self {
            ambient: AmbientLight::default(),
            lamps: ChosenLamps::default(),
            shadows: ShadowMaps::new(gpu, layout)?,
            unbaked_lamps: Vec::new(),
            bodies: NearestBodies::default(),
            uniform: Box::new(LightUniform::zeroed()),
            shadow_sampler: GpuSampler::shadow_comparison(gpu)?,
            clamped_sampler: GpuSampler::linear_clamped(gpu)?,
        })
    }

    /// Takes up the light of `scene`. `budget_bytes` is how much of a new ambient light this frame may upload.
    pub fn update(&mut self, commands: &mut CommandRecorder, scene: &RenderScene, budget_bytes: u64) -> Result<()> {
        let light = &scene.light;
        self.ambient.update(commands, light, budget_bytes)?;
        let baked = self.ambient.current()?;
        // The wearer's chest is about a metre above their feet.
        let focus = scene.shadow_focus + Vec3::Y;
        self.unbaked_lamps.clear();
        self.unbaked_lamps.extend(scene.lamps.iter().filter(|lamp| !baked.probes.grid.bakes(lamp)));
        self.lamps.choose(&self.unbaked_lamps, focus, scene.seconds);

        let uniform = &mut *self.uniform;
        uniform.shadow_from_world = self.shadows.aim_sun(light, focus);
        uniform.towards_sun = light.towards_sun;
        uniform.shadow_texel_metres = self.shadows.sun_texel_metres();
        uniform.sun = light.sun;
        uniform.ambient = light.ambient;
        uniform.irradiance = baked.environment.irradiance;
        uniform.exposure = light.exposure;
        uniform.sun_disc = if baked.source.environment.is_none() { 1.0 } else { 0.0 };
        uniform.volume = baked.probes.uniform;
        self.lamps.write(&mut uniform.lamps);
        uniform.lamp_shadows = self.shadows.aim_lamps(self.lamps.shadowed());
        uniform.capsule_count = self.bodies.write(&scene.bodies, focus, &mut uniform.bodies);
        Ok(())
    }

    /// Returns the resources for the bindings of `light.wgsl`, in order.
    pub fn resources(&self, commands: &mut CommandRecorder) -> Result<[Resource<'_>; 8]> {
        let baked = self.ambient.current()?;
        Ok([
            Resource::Buffer(commands.write(std::iter::once(*self.uniform))?),
            Resource::Image(&self.shadows.sun_map),
            Resource::Image(&self.shadows.lamp_atlas),
            Resource::Sampler(&self.shadow_sampler),
            Resource::Image(&baked.environment.sky),
            Resource::Image(&baked.environment.prefiltered_sky),
            Resource::Image(&baked.probes.image),
            Resource::Sampler(&self.clamped_sampler),
        ])
    }
}
