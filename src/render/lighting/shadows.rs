//! Draws the shadow maps: one for the sun, and an atlas for the lamps.
//!
//! Each lamp has a block of three by two tiles in the atlas. A point light fills them with the six faces of a cube. A
//! spot light needs only one view, which takes up two by two of them. `direct.wgsl` works out each view's projection
//! for itself, so it must match this file.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Mat4, UVec2, Vec3, Vec4};

use super::lamps::SHADOWED_LAMPS;
use crate::gpu::{
    Attachment, AttachmentFormats, BlendMode, CommandRecorder, DepthMode, Gpu, GpuImage, GraphicsPipelineDesc,
    ImageShape, ImageUsage, Pipeline, PipelineLayout, Rect, shader,
};
use crate::render::bindings::bind_view;
use crate::render::draw_list::DrawList;
use crate::render::instance_cache::CachedInstance;
use crate::render::mesh;
use crate::render::view_context::ViewContext;
use crate::render_scene::{Lamp, Light, RenderScene};

const FORMAT: vk::Format = vk::Format::D16_UNORM;
/// The distance from the centre of the sun's map to each of its edges.
const SUN_HALF_WIDTH_METRES: f32 = 7.0;
/// The range of depth of the sun's map along its rays, half on each side of its centre. Depth is clamped, so objects
/// that are nearer the sun than this range still cast shadows.
const SUN_DEPTH_METRES: f32 = 48.0;
/// The width and height in texels of the sun's map and of a lamp's tile, on a GPU and on a software rasteriser.
const SUN_SIZE: u32 = 4096;
const SOFTWARE_SUN_SIZE: u32 = 2048;
const TILE_SIZE: u32 = 1024;
const SOFTWARE_TILE_SIZE: u32 = 320;
const TILES_PER_LAMP: UVec2 = UVec2::new(3, 2);
/// A spot light with a wider half angle than this, in radians, is drawn as a point light is.
const MAX_SPOT_ANGLE: f32 = 1.1;
/// A lamp's view is wider than it need be by this many texels on each side, which leaves room for filtering.
const MARGIN_TEXELS: f32 = 6.0;
/// The direction of each face of a point light's cube, row by row as they lie in its block.
const CUBE_FACES: [Vec3; 6] = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z];

/// The layout matches `LampShadow` in `light.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct LampShadowUniform {
    strength: f32,
    is_cube: u32,
    /// The tangent of half the field of view.
    tangent: f32,
    near_metres: f32,
}

pub struct ShadowMaps {
    pub sun_map: GpuImage,
    pub lamp_atlas: GpuImage,
    /// This is `None` while the sun gives no light.
    sun_view: Option<ViewContext>,
    lamp_views: Vec<ViewContext>,
    /// This pipeline draws opaque surfaces, with no material and no fragment shader.
    opaque_caster: Pipeline,
    /// This pipeline draws masked and blended surfaces, and discards their transparent texels.
    alpha_tested_caster: Pipeline,
}

impl ShadowMaps {
    pub fn new(gpu: &Arc<Gpu>, layout: &PipelineLayout) -> Result<Self> {
        let [sun_size, tile_size] =
            if gpu.adapter.is_software() { [SOFTWARE_SUN_SIZE, SOFTWARE_TILE_SIZE] } else { [SUN_SIZE, TILE_SIZE] };
        let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
        let map = |name, size| GpuImage::new(gpu, name, ImageShape::flat(FORMAT, size), usage);
        let formats = AttachmentFormats { color: None, depth: FORMAT, samples: 1, layers: 1 };
        let caster = |vertex, fragment| {
            let desc = GraphicsPipelineDesc {
                vertex,
                fragment,
                streams: &mesh::VERTEX_STREAMS,
                blend_mode: BlendMode::Opaque,
            };
            Pipeline::graphics(gpu, layout, formats, &desc)
        };
        Ok(Self {
            sun_map: map("the sun's shadow map", UVec2::splat(sun_size))?,
            lamp_atlas: map(
                "the lamps' shadow maps",
                TILES_PER_LAMP * UVec2::new(1, SHADOWED_LAMPS as u32) * tile_size,
            )?,
            sun_view: None,
            lamp_views: Vec::with_capacity(SHADOWED_LAMPS * CUBE_FACES.len()),
            opaque_caster: caster(shader!("opaque_shadow_vertex"), None)?,
            alpha_tested_caster: caster(shader!("shadow_vertex"), Some(shader!("shadow_fragment")))?,
        })
    }

    /// The width of one texel of the sun's map.
    pub fn sun_texel_metres(&self) -> f32 {
        2.0 * SUN_HALF_WIDTH_METRES / self.sun_map.shape.size.x as f32
    }

    /// Centres the sun's orthographic view on `focus`, and returns its projection.
    pub fn aim_sun(&mut self, light: &Light, focus: Vec3) -> Mat4 {
        // In the sun's space, +Z points at the sun.
        let sun_from_world = crate::math::align([light.towards_sun, Vec3::Y], [Vec3::Z, Vec3::Y]);
        // Snapping the centre to whole texels stops the edges of shadows from crawling as the wearer walks.
        let texel_metres = self.sun_texel_metres();
        let snapped_centre = (sun_from_world * focus / texel_metres).round() * texel_metres;
        // X and Y map to the range -1 to 1. Depth maps to the range 0 to 1, with 1 nearest the sun.
        let scale = Vec3::new(SUN_HALF_WIDTH_METRES, SUN_HALF_WIDTH_METRES, SUN_DEPTH_METRES).recip();
        let clip_from_world = Mat4::from_translation(Vec3::Z * 0.5)
            * Mat4::from_scale(scale)
            * Mat4::from_rotation_translation(sun_from_world, -snapped_centre);
        let position = focus + light.towards_sun * SUN_DEPTH_METRES;
        self.sun_view = (light.sun != Vec3::ZERO)
            .then(|| ViewContext::from_light(clip_from_world, position.into(), self.sun_map.shape.size));
        clip_from_world
    }

