//! Copies a picture from the GPU to memory that the CPU can read.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use gpu_allocator::MemoryLocation;

use super::{Buffer, CommandRecorder, Gpu, GpuImage, ImageShape, ImageUsage};

const BYTES_PER_TEXEL: usize = 4;

/// Room for one picture with four bytes in each texel.
pub struct Readback {
    pub shape: ImageShape,
    buffer: Buffer,
}

impl Readback {
    pub fn new(gpu: &Arc<Gpu>, shape: ImageShape) -> Result<Self> {
        let size = shape.size.as_usizevec2().element_product() * shape.layers as usize * BYTES_PER_TEXEL;
        Ok(Self { shape, buffer: Buffer::with_location(gpu, "a picture", size, MemoryLocation::GpuToCpu)? })
    }

    /// Records a copy of `image`, which must have this readback's shape and the usage `CopySource`.
    pub fn record_copy(&self, commands: &mut CommandRecorder, image: &GpuImage) {
        assert_eq!(image.shape, self.shape);
        let region = vk::BufferImageCopy::default()
            .image_subresource(self.shape.layers_at(0))
            .image_extent(self.shape.extent_at(0));
        let layout = ImageUsage::CopySource.layout();
        let target = self.buffer.whole().buffer;
        // SAFETY: the buffer has room for the image, and the deletion queue keeps both until the frame is done.
        unsafe { commands.device().cmd_copy_image_to_buffer(commands.raw, image.raw, layout, target, &[region]) };
        commands.buffer_copy_barrier();
    }

    /// The texels, layer after layer. The frame that copied them must have finished.
    pub fn bytes(&mut self) -> Result<&[u8]> {
        Ok(self.buffer.mapped_bytes()?)
    }
}
