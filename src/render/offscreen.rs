//! Draws into images of our own rather than a headset's, to be copied to the window or read back for a file.

use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk;
use glam::UVec2;
use image::{Rgba, RgbaImage};

use super::{RenderTargets, Renderer, Shot, View, Viewer};
use crate::gpu::{
    CommandRecorder, FragmentQuery, FrameQueue, Gpu, GpuImage, ImageShape, ImageUsage, NativeVulkan, Timings,
};
use crate::render_scene::RenderScene;

/// Multisampled render targets, and the image that they resolve into.
///
/// Each frame calls [`Self::prepare`], passes [`Self::shot`] to the renderer, and then calls [`Self::finish`].
pub struct OffscreenTarget {
    targets: RenderTargets,
    /// The resolved picture, in 8-bit sRGB, with a layer for each view.
    pub picture: GpuImage,
}

impl OffscreenTarget {
    pub fn new(renderer: &Renderer, size: UVec2, view_count: u32, samples: u32) -> Result<Self> {
        let shape = ImageShape { layers: view_count, ..ImageShape::flat(vk::Format::R8G8B8A8_SRGB, size) };
        Ok(Self { targets: renderer.create_targets(shape, samples)?, picture: create_picture(&renderer.gpu, shape)? })
    }

    /// Recreates the images if `size` has changed, and makes the picture ready to be drawn into.
    pub fn prepare(&mut self, commands: &mut CommandRecorder, size: UVec2) -> Result<()> {
        if size != self.picture.shape.size {
            let shape = ImageShape { size, ..self.picture.shape };
            self.targets.resize(commands.gpu(), shape)?;
            self.picture = create_picture(commands.gpu(), shape)?;
        }
        commands.discard(&self.picture, ImageUsage::CopySource, ImageUsage::Color);
        Ok(())
    }

    /// Returns a shot that fills the whole picture.
    pub fn shot<'a>(&'a self, name: &'static str, views: &'a [View], viewer: Viewer) -> Shot<'a> {
        Shot {
            name,
            views,
            viewer,
            hidden_area: &[],
            targets: &self.targets,
            color: &self.picture,
            depth: None,
            size: self.picture.shape.size,
        }
    }

    /// Makes the drawn picture ready to be copied from, and returns it.
    pub fn finish(&self, commands: &mut CommandRecorder) -> &GpuImage {
        commands.transition(&self.picture, ImageUsage::Color, ImageUsage::CopySource);
        &self.picture
    }
}

fn create_picture(gpu: &Arc<Gpu>, shape: ImageShape) -> Result<GpuImage> {
    GpuImage::new(gpu, "the picture", shape, vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC)
}

/// A renderer with a GPU of its own, for drawing with no window or headset.
pub struct OffscreenRenderer {
    pub(super) renderer: Renderer,
    /// The target for `n` views is at index `n - 1`, and is created when first needed.
    targets_by_view_count: [Option<OffscreenTarget>; 2],
    samples: u32,
    frames: FrameQueue,
}

/// What one frame asks of a GPU.
pub struct FrameCounts {
    pub draw_calls: usize,
    /// The fragments of materials and of the sky that pass the depth test, in all the views.
    pub fragments: u64,
    /// The runs of their shaders, as the driver counts them.
    pub shader_invocations: u64,
}

impl OffscreenRenderer {
    /// `samples` is the number of samples in each pixel, for multisampling.
    pub fn new(samples: u32) -> Result<Self> {
        let gpu = Gpu::new(&NativeVulkan, None)?;
        Ok(Self {
            renderer: Renderer::new(&gpu)?,
            targets_by_view_count: [None, None],
            samples,
            frames: FrameQueue::new(&gpu)?,
        })
    }

