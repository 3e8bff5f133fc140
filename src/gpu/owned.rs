//! Owners of Vulkan handles and memory, and the deletion queue that destroys both once the GPU has finished with them.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk::{self, Handle};
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::Gpu;

/// A type of Vulkan handle that [`Owned`] knows how to destroy.
pub trait VulkanObject: Handle + Copy {
    /// # Safety
    /// `raw` must be a live object of this type, made by `gpu`, that nothing uses any more.
    unsafe fn destroy(gpu: &Gpu, raw: u64);
}

/// Implements [`VulkanObject`] from lines of the form `handle type => field of Gpu.function that destroys the handle`.
macro_rules! vulkan_objects {
    ($($handle:ident => $functions:ident.$destroy:ident,)*) => {$(
        impl VulkanObject for vk::$handle {
            unsafe fn destroy(gpu: &Gpu, raw: u64) {
                // SAFETY: the caller guarantees that the object is live and unused, which is all that Vulkan requires.
                unsafe { gpu.$functions.$destroy(Self::from_raw(raw), None) }
            }
        }
    )*};
}

vulkan_objects! {
    Buffer => device.destroy_buffer,
    CommandPool => device.destroy_command_pool,
    DescriptorSetLayout => device.destroy_descriptor_set_layout,
    Fence => device.destroy_fence,
    Image => device.destroy_image,
    ImageView => device.destroy_image_view,
    Pipeline => device.destroy_pipeline,
    PipelineLayout => device.destroy_pipeline_layout,
    QueryPool => device.destroy_query_pool,
    Sampler => device.destroy_sampler,
    Semaphore => device.destroy_semaphore,
    ShaderModule => device.destroy_shader_module,
    SwapchainKHR => swapchain_ext.destroy_swapchain,
}

/// A Vulkan handle that joins the [`DeletionQueue`] when dropped.
pub struct Owned<T: VulkanObject> {
    pub raw: T,
    gpu: Arc<Gpu>,
}

impl<T: VulkanObject> Owned<T> {
    /// Takes ownership of the result of a `vkCreate…` call. `name` labels the object in errors and in debuggers.
    pub fn new(gpu: &Arc<Gpu>, name: &str, created: Result<T, vk::Result>) -> Result<Self> {
        let raw = created.with_context(|| format!("the GPU cannot create {name}"))?;
        gpu.set_debug_name(raw, name);
        gpu.deletion_queue().live_count += 1;
        Ok(Self { raw, gpu: gpu.clone() })
    }
}

impl<T: VulkanObject> Drop for Owned<T> {
    fn drop(&mut self) {
        self.gpu.deletion_queue().defer(Garbage::Object { raw: self.raw.as_raw(), destroy: T::destroy });
    }
}

/// An allocation of GPU memory that joins the [`DeletionQueue`] when dropped.
pub struct OwnedMemory {
    pub allocation: Allocation,
    gpu: Arc<Gpu>,
}

impl OwnedMemory {
    /// `linear` is true for a buffer, and false for an image with optimal tiling.
    pub fn new(
        gpu: &Arc<Gpu>,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Self> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let request = AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let allocation =
            gpu.allocator().allocate(&request).with_context(|| format!("the GPU has no room for {name}"))?;
        gpu.deletion_queue().live_count += 1;
        Ok(Self { allocation, gpu: gpu.clone() })
    }
}

impl Drop for OwnedMemory {
    fn drop(&mut self) {
        self.gpu.deletion_queue().defer(Garbage::Memory(std::mem::take(&mut self.allocation)));
    }
}

/// A handle or an allocation whose owner has been dropped.
enum Garbage {
    Object { raw: u64, destroy: unsafe fn(&Gpu, u64) },
    Memory(Allocation),
}

struct PendingDeletion {
    /// The number of the last frame that might use the garbage.
    last_frame: u64,
    garbage: Garbage,
}

/// Holds dropped handles and allocations until the frames that might use them have finished.
#[derive(Default)]
pub struct DeletionQueue {
    /// The number of the frame that is being recorded or, between frames, of the next one.
    pub current_frame: u64,
    /// How many handles and allocations have been created and not yet destroyed. Tests use the count to find leaks.
    pub live_count: usize,
    /// The oldest entry is at the front.
    pending: VecDeque<PendingDeletion>,
}

impl DeletionQueue {
    fn defer(&mut self, garbage: Garbage) {
        self.pending.push_back(PendingDeletion { last_frame: self.current_frame, garbage });
    }

    /// Destroys everything that was dropped during or before `finished_frame`.
    ///
    /// # Safety
    /// `gpu` must own this queue and have finished every frame up to and including `finished_frame`.
    pub unsafe fn destroy_up_to(&mut self, finished_frame: u64, gpu: &Gpu) {
        while let Some(entry) = self.pending.pop_front_if(|entry| entry.last_frame <= finished_frame) {
            self.live_count -= 1;
            match entry.garbage {
                // SAFETY: the object's owner is gone, and every frame recorded while the owner lived has finished.
                Garbage::Object { raw, destroy } => unsafe { destroy(gpu, raw) },
                Garbage::Memory(allocation) => {
                    // Nothing can be done about a failure to free.
                    let _ = gpu.allocator().free(allocation);
                }
            }
        }
    }
}
