//! Room for deformed vertices. The instances of a model keep each part's vertices side by side in one buffer, so that
//! one instanced draw can read them all.

use std::sync::Arc;

use anyhow::Result;

use super::mesh::DeformableVertex;
use crate::gpu::{Buffer, BufferSlice, Gpu};

/// A buffer is shared by no more instances than fit in this many bytes.
const MAX_SHARED_BYTES: usize = 32 << 20;
const VERTEX_BYTES: usize = size_of::<DeformableVertex>();

/// A run of [`DeformableVertex`] in a buffer that other runs may share.
#[derive(Clone)]
pub struct VertexRun {
    pub buffer: Arc<Buffer>,
    /// The index in `buffer` of the run's first vertex.
    pub first: usize,
    pub count: usize,
}

impl VertexRun {
    /// Creates `run_count` runs of `vertex_count` vertices, in as few buffers as may be.
    pub fn allocate(gpu: &Arc<Gpu>, vertex_count: usize, run_count: usize) -> Result<Vec<Self>> {
        // A compute shader binds one run, so each starts where a binding may.
        let stride = vertex_count.max(1).next_multiple_of(Buffer::ALIGNMENT / VERTEX_BYTES);
        let runs_per_buffer = (MAX_SHARED_BYTES / (stride * VERTEX_BYTES)).max(1);
        let mut runs = Vec::new();
        while runs.len() < run_count {
            let count = runs_per_buffer.min(run_count - runs.len());
            let buffer = Arc::new(Buffer::new(gpu, "deformed vertices", count * stride * VERTEX_BYTES)?);
            runs.extend((0..count).map(|index| Self {
                buffer: Arc::clone(&buffer),
                first: index * stride,
                count: vertex_count,
            }));
        }
        Ok(runs)
    }

    pub fn slice(&self) -> BufferSlice {
        self.buffer.slice(self.first * VERTEX_BYTES, self.count.max(1) * VERTEX_BYTES)
    }
}
