//! Recording a render pass. Depth is reversed throughout: 1 is near and 0 is far.
//!
//! Each `unsafe` block here only records commands. That is sound because a `Pass` exists only while its pass is open,
//! and names only objects that outlive the frame.

use std::ops::Range;

use anyhow::Result;
use ash::vk;
use bytemuck::Pod;
use glam::{UVec2, Vec4};

use super::pipeline::view_mask;
use super::{Commands, Image, ImageShape, Layout, Pipeline, Resource, Span, Usage};

/// In pixels, from the top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub min: UVec2,
    pub max: UVec2,
}

impl Rect {
    pub fn whole(size: UVec2) -> Self {
        Self { min: UVec2::ZERO, max: size }
    }

    /// What is left round a `hole` in it, in up to four pieces.
    pub fn around(self, hole: Option<Self>) -> impl Iterator<Item = Self> {
        let hole = hole.unwrap_or(Self { min: self.max, max: self.max });
        let rect = |left, top, right, bottom| Self { min: UVec2::new(left, top), max: UVec2::new(right, bottom) };
        let pieces = [
            rect(self.min.x, self.min.y, self.max.x, hole.min.y),
            rect(self.min.x, hole.min.y, hole.min.x, hole.max.y),
            rect(hole.max.x, hole.min.y, self.max.x, hole.max.y),
            rect(self.min.x, hole.max.y, self.max.x, self.max.y),
        ];
        pieces.into_iter().filter(|piece| piece.min.cmplt(piece.max).all())
    }

    fn raw(self) -> vk::Rect2D {
        let size = self.max - self.min;
        vk::Rect2D {
            offset: vk::Offset2D { x: self.min.x as i32, y: self.min.y as i32 },
            extent: vk::Extent2D { width: size.x, height: size.y },
        }
    }
}

/// An image that a pass clears to zero and draws into. If it is multisampled, only what is resolved is kept.
#[derive(Clone, Copy)]
pub struct Attachment<'a> {
    pub image: &'a Image,
    pub resolve: Option<&'a Image>,
}

impl Attachment<'_> {
    fn info(self, usage: Usage, resolve_mode: vk::ResolveModeFlags) -> vk::RenderingAttachmentInfo<'static> {
        let (layout, keep) = (usage.state().0, self.image.shape.samples == 1);
        let info = vk::RenderingAttachmentInfo::default()
            .image_view(self.image.view.raw)
            .image_layout(layout)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .store_op(if keep { vk::AttachmentStoreOp::STORE } else { vk::AttachmentStoreOp::DONT_CARE });
        self.resolve.map_or(info, |target| {
            info.resolve_mode(resolve_mode).resolve_image_view(target.view.raw).resolve_image_layout(layout)
        })
    }
}

/// What drawing does with the depth buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Depth {
    TestAndWrite,
    Test,
    /// Tests as if everything lay at this depth.
    TestAt(f32),
    /// Writes this depth, whatever was there.
    Overwrite(f32),
}

pub struct Pass<'a, 'b> {
    commands: &'a mut Commands<'b>,
    layout: &'a Layout,
    size: UVec2,
    pipeline: vk::Pipeline,
    depth: Option<Depth>,
}

impl<'b> Commands<'b> {
    /// Every layer of the attachments is drawn at once, over `size` from their corner. The pass ends when it is dropped.
    pub fn pass<'a>(
        &'a mut self,
        layout: &'a Layout,
        color: Option<Attachment>,
        depth: Attachment,
        size: UVec2,
    ) -> Pass<'a, 'b> {
        let color = color.map(|color| color.info(Usage::Color, vk::ResolveModeFlags::AVERAGE));
        self.begin(layout, color, depth.info(Usage::Depth, vk::ResolveModeFlags::SAMPLE_ZERO), depth.image.shape, size)
    }

    /// A pass with no depth, which draws over what `image` holds.
    pub fn pass_over<'a>(&'a mut self, layout: &'a Layout, image: &Image, size: UVec2) -> Pass<'a, 'b> {
        let color = Attachment { image, resolve: None }.info(Usage::Color, vk::ResolveModeFlags::NONE);
        self.begin(layout, Some(color.load_op(vk::AttachmentLoadOp::LOAD)), Default::default(), image.shape, size)
    }

    fn begin<'a>(
        &'a mut self,
        layout: &'a Layout,
        color: Option<vk::RenderingAttachmentInfo>,
        depth: vk::RenderingAttachmentInfo,
        shape: ImageShape,
        size: UVec2,
    ) -> Pass<'a, 'b> {
        let size = size.clamp(UVec2::ONE, shape.size);

        let info = vk::RenderingInfo::default()
            .render_area(Rect::whole(size).raw())
            .layer_count(1)
            .view_mask(view_mask(shape.layers))
            .color_attachments(color.as_slice())
            .depth_attachment(&depth);
        // SAFETY: no pass is open, since one would hold this borrow.
        unsafe { self.device().cmd_begin_rendering(self.raw, &info) };
        let mut pass = Pass { commands: self, layout, size, pipeline: vk::Pipeline::null(), depth: None };
        pass.scissor(Rect::whole(size));
        pass
    }
}

