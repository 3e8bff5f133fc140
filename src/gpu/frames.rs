//! The queue, and the two frames that are in flight on it.

use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk;
use gpu_allocator::MemoryLocation;

use super::buffer::Scratch;
use super::owned::Owned;
use super::timer::Timer;
use super::{Buffer, Commands, Gpu, Image, Timings};

pub const IN_FLIGHT: usize = 2;
const LOST: &str = "the GPU stopped responding; start again, and update the graphics driver if it keeps happening";

/// The one user of a [`Gpu`]'s queue.
pub struct Frames {
    pub(super) gpu: Arc<Gpu>,
    pub(super) queue: vk::Queue,
    slots: [Slot; IN_FLIGHT],
    timings: Timings,
}

/// What one frame holds until it has finished.
pub(super) struct Slot {
    pool: Owned<vk::CommandPool>,
    commands: vk::CommandBuffer,
    fence: Owned<vk::Fence>,
    /// The number of the frame that will signal the fence.
    running: Option<u64>,
    pub scratch: Scratch,
    pub timer: Timer,
}

/// What a frame that draws to a window waits for, and signals.
pub(super) type Handshake = Option<[vk::Semaphore; 2]>;

impl Frames {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        // SAFETY: the device was made with this queue.
        let queue = unsafe { gpu.device.get_device_queue(gpu.adapter.queue_family, 0) };
        Ok(Self { gpu: gpu.clone(), queue, slots: [Slot::new(gpu)?, Slot::new(gpu)?], timings: Timings::default() })
    }

    /// Of the latest frame that is known to have finished.
    pub fn timings(&self) -> &Timings {
        &self.timings
    }

    /// Waits for the frame before last, has `record` fill the next, and submits it.
    pub fn submit<T>(&mut self, record: impl FnOnce(&mut Commands) -> Result<T>) -> Result<T> {
        let gpu = &self.gpu;
        let frame = gpu.deletion_queue().frame;
        let slot = &mut self.slots[frame as usize % IN_FLIGHT];
        slot.finish(gpu, &mut self.timings)?;
        let raw = slot.commands;
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the slot's last frame has finished.
        unsafe {
            gpu.device.reset_command_pool(slot.pool.raw, vk::CommandPoolResetFlags::empty())?;
            gpu.device.begin_command_buffer(raw, &once)?;
            slot.timer.restart(gpu, raw);
        }
        slot.scratch.clear();

        let mut commands = Commands { gpu, raw, slot, handshake: None };
        let result = record(&mut commands)?;

        let at_copy = |semaphore| {
            vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(vk::PipelineStageFlags2::ALL_TRANSFER)
        };
        let semaphores = commands.handshake.map(|pair| pair.map(at_copy));
        let (waits, signals) = semaphores.as_ref().map_or((&[][..], &[][..]), |pair| pair.split_at(1));
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(raw)];
        let batch = vk::SubmitInfo2::default()
            .wait_semaphore_infos(waits)
            .command_buffer_infos(&buffers)
            .signal_semaphore_infos(signals);
        // SAFETY: `&mut self` is the right to the queue, and the graveyard keeps what the commands use.
        unsafe {
            gpu.device.end_command_buffer(raw)?;
            gpu.device.queue_submit2(self.queue, &[batch], slot.fence.raw).context(LOST)?;
        }
        slot.running = Some(frame);
        gpu.deletion_queue().frame += 1;
        Ok(result)
    }

    /// Waits for every frame. For the end of a run, and for pictures; never part of a live frame.
    pub fn finish(&mut self) -> Result<()> {
        let oldest = self.gpu.deletion_queue().frame as usize;
        (oldest..oldest + IN_FLIGHT).try_for_each(|at| self.slots[at % IN_FLIGHT].finish(&self.gpu, &mut self.timings))
    }

    /// The texels of an image of four bytes a texel, layer after layer. It must be a copy source.
    pub fn download(&mut self, image: &Image) -> Result<Vec<u8>> {
        let shape = image.shape;
        let size = shape.size.as_usizevec2().element_product() * shape.layers as usize * 4;
        let mut buffer = Buffer::located(&self.gpu, "a picture", size, MemoryLocation::GpuToCpu)?;
        self.submit(|commands| {
            let whole =
                vk::BufferImageCopy::default().image_subresource(shape.layers_at(0)).image_extent(shape.extent_at(0));
            let (layout, to) = (vk::ImageLayout::TRANSFER_SRC_OPTIMAL, buffer.all().buffer);
            // SAFETY: the buffer has room for the image, and both outlive the frame.
            unsafe { commands.device().cmd_copy_image_to_buffer(commands.raw, image.raw, layout, to, &[whole]) };
            commands.publish_buffers();
            Ok(())
        })?;
        self.finish()?;
        Ok(buffer.bytes()?.to_vec())
    }
}

impl Drop for Frames {
    fn drop(&mut self) {
        // SAFETY: `&mut self` is the right to the queue. If the device is lost, nothing is running on it.
        let _ = unsafe { self.gpu.device.queue_wait_idle(self.queue) };
    }
}

impl Slot {
    fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let transient = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(gpu.adapter.queue_family);
        // SAFETY: the pool is new, and frees its one command buffer with itself.
        let (pool, commands, fence) = unsafe {
            let pool = Owned::new(gpu, "a frame's commands", gpu.device.create_command_pool(&transient, None))?;
            let one = vk::CommandBufferAllocateInfo::default().command_pool(pool.raw).command_buffer_count(1);
            let fence = Owned::new(gpu, "a frame's fence", gpu.device.create_fence(&Default::default(), None))?;
            (pool, gpu.device.allocate_command_buffers(&one)?[0], fence)
        };
        gpu.name(commands, "a frame's commands");
        Ok(Self { pool, commands, fence, running: None, scratch: Scratch::new(gpu, 1 << 18)?, timer: Timer::new(gpu)? })
    }

    fn finish(&mut self, gpu: &Gpu, timings: &mut Timings) -> Result<()> {
        let Some(frame) = self.running.take() else { return Ok(()) };
        // SAFETY: the fence was submitted with `frame`, and signals only when all earlier frames have finished too.
        unsafe {
            gpu.device.wait_for_fences(&[self.fence.raw], true, u64::MAX).context(LOST)?;
            gpu.device.reset_fences(&[self.fence.raw])?;
            gpu.deletion_queue().destroy_up_to(frame, gpu);
        }
        self.timer.read(gpu, timings);
        Ok(())
    }
}
