//! Draws the sun's shadow map, and gathers the lighting resources that the forward pass binds.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec3, Vec4};

use super::bindings::bind_view;
use super::draw_list::visible_items;
use super::environment::EnvironmentMap;
use super::instance_cache::CachedInstance;
use super::mesh;
use super::view_context::{EyeUniform, ViewContext};
use crate::gpu::{
    Attachment, AttachmentFormats, BlendMode, CommandRecorder, DepthMode, Gpu, GpuImage, GpuSampler,
    GraphicsPipelineDesc, ImageShape, ImageUsage, Pipeline, PipelineLayout, Resource, shader,
};
use crate::render_scene::{Light, RenderScene};

/// The distance from the centre of the shadow map to each of its edges.
const SHADOW_HALF_WIDTH_METRES: f32 = 7.0;
/// The shadow map's range of depth along the sun's rays, half on each side of its centre. Depth is clamped, so objects
/// that are nearer the sun than this range still cast shadows.
const SHADOW_DEPTH_METRES: f32 = 48.0;
const SHADOW_FORMAT: vk::Format = vk::Format::D16_UNORM;
/// The shadow map's width and height in texels, on a GPU and on a software rasteriser.
const SHADOW_SIZE: u32 = 4096;
const SOFTWARE_SHADOW_SIZE: u32 = 2048;

/// The scene's [`Light`] as the shaders read it. The layout matches `Light` in `light.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LightUniform {
    /// The projection into the shadow map's clip space.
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
    _padding: [f32; 2],
}

/// The shadow map and the environment map, with the pipelines and samplers that go with them.
pub struct Lighting {
    shadow_map: GpuImage,
    /// This pipeline draws opaque surfaces into the shadow map, with no fragment shader.
    opaque_caster: Pipeline,
    /// This pipeline draws masked and blended surfaces into the shadow map, and discards their transparent texels.
    alpha_tested_caster: Pipeline,
    shadow_sampler: GpuSampler,
    sky_sampler: GpuSampler,
    /// The environment map that was last used or preloaded.
    pub(super) environment: Option<EnvironmentMap>,
}

impl Lighting {
    pub fn new(gpu: &Arc<Gpu>, layout: &PipelineLayout) -> Result<Self> {
        let size = if gpu.adapter.is_software() { SOFTWARE_SHADOW_SIZE } else { SHADOW_SIZE };
        let shape = ImageShape::flat(SHADOW_FORMAT, UVec2::splat(size));
        let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
        let formats = AttachmentFormats { color: None, depth: SHADOW_FORMAT, samples: 1, layers: 1 };
        let caster_pipeline = |fragment| {
            let desc = GraphicsPipelineDesc {
                vertex: shader!("shadow_vertex"),
                fragment,
                streams: &mesh::VERTEX_STREAMS,
                blend_mode: BlendMode::Opaque,
            };
            Pipeline::graphics(gpu, layout, formats, &desc)
        };
        Ok(Self {
            shadow_map: GpuImage::new(gpu, "the shadow map", shape, usage)?,
            opaque_caster: caster_pipeline(None)?,
            alpha_tested_caster: caster_pipeline(Some(shader!("shadow_fragment")))?,
            shadow_sampler: GpuSampler::shadow_comparison(gpu)?,
            sky_sampler: GpuSampler::linear_clamped(gpu)?,
            environment: None,
        })
    }

    /// Returns the width of one texel of the shadow map.
    fn shadow_texel_metres(&self) -> f32 {
        2.0 * SHADOW_HALF_WIDTH_METRES / self.shadow_map.shape.size.x as f32
    }

