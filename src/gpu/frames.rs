//! Submits frames to the Vulkan queue, with at most two in flight.
//!
//! A frame is one submission, or two if it has a *follow-up*: work that is held back until a headset has its picture.

use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk;

use super::buffer::ScratchBuffer;
use super::owned::Owned;
use super::timer::PassTimer;
use super::{CommandRecorder, Gpu, GpuImage, Readback, Timings};

pub const FRAMES_IN_FLIGHT: usize = 2;
const INITIAL_SCRATCH_BYTES: usize = 256 << 10;
const DEVICE_LOST: &str =
    "the GPU stopped responding; start again, and update the graphics driver if it keeps happening";

/// Records and submits frames.
///
/// Create only one `FrameQueue` for each [`Gpu`]. Nothing enforces this, but the `unsafe` code relies on `&mut
/// FrameQueue` giving sole access to the Vulkan queue.
pub struct FrameQueue {
    pub(super) gpu: Arc<Gpu>,
    pub(super) queue: vk::Queue,
    /// Frame `n` uses pair `n % FRAMES_IN_FLIGHT`: the first slot for itself, and the second for its follow-up.
    slots: [[FrameSlot; 2]; FRAMES_IN_FLIGHT],
    timings: Timings,
}

/// The resources of one submission in flight, which are reused once it has finished.
pub(super) struct FrameSlot {
    command_pool: Owned<vk::CommandPool>,
    command_buffer: vk::CommandBuffer,
    fence: Owned<vk::Fence>,
    /// The number of the frame whose submission will signal `fence`, or `None` if the slot is free.
    frame_in_flight: Option<u64>,
    pub scratch: ScratchBuffer,
    pub timer: PassTimer,
}

/// The semaphores that synchronise a frame with the window's swapchain.
#[derive(Clone, Copy)]
pub(super) struct WindowSemaphores {
    /// The frame waits for this semaphore before copying to the swapchain's image.
    pub image_acquired: vk::Semaphore,
    /// The frame signals this semaphore when the image is ready to present.
    pub image_drawn: vk::Semaphore,
}

