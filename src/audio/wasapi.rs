//! Captures and plays sound on Windows, through the `cpal` crate's backend for the Windows Audio Session API (WASAPI).

use anyhow::{Context, Result, ensure};
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::capture_buffer::CaptureBuffer;
use super::{InputDevice, SUPPORTED_RATES, SoundSource, mix_to_mono};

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
        let stream = device
            .build_input_stream(config, on_samples, |error| report("microphone", &error), None)
            .context("allow desktop apps to use it, in the privacy settings")?;
        stream.play()?;
        Ok((Self { _stream: stream }, buffer))
    }
}

/// Plays sound on the default device until this value is dropped.
pub struct WasapiSpeaker {
    _stream: cpal::Stream,
}

impl WasapiSpeaker {
    pub fn open(mut source: SoundSource) -> Result<Self> {
        let device = cpal::default_host().default_output_device().context("there is no output device")?;
        let config: cpal::StreamConfig = device.default_output_config()?.into();
        let channels = usize::from(config.channels.max(1));
        let sample_rate = config.sample_rate;
        let mut stereo = Vec::new();
        let fill = move |samples: &mut [f32], _: &cpal::OutputCallbackInfo| {
            stereo.resize(samples.len() / channels, [0.0; 2]);
            source(&mut stereo, sample_rate);
            // The first two channels of any device are the front left and right.
            for (instant, pair) in samples.chunks_exact_mut(channels).zip(&stereo) {
                for (channel, sample) in instant.iter_mut().enumerate() {
                    *sample = pair.get(channel).copied().unwrap_or(0.0);
                }
            }
        };
        let stream = device.build_output_stream(config, fill, |error| report("speaker", &error), None)?;
        stream.play()?;
        Ok(Self { _stream: stream })
    }
}

fn report(device: &str, error: &cpal::Error) {
    // An xrun is an overflow or underflow of the device's buffer. It loses only a few samples, so it is not reported.
    if !matches!(error.kind(), cpal::ErrorKind::Xrun) {
        tracing::warn!("the {device} has a fault: {error}");
    }
}

pub(super) fn input_devices() -> Result<Vec<InputDevice>> {
    let describe = |device: cpal::Device| {
        Some(InputDevice { id: device.id().ok()?.id().to_owned(), name: device.description().ok()?.name().to_owned() })
    };
    Ok(cpal::default_host().input_devices()?.filter_map(describe).collect())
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
