//! Speech from a WAV file.

use std::io::{BufReader, Read};
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use hound::{SampleFormat, WavReader};

use crate::io::{files, limits};

/// Samples a second. Fewer than these lose the formants that tell vowels apart.
pub const RATES: RangeInclusive<u32> = 8_000..=384_000;

#[derive(Debug)]
pub struct Recording {
    rate: u32,
    /// The channels, mixed.
    samples: Vec<f32>,
}

/// Each is equal only to itself, since comparing minutes of sound would hold up a frame.
impl PartialEq for Recording {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Recording {
    pub fn load(path: &Path) -> Result<Self> {
        let load = || {
            let file = files::open(path)?;
            Self::read(file.metadata()?.len(), BufReader::new(file))
        };
        load().with_context(|| format!("cannot use {} as a voice", path.display()))
    }

    #[cfg(test)]
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        Self::read(bytes.len() as u64, bytes)
    }

    fn read(size: u64, bytes: impl Read) -> Result<Self> {
        let reader = WavReader::new(bytes).map_err(|error| anyhow!("{error}; save it as an uncompressed WAV file"))?;
        let spec = reader.spec();
        ensure!(
            RATES.contains(&spec.sample_rate),
            "its rate is {} Hz, and must be from 8 to 384 kHz",
            spec.sample_rate
        );
        let full_scale = 2_f32.powi(i32::from(spec.bits_per_sample) - 1);
        // A file that was piped or cut short declares more than it holds, and the first failure is its end.
        let held = u64::from(reader.len()).min(size / u64::from(spec.bits_per_sample.div_ceil(8).max(1)));
        limits::SOUND.check(held)?;
        let all: Box<dyn Iterator<Item = hound::Result<f32>>> = match spec.sample_format {
            SampleFormat::Float => Box::new(reader.into_samples()),
            SampleFormat::Int => Box::new(reader.into_samples::<i32>().map(|sample| Ok(sample? as f32 / full_scale))),
        };
        let (channels, mut moment) = (usize::from(spec.channels.max(1)), Vec::new());
        let mut samples = Vec::with_capacity(held as usize / channels);
        for sample in all.map_while(Result::ok) {
            moment.push(if sample.is_finite() { sample } else { 0.0 });
            if moment.len() == channels {
                samples.extend(mono(&moment, channels));
                moment.clear();
            }
        }
        ensure!(!samples.is_empty(), "it holds no sound that can be read; save it as an uncompressed WAV file");
        Ok(Self { rate: spec.sample_rate, samples })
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
