//! Captures the microphone on Windows, through the `cpal` crate's backend for the Windows Audio Session API (WASAPI).

use anyhow::{Context, Result, ensure};
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::capture_buffer::CaptureBuffer;
use super::recording::{SUPPORTED_RATES, mix_to_mono};

/// Captures the default microphone until this value is dropped.
pub struct WasapiCapture {
    _stream: cpal::Stream,
}

impl WasapiCapture {
    /// Starts the capture, and returns it with the buffer that it fills.
    pub fn start() -> Result<(Self, CaptureBuffer)> {
        let device = default_device()?;
        let config: cpal::StreamConfig = device.default_input_config()?.into();
        ensure!(SUPPORTED_RATES.contains(&config.sample_rate), "its rate of {} Hz cannot be used", config.sample_rate);
        let buffer = CaptureBuffer::new(config.sample_rate);
        let channels = usize::from(config.channels);

        let callback_buffer = buffer.clone();
        // The samples can be taken as `f32` because Windows mixes in floats, whatever the device's own format.
        let on_samples =
            move |samples: &[f32], _: &cpal::InputCallbackInfo| callback_buffer.push(mix_to_mono(samples, channels));
        let on_error = |error: cpal::Error| {
            // An xrun is an overflow of the device's buffer. It loses only a few samples, so it is not reported.
            if !matches!(error.kind(), cpal::ErrorKind::Xrun) {
                tracing::warn!("the microphone has a fault: {error}");
            }
        };
        let stream = device
            .build_input_stream(config, on_samples, on_error, None)
            .context("allow desktop apps to use it, in the privacy settings")?;
        stream.play()?;
        Ok((Self { _stream: stream }, buffer))
    }
}

/// The name of the default input device.
pub fn default_device_name() -> Result<String> {
    Ok(default_device()?.description()?.name().to_owned())
}

fn default_device() -> Result<cpal::Device> {
    cpal::default_host().default_input_device().context("there is no input device; choose one in the sound settings")
}
