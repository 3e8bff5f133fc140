//! Counts the samples that pass the depth test, which are those that a GPU with early depth tests shades.
//!
//! The count comes from an occlusion query. The pipeline statistic for fragment shaders would depend on the driver:
//! lavapipe, for one, counts whole blocks of pixels before it tests their depth.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk;

use super::owned::Owned;
use super::{CommandRecorder, FrameQueue, Gpu, RenderPass};

/// The most stretches of a frame that can be counted.
const MAX_QUERIES: u32 = 64;

/// The queries of one frame.
pub(super) struct SampleQueries {
    pool: vk::QueryPool,
    /// How many have ended.
    used: u32,
}

impl FrameQueue {
    /// Submits the frame that `record` records, and waits for it. Returns how many samples passed the depth test
    /// between calls of [`RenderPass::begin_counting`] and [`RenderPass::end_counting`], in passes of one view.
    pub fn count_samples(&mut self, record: impl FnOnce(&mut CommandRecorder) -> Result<()>) -> Result<u64> {
        let pool = create_query_pool(&self.gpu)?;
        let used = self.submit(|commands| {
            // SAFETY: the command buffer is recording, and no render pass is open.
            unsafe { commands.device().cmd_reset_query_pool(commands.raw, pool.raw, 0, MAX_QUERIES) };
            commands.sample_queries = Some(SampleQueries { pool: pool.raw, used: 0 });
            record(commands)?;
            Ok(commands.sample_queries.take().map_or(0, |queries| queries.used))
        })?;
        self.wait_for_all()?;
        let mut counts = vec![0_u64; used as usize];
        // SAFETY: the queries have finished, and each has one result.
        unsafe { self.gpu.device.get_query_pool_results(pool.raw, 0, &mut counts, vk::QueryResultFlags::TYPE_64) }?;
        Ok(counts.iter().sum())
    }
}

impl RenderPass<'_, '_> {
    /// Counts the samples of the following draws, if the frame is one that [`FrameQueue::count_samples`] submits.
    pub fn begin_counting(&mut self) {
        let commands = &*self.commands;
        if let Some(SampleQueries { pool, used }) = commands.sample_queries {
            // SAFETY: the query has been reset, and no other is open.
            unsafe { commands.device().cmd_begin_query(commands.raw, pool, used, vk::QueryControlFlags::PRECISE) };
        }
    }

    pub fn end_counting(&mut self) {
        let commands = &mut *self.commands;
        if let Some(SampleQueries { pool, used }) = commands.sample_queries {
            // SAFETY: this query is open.
            unsafe { commands.device().cmd_end_query(commands.raw, pool, used) };
            commands.sample_queries = Some(SampleQueries { pool, used: used + 1 });
        }
    }
}

fn create_query_pool(gpu: &Arc<Gpu>) -> Result<Owned<vk::QueryPool>> {
    ensure!(gpu.adapter.counts_samples, "{} cannot count the samples that it draws", gpu.adapter.name());
    let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::OCCLUSION).query_count(MAX_QUERIES);
    // SAFETY: every GPU has occlusion queries.
    Owned::new(gpu, "a count of samples", unsafe { gpu.device.create_query_pool(&info, None) })
}
