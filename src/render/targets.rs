//! The multisampled images that one kind of picture is drawn in, and the pipelines that suit them.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, Format, ImageUsageFlags as Use};
use glam::{UVec2, Vec3};

use super::material::Program;
use super::mesh;
use crate::gpu::{Attachments, Coverage, Gpu, Graphics, Image, ImageShape, Layout, Pipeline, Stream, shader};

pub const DEPTH_FORMAT: Format = Format::D32_SFLOAT;
/// Every GPU has this many.
const SAMPLES: u32 = 4;

const POINTS: Stream = Stream {
    stride: size_of::<Vec3>(),
    rate: vk::VertexInputRate::VERTEX,
    attributes: &[(Format::R32G32B32_SFLOAT, 0)],
};
const LINES: Stream = Stream {
    stride: size_of::<[Vec3; 3]>(),
    rate: vk::VertexInputRate::INSTANCE,
    attributes: &[(Format::R32G32B32_SFLOAT, 0), (Format::R32G32B32_SFLOAT, 12), (Format::R32G32B32_SFLOAT, 24)],
};

/// Every pipeline is made with the canvas, so that no frame waits for a shader.
pub struct RenderTargets {
    pub(super) color: Image,
    pub(super) depth: Image,
    /// By [`Program`], then by [`Coverage`].
    surfaces: Vec<[Pipeline; 3]>,
    pub(super) sky: Pipeline,
    pub(super) vignette: Pipeline,
    pub(super) lines: Pipeline,
    pub(super) pane: Pipeline,
    pub(super) hidden_area: Pipeline,
}

impl RenderTargets {
    pub(super) fn new(gpu: &Arc<Gpu>, layout: &Layout, shape: ImageShape) -> Result<Self> {
        let (color, depth) = images(gpu, shape)?;
        let target =
            Attachments { color: Some(shape.format), depth: DEPTH_FORMAT, samples: SAMPLES, layers: shape.layers };
        let pipeline = |vertex, fragment, streams: &[Stream], coverage| {
            Pipeline::graphics(gpu, layout, target, &Graphics { vertex, fragment, streams, coverage })
        };
        let programs = [
            (shader!("surface_vertex"), shader!("physical_fragment")),
            (shader!("surface_vertex"), shader!("unlit_fragment")),
            (shader!("surface_vertex"), shader!("toon_fragment")),
            (shader!("outline_vertex"), shader!("outline_fragment")),
        ];
        let surfaces = programs.into_iter().map(|(vertex, fragment)| {
            let with = |coverage| pipeline(vertex, Some(fragment), &mesh::STREAMS, coverage);
            Ok([with(Coverage::Opaque)?, with(Coverage::Masked)?, with(Coverage::Blended)?])
        });
        Ok(Self {
            color,
            depth,
            surfaces: surfaces.collect::<Result<_>>()?,
            sky: pipeline(shader!("ray_vertex"), Some(shader!("sky_fragment")), &[], Coverage::Opaque)?,
            vignette: pipeline(shader!("ray_vertex"), Some(shader!("vignette_fragment")), &[], Coverage::Blended)?,
            lines: pipeline(shader!("line_vertex"), Some(shader!("line_fragment")), &[LINES], Coverage::Opaque)?,
            pane: pipeline(shader!("pane_vertex"), None, &[POINTS], Coverage::Opaque)?,
            hidden_area: pipeline(shader!("hidden_area_vertex"), None, &[POINTS], Coverage::Opaque)?,
        })
    }

    pub(super) fn resize(&mut self, gpu: &Arc<Gpu>, size: UVec2) -> Result<()> {
        (self.color, self.depth) = images(gpu, ImageShape { size, ..self.color.shape })?;
        Ok(())
    }

    pub(super) fn surface(&self, program: Program, coverage: Coverage) -> &Pipeline {
        &self.surfaces[program as usize][coverage as usize]
    }
}

fn images(gpu: &Arc<Gpu>, shape: ImageShape) -> Result<(Image, Image)> {
    let color = ImageShape { samples: SAMPLES, ..shape };
    let depth = ImageShape { format: DEPTH_FORMAT, ..color };
    Ok((
        Image::new(gpu, "the picture", color, Use::COLOR_ATTACHMENT | Use::TRANSIENT_ATTACHMENT)?,
        Image::new(gpu, "the picture's depth", depth, Use::DEPTH_STENCIL_ATTACHMENT | Use::TRANSIENT_ATTACHMENT)?,
    ))
}
