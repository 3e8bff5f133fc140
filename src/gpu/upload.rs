//! Uploads buffers and textures through staging buffers.
//!
//! Any thread can create the resources and stage their data. The copies are recorded afterwards, in a frame's
//! command buffer, so nothing ever waits for the GPU. A staging buffer can be dropped as soon as its copy is recorded,
//! because the deletion queue frees nothing until the GPU has finished that frame.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;

use super::commands::{BlitRegion, ImageContents};
use super::{Buffer, CommandRecorder, Gpu, GpuImage, ImageShape, ImageUsage};

/// A batch of copies that have been staged but not yet recorded. A buffer or an image must not be used until the copy
/// that fills it has been recorded.
pub struct Upload {
    gpu: Arc<Gpu>,
    buffers: Vec<StagedBuffer>,
    images: Vec<StagedImage>,
}

struct StagedBuffer {
    staging: Buffer,
    target: Arc<Buffer>,
}

struct StagedImage {
    /// A staging buffer for each mip level that was supplied, starting with the largest.
    levels: Vec<Buffer>,
    target: Arc<GpuImage>,
}

impl Upload {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        Self { gpu: gpu.clone(), buffers: Vec::new(), images: Vec::new() }
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }

    /// Creates a buffer in the GPU's own memory, and stages `data` to fill it.
    pub fn buffer<T: Pod>(&mut self, name: &str, data: &[T]) -> Result<Arc<Buffer>> {
        let target = Arc::new(Buffer::new(&self.gpu, name, size_of_val(data))?);
        let staging = self.stage(bytemuck::cast_slice(data))?;
        self.buffers.push(StagedBuffer { staging, target: target.clone() });
        Ok(target)
    }

    /// Creates an image for shaders to sample, and stages its texels.
    ///
    /// `levels` holds the texels of one or more mip levels, starting with the largest. The GPU generates the rest.
    pub fn texture(&mut self, name: &str, shape: ImageShape, levels: &[&[u8]]) -> Result<Arc<GpuImage>> {
        let usage =
            vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
        let target = Arc::new(GpuImage::new(&self.gpu, name, shape, usage)?);
        let levels = levels.iter().map(|level| self.stage(level)).collect::<Result<_>>()?;
        self.images.push(StagedImage { levels, target: target.clone() });
        Ok(target)
    }

    /// Copies `bytes` into a new staging buffer.
    fn stage(&self, bytes: &[u8]) -> Result<Buffer> {
        let mut staging = Buffer::with_location(&self.gpu, "staged data", bytes.len(), MemoryLocation::CpuToGpu)?;
        staging.mapped_bytes()?[..bytes.len()].copy_from_slice(bytes);
        Ok(staging)
    }

    /// Records all the remaining copies. Whatever `commands` records afterwards may use the buffers and textures.
    pub fn record(mut self, commands: &mut CommandRecorder) {
        self.record_within_budget(commands, u64::MAX);
    }

    /// Records copies until they reach `budget_bytes` or none is left, and returns how many bytes they copy.
    ///
    /// A buffer or an image is never split, so the last copy may overshoot the budget.
    pub fn record_within_budget(&mut self, commands: &mut CommandRecorder, budget_bytes: u64) -> u64 {
        let mut copied_bytes = 0;
        while copied_bytes < budget_bytes
            && let Some(buffer) = self.buffers.pop()
        {
            copied_bytes += buffer.record(commands);
        }
        commands.buffer_copy_barrier();
        while copied_bytes < budget_bytes
            && let Some(image) = self.images.pop()
        {
            copied_bytes += image.record(commands);
        }
        copied_bytes
    }

    /// Whether every copy has been recorded.
    pub fn is_done(&self) -> bool {
        self.buffers.is_empty() && self.images.is_empty()
    }
}

impl StagedBuffer {
    /// Records the copy, and returns its size in bytes.
    fn record(&self, commands: &mut CommandRecorder) -> u64 {
        let source = self.staging.whole();
        let target = self.target.whole();
        let region = vk::BufferCopy::default().size(target.size);
        // SAFETY: the two buffers have the same size, and the deletion queue keeps both until the frame is done.
        unsafe { commands.device().cmd_copy_buffer(commands.raw, source.buffer, target.buffer, &[region]) };
        target.size
    }
}

impl StagedImage {
    /// Records the filling of every mip level, leaves the image ready to sample, and returns the staged size in bytes.
    fn record(&self, commands: &mut CommandRecorder) -> u64 {
        let image = &self.target;
        let shape = image.shape;
        // The image is new, so there is no earlier use to wait for. This only gives it the layout for copying.
        commands.discard(image, ImageUsage::CopyTarget, ImageUsage::CopyTarget);
        for level in 0..shape.levels {
            if let Some(staging) = self.levels.get(level as usize) {
                let region = vk::BufferImageCopy::default()
                    .image_subresource(shape.layers_at(level))
                    .image_extent(shape.extent_at(level));
                let source = staging.whole().buffer;
                let layout = ImageUsage::CopyTarget.layout();
                // SAFETY: the buffer holds the whole level, and the deletion queue keeps it and the image until the
                // frame is done.
                unsafe {
                    commands.device().cmd_copy_buffer_to_image(commands.raw, source, image.raw, layout, &[region]);
                }
            } else {
                commands.blit(BlitRegion::whole_level(image, level - 1), BlitRegion::whole_level(image, level));
            }
            // The finished level becomes a copy source, so that the next level can be shrunk from it.
            let range = shape.whole_range().base_mip_level(level).level_count(1);
            commands.image_barrier(image, range, ImageUsage::CopyTarget, ImageUsage::CopySource, ImageContents::Keep);
        }
        commands.transition(image, ImageUsage::CopySource, ImageUsage::Sampled);
        self.levels.iter().map(|level| level.whole().size).sum()
    }
}