impl Pass<'_, '_> {
    fn recorder(&self) -> (&ash::Device, vk::CommandBuffer) {
        (self.commands.device(), self.commands.raw)
    }

    /// Puts `items` where this frame can read them.
    pub fn write<T: Pod>(&mut self, items: impl ExactSizeIterator<Item = T>) -> Result<Span> {
        self.commands.write(items)
    }

    pub fn bind(&mut self, first: usize, resources: &[Resource]) {
        self.commands.bind(self.layout, first, resources);
    }

    pub fn constants(&mut self, constants: &impl Pod) {
        let ((device, raw), layout) = (self.recorder(), self.layout);
        // SAFETY: see the top of the file.
        unsafe { device.cmd_push_constants(raw, layout.layout.raw, layout.stages, 0, bytemuck::bytes_of(constants)) };
    }

    pub fn scissor(&mut self, rect: Rect) {
        let (device, raw) = self.recorder();
        // SAFETY: see the top of the file.
        unsafe { device.cmd_set_scissor(raw, 0, &[rect.raw()]) };
    }

    pub fn clear_color(&mut self, rect: Rect, color: Vec4) {
        let color = vk::ClearColorValue { float32: color.into() };
        self.clear(rect, vk::ImageAspectFlags::COLOR, vk::ClearValue { color });
    }

    pub fn clear_depth(&mut self, rect: Rect, depth: f32) {
        let depth_stencil = vk::ClearDepthStencilValue { depth, stencil: 0 };
        self.clear(rect, vk::ImageAspectFlags::DEPTH, vk::ClearValue { depth_stencil });
    }

    fn clear(&mut self, rect: Rect, aspect_mask: vk::ImageAspectFlags, clear_value: vk::ClearValue) {
        let what = vk::ClearAttachment { aspect_mask, color_attachment: 0, clear_value };
        let place = vk::ClearRect { rect: rect.raw(), base_array_layer: 0, layer_count: 1 };
        let (device, raw) = self.recorder();
        // SAFETY: see the top of the file.
        unsafe { device.cmd_clear_attachments(raw, &[what], &[place]) };
    }

    /// Sets how the next draws go. Front faces are anticlockwise, unless `mirrored`.
    pub fn state(&mut self, pipeline: &Pipeline, depth: Depth, cull: vk::CullModeFlags, mirrored: bool) {
        let new_pipeline = std::mem::replace(&mut self.pipeline, pipeline.0.raw) != pipeline.0.raw;
        if self.depth.replace(depth) != Some(depth) {
            self.depth(depth);
        }
        let front = if mirrored { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE };
        let (device, raw) = self.recorder();
        // SAFETY: see the top of the file.
        unsafe {
            if new_pipeline {
                device.cmd_bind_pipeline(raw, vk::PipelineBindPoint::GRAPHICS, pipeline.0.raw);
            }
            device.cmd_set_cull_mode(raw, cull);
            device.cmd_set_front_face(raw, front);
        }
    }

    fn depth(&mut self, depth: Depth) {
        let nearer = vk::CompareOp::GREATER_OR_EQUAL;
        let (test, write, min_depth, max_depth) = match depth {
            Depth::TestAndWrite => (nearer, true, 0.0, 1.0),
            Depth::Test => (nearer, false, 0.0, 1.0),
            Depth::TestAt(depth) => (nearer, false, depth, depth),
            Depth::Overwrite(depth) => (vk::CompareOp::ALWAYS, true, depth, depth),
        };
        let [width, height] = self.size.as_vec2().to_array();
        let (device, raw) = self.recorder();
        // SAFETY: see the top of the file.
        unsafe {
            device.cmd_set_viewport(raw, 0, &[vk::Viewport { x: 0.0, y: 0.0, width, height, min_depth, max_depth }]);
            device.cmd_set_depth_compare_op(raw, test);
            device.cmd_set_depth_write_enable(raw, write);
        }
    }

    pub fn vertices<const N: usize>(&mut self, streams: [Span; N]) {
        let (device, raw) = self.recorder();
        let (buffers, offsets) = (streams.map(|span| span.buffer), streams.map(|span| span.offset));
        // SAFETY: see the top of the file.
        unsafe { device.cmd_bind_vertex_buffers(raw, 0, &buffers, &offsets) };
    }

    pub fn draw(&mut self, vertices: usize, instances: usize) {
        let (device, raw) = self.recorder();
        // SAFETY: see the top of the file.
        unsafe { device.cmd_draw(raw, vertices as u32, instances as u32, 0, 0) };
    }

    /// Draws `range` of the 32-bit `indices`.
    pub fn draw_indexed(&mut self, indices: Span, range: Range<u32>) {
        let (device, raw) = self.recorder();
        // SAFETY: see the top of the file.
        unsafe {
            device.cmd_bind_index_buffer(raw, indices.buffer, indices.offset, vk::IndexType::UINT32);
            device.cmd_draw_indexed(raw, range.end - range.start, 1, range.start, 0, 0);
        }
    }
}

impl Drop for Pass<'_, '_> {
    fn drop(&mut self) {
        let (device, raw) = self.recorder();
        // SAFETY: the pass is open.
        unsafe { device.cmd_end_rendering(raw) };
    }
}
