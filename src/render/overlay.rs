//! Paints what egui has laid out over a finished picture: flat in the window, or standing in the world for both eyes.

use std::collections::HashMap;
use std::mem::offset_of;
use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, DescriptorType as Kind, Format};
use egui::epaint::{Primitive, Vertex};
use egui::{ClippedPrimitive, ColorImage, TextureId};
use glam::{Mat4, UVec2};

use crate::gpu::{
    Attachments, Commands, Coverage, Depth, Gpu, Graphics, Image, ImageShape, Layout, Pipeline, Resource, Sampler,
    Stream, Upload, Usage, shader,
};

const VERTICES: Stream = Stream {
    stride: size_of::<Vertex>(),
    rate: vk::VertexInputRate::VERTEX,
    attributes: &[
        (Format::R32G32_SFLOAT, offset_of!(Vertex, pos)),
        (Format::R32G32_SFLOAT, offset_of!(Vertex, uv)),
        (Format::R8G8B8A8_UNORM, offset_of!(Vertex, color)),
    ],
};
/// A headset shows letters at a half to a quarter of their size in the atlas. With more levels, neighbours bleed in.
const LEVELS: u32 = 3;

/// Triangles in points, and their textures. A texture that changes is a new `Arc`.
#[derive(Default)]
pub struct Drawing {
    pub primitives: Vec<ClippedPrimitive>,
    pub textures: HashMap<TextureId, Arc<ColorImage>>,
}

pub struct Overlay {
    layout: Layout,
    pipeline: Pipeline,
    sampler: Sampler,
    textures: HashMap<TextureId, (Arc<ColorImage>, Arc<Image>)>,
}

impl Overlay {
    /// For images of this format and number of layers.
    pub fn new(gpu: &Arc<Gpu>, format: Format, layers: u32) -> Result<Self> {
        let bindings = [Kind::UNIFORM_BUFFER, Kind::SAMPLED_IMAGE, Kind::SAMPLER];
        let layout = Layout::new(gpu, "an overlay", vk::PipelineBindPoint::GRAPHICS, &bindings)?;
        let target = Attachments { color: Some(format), depth: Format::UNDEFINED, samples: 1, layers };
        let (vertex, fragment) = (shader!("overlay_vertex"), Some(shader!("overlay_fragment")));
        let what = Graphics { vertex, fragment, streams: &[VERTICES], coverage: Coverage::Blended };
        Ok(Self {
            pipeline: Pipeline::graphics(gpu, &layout, target, &what)?,
            sampler: Sampler::new(gpu, vk::Filter::LINEAR, [vk::SamplerAddressMode::CLAMP_TO_EDGE; 2])?,
            textures: HashMap::new(),
            layout,
        })
    }

    /// Paints over `size` of a colour attachment, with a matrix for each of its layers.
    pub fn paint(
        &mut self,
        commands: &mut Commands,
        (target, size): (&Image, UVec2),
        drawing: &Drawing,
        clip_from_points: [Mat4; 2],
    ) -> Result<()> {
        if drawing.primitives.is_empty() {
            return Ok(());
        }
        self.upload(commands, drawing)?;
        commands.transition(target, Usage::Color, Usage::Color);
        let mut pass = commands.pass_over(&self.layout, target, size);
        pass.state(&self.pipeline, Depth::Test, vk::CullModeFlags::NONE, false);
        let sheet = pass.write(clip_from_points.into_iter())?;
        for ClippedPrimitive { clip_rect, primitive } in &drawing.primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let Some((_, atlas)) = self.textures.get(&mesh.texture_id) else { continue };
            let (vertices, indices) =
                (pass.write(mesh.vertices.iter().copied())?, pass.write(mesh.indices.iter().copied())?);
            pass.bind(0, &[Resource::Buffer(sheet), Resource::Image(atlas), Resource::Sampler(&self.sampler)]);
            pass.constants(clip_rect);
            pass.vertices([vertices]);
            pass.draw_indexed(indices, 0..mesh.indices.len() as u32);
        }
        Ok(())
    }

    fn upload(&mut self, commands: &mut Commands, drawing: &Drawing) -> Result<()> {
        for (&id, source) in &drawing.textures {
            if self.textures.get(&id).is_none_or(|(known, _)| !Arc::ptr_eq(known, source)) {
                let size = UVec2::from(source.resolution().map(|side| side as u32));
                let levels = LEVELS.min(size.max_element().ilog2() + 1);
                let shape = ImageShape { levels, ..ImageShape::flat(Format::R8G8B8A8_UNORM, size) };
                let mut upload = Upload::new(commands.gpu());
                self.textures.insert(id, (Arc::clone(source), upload.texture("letters", shape, &[source.as_raw()])?));
                upload.record(commands);
            }
        }
        Ok(())
    }
}
