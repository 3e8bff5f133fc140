//! Pictures that are drawn into an image of our own, for a window or a file.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use glam::UVec2;
use image::RgbaImage;

use super::{Canvas, Renderer, Shot, View, Viewer};
use crate::content::Content;
use crate::gpu::{Commands, Frames, Gpu, Image, ImageShape, Native, Timings, Usage};

/// A canvas, and the image that it resolves into.
pub struct Easel {
    canvas: Canvas,
    pub picture: Image,
}

impl Easel {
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

/// Takes pictures with no window or headset.
pub struct Offscreen {
    renderer: Renderer,
    /// For one view and for two, made when first needed.
    easels: [Option<Easel>; 2],
    frames: Frames,
}

impl Offscreen {
    pub fn new() -> Result<Self> {
        let gpu = Gpu::new(&Native, None)?;
        Ok(Self { renderer: Renderer::new(&gpu)?, easels: [None, None], frames: Frames::new(&gpu)? })
    }

    /// One view, or two side by side, each of `size` pixels.
    pub fn picture(&mut self, content: &Content, views: &[View], viewer: Viewer, size: UVec2) -> Result<RgbaImage> {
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
            let [red, green, blue, _] = texels[row * size.x as usize + (x % size.x) as usize];
            [red, green, blue, u8::MAX].into()
        }))
    }

    /// Draws all the views in one pass, as for a headset, and waits for it.
    pub fn time(&mut self, content: &Content, views: &[View], viewer: Viewer, size: UVec2) -> Result<&Timings> {
        self.draw(content, views, viewer, size)?;
        self.frames.finish()?;
        Ok(self.frames.timings())
    }

    fn draw(&mut self, content: &Content, views: &[View], viewer: Viewer, size: UVec2) -> Result<()> {
        let easel = match &mut self.easels[views.len() - 1] {
            Some(easel) => easel,
            empty => empty.insert(Easel::new(&self.renderer, size, views.len() as u32)?),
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
