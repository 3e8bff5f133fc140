//! Pictures that are drawn into an image of our own, for a window or a file.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use glam::UVec2;
use image::RgbaImage;

use super::{RenderTargets, Renderer, Shot, View, Viewer};
use crate::gpu::{Commands, Frames, Gpu, Image, ImageShape, Native, Timings, Usage};
use crate::render_scene::RenderScene;

/// A canvas, and the image that it resolves into.
pub struct OffscreenTarget {
    canvas: RenderTargets,
    pub picture: Image,
}

impl OffscreenTarget {
    pub fn new(renderer: &Renderer, size: UVec2, views: u32) -> Result<Self> {
        let shape = ImageShape { layers: views, ..ImageShape::flat(vk::Format::R8G8B8A8_SRGB, size) };
        Ok(Self { canvas: renderer.canvas(shape)?, picture: picture(&renderer.gpu, shape)? })
    }

    /// Gets the picture ready for this frame's shot, at `size`.
    pub fn prepare(&mut self, commands: &mut Commands, size: UVec2) -> Result<()> {
        if size != self.picture.shape.size {
            self.canvas.resize(commands.gpu(), size)?;
            self.picture = picture(commands.gpu(), ImageShape { size, ..self.picture.shape })?;
        }
        commands.discard(&self.picture, Usage::CopySource, Usage::Color);
        Ok(())
    }

    pub fn shot<'a>(&'a self, name: &'static str, views: &'a [View], viewer: Viewer) -> Shot<'a> {
        Shot {
            name,
            views,
            viewer,
            hidden_area: &[],
            canvas: &self.canvas,
            color: &self.picture,
            depth: None,
            size: self.picture.shape.size,
        }
    }

    /// The drawn picture, as a copy source.
    pub fn finish(&self, commands: &mut Commands) -> &Image {
        commands.transition(&self.picture, Usage::Color, Usage::CopySource);
        &self.picture
    }
}

fn picture(gpu: &Arc<Gpu>, shape: ImageShape) -> Result<Image> {
    Image::new(gpu, "the picture", shape, vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC)
}

/// Undoes the multiplying of a colour by its alpha, which happened in linear light.
fn straighten(texel: [u8; 4]) -> [u8; 4] {
    let alpha @ 1..=254 = texel[3] else { return texel };
    let [red, green, blue, _] = texel.map(|part| {
        let encoded = f32::from(part) / 255.0;
        let dimmed = if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) };
        let light = dimmed * 255.0 / f32::from(alpha);
        let encoded = if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(2.4_f32.recip()) - 0.055 };
        (encoded * 255.0).round() as u8
    });
    [red, green, blue, alpha]
}

/// Takes pictures with no window or headset.
pub struct Offscreen {
    renderer: Renderer,
    /// For one view and for two, made when first needed.
    easels: [Option<OffscreenTarget>; 2],
    frames: Frames,
}

impl Offscreen {
    pub fn new() -> Result<Self> {
        let gpu = Gpu::new(&Native, None)?;
        Ok(Self { renderer: Renderer::new(&gpu)?, easels: [None, None], frames: Frames::new(&gpu)? })
    }

    /// One view, or two side by side, each of `size` pixels. Only a cutout has alpha, which is straight.
    pub fn picture(&mut self, content: &RenderScene, views: &[View], viewer: Viewer, size: UVec2) -> Result<RgbaImage> {
        let mut bytes = Vec::new();
        for views in views.chunks(if self.renderer.gpu.adapter.multiview_is_sound() { 2 } else { 1 }) {
            self.draw(content, views, viewer, size)?;
            if let Some(easel) = &self.easels[views.len() - 1] {
                bytes.append(&mut self.frames.download(&easel.picture)?);
            }
        }
        let texels = bytes.as_chunks().0;
        Ok(RgbaImage::from_fn(size.x * views.len() as u32, size.y, |x, y| {
            let row = (x / size.x * size.y + y) as usize;
            let texel @ [red, green, blue, _] = texels[row * size.x as usize + (x % size.x) as usize];
            if matches!(viewer, Viewer::Cutout(_)) { straighten(texel) } else { [red, green, blue, u8::MAX] }.into()
        }))
    }

    /// Draws all the views in one pass, as for a headset, and waits for it.
    pub fn time(&mut self, content: &RenderScene, views: &[View], viewer: Viewer, size: UVec2) -> Result<&Timings> {
        self.draw(content, views, viewer, size)?;
        self.frames.finish()?;
        Ok(self.frames.timings())
    }

    fn draw(&mut self, content: &RenderScene, views: &[View], viewer: Viewer, size: UVec2) -> Result<()> {
        let easel = match &mut self.easels[views.len() - 1] {
            Some(easel) => easel,
            empty => empty.insert(OffscreenTarget::new(&self.renderer, size, views.len() as u32)?),
        };
        self.frames.submit(|commands| {
            easel.prepare(commands, size)?;
            self.renderer.draw(commands, content, [easel.shot("picture", views, viewer)].into_iter())?;
            easel.finish(commands);
            Ok(())
        })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.renderer.gpu
    }
}
