//! Counts the fragments of a frame's draws, with queries.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk;

use super::owned::Owned;
use super::{CommandRecorder, FrameQueue, Gpu, RenderPass};

/// The most draws of a frame that can be counted.
const MAX_QUERIES: u32 = 4096;

/// What a query counts.
#[derive(Clone, Copy)]
pub enum FragmentQuery {
    /// The samples that pass the depth test, which are those that a GPU with early depth tests shades.
    PassedSamples,
    /// The pipeline statistic for runs of the fragment shader. It depends on the driver: lavapipe counts whole blocks
    /// of 4x4 pixels, before it tests their depth.
    ShaderInvocations,
}

/// The queries of one frame.
pub(super) struct FragmentQueries {
    pool: vk::QueryPool,
    flags: vk::QueryControlFlags,
    /// How many have ended.
    used: u32,
    is_counting: bool,
}

impl FrameQueue {
    /// Submits the frame that `record` records, and waits for it. Returns what `query` counted
    /// while [`RenderPass::set_counting`] was on, in passes of one view.
    pub fn count_fragments(
        &mut self,
        query: FragmentQuery,
        record: impl FnOnce(&mut CommandRecorder) -> Result<()>,
    ) -> Result<u64> {
        let pool = create_query_pool(&self.gpu, query)?;
        let flags = match query {
            FragmentQuery::PassedSamples => vk::QueryControlFlags::PRECISE,
            FragmentQuery::ShaderInvocations => vk::QueryControlFlags::empty(),
        };
        let used = self.submit(|commands| {
            // SAFETY: the command buffer is recording, and no render pass is open.
            unsafe { commands.device().cmd_reset_query_pool(commands.raw, pool.raw, 0, MAX_QUERIES) };
            commands.fragment_queries = Some(FragmentQueries { pool: pool.raw, flags, used: 0, is_counting: false });
            record(commands)?;
            Ok(commands.fragment_queries.take().map_or(0, |queries| queries.used))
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
    /// Says whether to count the following draws, if the frame is one that [`FrameQueue::count_fragments`] submits.
    pub fn set_counting(&mut self, is_counting: bool) {
        if let Some(queries) = &mut self.commands.fragment_queries {
            queries.is_counting = is_counting;
        }
    }

    /// Records `draw`, inside a query if it is to be counted. Each draw has its own query, because Mesa 22's lavapipe
    /// crashes on one that begins before a pipeline is bound.
    pub(super) fn record_draw(&mut self, draw: impl FnOnce(&ash::Device, vk::CommandBuffer)) {
        self.commands.draw_calls += 1;
        let counting =
            self.commands.fragment_queries.as_mut().filter(|queries| queries.is_counting && queries.used < MAX_QUERIES);
        let query = counting.map(|queries| {
            queries.used += 1;
            (queries.pool, queries.flags, queries.used - 1)
        });
        let device = self.commands.device();
        let command_buffer = self.commands.raw;
        let Some((pool, flags, index)) = query else { return draw(device, command_buffer) };
        // SAFETY: the query has been reset, and no other is open.
        unsafe { device.cmd_begin_query(command_buffer, pool, index, flags) };
        draw(device, command_buffer);
        // SAFETY: the query is open.
        unsafe { device.cmd_end_query(command_buffer, pool, index) };
    }
}

fn create_query_pool(gpu: &Arc<Gpu>, query: FragmentQuery) -> Result<Owned<vk::QueryPool>> {
    ensure!(gpu.adapter.counts_fragments, "{} cannot count the fragments that it draws", gpu.adapter.name());
    let info = vk::QueryPoolCreateInfo::default().query_count(MAX_QUERIES);
    let info = match query {
        FragmentQuery::PassedSamples => info.query_type(vk::QueryType::OCCLUSION),
        FragmentQuery::ShaderInvocations => info
            .query_type(vk::QueryType::PIPELINE_STATISTICS)
            .pipeline_statistics(vk::QueryPipelineStatisticFlags::FRAGMENT_SHADER_INVOCATIONS),
    };
    // SAFETY: the device was created with the features for both kinds of query.
    Owned::new(gpu, "a count of fragments", unsafe { gpu.device.create_query_pool(&info, None) })
}
