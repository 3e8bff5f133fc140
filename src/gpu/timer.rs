//! Measures how long the GPU spends on each pass, with timestamp queries.

use std::fmt;
use std::sync::Arc;

use anyhow::Result;
use ash::vk;

use super::Gpu;
use super::owned::Owned;

/// A frame's timestamps beyond this many are ignored.
const MAX_TIMESTAMPS: usize = 16;
const MILLISECONDS_PER_NANOSECOND: f32 = 1e-6;

/// How long the GPU spent on each pass of one frame.
#[derive(Clone, Debug, Default)]
pub struct Timings {
    /// The passes in the order in which they ran. The list is empty if the GPU has no timestamps.
    pub passes: Vec<PassTiming>,
}

#[derive(Clone, Copy, Debug)]
pub struct PassTiming {
    pub name: &'static str,
    pub milliseconds: f32,
}

impl fmt::Display for Timings {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (index, PassTiming { name, milliseconds }) in self.passes.iter().enumerate() {
            let separator = if index == 0 { "" } else { ", " };
            write!(out, "{separator}{name} {milliseconds:.1} ms")?;
        }
        Ok(())
    }
}

/// The timestamp queries of one frame. The first marks the start of the frame, and each later one the end of a pass.
pub struct PassTimer {
    pool: Owned<vk::QueryPool>,
    /// The name of each timestamp that has been recorded, in the order of the pool's queries.
    names: Vec<&'static str>,
}

impl PassTimer {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(MAX_TIMESTAMPS as u32);
        // SAFETY: `info` is complete and holds no pointers.
        let pool = Owned::new(gpu, "timestamps", unsafe { gpu.device.create_query_pool(&info, None) })?;
        Ok(Self { pool, names: Vec::with_capacity(MAX_TIMESTAMPS) })
    }

    /// Resets the queries and records the start of a frame.
    ///
    /// # Safety
    /// `commands` must be recording, outside any render pass.
    pub unsafe fn restart(&mut self, gpu: &Gpu, commands: vk::CommandBuffer) {
        self.names.clear();
        // SAFETY: the caller guarantees that `commands` is recording, outside any render pass.
        unsafe {
            gpu.device.cmd_reset_query_pool(commands, self.pool.raw, 0, MAX_TIMESTAMPS as u32);
            self.write_timestamp(gpu, commands, "start");
        }
    }

    /// Records the end of the pass called `name`.
    ///
    /// # Safety
    /// `commands` must be recording, outside any render pass.
    pub unsafe fn write_timestamp(&mut self, gpu: &Gpu, commands: vk::CommandBuffer, name: &'static str) {
        if gpu.adapter.has_timestamps && self.names.len() < MAX_TIMESTAMPS {
            let stage = vk::PipelineStageFlags2::ALL_COMMANDS;
            let query = self.names.len() as u32;
            // SAFETY: the caller guarantees that `commands` is recording, and this query is unused since `restart`.
            unsafe { gpu.device.cmd_write_timestamp2(commands, stage, self.pool.raw, query) };
            self.names.push(name);
        }
    }

    /// Appends this submission's passes to `timings`, unless it has not finished.
    pub fn read(&self, gpu: &Gpu, timings: &mut Timings) {
        if self.names.is_empty() {
            return;
        }
        let mut storage = [0_u64; MAX_TIMESTAMPS];
        let ticks = &mut storage[..self.names.len()];
        // SAFETY: `ticks` has room for each query, and the call does not wait.
        let read = unsafe { gpu.device.get_query_pool_results(self.pool.raw, 0, ticks, vk::QueryResultFlags::TYPE_64) };
        if read.is_err() {
            return;
        }
        let milliseconds_per_tick = gpu.adapter.properties.limits.timestamp_period * MILLISECONDS_PER_NANOSECOND;
        for end in 1..ticks.len() {
            let elapsed_ticks = ticks[end].saturating_sub(ticks[end - 1]);
            let milliseconds = elapsed_ticks as f32 * milliseconds_per_tick;
            timings.passes.push(PassTiming { name: self.names[end], milliseconds });
        }
    }
}
