//! Records the parts of a frame that lie outside render passes: barriers, blits and compute dispatches.
//!
//! Each `unsafe` block here only records commands. Doing so is sound for three reasons. A `CommandRecorder` exists only
//! while its command buffer is recording. An open render pass borrows the recorder, and calls only `write` and `bind`,
//! which are allowed inside a pass. The deletion queue keeps every object that a command names until the frame has
//! finished.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, AccessFlags2 as Access, PipelineStageFlags2 as Stage};
use bytemuck::Pod;

use super::fragment_counter::FragmentQueries;
use super::frames::{FrameSlot, WindowSemaphores};
use super::{BufferSlice, Gpu, GpuImage, GpuSampler, ImageUsage, Pipeline, PipelineLayout, Rect};

/// The most resources that one call to `bind` can take.
const MAX_BINDINGS_AT_ONCE: usize = 21;

/// The command buffer of the frame that is being recorded.
pub struct CommandRecorder<'a> {
    pub(super) gpu: &'a Arc<Gpu>,
    pub(super) raw: vk::CommandBuffer,
    pub(super) slot: &'a mut FrameSlot,
    /// The swapchain sets these if the frame draws to the window.
    pub(super) window_semaphores: Option<WindowSemaphores>,
    /// How many draws have been recorded so far.
    pub draw_calls: usize,
    /// This is set only in a frame whose fragments are counted.
    pub(super) fragment_queries: Option<FragmentQueries>,
}

/// Something to put in one of a shader's bindings.
#[derive(Clone, Copy)]
pub enum Resource<'a> {
    Buffer(BufferSlice),
    Image(&'a GpuImage),
    Sampler(&'a GpuSampler),
}

/// The source or the target of a blit: a rectangle of one mip level of an image's first layer.
pub(super) struct BlitRegion<'a> {
    pub image: &'a GpuImage,
    pub level: u32,
    pub rect: Rect,
}

impl<'a> BlitRegion<'a> {
    pub fn whole_level(image: &'a GpuImage, level: u32) -> Self {
        Self { image, level, rect: Rect::whole(image.shape.size_at(level)) }
    }

    fn subresource(&self) -> vk::ImageSubresourceLayers {
        self.image.shape.layers_at(self.level).layer_count(1)
    }

    fn corners(&self) -> [vk::Offset3D; 2] {
        let Rect { min, max } = self.rect;
        [
            vk::Offset3D { x: min.x as i32, y: min.y as i32, z: 0 },
            vk::Offset3D { x: max.x as i32, y: max.y as i32, z: 1 },
        ]
    }
}

/// Whether an image barrier preserves the image's texels.
pub(super) enum ImageContents {
    Keep,
    Discard,
}