    /// Gives views to `lamps`, each of which comes with the strength of its shadow. Returns their uniforms.
    pub fn aim_lamps<'a>(
        &mut self,
        lamps: impl Iterator<Item = (&'a Lamp, f32)>,
    ) -> [LampShadowUniform; SHADOWED_LAMPS] {
        self.lamp_views.clear();
        let tile_size = self.lamp_atlas.shape.size.x / TILES_PER_LAMP.x;
        let mut uniforms = [LampShadowUniform::zeroed(); SHADOWED_LAMPS];
        for (block, (lamp, strength)) in (0..).zip(lamps) {
            let spot_angle = lamp.cone.map(|[_, outer]| outer).filter(|&angle| angle <= MAX_SPOT_ANGLE);
            let (directions, size, tangent): (&[Vec3], _, _) = match spot_angle {
                Some(angle) => (&[lamp.direction], 2 * tile_size, angle.tan()),
                None => (&CUBE_FACES, tile_size, 1.0),
            };
            let tangent = tangent / (1.0 - 2.0 * MARGIN_TEXELS / size as f32);
            let is_cube = spot_angle.is_none().into();
            uniforms[block as usize] = LampShadowUniform { strength, is_cube, tangent, near_metres: Lamp::BULB_METRES };
            for (face, &direction) in (0..).zip(directions) {
                let min =
                    UVec2::new(face % TILES_PER_LAMP.x, face / TILES_PER_LAMP.x + block * TILES_PER_LAMP.y) * tile_size;
                let view = self.lamp_view(lamp.position, direction, tangent, Rect { min, max: min + size });
                self.lamp_views.push(view);
            }
        }
        uniforms
    }

    /// Returns a square view that is drawn in `rect` of the atlas. `tangent` is that of half its field of view.
    fn lamp_view(&self, position: Vec3, direction: Vec3, tangent: f32, rect: Rect) -> ViewContext {
        // The columns are the picture's right, its down, and the view's forward. Adding zero turns a negative zero
        // into a positive one, which is the side that the shader takes it to be on.
        let (right, _) = (direction + 0.0).any_orthonormal_pair();
        let axes = Mat3::from_cols(right, direction.cross(right), direction);
        let view_from_world = Mat4::from_mat3(axes.transpose()) * Mat4::from_translation(-position);
        // The depth is the near distance over the distance along the view, so there is no far plane.
        let clip_from_view =
            Mat4::from_cols(Vec4::X / tangent, Vec4::Y / tangent, Vec4::W, Vec4::Z * Lamp::BULB_METRES);
        let clip_from_world = clip_from_view * view_from_world;
        let atlas_size = self.lamp_atlas.shape.size;
        let mut view = ViewContext::from_light(clip_from_world, position.into(), atlas_size);

        // The view's frustum is kept for culling, while its projection is shrunk into the rectangle.
        let scale = (rect.max - rect.min).as_vec2() / atlas_size.as_vec2();
        let centre = (rect.min + rect.max).as_vec2() / atlas_size.as_vec2() - 1.0;
        let atlas_from_clip = Mat4::from_translation(centre.extend(0.0)) * Mat4::from_scale(scale.extend(1.0));
        view.uniform.eyes[0].clip_from_world = atlas_from_clip * clip_from_world;
        view.uniform.clip_plane = Vec4::from((direction, -direction.dot(position) - Lamp::BULB_METRES));
        view.scissor = rect;
        view
    }

    /// Every view that casts shadows in this frame.
    pub fn views(&self) -> impl Iterator<Item = &ViewContext> {
        self.sun_view.iter().chain(&self.lamp_views)
    }

    /// Draws the shadow casters into both maps, and leaves the maps ready to sample.
    pub fn draw(
        &self,
        commands: &mut CommandRecorder,
        layout: &PipelineLayout,
        draw_list: &mut DrawList,
        scene: &RenderScene,
        cached: &[CachedInstance],
    ) -> Result<()> {
        for (map, views) in [(&self.sun_map, self.sun_view.as_slice()), (&self.lamp_atlas, &self.lamp_views)] {
            if views.is_empty() {
                // No shader reads the map, but it is still bound, and so needs the layout for sampling.
                commands.discard(map, ImageUsage::Sampled, ImageUsage::Sampled);
                continue;
            }
            commands.discard(map, ImageUsage::Sampled, ImageUsage::Depth);
            let mut pass = commands.begin_pass(layout, None, Attachment { image: map, resolve: None }, map.shape.size);
            for view in views {
                bind_view(&mut pass, view)?;
                for batch in draw_list.sorted(view, &scene.instances, cached) {
                    let mut pipeline = &self.opaque_caster;
                    if batch.material().blend_mode != BlendMode::Opaque {
                        pipeline = &self.alpha_tested_caster;
                        // Only the base colour's texture is read, and no lamp.
                        batch.bind_material(&mut pass, 1, 0)?;
                    }
                    pass.set_state(pipeline, DepthMode::TestAndWrite, vk::CullModeFlags::NONE, false);
                    batch.bind_geometry(&mut pass)?;
                    batch.draw(&mut pass);
                }
            }
            drop(pass);
            commands.transition(map, ImageUsage::Depth, ImageUsage::Sampled);
        }
        Ok(())
    }
}
