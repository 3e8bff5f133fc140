//! Draws egui's triangles over a finished picture, either flat in the window or standing in the world for both eyes.

use std::collections::HashMap;
use std::mem::offset_of;
use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, DescriptorType, Format};
use egui::epaint::{Primitive, Vertex};
use egui::{ClippedPrimitive, ColorImage, TextureId};
use glam::{Mat4, UVec2};

use crate::gpu::{
    AttachmentFormats, BlendMode, CommandRecorder, DepthMode, Gpu, GpuImage, GpuSampler, GraphicsPipelineDesc,
    ImageShape, ImageUsage, Pipeline, PipelineLayout, Resource, Upload, VertexAttribute, VertexStream, shader,
};

/// The layout of egui's vertices, which matches the inputs of `overlay_vertex` in `overlay.wgsl`.
const VERTEX_STREAM: VertexStream = VertexStream {
    stride: size_of::<Vertex>(),
    rate: vk::VertexInputRate::VERTEX,
    attributes: &[
        VertexAttribute { format: Format::R32G32_SFLOAT, offset: offset_of!(Vertex, pos) },
        VertexAttribute { format: Format::R32G32_SFLOAT, offset: offset_of!(Vertex, uv) },
        VertexAttribute { format: Format::R8G8B8A8_UNORM, offset: offset_of!(Vertex, color) },
    ],
};
/// A headset shows glyphs at a half to a quarter of their size in the font atlas, which takes three mip levels. With
/// more levels, neighbouring glyphs bleed into each other.
const MAX_MIP_LEVELS: u32 = 3;

/// What egui has produced for one panel or menu.
#[derive(Default)]
pub struct UiDrawing {
    /// The triangles, whose positions are in points, egui's unit of length.
    pub primitives: Vec<ClippedPrimitive>,
    /// A texture that changes must be given a new `Arc`, because a new address is what triggers an upload.
    pub textures: HashMap<TextureId, Arc<ColorImage>>,
}

/// Draws the user interface, and keeps its textures on the GPU.
pub struct UiOverlay {
    layout: PipelineLayout,
    pipeline: Pipeline,
    sampler: GpuSampler,
    textures: HashMap<TextureId, UiTexture>,
}

struct UiTexture {
    /// The texels that `image` was uploaded from.
    source: Arc<ColorImage>,
    image: Arc<GpuImage>,
}

impl UiOverlay {
    /// Creates an overlay for drawing on images of this format and number of layers.
    pub fn new(gpu: &Arc<Gpu>, format: Format, layers: u32) -> Result<Self> {
        let bindings = [DescriptorType::UNIFORM_BUFFER, DescriptorType::SAMPLED_IMAGE, DescriptorType::SAMPLER];
        let layout = PipelineLayout::new(gpu, "an overlay", vk::PipelineBindPoint::GRAPHICS, &bindings)?;
        let formats = AttachmentFormats { color: Some(format), depth: Format::UNDEFINED, samples: 1, layers };
        let desc = GraphicsPipelineDesc {
            vertex: shader!("overlay_vertex"),
            fragment: Some(shader!("overlay_fragment")),
            streams: &[VERTEX_STREAM],
            blend_mode: BlendMode::Blended,
        };
        Ok(Self {
            pipeline: Pipeline::graphics(gpu, &layout, formats, &desc)?,
            sampler: GpuSampler::linear_clamped(gpu)?,
            textures: HashMap::new(),
            layout,
        })
    }

    /// Draws `drawing` over the `size` pixels at the top left of `target`, which must be a colour attachment.
    ///
    /// `clip_from_points` projects the drawing for each eye. A target with one layer uses only the first matrix.
    pub fn paint(
        &mut self,
        commands: &mut CommandRecorder,
        target: &GpuImage,
        size: UVec2,
        drawing: &UiDrawing,
        clip_from_points: [Mat4; 2],
    ) -> Result<()> {
        if drawing.primitives.is_empty() {
            return Ok(());
        }
        self.upload_changed_textures(commands, drawing)?;
        // This barrier changes no layout. It makes the pass wait for earlier drawing to the target.
        commands.transition(target, ImageUsage::Color, ImageUsage::Color);
        let mut pass = commands.begin_pass_over(&self.layout, target, size);
        // The pass has no depth attachment, so the depth mode has no effect.
        pass.set_state(&self.pipeline, DepthMode::Test, vk::CullModeFlags::NONE, false);
        let matrices = pass.write(clip_from_points.into_iter())?;
        for ClippedPrimitive { clip_rect, primitive } in &drawing.primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let Some(texture) = self.textures.get(&mesh.texture_id) else { continue };
            let vertices = pass.write(mesh.vertices.iter().copied())?;
            let indices = pass.write(mesh.indices.iter().copied())?;
            pass.bind(
                0,
                &[Resource::Buffer(matrices), Resource::Image(&texture.image), Resource::Sampler(&self.sampler)],
            );
            // The fragment shader does the clipping, because a scissor cannot clip a menu that is seen at an angle.
            pass.push_constants(clip_rect);
            pass.bind_vertex_buffers([vertices]);
            pass.draw_indexed(indices, 0..mesh.indices.len() as u32, 1);
        }
        Ok(())
    }

    fn upload_changed_textures(&mut self, commands: &mut CommandRecorder, drawing: &UiDrawing) -> Result<()> {
        for (&id, source) in &drawing.textures {
            if self.textures.get(&id).is_some_and(|uploaded| Arc::ptr_eq(&uploaded.source, source)) {
                continue;
            }
            let size = UVec2::from(source.resolution().map(|side| side as u32));
            let levels = MAX_MIP_LEVELS.min(size.max_element().ilog2() + 1);
            // The texels are sRGB, but the format is UNORM because the shader tints them first and then decodes them.
            let shape = ImageShape { levels, ..ImageShape::flat(Format::R8G8B8A8_UNORM, size) };
            let mut upload = Upload::new(commands.gpu());
            let image = upload.texture("letters", shape, &[source.as_raw()])?;
            self.textures.insert(id, UiTexture { source: Arc::clone(source), image });
            upload.record(commands);
        }
        Ok(())
    }
}
