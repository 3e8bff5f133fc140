//! Recording a frame: barriers, copies and compute work.
//!
//! Each `unsafe` block here records one command. That is sound because a `Commands` exists only while its buffer is
//! recording, is borrowed by any pass that is open, and names only objects that outlive the frame.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, AccessFlags2 as Access, PipelineStageFlags2 as Stage};
use bytemuck::Pod;

use super::frames::{Handshake, Slot};
use super::{Gpu, Image, Layout, Pipeline, Rect, Sampler, Span, Usage};

const MOST_BINDINGS_AT_ONCE: usize = 16;

pub struct Commands<'a> {
    pub(super) gpu: &'a Arc<Gpu>,
    pub(super) raw: vk::CommandBuffer,
    pub(super) slot: &'a mut Slot,
    pub(super) handshake: Handshake,
}

/// What a shader's binding holds.
#[derive(Clone, Copy)]
pub enum Resource<'a> {
    Buffer(Span),
    Image(&'a Image),
    Sampler(&'a Sampler),
}

impl Commands<'_> {
    pub fn gpu(&self) -> &Arc<Gpu> {
        self.gpu
    }

    pub(super) fn device(&self) -> &ash::Device {
        &self.gpu.device
    }

    /// Puts `items` where this frame can read them.
    pub fn write<T: Pod>(&mut self, items: impl ExactSizeIterator<Item = T>) -> Result<Span> {
        let (span, bytes) = self.slot.scratch.take(self.gpu, items.len() * size_of::<T>())?;
        for (place, item) in bytes.chunks_exact_mut(size_of::<T>()).zip(items) {
            place.copy_from_slice(bytemuck::bytes_of(&item));
        }
        Ok(span)
    }

    /// Times all that was recorded since the last call.
    pub fn end_of(&mut self, pass: &'static str) {
        // SAFETY: see the top of the file.
        unsafe { self.slot.timer.stamp(self.gpu, self.raw, pass) };
    }

    pub fn transition(&mut self, image: &Image, from: Usage, to: Usage) {
        self.image_barrier(image, image.shape.range(), from, to, true);
    }

    /// Like [`Self::transition`], but the contents are lost, so the image may also be new.
    pub fn discard(&mut self, image: &Image, from: Usage, to: Usage) {
        self.image_barrier(image, image.shape.range(), from, to, false);
    }

    pub(super) fn image_barrier(
        &mut self,
        image: &Image,
        range: vk::ImageSubresourceRange,
        from: Usage,
        to: Usage,
        keep: bool,
    ) {
        let ((old_layout, src_stage_mask, src_access_mask), (new_layout, dst_stage_mask, dst_access_mask)) =
            (from.state(), to.state());
        let barriers = [vk::ImageMemoryBarrier2 {
            src_stage_mask,
            src_access_mask,
            dst_stage_mask,
            dst_access_mask,
            old_layout: if keep { old_layout } else { vk::ImageLayout::UNDEFINED },
            new_layout,
            image: image.raw,
            subresource_range: range,
            ..Default::default()
        }];
        self.barrier(&vk::DependencyInfo::default().image_memory_barriers(&barriers));
    }

    /// Later commands, and the CPU, see what copies have written to buffers.
    pub(super) fn publish_buffers(&mut self) {
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(Stage::ALL_TRANSFER)
            .src_access_mask(Access::TRANSFER_WRITE)
            .dst_stage_mask(Stage::ALL_COMMANDS | Stage::HOST)
            .dst_access_mask(Access::MEMORY_READ | Access::HOST_READ)];
        self.barrier(&vk::DependencyInfo::default().memory_barriers(&barriers));
    }

    /// Compute work and vertex fetches after this wait for those before it.
    pub fn vertex_barrier(&mut self) {
        let stages = Stage::COMPUTE_SHADER | Stage::VERTEX_INPUT;
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(stages)
            .src_access_mask(Access::SHADER_WRITE)
            .dst_stage_mask(stages)
            .dst_access_mask(Access::SHADER_READ | Access::SHADER_WRITE | Access::VERTEX_ATTRIBUTE_READ)];
        self.barrier(&vk::DependencyInfo::default().memory_barriers(&barriers));
    }

    fn barrier(&mut self, dependency: &vk::DependencyInfo) {
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_pipeline_barrier2(self.raw, dependency) };
    }

    /// Stretches part of one level of a copy source's first layer over the same of a copy target.
    pub(super) fn blit(&mut self, from: (&Image, u32, Rect), to: (&Image, u32, Rect)) {
        let corners = |rect: Rect| {
            [(rect.min, 0), (rect.max, 1)].map(|(at, z)| vk::Offset3D { x: at.x as i32, y: at.y as i32, z })
        };
        let regions = [vk::ImageBlit {
            src_subresource: from.0.shape.layers_at(from.1).layer_count(1),
            src_offsets: corners(from.2),
            dst_subresource: to.0.shape.layers_at(to.1).layer_count(1),
            dst_offsets: corners(to.2),
        }];
        let (source, target) = (Usage::CopySource.state().0, Usage::CopyTarget.state().0);
        // SAFETY: see the top of the file.
        unsafe {
            self.device().cmd_blit_image(self.raw, from.0.raw, source, to.0.raw, target, &regions, vk::Filter::LINEAR);
        }
    }

    /// Runs `groups` workgroups, with `resources` from binding 0 on.
    pub fn dispatch(&mut self, layout: &Layout, pipeline: &Pipeline, resources: &[Resource], groups: u32) {
        self.bind(layout, 0, resources);
        // SAFETY: see the top of the file.
        unsafe {
            self.device().cmd_bind_pipeline(self.raw, vk::PipelineBindPoint::COMPUTE, pipeline.0.raw);
            self.device().cmd_dispatch(self.raw, groups, 1, 1);
        }
    }

    pub(super) fn bind(&mut self, layout: &Layout, first: usize, resources: &[Resource]) {
        let mut infos =
            [(vk::DescriptorBufferInfo::default(), vk::DescriptorImageInfo::default()); MOST_BINDINGS_AT_ONCE];
        let mut writes = [vk::WriteDescriptorSet::default(); MOST_BINDINGS_AT_ONCE];
        for (binding, ((resource, (buffer, image)), write)) in
            (first..).zip(resources.iter().zip(&mut infos).zip(&mut writes))
        {
            match resource {
                Resource::Buffer(span) => *buffer = buffer.buffer(span.buffer).offset(span.offset).range(span.size),
                Resource::Image(sampled) => {
                    *image = image.image_view(sampled.view.raw).image_layout(Usage::Sampled.state().0);
                }
                Resource::Sampler(sampler) => image.sampler = sampler.0.raw,
            }
            *write = (write.dst_binding(binding as u32).descriptor_type(layout.bindings[binding]))
                .buffer_info(std::slice::from_ref(buffer))
                .image_info(std::slice::from_ref(image));
        }
        let writes = &writes[..resources.len()];
        // SAFETY: see the top of the file.
        unsafe {
            self.gpu.push_descriptors.cmd_push_descriptor_set(self.raw, layout.point, layout.layout.raw, 0, writes)
        };
    }
}