    /// Draws one view, or two side by side, each of `size` pixels, and reads the result back.
    ///
    /// The result is opaque unless `viewer` is a cutout, in which case its alpha is straight rather than premultiplied.
    pub fn picture(&mut self, scene: &RenderScene, views: &[View], viewer: Viewer, size: UVec2) -> Result<RgbaImage> {
        let views_per_pass = if self.gpu().adapter.multiview_is_reliable() { 2 } else { 1 };
        // The bytes hold all the rows of the first view, and then all the rows of the second.
        let mut bytes = Vec::new();
        for pass_views in views.chunks(views_per_pass) {
            self.draw(scene, pass_views, viewer, size)?;
            if let Some(target) = &self.targets_by_view_count[pass_views.len() - 1] {
                bytes.append(&mut self.frames.download(&target.picture)?);
            }
        }
        let (texels, _) = bytes.as_chunks::<4>();
        Ok(RgbaImage::from_fn(size.x * views.len() as u32, size.y, |x, y| {
            let view = x / size.x;
            let row = (view * size.y + y) as usize;
            let column = (x % size.x) as usize;
            let [red, green, blue, alpha] = texels[row * size.x as usize + column];
            match viewer {
                Viewer::Cutout(_) => Rgba(unpremultiply([red, green, blue, alpha])),
                Viewer::Wearer | Viewer::Onlooker => Rgba([red, green, blue, u8::MAX]),
            }
        }))
    }

    /// Draws all the views in one pass, as for a headset, waits for the GPU, and returns how long each pass took.
    pub fn time(&mut self, scene: &RenderScene, views: &[View], viewer: Viewer, size: UVec2) -> Result<&Timings> {
        self.draw(scene, views, viewer, size)?;
        self.frames.wait_for_all()?;
        Ok(self.frames.timings())
    }

    /// Counts the work of drawing all the views in one pass.
    pub fn count(&mut self, scene: &RenderScene, views: &[View], viewer: Viewer, size: UVec2) -> Result<FrameCounts> {
        let mut fragments = 0;
        let mut shader_invocations = 0;
        for view in views.chunks(1) {
            self.draw(scene, view, viewer, size)?;
            let target = self.targets_by_view_count[0].as_mut().context("nothing was drawn")?;
            let samples_per_pixel = u64::from(target.targets.depth.shape.samples);
            let mut count = |query| {
                self.frames.count_fragments(query, |commands| {
                    target.prepare(commands, size)?;
                    self.renderer.draw_again(commands, scene, target.shot("picture", view, viewer))?;
                    target.finish(commands);
                    Ok(())
                })
            };
            fragments += count(FragmentQuery::PassedSamples)? / samples_per_pixel;
            shader_invocations += count(FragmentQuery::ShaderInvocations)?;
        }
        Ok(FrameCounts { draw_calls: self.draw(scene, views, viewer, size)?, fragments, shader_invocations })
    }

    /// Returns the bytes of GPU memory that drawing the last scene for two eyes of `size` takes, the eyes' picture
    /// included.
    pub fn memory_for_eyes(&mut self, size: UVec2) -> Result<u64> {
        self.targets_by_view_count = [None, None];
        // What has been dropped is freed once the next frame has finished.
        self.frames.submit(|_| Ok(()))?;
        self.frames.wait_for_all()?;
        let _eyes = OffscreenTarget::new(&self.renderer, size, 2, self.samples)?;
        Ok(self.gpu().allocated_bytes())
    }

    /// Submits a frame that draws one or two `views` into the target for that number of views. Returns the number of
    /// its draw calls.
    fn draw(&mut self, scene: &RenderScene, views: &[View], viewer: Viewer, size: UVec2) -> Result<usize> {
        let target = match &mut self.targets_by_view_count[views.len() - 1] {
            Some(target) => target,
            empty => empty.insert(OffscreenTarget::new(&self.renderer, size, views.len() as u32, self.samples)?),
        };
        self.frames.submit(|commands| {
            target.prepare(commands, size)?;
            self.renderer.draw(commands, scene, target.shot("picture", views, viewer))?;
            target.finish(commands);
            Ok(commands.draw_calls)
        })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.renderer.gpu
    }
}

/// Converts an sRGB texel from premultiplied to straight alpha. The GPU multiplied in linear light, so the division is
/// in linear light too.
fn unpremultiply(texel: [u8; 4]) -> [u8; 4] {
    let [red, green, blue, alpha] = texel;
    if alpha == 0 || alpha == u8::MAX {
        return texel;
    }
    let divide_by_alpha = |channel: u8| {
        let premultiplied = decode_srgb(f32::from(channel) / 255.0);
        let straight = premultiplied * 255.0 / f32::from(alpha);
        (encode_srgb(straight) * 255.0).round() as u8
    };
    [divide_by_alpha(red), divide_by_alpha(green), divide_by_alpha(blue), alpha]
}

/// The standard sRGB transfer function, from an encoded value to linear light.
fn decode_srgb(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// The inverse of [`decode_srgb`].
fn encode_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(2.4_f32.recip()) - 0.055 }
}
