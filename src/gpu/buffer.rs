//! GPU buffers, slices of them, and the scratch buffer that holds one frame's uniforms and other short-lived data.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use ash::vk;
use gpu_allocator::MemoryLocation;

use super::Gpu;
use super::owned::{Owned, OwnedMemory};

/// Vulkan allows neither empty buffers nor empty bindings, so anything smaller is padded to this size.
const MIN_BYTES: usize = 4;

/// A buffer that can serve as vertices, indices, uniforms or storage, and as the source or target of a copy.
pub struct Buffer {
    buffer: Owned<vk::Buffer>,
    memory: OwnedMemory,
    /// The length in bytes.
    size: u64,
}

/// A range of bytes in a buffer. A slice is valid for the frame in which it was taken, even if the [`Buffer`] is
/// dropped during that frame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct BufferSlice {
    pub(super) buffer: vk::Buffer,
    pub(super) offset: u64,
    pub(super) size: u64,
}

impl Buffer {
    /// The strictest alignment, in bytes, that Vulkan lets a GPU require of a binding's offset.
    pub const ALIGNMENT: usize = 256;

    /// Creates a buffer of `size` bytes in the GPU's own memory, with undefined contents.
    ///
    /// `name` says what the buffer holds. An error uses it as a plural, as in "a mesh's vertices".
    pub fn new(gpu: &Arc<Gpu>, name: &str, size: usize) -> Result<Self> {
        let limit = gpu.adapter.properties.limits.max_storage_buffer_range as usize;
        ensure!(size <= limit, "{name} need {} MB, and this GPU allows {} MB", size >> 20, limit >> 20);
        Self::with_location(gpu, name, size, MemoryLocation::GpuOnly)
    }

    /// Creates a buffer of `size` bytes in the given kind of memory, with undefined contents.
    pub(super) fn with_location(gpu: &Arc<Gpu>, name: &str, size: usize, location: MemoryLocation) -> Result<Self> {
        let usage = vk::BufferUsageFlags::VERTEX_BUFFER
            | vk::BufferUsageFlags::INDEX_BUFFER
            | vk::BufferUsageFlags::UNIFORM_BUFFER
            | vk::BufferUsageFlags::STORAGE_BUFFER
            | vk::BufferUsageFlags::TRANSFER_SRC
            | vk::BufferUsageFlags::TRANSFER_DST;
        let size = size.max(MIN_BYTES) as u64;
        let info = vk::BufferCreateInfo::default().size(size).usage(usage);
        // SAFETY: the buffer is new, and is bound once, to memory that meets its requirements.
        unsafe {
            let buffer = Owned::new(gpu, name, gpu.device.create_buffer(&info, None))?;
            let requirements = gpu.device.get_buffer_memory_requirements(buffer.raw);
            let memory = OwnedMemory::new(gpu, name, requirements, location, true)?;
            gpu.device.bind_buffer_memory(buffer.raw, memory.allocation.memory(), memory.allocation.offset())?;
            Ok(Self { buffer, memory, size })
        }
    }

    pub fn whole(&self) -> BufferSlice {
        BufferSlice { buffer: self.buffer.raw, offset: 0, size: self.size }
    }

    /// Returns `size` bytes starting at `offset`. Panics if they run past the end of the buffer.
    pub fn slice(&self, offset: usize, size: usize) -> BufferSlice {
        assert!((offset + size) as u64 <= self.size);
        BufferSlice { buffer: self.buffer.raw, offset: offset as u64, size: size as u64 }
    }

    /// Returns the buffer's contents. Fails unless the buffer is in memory that the CPU can map.
    pub(super) fn mapped_bytes(&mut self) -> Result<&mut [u8]> {
        let mapped = self.memory.allocation.mapped_slice_mut().context("a buffer is not mapped")?;
        Ok(&mut mapped[..self.size as usize])
    }
}

/// A bump allocator over a buffer that the CPU fills and one frame reads. The buffer grows to fit the busiest frame,
/// after which nothing more is allocated.
pub struct ScratchBuffer {
    buffer: Buffer,
    used_bytes: usize,
}

/// Space handed out by a [`ScratchBuffer`].
pub struct ScratchSpace<'a> {
    /// The space as commands refer to it.
    pub slice: BufferSlice,
    /// The same space, for the CPU to write to.
    pub bytes: &'a mut [u8],
}

impl ScratchBuffer {
    pub fn new(gpu: &Arc<Gpu>, size: usize) -> Result<Self> {
        let buffer = Buffer::with_location(gpu, "a frame's scratch space", size, MemoryLocation::CpuToGpu)?;
        Ok(Self { buffer, used_bytes: 0 })
    }

    /// Frees all the space. The frame that last read the buffer must have finished.
    pub fn clear(&mut self) {
        self.used_bytes = 0;
    }

    /// Hands out the next `size` bytes, aligned for any kind of binding.
    pub fn allocate(&mut self, gpu: &Arc<Gpu>, size: usize) -> Result<ScratchSpace<'_>> {
        let padded_size = size.max(1).next_multiple_of(Buffer::ALIGNMENT);
        if self.used_bytes + padded_size > self.buffer.size as usize {
            // Earlier slices stay valid, because the deletion queue keeps the old buffer until this frame finishes.
            *self = Self::new(gpu, 2 * (self.used_bytes + padded_size))?;
        }
        let offset = self.used_bytes;
        self.used_bytes += padded_size;
        Ok(ScratchSpace {
            slice: self.buffer.slice(offset, size.max(MIN_BYTES)),
            bytes: &mut self.buffer.mapped_bytes()?[offset..offset + size],
        })
    }
}
