//! Counts the fragments that the GPU shades, with a query for pipeline statistics.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk;

use super::owned::Owned;
use super::{CommandRecorder, FrameQueue, Gpu};

impl FrameQueue {
    /// Submits the frame that `record` records, waits for it, and returns how often it ran a fragment shader.
    pub fn count_fragments(&mut self, record: impl FnOnce(&mut CommandRecorder) -> Result<()>) -> Result<u64> {
        let pool = create_query_pool(&self.gpu)?;
        self.submit(|commands| {
            // SAFETY: the command buffer is recording, and no render pass is open at either end of the query.
            unsafe {
                commands.device().cmd_reset_query_pool(commands.raw, pool.raw, 0, 1);
                commands.device().cmd_begin_query(commands.raw, pool.raw, 0, vk::QueryControlFlags::empty());
                record(commands)?;
                commands.device().cmd_end_query(commands.raw, pool.raw, 0);
            }
            Ok(())
        })?;
        self.wait_for_all()?;
        let mut count = [0_u64];
        // SAFETY: the query has finished, and has one statistic.
        unsafe { self.gpu.device.get_query_pool_results(pool.raw, 0, &mut count, vk::QueryResultFlags::TYPE_64) }?;
        Ok(count[0])
    }
}

fn create_query_pool(gpu: &Arc<Gpu>) -> Result<Owned<vk::QueryPool>> {
    ensure!(gpu.adapter.has_pipeline_statistics, "{} has no pipeline statistics", gpu.adapter.name());
    let info = vk::QueryPoolCreateInfo::default()
        .query_type(vk::QueryType::PIPELINE_STATISTICS)
        .pipeline_statistics(vk::QueryPipelineStatisticFlags::FRAGMENT_SHADER_INVOCATIONS)
        .query_count(1);
    // SAFETY: the feature for these queries is enabled wherever the GPU has it.
    Owned::new(gpu, "a count of fragments", unsafe { gpu.device.create_query_pool(&info, None) })
}
