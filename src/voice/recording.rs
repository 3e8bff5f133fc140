//! Speech from a WAV file.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hound::{SampleFormat, WavReader};

/// Samples a second. Fewer than these lose the formants that tell vowels apart.
pub const RATES: RangeInclusive<u32> = 8_000..=384_000;

#[derive(Debug)]
pub struct Recording {
    rate: u32,
    /// The channels, mixed.
    samples: Vec<f32>,
}

impl Recording {
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&crate::files::read(path)?)
            .with_context(|| format!("cannot use {} as a voice; save it as an uncompressed WAV file", path.display()))
    }

    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        let reader = WavReader::new(bytes)?;
        let spec = reader.spec();
        ensure!(
            RATES.contains(&spec.sample_rate),
            "its rate is {} Hz, and must be from 8 to 384 kHz",
            spec.sample_rate
        );
        let full_scale = 2_f32.powi(i32::from(spec.bits_per_sample) - 1);
        // A file that was piped or cut short declares more than it holds, so the first failure is its end.
        let all: Vec<f32> = match spec.sample_format {
            SampleFormat::Float => reader.into_samples().map_while(Result::ok).collect(),
            SampleFormat::Int => reader
                .into_samples()
                .map_while(|sample: hound::Result<i32>| Some(sample.ok()? as f32 / full_scale))
                .collect(),
        };
        ensure!(!all.is_empty(), "it holds no sound that can be read");
        Ok(Self { rate: spec.sample_rate, samples: mono(&all, spec.channels.into()).collect() })
    }

    pub(super) fn rate(&self) -> u32 {
        self.rate
    }

    /// Fills `window` with the sound up to `seconds`. Before the start and after the end there is silence.
    pub(super) fn ending_at(&self, seconds: f64, window: &mut [f32]) {
        let end = (seconds * f64::from(self.rate)) as usize;
        for (back, sample) in window.iter_mut().rev().enumerate() {
            *sample = end.checked_sub(back + 1).and_then(|at| self.samples.get(at).copied()).unwrap_or(0.0);
        }
    }
}

pub fn mono(interleaved: &[f32], channels: usize) -> impl Iterator<Item = f32> {
    interleaved.chunks_exact(channels.max(1)).map(|moment| moment.iter().sum::<f32>() / moment.len() as f32)
}
