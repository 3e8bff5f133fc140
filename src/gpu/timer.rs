//! How long the GPU spends on each pass.

use std::fmt;
use std::sync::Arc;

use anyhow::Result;
use ash::vk;

use super::Gpu;
use super::owned::Owned;

const MOST_STAMPS: usize = 16;

/// Each pass of one frame, and its time in milliseconds. Empty where the GPU has no clock.
#[derive(Clone, Debug, Default)]
pub struct Timings(pub Vec<(&'static str, f32)>);

impl fmt::Display for Timings {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (nth, (pass, milliseconds)) in self.0.iter().enumerate() {
            write!(out, "{}{pass} {milliseconds:.1} ms", if nth == 0 { "" } else { ", " })?;
        }
        Ok(())
    }
}

/// One frame's timestamps, each named for the pass that it ends.
pub struct Timer {
    pool: Owned<vk::QueryPool>,
    names: Vec<&'static str>,
}

impl Timer {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(MOST_STAMPS as u32);
        // SAFETY: `info` is complete and points to nothing.
        let pool = Owned::new(gpu, "timestamps", unsafe { gpu.device.create_query_pool(&info, None) })?;
        Ok(Self { pool, names: Vec::with_capacity(MOST_STAMPS) })
    }

    /// # Safety
    /// `commands` must be recording, outside any pass. The same goes for [`Self::stamp`].
    pub unsafe fn restart(&mut self, gpu: &Gpu, commands: vk::CommandBuffer) {
        self.names.clear();
        // SAFETY: the caller's promise.
        unsafe {
            gpu.device.cmd_reset_query_pool(commands, self.pool.raw, 0, MOST_STAMPS as u32);
            self.stamp(gpu, commands, "start");
        }
    }

    pub unsafe fn stamp(&mut self, gpu: &Gpu, commands: vk::CommandBuffer, name: &'static str) {
        if gpu.adapter.timestamps && self.names.len() < MOST_STAMPS {
            let (stage, query) = (vk::PipelineStageFlags2::ALL_COMMANDS, self.names.len() as u32);
            // SAFETY: the caller's promise, and the query is unused since `restart`.
            unsafe { gpu.device.cmd_write_timestamp2(commands, stage, self.pool.raw, query) };
            self.names.push(name);
        }
    }

    /// Leaves `timings` as they are unless the frame has finished.
    pub fn read(&self, gpu: &Gpu, timings: &mut Timings) {
        let ticks = &mut [0_u64; MOST_STAMPS][..self.names.len()];
        let flags = vk::QueryResultFlags::TYPE_64;
        // SAFETY: there is room for each query, and the call does not wait.
        if ticks.is_empty() || unsafe { gpu.device.get_query_pool_results(self.pool.raw, 0, ticks, flags) }.is_err() {
            return;
        }
        let tick_milliseconds = gpu.adapter.properties.limits.timestamp_period * 1e-6;
        let lengths = ticks.windows(2).map(|pair| pair[1].saturating_sub(pair[0]) as f32 * tick_milliseconds);
        timings.0.clear();
        timings.0.extend(self.names[1..].iter().copied().zip(lengths));
    }
}
