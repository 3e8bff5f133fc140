//! The frame's light: the sun, its shadow map and the surroundings.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec3, Vec4};

use super::environment::EnvironmentMap;
use super::instance_cache::Member;
use super::layout;
use super::mesh;
use super::surfaces;
use super::view_context::{Eye, ViewContext};
use crate::gpu::{
    Attachment, Attachments, Commands, Coverage, Depth, Gpu, Graphics, Image, ImageShape, Layout, Pipeline, Resource,
    Sampler, Usage, shader,
};
use crate::render_scene::RenderScene;

/// From the focus to the edge of the shadow map.
const SHADOW_REACH_METRES: f32 = 7.0;
/// Along the light, both ways together. Casters that are nearer the sun still count.
const SHADOW_DEPTH_METRES: f32 = 48.0;
const SHADOW_FORMAT: vk::Format = vk::Format::D16_UNORM;

/// `Light` of `light.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LightUniform {
    shadow_from_world: Mat4,
    towards_sun: Vec3,
    shadow_texel_metres: f32,
    sun: Vec3,
    ambient: f32,
    irradiance: [Vec4; 9],
    exposure: f32,
    sun_disc: f32,
    _padding: [f32; 2],
}

pub struct Lighting {
    shadow_map: Image,
    solid_caster: Pipeline,
    cut_out_caster: Pipeline,
    shadow_sampler: Sampler,
    sky_sampler: Sampler,
    pub(super) surroundings: Option<EnvironmentMap>,
}

impl Lighting {
    pub fn new(gpu: &Arc<Gpu>, layout: &Layout) -> Result<Self> {
        let shape = ImageShape::flat(SHADOW_FORMAT, UVec2::splat(if gpu.adapter.is_software() { 2048 } else { 4096 }));
        let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
        let caster = |fragment| {
            let what = Graphics {
                vertex: shader!("shadow_vertex"),
                fragment,
                streams: &mesh::STREAMS,
                coverage: Coverage::Opaque,
            };
            Pipeline::graphics(
                gpu,
                layout,
                Attachments { color: None, depth: SHADOW_FORMAT, samples: 1, layers: 1 },
                &what,
            )
        };
        Ok(Self {
            shadow_map: Image::new(gpu, "the shadow map", shape, usage)?,
            solid_caster: caster(None)?,
            cut_out_caster: caster(Some(shader!("shadow_fragment")))?,
            shadow_sampler: Sampler::comparing(gpu)?,
            sky_sampler: Sampler::new(gpu, vk::Filter::LINEAR, [vk::SamplerAddressMode::CLAMP_TO_EDGE; 2])?,
            surroundings: None,
        })
    }

    fn texel_metres(&self) -> f32 {
        2.0 * SHADOW_REACH_METRES / self.shadow_map.shape.size.x as f32
    }

    /// The sun's view of the focus. It moves in whole texels, so that edges do not crawl as the wearer walks.
    pub fn sun(&self, content: &RenderScene) -> ViewContext {
        let sun_from_world = crate::math::align([content.light.towards_sun, Vec3::Y], [Vec3::Z, Vec3::Y]);
        let centre = (sun_from_world * (content.focus + Vec3::Y) / self.texel_metres()).round() * self.texel_metres();
        let scale = Vec3::new(SHADOW_REACH_METRES, SHADOW_REACH_METRES, SHADOW_DEPTH_METRES).recip();
        let clip_from_world = Mat4::from_translation(Vec3::Z * 0.5)
            * Mat4::from_scale(scale)
            * Mat4::from_rotation_translation(sun_from_world, -centre);
        ViewContext::new([Eye { clip_from_world, ..Eye::zeroed() }; 2], self.shadow_map.shape.size)
    }

    /// Draws the shadow map, and gives what later passes bind from [`layout::LIGHT`] on.
    pub fn shadow_pass(
        &mut self,
        commands: &mut Commands,
        layout: &Layout,
        content: &RenderScene,
        members: &[Member],
        sun: &ViewContext,
    ) -> Result<[Resource<'_>; 6]> {
        self.cast_shadows(commands, layout, content, members, sun)?;
        let (light, shadow_texel_metres) = (&content.light, self.texel_metres());
        let surroundings = match self.surroundings.take().filter(|known| known.are(light.environment.as_ref())) {
            Some(known) => known,
            None => EnvironmentMap::new(commands.gpu(), light.environment.as_ref())?,
        };
        let surroundings = self.surroundings.insert(surroundings);
        if let Some(upload) = surroundings.upload.take() {
            upload.record(commands);
        }
        let uniform = LightUniform {
            shadow_from_world: sun.uniform.eyes[0].clip_from_world,
            towards_sun: light.towards_sun,
            shadow_texel_metres,
            sun: light.sun,
            ambient: light.ambient,
            irradiance: surroundings.irradiance,
            exposure: light.exposure,
            sun_disc: light.environment.is_none().into(),
            _padding: [0.0; 2],
        };
        Ok([
            Resource::Buffer(commands.write([uniform].into_iter())?),
            Resource::Image(&self.shadow_map),
            Resource::Sampler(&self.shadow_sampler),
            Resource::Image(&surroundings.sky),
            Resource::Image(&surroundings.reflections),
            Resource::Sampler(&self.sky_sampler),
        ])
    }

    fn cast_shadows(
        &self,
        commands: &mut Commands,
        layout: &Layout,
        content: &RenderScene,
        members: &[Member],
        sun: &ViewContext,
    ) -> Result<()> {
        commands.discard(&self.shadow_map, Usage::Sampled, Usage::Depth);
        let mut pass = commands.pass(
            layout,
            None,
            Attachment { image: &self.shadow_map, resolve: None },
            self.shadow_map.shape.size,
        );
        layout::look_from(&mut pass, sun)?;
        for surface in surfaces::seen_from(sun, &content.instances, members).filter(|it| it.instance.casts_shadow) {
            let solid = surface.material().coverage == Coverage::Opaque;
            let pipeline = if solid { &self.solid_caster } else { &self.cut_out_caster };
            pass.state(pipeline, Depth::TestAndWrite, vk::CullModeFlags::NONE, false);
            surface.bind(&mut pass);
            surface.draw(&mut pass);
        }
        drop(pass);
        commands.transition(&self.shadow_map, Usage::Depth, Usage::Sampled);
        Ok(())
    }
}
