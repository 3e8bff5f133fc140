//! The multisampled images that the forward pass draws in, and the pipelines that are built for their format.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, Format, ImageUsageFlags};
use glam::Vec3;

use super::lighting::LightSet;
use super::material::ShadingProgram;
use super::mesh;
use crate::gpu::{
    AttachmentFormats, BlendMode, Gpu, GpuImage, GraphicsPipelineDesc, ImageShape, Pipeline, PipelineLayout,
    VertexAttribute, VertexStream, shader,
};

pub const DEPTH_FORMAT: Format = Format::D32_SFLOAT;

/// One `Vec3` for each vertex, as `masks.wgsl` reads it.
const POINT_STREAM: VertexStream = VertexStream {
    stride: size_of::<Vec3>(),
    rate: vk::VertexInputRate::VERTEX,
    attributes: &[VertexAttribute { format: Format::R32G32B32_SFLOAT, offset: 0 }],
};
/// The start, end and colour of each line, as `lines.wgsl` reads them.
const LINE_STREAM: VertexStream = VertexStream {
    stride: 3 * size_of::<Vec3>(),
    rate: vk::VertexInputRate::INSTANCE,
    attributes: &[
        VertexAttribute { format: Format::R32G32B32_SFLOAT, offset: 0 },
        VertexAttribute { format: Format::R32G32B32_SFLOAT, offset: size_of::<Vec3>() },
        VertexAttribute { format: Format::R32G32B32_SFLOAT, offset: 2 * size_of::<Vec3>() },
    ],
};

/// The attachments and pipelines for one kind of picture, such as the headset's or the window's.
///
/// Every pipeline is created up front, so that no frame waits for a shader to compile.
pub struct RenderTargets {
    /// This is `None` without multisampling, when the pass draws straight into the picture.
    pub(super) color: Option<GpuImage>,
    pub(super) depth: GpuImage,
    /// The pipelines that draw meshes, indexed by [`ShadingProgram`] and then by [`BlendMode`]. Matte surfaces
    /// are always opaque, and their second index is a [`LightSet`].
    mesh_pipelines: Vec<[Pipeline; 3]>,
    pub(super) sky: Pipeline,
    pub(super) vignette: Pipeline,
    pub(super) lines: Pipeline,
    /// This pipeline writes the depth of a mirror's glass.
    pub(super) mirror_glass: Pipeline,
    /// This pipeline writes depth over the pixels that cannot be seen through a headset's lenses.
    pub(super) hidden_area: Pipeline,
}

impl RenderTargets {
    /// `picture` is the shape of the single-sampled colour image that the pass fills. Each pixel has `samples`, or as
    /// many as the GPU allows.
    pub(super) fn new(gpu: &Arc<Gpu>, layout: &PipelineLayout, picture: ImageShape, samples: u32) -> Result<Self> {
        let shape = ImageShape { samples: gpu.adapter.supported_samples(samples), ..picture };
        let color = create_color_image(gpu, shape)?;
        let depth = create_depth_image(gpu, shape)?;
        let formats = AttachmentFormats {
            color: Some(shape.format),
            depth: DEPTH_FORMAT,
            samples: shape.samples,
            layers: shape.layers,
        };
        let pipeline = |vertex, fragment, streams: &[VertexStream], blend_mode| {
            Pipeline::graphics(gpu, layout, formats, &GraphicsPipelineDesc { vertex, fragment, streams, blend_mode })
        };
        let for_each_blend_mode = |vertex, fragment| -> Result<[Pipeline; 3]> {
            let variant = |blend_mode| pipeline(vertex, Some(fragment), &mesh::VERTEX_STREAMS, blend_mode);
            Ok([variant(BlendMode::Opaque)?, variant(BlendMode::Masked)?, variant(BlendMode::Blended)?])
        };
        let matte =
            |fragment| pipeline(shader!("matte_vertex"), Some(fragment), &mesh::VERTEX_STREAMS, BlendMode::Opaque);
        // The order is that of `ShadingProgram`'s variants.
        let mesh_pipelines = vec![
            [
                matte(shader!("matte_sun_fragment"))?,
                matte(shader!("matte_two_lamps_fragment"))?,
                matte(shader!("matte_fragment"))?,
            ],
            for_each_blend_mode(shader!("surface_vertex"), shader!("physical_fragment"))?,
            for_each_blend_mode(shader!("surface_vertex"), shader!("layered_fragment"))?,
            for_each_blend_mode(shader!("surface_vertex"), shader!("unlit_fragment"))?,
            for_each_blend_mode(shader!("toon_vertex"), shader!("toon_fragment"))?,
            for_each_blend_mode(shader!("outline_vertex"), shader!("outline_fragment"))?,
        ];
        Ok(Self {
            color,
            depth,
            mesh_pipelines,
            sky: pipeline(shader!("sky_vertex"), Some(shader!("sky_fragment")), &[], BlendMode::Opaque)?,
            vignette: pipeline(
                shader!("fullscreen_vertex"),
                Some(shader!("vignette_fragment")),
                &[],
                BlendMode::Blended,
            )?,
            lines: pipeline(shader!("line_vertex"), Some(shader!("line_fragment")), &[LINE_STREAM], BlendMode::Opaque)?,
            mirror_glass: pipeline(shader!("mirror_glass_vertex"), None, &[POINT_STREAM], BlendMode::Opaque)?,
            hidden_area: pipeline(shader!("hidden_area_vertex"), None, &[POINT_STREAM], BlendMode::Opaque)?,
        })
    }

    /// Replaces the images with ones for a `picture` of a new size. The pipelines do not depend on the size.
    pub(super) fn resize(&mut self, gpu: &Arc<Gpu>, picture: ImageShape) -> Result<()> {
        let shape = ImageShape { samples: self.depth.shape.samples, ..picture };
        // Both images are created before either is replaced, so that a failure leaves the old pair.
        let color = create_color_image(gpu, shape)?;
        let depth = create_depth_image(gpu, shape)?;
        self.color = color;
        self.depth = depth;
        Ok(())
    }

    pub(super) fn mesh_pipeline(&self, program: ShadingProgram, blend_mode: BlendMode, lights: LightSet) -> &Pipeline {
        let variant = if program == ShadingProgram::Matte { lights as usize } else { blend_mode as usize };
        &self.mesh_pipelines[program as usize][variant]
    }
}

/// Creates a multisampled colour attachment. It is transient, because only its resolved copy outlives the pass.
fn create_color_image(gpu: &Arc<Gpu>, shape: ImageShape) -> Result<Option<GpuImage>> {
    let usage = ImageUsageFlags::COLOR_ATTACHMENT | ImageUsageFlags::TRANSIENT_ATTACHMENT;
    (shape.samples > 1).then(|| GpuImage::new(gpu, "the picture", shape, usage)).transpose()
}

/// Creates the depth attachment that goes with a colour image of `shape`.
fn create_depth_image(gpu: &Arc<Gpu>, shape: ImageShape) -> Result<GpuImage> {
    let usage = ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | ImageUsageFlags::TRANSIENT_ATTACHMENT;
    GpuImage::new(gpu, "the picture's depth", ImageShape { format: DEPTH_FORMAT, ..shape }, usage)
}