    /// Returns the sun's orthographic view. It is centred a metre above `shadow_focus`, which is at the wearer's feet.
    pub fn sun_view(&self, scene: &RenderScene) -> ViewContext {
        // In the sun's space, +Z points at the sun.
        let sun_from_world = crate::math::align([scene.light.towards_sun, Vec3::Y], [Vec3::Z, Vec3::Y]);
        let centre = sun_from_world * (scene.shadow_focus + Vec3::Y);
        // Snapping the centre to whole texels stops the edges of shadows from crawling as the wearer walks.
        let texel_metres = self.shadow_texel_metres();
        let snapped_centre = (centre / texel_metres).round() * texel_metres;
        // X and Y map to the range -1 to 1. Depth maps to the range 0 to 1, with 1 nearest the sun.
        let scale = Vec3::new(SHADOW_HALF_WIDTH_METRES, SHADOW_HALF_WIDTH_METRES, SHADOW_DEPTH_METRES).recip();
        let clip_from_world = Mat4::from_translation(Vec3::Z * 0.5)
            * Mat4::from_scale(scale)
            * Mat4::from_rotation_translation(sun_from_world, -snapped_centre);
        // The shadow pass reads only the projection, so the eye's other fields are left as zero.
        let eye = EyeUniform { clip_from_world, ..EyeUniform::zeroed() };
        ViewContext::new([eye; 2], self.shadow_map.shape.size)
    }

    /// Draws every shadow-casting instance into the shadow map, and leaves the map ready to sample.
    pub fn shadow_pass(
        &self,
        commands: &mut CommandRecorder,
        layout: &PipelineLayout,
        scene: &RenderScene,
        cached: &[CachedInstance],
        sun_view: &ViewContext,
    ) -> Result<()> {
        commands.discard(&self.shadow_map, ImageUsage::Sampled, ImageUsage::Depth);
        let depth = Attachment { image: &self.shadow_map, resolve: None };
        let mut pass = commands.begin_pass(layout, None, depth, self.shadow_map.shape.size);
        bind_view(&mut pass, sun_view)?;
        for item in visible_items(sun_view, &scene.instances, cached).filter(|item| item.instance.casts_shadow) {
            let pipeline = match item.material().blend_mode {
                BlendMode::Opaque => &self.opaque_caster,
                BlendMode::Masked | BlendMode::Blended => &self.alpha_tested_caster,
            };
            pass.set_state(pipeline, DepthMode::TestAndWrite, vk::CullModeFlags::NONE, false);
            item.bind(&mut pass);
            item.draw(&mut pass);
        }
        drop(pass);
        commands.transition(&self.shadow_map, ImageUsage::Depth, ImageUsage::Sampled);
        Ok(())
    }

    /// Returns this frame's resources for the bindings of `light.wgsl`, in order.
    ///
    /// If the environment map for `light` has not been preloaded, this builds the map first, which is slow.
    pub fn prepare_resources(
        &mut self,
        commands: &mut CommandRecorder,
        light: &Light,
        sun_view: &ViewContext,
    ) -> Result<[Resource<'_>; 6]> {
        let shadow_texel_metres = self.shadow_texel_metres();
        let panorama = light.environment.as_ref();
        let environment = match self.environment.take().filter(|current| current.is_made_from(panorama)) {
            Some(current) => current,
            None => EnvironmentMap::new(commands.gpu(), panorama)?,
        };
        let environment = self.environment.insert(environment);
        if let Some(upload) = environment.upload.take() {
            upload.record(commands);
        }
        let uniform = LightUniform {
            shadow_from_world: sun_view.uniform.eyes[0].clip_from_world,
            towards_sun: light.towards_sun,
            shadow_texel_metres,
            sun: light.sun,
            ambient: light.ambient,
            irradiance: environment.irradiance,
            exposure: light.exposure,
            sun_disc: if panorama.is_none() { 1.0 } else { 0.0 },
            _padding: [0.0; 2],
        };
        Ok([
            Resource::Buffer(commands.write(std::iter::once(uniform))?),
            Resource::Image(&self.shadow_map),
            Resource::Sampler(&self.shadow_sampler),
            Resource::Image(&environment.sky),
            Resource::Image(&environment.prefiltered_sky),
            Resource::Sampler(&self.sky_sampler),
        ])
    }
}
