//! Counts the samples that pass the depth test, which are those that a GPU with early depth tests shades.
//!
//! The count comes from an occlusion query. The pipeline statistic for fragment shaders would depend on the driver:
//! lavapipe, for one, counts whole blocks of pixels before it tests their depth.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk;

use super::owned::Owned;
use super::{CommandRecorder, FrameQueue, Gpu, RenderPass};

/// The most draws of a frame that can be counted.
const MAX_QUERIES: u32 = 4096;

/// The queries of one frame.
pub(super) struct SampleQueries {
    pool: vk::QueryPool,
    /// How many have ended.
    used: u32,
    is_counting: bool,
}

impl FrameQueue {
    /// Submits the frame that `record` records, and waits for it. Returns how many samples passed the depth test
    /// while [`RenderPass::set_counting`] was on, in passes of one view.
    pub fn count_samples(&mut self, record: impl FnOnce(&mut CommandRecorder) -> Result<()>) -> Result<u64> {
        let pool = create_query_pool(&self.gpu)?;
        let used = self.submit(|commands| {
            // SAFETY: the command buffer is recording, and no render pass is open.
            unsafe { commands.device().cmd_reset_query_pool(commands.raw, pool.raw, 0, MAX_QUERIES) };
            commands.sample_queries = Some(SampleQueries { pool: pool.raw, used: 0, is_counting: false });
            record(commands)?;
            Ok(commands.sample_queries.take().map_or(0, |queries| queries.used))
        })?;
        self.wait_for_all()?;
        ensure!(used < MAX_QUERIES, "the frame has too many draws to count");
        let mut counts = vec![0_u64; used as usize];
        // SAFETY: the queries have finished, and each has one result.
        unsafe { self.gpu.device.get_query_pool_results(pool.raw, 0, &mut counts, vk::QueryResultFlags::TYPE_64) }?;
        Ok(counts.iter().sum())
    }
}

impl RenderPass<'_, '_> {
    /// Says whether to count the following draws, if the frame is one that [`FrameQueue::count_samples`] submits.
    pub fn set_counting(&mut self, is_counting: bool) {
        if let Some(queries) = &mut self.commands.sample_queries {
            queries.is_counting = is_counting;
        }
    }

    /// Records `draw`, inside a query if it is to be counted. Each draw has its own query, because Mesa 22's lavapipe
    /// crashes on one that begins before a pipeline is bound.
    pub(super) fn record_draw(&mut self, draw: impl FnOnce(&ash::Device, vk::CommandBuffer)) {
        self.commands.draw_calls += 1;
        let counting =
            self.commands.sample_queries.as_mut().filter(|queries| queries.is_counting && queries.used < MAX_QUERIES);
        let query = counting.map(|queries| {
            queries.used += 1;
            (queries.pool, queries.used - 1)
        });
        let device = self.commands.device();
        let command_buffer = self.commands.raw;
        let Some((pool, index)) = query else { return draw(device, command_buffer) };
        // SAFETY: the query has been reset, and no other is open.
        unsafe { device.cmd_begin_query(command_buffer, pool, index, vk::QueryControlFlags::PRECISE) };
        draw(device, command_buffer);
        // SAFETY: the query is open.
        unsafe { device.cmd_end_query(command_buffer, pool, index) };
    }
}

fn create_query_pool(gpu: &Arc<Gpu>) -> Result<Owned<vk::QueryPool>> {
    ensure!(gpu.adapter.counts_samples, "{} cannot count the samples that it draws", gpu.adapter.name());
    let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::OCCLUSION).query_count(MAX_QUERIES);
    // SAFETY: every GPU has occlusion queries.
    Owned::new(gpu, "a count of samples", unsafe { gpu.device.create_query_pool(&info, None) })
}
