//! A microphone, with the same interface on every platform.

use anyhow::{Context, Result};

use super::capture_buffer::CaptureBuffer;
use super::{Capture, platform};

/// Which microphone to use. With neither field, it is the system's default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MicrophoneChoice {
    /// The name that the user has chosen, out of [`microphone_names`].
    pub name: Option<String>,
    /// The system's id for the headset's microphone, if its runtime gives one.
    pub headset_id: Option<String>,
}

impl MicrophoneChoice {
    /// The id of the device to prefer. A chosen device that is not plugged in is warned of, and passed over.
    fn id(&self) -> Result<Option<String>> {
        let Some(name) = &self.name else { return Ok(self.headset_id.clone()) };
        let chosen = platform::input_devices()?.into_iter().find(|device| device.name == *name || device.id == *name);
        if chosen.is_none() {
            tracing::warn!("there is no microphone called \"{name}\", so the usual one is used");
        }
        Ok(chosen.map(|device| device.id).or_else(|| self.headset_id.clone()))
    }

    /// The name of the microphone that would be opened. No sound is captured from it.
    pub fn describe(&self) -> Result<String> {
        platform::device_name(self.id()?.as_deref())
    }
}

/// The name of each microphone that is plugged in.
pub fn microphone_names() -> Result<Vec<String>> {
    Ok(platform::input_devices()?.into_iter().map(|device| device.name).collect())
}

/// An open microphone, which captures mono sound on another thread until it is dropped.
pub struct Microphone {
    buffer: CaptureBuffer,
    /// Keeps the device open and filling `buffer`.
    _capture: Capture,
}

impl Microphone {
    pub fn open(choice: &MicrophoneChoice) -> Result<Self> {
        let (capture, buffer) =
            choice.id().and_then(|id| Capture::start(id.as_deref())).context("there is no microphone")?;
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
