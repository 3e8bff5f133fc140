//! Carries the microphone's samples from the thread that captures them to the frame loop.
//!
//! Only the latest window of sound, which lip sync analyses, is held, unless the sound is being saved to a file.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How much of the latest sound is held.
const WINDOW_SECONDS: f32 = 0.05;
/// A device that delivers nothing for this long counts as silent, so that its last sound does not hold the mouth open.
const STALE_AFTER: Duration = Duration::from_millis(150);
/// The most sound that waits to be saved. Older sound is dropped, because nothing drains the backlog while there are no
/// frames, as when the headset is off.
const MAX_BACKLOG_SECONDS: usize = 10;

/// Mono samples, from -1 to 1. Clones of a buffer share the same samples.
#[derive(Clone)]
pub struct CaptureBuffer {
    sample_rate: u32,
    shared: Arc<Mutex<CapturedSamples>>,
}

struct CapturedSamples {
    /// The newest samples, oldest first. There are always [`WINDOW_SECONDS`] of them.
    latest: VecDeque<f32>,
    /// When the device last delivered samples.
    updated_at: Instant,
    /// Every sample since the last call to [`CaptureBuffer::drain_into`], or `None` if that has never been called.
    backlog: Option<VecDeque<f32>>,
}

impl CaptureBuffer {
    /// Creates a buffer that holds silence, for sound of `sample_rate` hertz.
    pub fn new(sample_rate: u32) -> Self {
        let window_length = (sample_rate as f32 * WINDOW_SECONDS).ceil() as usize;
        let latest = VecDeque::from(vec![0.0; window_length]);
        let samples = CapturedSamples { latest, updated_at: Instant::now(), backlog: None };
        Self { sample_rate, shared: Arc::new(Mutex::new(samples)) }
    }

    pub fn sample_rate(&self) -> u32 {
        self.sample_rate
    }

    /// Appends samples that the device has just delivered. The capture thread calls this.
    pub fn push(&self, samples: impl Iterator<Item = f32>) {
        let mut shared = self.lock();
        for sample in samples {
            shared.latest.pop_front();
            shared.latest.push_back(sample);
            if let Some(backlog) = &mut shared.backlog {
                backlog.push_back(sample);
            }
        }
        if let Some(backlog) = &mut shared.backlog {
            let excess = backlog.len().saturating_sub(MAX_BACKLOG_SECONDS * self.sample_rate as usize);
            backlog.drain(..excess);
        }
        shared.updated_at = Instant::now();
    }

    /// Fills `window` so that it ends with the newest sample, or with silence if the device has stopped delivering.
    pub fn copy_latest(&self, window: &mut [f32]) {
        window.fill(0.0);
        let shared = self.lock();
        if shared.updated_at.elapsed() < STALE_AFTER {
            for (output, &sample) in window.iter_mut().rev().zip(shared.latest.iter().rev()) {
                *output = sample;
            }
        }
    }

    /// Appends the samples since the last call to `output`. The first call appends none, and starts the backlog.
    pub fn drain_into(&self, output: &mut Vec<f32>) {
        let mut shared = self.lock();
        let backlog = shared.backlog.get_or_insert_default();
        output.extend(backlog.drain(..));
    }

    /// Locks the samples. They are still usable if another thread has panicked while it held the lock.
    fn lock(&self) -> MutexGuard<'_, CapturedSamples> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
