//! Records a render pass, with Vulkan's dynamic rendering. Depth is reversed throughout: 1 is near and 0 is far.
//!
//! Each `unsafe` block here only records commands. Doing so is sound because a [`RenderPass`] exists only while its
//! pass is open, and the deletion queue keeps every object that a command names until the frame has finished.

use std::ops::Range;

use anyhow::Result;
use ash::vk;
use bytemuck::Pod;
use glam::{UVec2, Vec4};

use super::pipeline::view_mask;
use super::{BufferSlice, CommandRecorder, GpuImage, ImageShape, ImageUsage, Pipeline, PipelineLayout, Rect, Resource};

/// An image that a pass draws into. [`CommandRecorder::begin_pass`] first clears the image to zero.
#[derive(Clone, Copy)]
pub struct Attachment<'a> {
    /// If this image is multisampled, its contents are discarded at the end of the pass.
    pub image: &'a GpuImage,
    /// The single-sampled image that a multisampled `image` is resolved into.
    pub resolve: Option<&'a GpuImage>,
}

impl Attachment<'_> {
    fn info(self, usage: ImageUsage, resolve_mode: vk::ResolveModeFlags) -> vk::RenderingAttachmentInfo<'static> {
        let store_op =
            if self.image.shape.samples == 1 { vk::AttachmentStoreOp::STORE } else { vk::AttachmentStoreOp::DONT_CARE };
        let info = vk::RenderingAttachmentInfo::default()
            .image_view(self.image.view.raw)
            .image_layout(usage.layout())
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .store_op(store_op);
        match self.resolve {
            Some(target) => {
                info.resolve_mode(resolve_mode).resolve_image_view(target.view.raw).resolve_image_layout(usage.layout())
            }
            None => info,
        }
    }
}

/// How a draw uses the depth buffer. A fragment passes the test if it is at least as near as the stored depth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DepthMode {
    TestAndWrite,
    /// Tests each fragment, and writes no depth.
    Test,
    /// Tests as if every fragment lay this far through the range of depths, and writes no depth.
    TestAt(f32),
}

/// An open render pass, which ends when it is dropped.
pub struct RenderPass<'pass, 'frame> {
    pub(super) commands: &'pass mut CommandRecorder<'frame>,
    layout: &'pass PipelineLayout,
    /// The size of the viewport, in pixels.
    size: UVec2,
    /// The depths that the far plane and the near plane are mapped to.
    depth_range: Range<f32>,
    // The pipeline and the depth mode that were set last, which are remembered to skip redundant commands.
    current_pipeline: vk::Pipeline,
    current_depth_mode: Option<DepthMode>,
}

impl<'frame> CommandRecorder<'frame> {
    /// Begins a pass that clears its attachments and draws to the `size` pixels at their top left.
    ///
    /// If the attachments have several layers, each draw goes to all of them by multiview.
    pub fn begin_pass<'pass>(
        &'pass mut self,
        layout: &'pass PipelineLayout,
        color: Option<Attachment>,
        depth: Attachment,
        size: UVec2,
    ) -> RenderPass<'pass, 'frame> {
        let color_info = color.map(|color| color.info(ImageUsage::Color, vk::ResolveModeFlags::AVERAGE));
        let depth_info = depth.info(ImageUsage::Depth, vk::ResolveModeFlags::SAMPLE_ZERO);
        self.begin_rendering(layout, color_info, depth_info, depth.image.shape, size)
    }

    /// Begins a pass with no depth attachment, which draws over the existing contents of `image`.
    pub fn begin_pass_over<'pass>(
        &'pass mut self,
        layout: &'pass PipelineLayout,
        image: &GpuImage,
        size: UVec2,
    ) -> RenderPass<'pass, 'frame> {
        let color = Attachment { image, resolve: None };
        let color_info = color.info(ImageUsage::Color, vk::ResolveModeFlags::NONE).load_op(vk::AttachmentLoadOp::LOAD);
        let no_depth = vk::RenderingAttachmentInfo::default();
        self.begin_rendering(layout, Some(color_info), no_depth, image.shape, size)
    }

    fn begin_rendering<'pass>(
        &'pass mut self,
        layout: &'pass PipelineLayout,
        color: Option<vk::RenderingAttachmentInfo>,
        depth: vk::RenderingAttachmentInfo,
        attachment_shape: ImageShape,
        size: UVec2,
    ) -> RenderPass<'pass, 'frame> {
        let size = size.clamp(UVec2::ONE, attachment_shape.size);
        let info = vk::RenderingInfo::default()
            .render_area(Rect::whole(size).to_vulkan())
            // Under multiview, Vulkan ignores the layer count, and takes the layers from the view mask.
            .layer_count(1)
            .view_mask(view_mask(attachment_shape.layers))
            .color_attachments(color.as_slice())
            .depth_attachment(&depth);
        // SAFETY: no other pass is open, because an open pass would be borrowing `self`.
        unsafe { self.device().cmd_begin_rendering(self.raw, &info) };
        let mut pass = RenderPass {
            commands: self,
            layout,
            size,
            depth_range: 0.0..1.0,
            current_pipeline: vk::Pipeline::null(),
            current_depth_mode: None,
        };
        pass.set_scissor(Rect::whole(size));
        pass
    }
}