impl CommandRecorder<'_> {
    pub fn gpu(&self) -> &Arc<Gpu> {
        self.gpu
    }

    pub(super) fn device(&self) -> &ash::Device {
        &self.gpu.device
    }

    /// Copies `items` into the frame's scratch buffer, and returns the slice that this frame's commands can read.
    pub fn write<T: Pod>(&mut self, items: impl ExactSizeIterator<Item = T>) -> Result<BufferSlice> {
        let space = self.slot.scratch.allocate(self.gpu, items.len() * size_of::<T>())?;
        for (destination, item) in space.bytes.chunks_exact_mut(size_of::<T>()).zip(items) {
            destination.copy_from_slice(bytemuck::bytes_of(&item));
        }
        Ok(space.slice)
    }

    /// Times everything that was recorded since the previous call, and reports it under the name `pass`.
    pub fn end_timed_pass(&mut self, pass: &'static str) {
        // SAFETY: see the top of the file.
        unsafe { self.slot.timer.write_timestamp(self.gpu, self.raw, pass) };
    }

    /// Records a barrier that moves all of `image` from one use to the next, and keeps its contents.
    pub fn transition(&mut self, image: &GpuImage, from: ImageUsage, to: ImageUsage) {
        self.image_barrier(image, image.shape.whole_range(), from, to, ImageContents::Keep);
    }

    /// Like [`Self::transition`], but discards the contents, so it also works on an image that has never been used.
    ///
    /// The barrier still waits for earlier work with the usage `from`, so it is useful even if `from` equals `to`.
    pub fn discard(&mut self, image: &GpuImage, from: ImageUsage, to: ImageUsage) {
        self.image_barrier(image, image.shape.whole_range(), from, to, ImageContents::Discard);
    }

    /// Records a barrier that moves `range` of `image` from one use to the next.
    pub(super) fn image_barrier(
        &mut self,
        image: &GpuImage,
        range: vk::ImageSubresourceRange,
        from: ImageUsage,
        to: ImageUsage,
        contents: ImageContents,
    ) {
        let barriers = [vk::ImageMemoryBarrier2 {
            src_stage_mask: from.stages(),
            src_access_mask: from.access(),
            dst_stage_mask: to.stages(),
            dst_access_mask: to.access(),
            old_layout: match contents {
                ImageContents::Keep => from.layout(),
                ImageContents::Discard => vk::ImageLayout::UNDEFINED,
            },
            new_layout: to.layout(),
            image: image.raw,
            subresource_range: range,
            ..Default::default()
        }];
        self.barrier(&vk::DependencyInfo::default().image_memory_barriers(&barriers));
    }

    /// Records a barrier that makes earlier copies into buffers visible to later commands and to the CPU.
    pub(super) fn buffer_copy_barrier(&mut self) {
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(Stage::ALL_TRANSFER)
            .src_access_mask(Access::TRANSFER_WRITE)
            .dst_stage_mask(Stage::ALL_COMMANDS | Stage::HOST)
            .dst_access_mask(Access::MEMORY_READ | Access::HOST_READ)];
        self.barrier(&vk::DependencyInfo::default().memory_barriers(&barriers));
    }

    /// Records a barrier that makes later compute and vertex shaders wait for all the earlier ones.
    pub fn vertex_barrier(&mut self) {
        let stages = Stage::COMPUTE_SHADER | Stage::VERTEX_SHADER;
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(stages)
            .src_access_mask(Access::SHADER_WRITE)
            .dst_stage_mask(stages)
            .dst_access_mask(Access::SHADER_READ | Access::SHADER_WRITE)];
        self.barrier(&vk::DependencyInfo::default().memory_barriers(&barriers));
    }

    fn barrier(&mut self, dependency: &vk::DependencyInfo) {
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_pipeline_barrier2(self.raw, dependency) };
    }

    /// Stretches `source_rect` of the first layer of `source` over `target_rect` of `target`, and makes the rest of
    /// `target` black. The usages of the images must be `CopySource` and `CopyTarget`.
    pub fn copy_picture(&mut self, source: &GpuImage, source_rect: Rect, target: &GpuImage, target_rect: Rect) {
        if target_rect != Rect::whole(target.shape.size) {
            let black = vk::ClearColorValue { float32: [0.0, 0.0, 0.0, 1.0] };
            let layout = ImageUsage::CopyTarget.layout();
            // SAFETY: see the top of the file.
            unsafe {
                self.device().cmd_clear_color_image(self.raw, target.raw, layout, &black, &[target.shape.whole_range()])
            };
            self.transition(target, ImageUsage::CopyTarget, ImageUsage::CopyTarget);
        }
        self.blit(
            BlitRegion { image: source, level: 0, rect: source_rect },
            BlitRegion { image: target, level: 0, rect: target_rect },
        );
    }

    /// Stretches `source` over `target`, with linear filtering. Their usages must be `CopySource` and `CopyTarget`.
    pub(super) fn blit(&mut self, source: BlitRegion, target: BlitRegion) {
        let regions = [vk::ImageBlit {
            src_subresource: source.subresource(),
            src_offsets: source.corners(),
            dst_subresource: target.subresource(),
            dst_offsets: target.corners(),
        }];
        // SAFETY: see the top of the file.
        unsafe {
            self.device().cmd_blit_image(
                self.raw,
                source.image.raw,
                ImageUsage::CopySource.layout(),
                target.image.raw,
                ImageUsage::CopyTarget.layout(),
                &regions,
                vk::Filter::LINEAR,
            );
        }
    }

    /// Runs a compute `pipeline` over a row of `workgroups`, with `resources` in bindings 0, 1, 2 and so on.
    pub fn dispatch(&mut self, layout: &PipelineLayout, pipeline: &Pipeline, resources: &[Resource], workgroups: u32) {
        self.bind(layout, 0, resources);
        // SAFETY: see the top of the file.
        unsafe {
            self.device().cmd_bind_pipeline(self.raw, vk::PipelineBindPoint::COMPUTE, pipeline.handle.raw);
            self.device().cmd_dispatch(self.raw, workgroups, 1, 1);
        }
    }

    /// Pushes descriptors for `resources` into consecutive bindings, starting at `first_binding`.
    pub(super) fn bind(&mut self, layout: &PipelineLayout, first_binding: usize, resources: &[Resource]) {
        // The arrays have a fixed size so that binding allocates nothing.
        let mut buffer_infos = [vk::DescriptorBufferInfo::default(); MAX_BINDINGS_AT_ONCE];
        let mut image_infos = [vk::DescriptorImageInfo::default(); MAX_BINDINGS_AT_ONCE];
        for (index, resource) in resources.iter().enumerate() {
            match *resource {
                Resource::Buffer(BufferSlice { buffer, offset, size }) => {
                    buffer_infos[index] = vk::DescriptorBufferInfo { buffer, offset, range: size };
                }
                Resource::Image(image) => {
                    image_infos[index].image_view = image.view.raw;
                    image_infos[index].image_layout = ImageUsage::Sampled.layout();
                }
                Resource::Sampler(sampler) => image_infos[index].sampler = sampler.handle.raw,
            }
        }

        // Each write points to both kinds of info. Vulkan reads only the kind that suits the descriptor's type.
        let mut writes = [vk::WriteDescriptorSet::default(); MAX_BINDINGS_AT_ONCE];
        let writes = &mut writes[..resources.len()];
        for (index, write) in writes.iter_mut().enumerate() {
            let binding = first_binding + index;
            *write = vk::WriteDescriptorSet::default()
                .dst_binding(binding as u32)
                .descriptor_type(layout.bindings[binding])
                .buffer_info(std::slice::from_ref(&buffer_infos[index]))
                .image_info(std::slice::from_ref(&image_infos[index]));
        }
        let push_descriptors = &self.gpu.push_descriptor_ext;
        // SAFETY: see the top of the file.
        unsafe { push_descriptors.cmd_push_descriptor_set(self.raw, layout.bind_point, layout.handle.raw, 0, writes) };
    }
}
