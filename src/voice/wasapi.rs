//! Captures the microphone on Windows, through the `cpal` crate's backend for the Windows Audio Session API (WASAPI).

use anyhow::{Context, Result, ensure};
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::capture_buffer::CaptureBuffer;
use super::recording::{SUPPORTED_RATES, mix_to_mono};

/// Captures a microphone until this value is dropped.
pub struct WasapiCapture {
    _stream: cpal::Stream,
}

impl WasapiCapture {
    /// Starts the capture, and returns it with the buffer that it fills.
    pub fn start(id: Option<&str>) -> Result<(Self, CaptureBuffer)> {
        let device = find_device(id)?;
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

/// The name of the input device with `id`, or else of the default one.
pub fn device_name(id: Option<&str>) -> Result<String> {
    Ok(find_device(id)?.description()?.name().to_owned())
}

fn find_device(id: Option<&str>) -> Result<cpal::Device> {
    let host = cpal::default_host();
    // A runtime may give a device's whole path, of which the endpoint's id is a part.
    let has_id = |device: &cpal::Device| {
        let wanted = id.map(str::to_lowercase);
        wanted.zip(device.id().ok()).is_some_and(|(wanted, own)| wanted.contains(&own.id().to_lowercase()))
    };
    let named = host.input_devices()?.find(has_id);
    named.or_else(|| host.default_input_device()).context("there is no input device; choose one in the sound settings")
}
