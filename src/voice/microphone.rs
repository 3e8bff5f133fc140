//! The system's default microphone. Unless it is being taped, only its last few milliseconds are ever held.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::analyser::WINDOW_SECONDS;
#[cfg(unix)]
use super::pulse as system;
#[cfg(windows)]
use super::wasapi as system;

/// A device that sends nothing for this long has gone quiet or gone away, and must not leave the mouth open.
const STALE: Duration = Duration::from_millis(150);

/// For when no frames come, as while the headset is off.
const LONGEST_KEPT_SECONDS: usize = 10;

/// Closes the device when it is dropped.
pub struct Microphone {
    ear: CaptureBuffer,
    _capture: system::Capture,
}

impl Microphone {
    pub fn open() -> Result<Self> {
        let (capture, ear) = system::Capture::start().context("there is no microphone")?;
        Ok(Self { ear, _capture: capture })
    }

    pub fn rate(&self) -> u32 {
        self.ear.rate
    }

    /// Moves what was heard since the last call to the end of `sound`. Nothing is kept before the first call.
    pub fn collect(&self, sound: &mut Vec<f32>) {
        sound.extend(self.ear.heard().kept.get_or_insert_default().drain(..));
    }

    pub fn latest(&self, window: &mut [f32]) {
        window.fill(0.0);
        let heard = self.ear.heard();
        if heard.at.elapsed() < STALE {
            window.iter_mut().rev().zip(heard.samples.iter().rev()).for_each(|(slot, &sample)| *slot = sample);
        }
    }
}

/// The name of the default microphone, found without listening to it.
pub fn describe_microphone() -> Result<String> {
    system::describe()
}

/// Where the system's thread leaves sound for the frame loop.
#[derive(Clone)]
pub struct CaptureBuffer {
    rate: u32,
    heard: Arc<Mutex<Heard>>,
}

struct Heard {
    samples: VecDeque<f32>,
    at: Instant,
    /// What is still to be collected.
    kept: Option<VecDeque<f32>>,
}

impl CaptureBuffer {
    pub fn new(rate: u32) -> Self {
        let samples = vec![0.0; (rate as f32 * WINDOW_SECONDS).ceil() as usize].into();
        Self { rate, heard: Arc::new(Mutex::new(Heard { samples, at: Instant::now(), kept: None })) }
    }

    pub fn hear(&self, samples: impl Iterator<Item = f32>) {
        let mut heard = self.heard();
        for sample in samples {
            heard.samples.pop_front();
            heard.samples.push_back(sample);
            heard.kept.iter_mut().for_each(|kept| kept.push_back(sample));
        }
        if let Some(kept) = &mut heard.kept {
            kept.drain(..kept.len().saturating_sub(LONGEST_KEPT_SECONDS * self.rate as usize));
        }
        heard.at = Instant::now();
    }

    fn heard(&self) -> MutexGuard<'_, Heard> {
        self.heard.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
