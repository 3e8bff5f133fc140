//! The renderer and the GPU's queue of a live run, with a record of how long its frames take.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::session::LiveSession;
use crate::gpu::{FrameQueue, Gpu};
use crate::log;
use crate::render::Renderer;
use crate::ui::FrameTimes;

/// How often the frame times are written to the log.
const LOG_INTERVAL: Duration = Duration::from_secs(60);

pub struct FrameOutput {
    pub gpu: Arc<Gpu>,
    pub renderer: Renderer,
    /// The simulation's and the GPU's recent frame times, which the panel plots.
    pub frame_times: FrameTimes,
    pub frames: FrameQueue,
    times_logged_at: Instant,
}

impl FrameOutput {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Ok(Self {
            gpu: Arc::clone(gpu),
            renderer: Renderer::new(gpu)?,
            frame_times: FrameTimes::default(),
            frames: FrameQueue::new(gpu)?,
            times_logged_at: Instant::now(),
        })
    }

    /// The GPU's time for the latest frame that has finished, or 0 if the GPU has no clock.
    pub fn gpu_seconds(&self) -> f32 {
        self.frames.timings().passes.iter().map(|pass| pass.milliseconds).sum::<f32>() / 1000.0
    }

    /// Call this once for each frame that is drawn.
    pub fn record_times(&mut self, session: &LiveSession) {
        self.frame_times.record_frame(session.step_time, self.frames.timings());
        if self.times_logged_at.elapsed() > LOG_INTERVAL {
            self.times_logged_at = Instant::now();
            log::detail(self.frame_times.summary());
        }
    }
}

impl Drop for FrameOutput {
    fn drop(&mut self) {
        log::detail(self.frame_times.summary());
    }
}
