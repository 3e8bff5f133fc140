//! Buffers, and a frame's scratch space.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use ash::vk;
use gpu_allocator::MemoryLocation;

use super::Gpu;
use super::owned::{Memory, Owned};

/// Serves as vertices, indices, uniforms, storage, or either end of a copy.
pub struct Buffer {
    buffer: Owned<vk::Buffer>,
    memory: Memory,
    size: u64,
}

/// Some bytes of a buffer. Good for the frame in which it was taken, even if the buffer is dropped meanwhile.
#[derive(Clone, Copy)]
pub struct Span {
    pub(super) buffer: vk::Buffer,
    pub(super) offset: u64,
    pub(super) size: u64,
}

impl Buffer {
    /// The strictest alignment that any GPU asks of a binding.
    pub const ALIGNMENT: usize = 256;

    /// In the GPU's own memory, with undefined contents.
    pub fn new(gpu: &Arc<Gpu>, name: &str, size: usize) -> Result<Self> {
        let limit = gpu.adapter.properties.limits.max_storage_buffer_range as usize;
        ensure!(size <= limit, "{name} need {} MB, and this GPU allows {} MB", size >> 20, limit >> 20);
        Self::located(gpu, name, size, MemoryLocation::GpuOnly)
    }

    pub(super) fn located(gpu: &Arc<Gpu>, name: &str, size: usize, location: MemoryLocation) -> Result<Self> {
        use vk::BufferUsageFlags as Use;
        let reads = Use::VERTEX_BUFFER | Use::INDEX_BUFFER | Use::UNIFORM_BUFFER | Use::STORAGE_BUFFER;
        // Vulkan has no empty buffers.
        let size = size.max(4) as u64;
        let info = vk::BufferCreateInfo::default().size(size).usage(reads | Use::TRANSFER_SRC | Use::TRANSFER_DST);
        // SAFETY: the buffer is new, and is bound once, to memory that meets its requirements.
        unsafe {
            let buffer = Owned::new(gpu, name, gpu.device.create_buffer(&info, None))?;
            let memory = Memory::new(gpu, name, gpu.device.get_buffer_memory_requirements(buffer.raw), location, true)?;
            gpu.device.bind_buffer_memory(buffer.raw, memory.allocation.memory(), memory.allocation.offset())?;
            Ok(Self { buffer, memory, size })
        }
    }

    pub fn all(&self) -> Span {
        Span { buffer: self.buffer.raw, offset: 0, size: self.size }
    }

    pub fn span(&self, offset: usize, size: usize) -> Span {
        assert!((offset + size) as u64 <= self.size);
        Span { buffer: self.buffer.raw, offset: offset as u64, size: size as u64 }
    }

    pub(super) fn bytes(&mut self) -> Result<&mut [u8]> {
        let mapped = self.memory.allocation.mapped_slice_mut().context("a buffer is not mapped")?;
        Ok(&mut mapped[..self.size as usize])
    }
}

/// Memory that the CPU fills and one frame reads. It grows to fit the busiest frame and then allocates no more.
pub struct Scratch {
    buffer: Buffer,
    used: usize,
}

impl Scratch {
    pub fn new(gpu: &Arc<Gpu>, size: usize) -> Result<Self> {
        Ok(Self { buffer: Buffer::located(gpu, "a frame's scratch space", size, MemoryLocation::CpuToGpu)?, used: 0 })
    }

    pub fn clear(&mut self) {
        self.used = 0;
    }

    /// The next `size` bytes, as the GPU and the CPU know them.
    pub fn take(&mut self, gpu: &Arc<Gpu>, size: usize) -> Result<(Span, &mut [u8])> {
        let room = size.max(1).next_multiple_of(Buffer::ALIGNMENT);
        if self.used + room > self.buffer.size as usize {
            *self = Self::new(gpu, 2 * (self.used + room))?;
        }
        let offset = self.used;
        self.used += room;
        Ok((self.buffer.span(offset, size.max(4)), &mut self.buffer.bytes()?[offset..offset + size]))
    }
}
