//! Data on its way to the GPU. Any thread can stage it; a frame then records the copies, and nothing waits.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;

use super::{Buffer, Commands, Gpu, Image, ImageShape, Rect, Usage};

pub struct Upload {
    gpu: Arc<Gpu>,
    buffers: Vec<(Buffer, Arc<Buffer>)>,
    /// With the first levels of each.
    images: Vec<(Vec<Buffer>, Arc<Image>)>,
}

impl Upload {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        Self { gpu: gpu.clone(), buffers: Vec::new(), images: Vec::new() }
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }

    pub fn buffer<T: Pod>(&mut self, name: &str, data: &[T]) -> Result<Arc<Buffer>> {
        let buffer = Arc::new(Buffer::new(&self.gpu, name, size_of_val(data))?);
        self.buffers.push((self.stage(bytemuck::cast_slice(data))?, buffer.clone()));
        Ok(buffer)
    }

    /// An image to sample. `levels` holds the texels of at least its first level; the rest are shrunk from those.
    pub fn texture(&mut self, name: &str, shape: ImageShape, levels: &[&[u8]]) -> Result<Arc<Image>> {
        let usage =
            vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
        let image = Arc::new(Image::new(&self.gpu, name, shape, usage)?);
        let staged = levels.iter().map(|level| self.stage(level)).collect::<Result<_>>()?;
        self.images.push((staged, image.clone()));
        Ok(image)
    }

    fn stage(&self, bytes: &[u8]) -> Result<Buffer> {
        let mut staging = Buffer::located(&self.gpu, "staged data", bytes.len(), MemoryLocation::CpuToGpu)?;
        staging.bytes()?[..bytes.len()].copy_from_slice(bytes);
        Ok(staging)
    }

    /// Whatever `commands` records after this may use the data.
    pub fn record(mut self, commands: &mut Commands) {
        self.record_part(commands, u64::MAX);
    }

    /// Records whole buffers and images until they add up to `bytes`, or none is left. Returns how many there were.
    pub fn record_part(&mut self, commands: &mut Commands, bytes: u64) -> u64 {
        let mut copied = 0;
        while copied < bytes
            && let Some((staging, buffer)) = self.buffers.pop()
        {
            let (from, to) = (staging.all(), buffer.all());
            let whole = vk::BufferCopy::default().size(to.size);
            // SAFETY: the buffers are of one size, and outlive the frame.
            unsafe { commands.device().cmd_copy_buffer(commands.raw, from.buffer, to.buffer, &[whole]) };
            copied += to.size;
        }
        commands.publish_buffers();
        while copied < bytes
            && let Some((levels, image)) = self.images.pop()
        {
            fill(commands, &image, &levels);
            copied += levels.iter().map(|level| level.all().size).sum::<u64>();
        }
        copied
    }

    pub fn is_done(&self) -> bool {
        self.buffers.is_empty() && self.images.is_empty()
    }
}

fn fill(commands: &mut Commands, image: &Image, given: &[Buffer]) {
    let shape = image.shape;
    commands.discard(image, Usage::CopyTarget, Usage::CopyTarget);
    for level in 0..shape.levels {
        if let Some(staging) = given.get(level as usize) {
            let whole = vk::BufferImageCopy::default()
                .image_subresource(shape.layers_at(level))
                .image_extent(shape.extent_at(level));
            let (from, layout) = (staging.all().buffer, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
            // SAFETY: the buffer holds that level, and both outlive the frame.
            unsafe { commands.device().cmd_copy_buffer_to_image(commands.raw, from, image.raw, layout, &[whole]) };
        } else {
            let whole = |level| (image, level, Rect::whole(shape.size_at(level)));
            commands.blit(whole(level - 1), whole(level));
        }
        let range = shape.range().base_mip_level(level).level_count(1);
        commands.image_barrier(image, range, Usage::CopyTarget, Usage::CopySource, true);
    }
    commands.transition(image, Usage::CopySource, Usage::Sampled);
}
