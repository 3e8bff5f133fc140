//! Ownership of Vulkan handles and memory, with destruction put off until the GPU has finished with them.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk::{self, Handle};
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::Gpu;

pub trait Object: Handle + Copy {
    /// # Safety
    /// `raw` must be a live object of this type, made by `gpu`, that nothing uses any more.
    unsafe fn destroy(gpu: &Gpu, raw: u64);
}

macro_rules! objects {
    ($($kind:ident => $table:ident.$destroy:ident,)*) => {$(
        impl Object for vk::$kind {
            unsafe fn destroy(gpu: &Gpu, raw: u64) {
                // SAFETY: the caller's promise is all that Vulkan asks.
                unsafe { gpu.$table.$destroy(Self::from_raw(raw), None) }
            }
        }
    )*};
}

objects! {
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
    SwapchainKHR => swapchains.destroy_swapchain,
}

pub struct Owned<T: Object> {
    pub raw: T,
    gpu: Arc<Gpu>,
}

impl<T: Object> Owned<T> {
    /// Takes the result of a call that creates an object.
    pub fn new(gpu: &Arc<Gpu>, name: &str, created: Result<T, vk::Result>) -> Result<Self> {
        let raw = created.with_context(|| format!("the GPU cannot create {name}"))?;
        gpu.name(raw, name);
        gpu.deletion_queue().alive += 1;
        Ok(Self { raw, gpu: gpu.clone() })
    }
}

impl<T: Object> Drop for Owned<T> {
    fn drop(&mut self) {
        self.gpu.deletion_queue().defer(Remains::Object(self.raw.as_raw(), T::destroy));
    }
}

pub struct Memory {
    pub allocation: Allocation,
    gpu: Arc<Gpu>,
}

impl Memory {
    pub fn new(
        gpu: &Arc<Gpu>,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Self> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let wanted = AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let allocation =
            gpu.allocator().allocate(&wanted).with_context(|| format!("the GPU has no room for {name}"))?;
        gpu.deletion_queue().alive += 1;
        Ok(Self { allocation, gpu: gpu.clone() })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.gpu.deletion_queue().defer(Remains::Memory(std::mem::take(&mut self.allocation)));
    }
}

enum Remains {
    Object(u64, unsafe fn(&Gpu, u64)),
    Memory(Allocation),
}

/// What has been dropped, each with the last frame that might use it.
#[derive(Default)]
pub struct DeletionQueue {
    /// The frame that is being recorded, or else the next.
    pub frame: u64,
    /// Created and not yet destroyed.
    pub alive: usize,
    remains: VecDeque<(u64, Remains)>,
}

impl DeletionQueue {
    fn defer(&mut self, remains: Remains) {
        self.remains.push_back((self.frame, remains));
    }

    /// # Safety
    /// `gpu` must own this graveyard and have finished every frame up to and including `finished`.
    pub unsafe fn destroy_up_to(&mut self, finished: u64, gpu: &Gpu) {
        while let Some((_, remains)) = self.remains.pop_front_if(|(frame, _)| *frame <= finished) {
            self.alive -= 1;
            match remains {
                // SAFETY: its owner has gone, and so has every frame that was recorded while it lived.
                Remains::Object(raw, destroy) => unsafe { destroy(gpu, raw) },
                Remains::Memory(allocation) => drop(gpu.allocator().free(allocation)),
            }
        }
    }
}
