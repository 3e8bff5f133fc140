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
    /// How much has been recorded so far.
    copied_bytes: u64,
}

struct StagedImage {
    /// A staging buffer for each mip level that was supplied, starting with the largest.
    levels: Vec<Buffer>,
    target: Arc<GpuImage>,
    /// How many rows of the largest level have been recorded so far.
    copied_rows: u32,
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
        self.buffers.push(StagedBuffer { staging, target: target.clone(), copied_bytes: 0 });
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
        self.images.push(StagedImage { levels, target: target.clone(), copied_rows: 0 });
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
    /// A large buffer or image is copied in pieces, over several calls.
    pub fn record_within_budget(&mut self, commands: &mut CommandRecorder, budget_bytes: u64) -> u64 {
        let mut copied_bytes = 0;
        while copied_bytes < budget_bytes
            && let Some(buffer) = self.buffers.last_mut()
        {
            copied_bytes += buffer.record(commands, budget_bytes - copied_bytes);
            self.buffers.pop_if(|buffer| buffer.copied_bytes == buffer.target.whole().size);
        }
        commands.buffer_copy_barrier();
        while copied_bytes < budget_bytes
            && let Some(image) = self.images.last_mut()
        {
            copied_bytes += image.record_rows(commands, budget_bytes - copied_bytes);
            if let Some(image) = self.images.pop_if(|image| image.copied_rows == image.target.shape.size.y) {
                image.finish(commands);
            }
        }
        copied_bytes
    }

    /// Whether every copy has been recorded.
    pub fn is_done(&self) -> bool {
        self.buffers.is_empty() && self.images.is_empty()
    }
}

impl StagedBuffer {
    /// Records the copy of the next `budget_bytes` or fewer, and returns how many.
    fn record(&mut self, commands: &mut CommandRecorder, budget_bytes: u64) -> u64 {
        let source = self.staging.whole();
        let target = self.target.whole();
        let size = budget_bytes.min(target.size - self.copied_bytes);
        let region = vk::BufferCopy { src_offset: self.copied_bytes, dst_offset: self.copied_bytes, size };
        // SAFETY: the two buffers have the same size, and the deletion queue keeps both until the frame is done.
        unsafe { commands.device().cmd_copy_buffer(commands.raw, source.buffer, target.buffer, &[region]) };
        self.copied_bytes += size;
        size
    }
}

impl StagedImage {
    /// Records the copy of as many more rows of the largest level as fit in `budget_bytes`, but at least one. Returns
    /// their size in bytes.
    fn record_rows(&mut self, commands: &mut CommandRecorder, budget_bytes: u64) -> u64 {
        let shape = self.target.shape;
        if self.copied_rows == 0 {
            // The image is new, so there is no earlier use to wait for. This only gives it the layout for copying.
            commands.discard(&self.target, ImageUsage::CopyTarget, ImageUsage::CopyTarget);
        }
        // A row counts once for all the layers of a cube map, or all the slices of a volume.
        let row_bytes = self.levels[0].whole().size / u64::from(shape.size.y);
        let rows = (budget_bytes / row_bytes).clamp(1, (shape.size.y - self.copied_rows).into()) as u32;
        let region = vk::BufferImageCopy::default()
            .buffer_offset(u64::from(self.copied_rows) * row_bytes / u64::from(shape.layers * shape.depth))
            .buffer_image_height(shape.size.y)
            .image_subresource(shape.layers_at(0))
            .image_offset(vk::Offset3D { x: 0, y: self.copied_rows as i32, z: 0 })
            .image_extent(shape.extent_at(0).height(rows));
        self.copy(commands, &self.levels[0], region);
        self.copied_rows += rows;
        u64::from(rows) * row_bytes
    }

    /// Records the filling of the smaller mip levels, and leaves the image ready to sample.
    fn finish(&self, commands: &mut CommandRecorder) {
        let image = &self.target;
        let shape = image.shape;
        for level in 0..shape.levels {
            match self.levels.get(level as usize) {
                Some(_) if level == 0 => {}
                Some(staging) => {
                    let region = vk::BufferImageCopy::default()
                        .image_subresource(shape.layers_at(level))
                        .image_extent(shape.extent_at(level));
                    self.copy(commands, staging, region);
                }
                None => commands.blit(BlitRegion::whole_level(image, level - 1), BlitRegion::whole_level(image, level)),
            }
            // The finished level becomes a copy source, so that the next level can be shrunk from it.
            let range = shape.whole_range().base_mip_level(level).level_count(1);
            commands.image_barrier(image, range, ImageUsage::CopyTarget, ImageUsage::CopySource, ImageContents::Keep);
        }
        commands.transition(image, ImageUsage::CopySource, ImageUsage::Sampled);
    }

    fn copy(&self, commands: &mut CommandRecorder, staging: &Buffer, region: vk::BufferImageCopy) {
        let layout = ImageUsage::CopyTarget.layout();
        // SAFETY: the buffer holds the whole level, and the deletion queue keeps it and the image until the frame is
        // done.
        unsafe {
            commands.device().cmd_copy_buffer_to_image(
                commands.raw,
                staging.whole().buffer,
                self.target.raw,
                layout,
                &[region],
            )
        };
    }
}
