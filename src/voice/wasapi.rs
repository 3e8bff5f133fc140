//! Capture on Windows.

use anyhow::{Context, Result, ensure};
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::microphone::CaptureBuffer;
use super::recording::{RATES, mono};

pub struct Capture {
    _stream: cpal::Stream,
}

impl Capture {
    pub fn start() -> Result<(Self, CaptureBuffer)> {
        let device = default_device()?;
        // Windows mixes in floats, whatever the device's own format.
        let config: cpal::StreamConfig = device.default_input_config()?.into();
        ensure!(RATES.contains(&config.sample_rate), "its rate of {} Hz cannot be used", config.sample_rate);
        let (ear, channels) = (CaptureBuffer::new(config.sample_rate), usize::from(config.channels));
        let listener = ear.clone();
        let hear = move |samples: &[f32], _: &cpal::InputCallbackInfo| listener.hear(mono(samples, channels));
        let complain = |error: cpal::Error| {
            if !matches!(error.kind(), cpal::ErrorKind::Xrun) {
                tracing::warn!("the microphone has a fault: {error}");
            }
        };
        let stream = device.build_input_stream(config, hear, complain, None);
        let stream = stream.context("allow desktop apps to use it, in the privacy settings")?;
        stream.play()?;
        Ok((Self { _stream: stream }, ear))
    }
}

pub fn describe() -> Result<String> {
    Ok(default_device()?.description()?.name().to_owned())
}

fn default_device() -> Result<cpal::Device> {
    cpal::default_host().default_input_device().context("there is no input device; choose one in the sound settings")
}
