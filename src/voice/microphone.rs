//! A microphone, with the same interface on every platform.

use anyhow::{Context, Result};

use super::capture_buffer::CaptureBuffer;
#[cfg(unix)]
use super::pulse::{PulseCapture as PlatformCapture, device_name};
#[cfg(windows)]
use super::wasapi::{WasapiCapture as PlatformCapture, device_name};

/// An open microphone, which captures mono sound on another thread until it is dropped.
pub struct Microphone {
    buffer: CaptureBuffer,
    /// Keeps the device open and filling `buffer`.
    _capture: PlatformCapture,
}

impl Microphone {
    /// Starts to capture from the input device that the system knows by `id`, or else from the default one.
    pub fn open(id: Option<&str>) -> Result<Self> {
        let (capture, buffer) = PlatformCapture::start(id).context("there is no microphone")?;
        Ok(Self { buffer, _capture: capture })
    }

    /// The number of samples in a second.
    pub fn sample_rate(&self) -> u32 {
        self.buffer.sample_rate()
    }

    /// Fills `window` so that it ends with the newest sample, or with silence if the device has stopped delivering.
    pub fn copy_latest(&self, window: &mut [f32]) {
        self.buffer.copy_latest(window);
    }

    /// Appends the samples since the last call to `output`. No sound is kept for this until the first call.
    pub fn drain_into(&self, output: &mut Vec<f32>) {
        self.buffer.drain_into(output);
    }
}

/// Finds the name of the microphone that [`Microphone::open`] would use, without capturing any sound from it.
pub fn describe_microphone(id: Option<&str>) -> Result<String> {
    device_name(id)
}