impl RenderPass<'_, '_> {
    fn device(&self) -> &ash::Device {
        self.commands.device()
    }

    /// Copies `items` into the frame's scratch buffer, and returns the slice that this frame's commands can read.
    pub fn write<T: Pod>(&mut self, items: impl ExactSizeIterator<Item = T>) -> Result<BufferSlice> {
        self.commands.write(items)
    }

    /// Puts `resources` in consecutive bindings, starting at `first_binding`.
    pub fn bind(&mut self, first_binding: usize, resources: &[Resource]) {
        self.commands.bind(self.layout, first_binding, resources);
    }

    pub fn push_constants(&mut self, constants: &impl Pod) {
        let layout = self.layout;
        let bytes = bytemuck::bytes_of(constants);
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_push_constants(self.commands.raw, layout.handle.raw, layout.stages, 0, bytes) };
    }

    pub fn set_scissor(&mut self, rect: Rect) {
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_set_scissor(self.commands.raw, 0, &[rect.to_vulkan()]) };
    }

    pub fn clear_color(&mut self, rect: Rect, color: Vec4) {
        let clear_value = vk::ClearValue { color: vk::ClearColorValue { float32: color.into() } };
        let attachment =
            vk::ClearAttachment { aspect_mask: vk::ImageAspectFlags::COLOR, color_attachment: 0, clear_value };
        // Under multiview, clearing layer 0 clears every view.
        let region = vk::ClearRect { rect: rect.to_vulkan(), base_array_layer: 0, layer_count: 1 };
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_clear_attachments(self.commands.raw, &[attachment], &[region]) };
    }

    /// Maps the far plane and the near plane of the following draws to the ends of `range`.
    pub fn set_depth_range(&mut self, range: Range<f32>) {
        self.depth_range = range;
        self.current_depth_mode = None;
    }

    /// Sets the pipeline and its dynamic state, including the viewport. Call this before the pass's first draw.
    ///
    /// Front faces wind anticlockwise. `mirrored` makes them clockwise, for geometry that has been reflected.
    pub fn set_state(&mut self, pipeline: &Pipeline, depth_mode: DepthMode, cull: vk::CullModeFlags, mirrored: bool) {
        if self.current_depth_mode != Some(depth_mode) {
            self.current_depth_mode = Some(depth_mode);
            self.set_depth_mode(depth_mode);
        }
        let command_buffer = self.commands.raw;
        let pipeline = pipeline.handle.raw;
        if self.current_pipeline != pipeline {
            self.current_pipeline = pipeline;
            // SAFETY: see the top of the file.
            unsafe { self.device().cmd_bind_pipeline(command_buffer, vk::PipelineBindPoint::GRAPHICS, pipeline) };
        }
        let front_face = if mirrored { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE };
        // SAFETY: see the top of the file.
        unsafe {
            self.device().cmd_set_cull_mode(command_buffer, cull);
            self.device().cmd_set_front_face(command_buffer, front_face);
        }
    }

    fn set_depth_mode(&mut self, mode: DepthMode) {
        // Collapsing the viewport's depth range to one value puts every fragment at that depth.
        let Range { start: far, end: near } = self.depth_range;
        let depth_range = match mode {
            DepthMode::TestAndWrite | DepthMode::Test => far..near,
            DepthMode::TestAt(fraction) => {
                let depth = far + (near - far) * fraction;
                depth..depth
            }
        };
        let viewport = vk::Viewport {
            x: 0.0,
            y: 0.0,
            width: self.size.x as f32,
            height: self.size.y as f32,
            min_depth: depth_range.start,
            max_depth: depth_range.end,
        };
        // SAFETY: see the top of the file.
        unsafe {
            self.device().cmd_set_viewport(self.commands.raw, 0, &[viewport]);
            self.device().cmd_set_depth_write_enable(self.commands.raw, mode == DepthMode::TestAndWrite);
        }
    }

    /// Binds a vertex buffer for each of the pipeline's streams.
    pub fn bind_vertex_buffers<const N: usize>(&mut self, streams: [BufferSlice; N]) {
        let buffers = streams.map(|slice| slice.buffer);
        let offsets = streams.map(|slice| slice.offset);
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_bind_vertex_buffers(self.commands.raw, 0, &buffers, &offsets) };
    }

    pub fn draw(&mut self, vertex_count: usize, instance_count: usize) {
        // SAFETY: see the top of the file.
        self.record_draw(|device, commands| unsafe {
            device.cmd_draw(commands, vertex_count as u32, instance_count as u32, 0, 0)
        });
    }

    /// Draws `range` of the 32-bit `indices`, once for each instance.
    pub fn draw_indexed(&mut self, indices: BufferSlice, range: Range<u32>, instance_count: usize) {
        // SAFETY: see the top of the file.
        self.record_draw(|device, commands| unsafe {
            device.cmd_bind_index_buffer(commands, indices.buffer, indices.offset, vk::IndexType::UINT32);
            device.cmd_draw_indexed(commands, range.end - range.start, instance_count as u32, range.start, 0, 0);
        });
    }
}

impl Drop for RenderPass<'_, '_> {
    fn drop(&mut self) {
        // SAFETY: the pass is open.
        unsafe { self.device().cmd_end_rendering(self.commands.raw) };
    }
}