impl FrameQueue {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        // SAFETY: the device was created with this queue.
        let queue = unsafe { gpu.device.get_device_queue(gpu.adapter.queue_family, 0) };
        let slot = || FrameSlot::new(gpu);
        let slots = [[slot()?, slot()?], [slot()?, slot()?]];
        Ok(Self { gpu: gpu.clone(), queue, slots, timings: Timings::default() })
    }

    /// Returns the pass timings of the latest frame that is known to have finished.
    pub fn timings(&self) -> &Timings {
        &self.timings
    }

    /// The number of the latest frame that has been submitted.
    pub fn latest_frame(&self) -> u64 {
        self.gpu.deletion_queue().current_frame.saturating_sub(1)
    }

    /// Whether the submitted `frame` and its follow-up are known to have finished.
    pub fn has_finished(&self, frame: u64) -> bool {
        self.slots.as_flattened().iter().all(|slot| slot.frame_in_flight != Some(frame))
    }

    /// Waits for the frame before last to finish, calls `record` to record a new frame, and submits the new frame.
    pub fn submit<T>(&mut self, record: impl FnOnce(&mut CommandRecorder) -> Result<T>) -> Result<T> {
        let frame = self.gpu.deletion_queue().current_frame;
        self.wait_for_slots(frame as usize % FRAMES_IN_FLIGHT)?;
        let result = self.submit_in_slot(frame, 0, record)?;
        self.gpu.deletion_queue().current_frame += 1;
        Ok(result)
    }

    /// Submits the follow-up of the latest frame, which must not have one yet. This never waits.
    pub fn follow_up<T>(&mut self, record: impl FnOnce(&mut CommandRecorder) -> Result<T>) -> Result<T> {
        self.submit_in_slot(self.latest_frame(), 1, record)
    }

    fn submit_in_slot<T>(
        &mut self,
        frame: u64,
        index_in_pair: usize,
        record: impl FnOnce(&mut CommandRecorder) -> Result<T>,
    ) -> Result<T> {
        let gpu = &self.gpu;
        let slot = &mut self.slots[frame as usize % FRAMES_IN_FLIGHT][index_in_pair];
        assert!(slot.frame_in_flight.is_none(), "a frame has only one follow-up");
        let command_buffer = slot.command_buffer;
        let begin_info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the slot's previous frame has finished.
        unsafe {
            gpu.device.reset_command_pool(slot.command_pool.raw, vk::CommandPoolResetFlags::empty())?;
            gpu.device.begin_command_buffer(command_buffer, &begin_info)?;
            slot.timer.restart(gpu, command_buffer);
        }
        slot.scratch.clear();

        let mut commands = CommandRecorder {
            gpu,
            raw: command_buffer,
            slot,
            window_semaphores: None,
            draw_calls: 0,
            fragment_queries: None,
        };
        let result = record(&mut commands)?;

        // A frame first touches the window's image in a blit, so the semaphores apply to the transfer stage.
        let at_transfer = vk::SemaphoreSubmitInfo::default().stage_mask(vk::PipelineStageFlags2::ALL_TRANSFER);
        let wait = commands.window_semaphores.map(|window| at_transfer.semaphore(window.image_acquired));
        let signal = commands.window_semaphores.map(|window| at_transfer.semaphore(window.image_drawn));
        let command_buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(command_buffer)];
        let submit_info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(wait.as_slice())
            .command_buffer_infos(&command_buffers)
            .signal_semaphore_infos(signal.as_slice());
        // SAFETY: `&mut self` gives sole access to the queue, and the deletion queue keeps what the commands use.
        unsafe {
            gpu.device.end_command_buffer(command_buffer)?;
            gpu.device.queue_submit2(self.queue, &[submit_info], slot.fence.raw).context(DEVICE_LOST)?;
        }
        slot.frame_in_flight = Some(frame);
        Ok(result)
    }

    /// Waits for the frame that has a pair of slots, if one has. Then stores the frame's pass times, and destroys the
    /// objects that were dropped during or before the frame.
    fn wait_for_slots(&mut self, pair: usize) -> Result<()> {
        let gpu = &self.gpu;
        let Some(frame) = self.slots[pair][0].frame_in_flight else { return Ok(()) };
        self.timings.passes.clear();
        for slot in &mut self.slots[pair] {
            if slot.frame_in_flight.take().is_some() {
                // SAFETY: the fence has been submitted.
                unsafe {
                    gpu.device.wait_for_fences(&[slot.fence.raw], true, u64::MAX).context(DEVICE_LOST)?;
                    gpu.device.reset_fences(&[slot.fence.raw])?;
                }
                slot.timer.read(gpu, &mut self.timings);
            }
        }
        // SAFETY: a fence signals only when all earlier submissions have finished too.
        unsafe { gpu.deletion_queue().destroy_up_to(frame, gpu) };
        Ok(())
    }

    /// Waits for every frame in flight, oldest first. This stalls the CPU, so the live loop never calls it.
    pub fn wait_for_all(&mut self) -> Result<()> {
        // The next frame's slot is the one that was used longest ago.
        let next_frame = self.gpu.deletion_queue().current_frame as usize;
        for frame in next_frame..next_frame + FRAMES_IN_FLIGHT {
            self.wait_for_slots(frame % FRAMES_IN_FLIGHT)?;
        }
        Ok(())
    }

    /// Reads an image back to the CPU, layer after layer, and waits for the result.
    ///
    /// The image must have four bytes per texel, and its usage must be `CopySource`.
    pub fn download(&mut self, image: &GpuImage) -> Result<Vec<u8>> {
        let mut readback = Readback::new(&self.gpu, image.shape)?;
        self.submit(|commands| {
            readback.record_copy(commands, image);
            Ok(())
        })?;
        self.wait_for_all()?;
        Ok(readback.bytes()?.to_vec())
    }
}

impl Drop for FrameQueue {
    fn drop(&mut self) {
        // SAFETY: `&mut self` gives sole access to the queue. If the wait fails, the device is lost and runs nothing.
        let _ = unsafe { self.gpu.device.queue_wait_idle(self.queue) };
    }
}

impl FrameSlot {
    fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let device = &gpu.device;
        let pool_info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(gpu.adapter.queue_family);
        // SAFETY: the device has a queue of this family.
        let command_pool =
            Owned::new(gpu, "a frame's commands", unsafe { device.create_command_pool(&pool_info, None) })?;
        // SAFETY: the default info describes a plain unsignalled fence.
        let fence = Owned::new(gpu, "a frame's fence", unsafe { device.create_fence(&Default::default(), None) })?;
        let buffer_info =
            vk::CommandBufferAllocateInfo::default().command_pool(command_pool.raw).command_buffer_count(1);
        // SAFETY: the pool is new, and destroying the pool frees the command buffer too.
        let command_buffer = unsafe { device.allocate_command_buffers(&buffer_info) }?[0];
        gpu.set_debug_name(command_buffer, "a frame's commands");
        Ok(Self {
            command_pool,
            command_buffer,
            fence,
            frame_in_flight: None,
            scratch: ScratchBuffer::new(gpu, INITIAL_SCRATCH_BYTES)?,
            timer: PassTimer::new(gpu)?,
        })
    }
}
