//! Sound devices. In: stereo samples for a [`Speaker`]. Out: mono samples from a [`Microphone`].
//!
//! Windows is reached through the `cpal` crate. On Linux that crate needs ALSA's library, to build and to start, so
//! there the `pulseaudio` crate speaks to the sound server directly.
//!
//! Opening or listing a device can take seconds, so the frame loop leaves both to another thread.

mod capture_buffer;
mod microphone;
#[cfg(unix)]
mod pulse;
#[cfg(windows)]
mod wasapi;

use std::ops::RangeInclusive;

#[cfg(unix)]
use pulse::{self as platform, PulseCapture as Capture};
#[cfg(windows)]
use wasapi::{self as platform, WasapiCapture as Capture};

pub use microphone::{Microphone, MicrophoneChoice, microphone_names};
#[cfg(unix)]
pub use pulse::PulseSpeaker as Speaker;
#[cfg(windows)]
pub use wasapi::WasapiSpeaker as Speaker;

/// The sample rates that are accepted, in hertz. A lower rate would lose the frequencies that tell vowels apart.
pub const SUPPORTED_RATES: RangeInclusive<u32> = 8_000..=384_000;

/// Fills a buffer of left and right samples, from -1 to 1, at the given rate in hertz. It runs on the device's thread.
pub type SoundSource = Box<dyn FnMut(&mut [[f32; 2]], u32) + Send>;

/// A device that can be captured.
struct InputDevice {
    /// What the system knows the device by.
    id: String,
    /// What the sound settings call it.
    name: String,
}

/// Averages the channels of interleaved sound, in which each group of `channels` samples belongs to one instant.
pub fn mix_to_mono(interleaved: &[f32], channels: usize) -> impl Iterator<Item = f32> {
    interleaved.chunks_exact(channels.max(1)).map(|group| group.iter().sum::<f32>() / group.len() as f32)
}
