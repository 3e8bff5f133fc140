//! Loads speech from a WAV file, to drive the lips in place of the microphone.

use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use hound::{SampleFormat, WavReader};

use crate::audio::{SUPPORTED_RATES, mix_to_mono};
use crate::io::{files, limits};

/// The whole of a WAV file's sound, decoded in memory.
#[derive(Debug)]
pub struct Recording {
    sample_rate: u32,
    /// The file's channels mixed to mono, with full scale at -1 and 1.
    samples: Vec<f32>,
}

/// Recordings are compared by identity, because comparing minutes of samples would hold up a frame.
impl PartialEq for Recording {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Recording {
    /// Reads an uncompressed WAV file. A file that has been cut short is read as far as it goes.
    pub fn load(path: &Path) -> Result<Self> {
        Self::decode_file(path).with_context(|| format!("cannot use {} as a voice", path.display()))
    }

    fn decode_file(path: &Path) -> Result<Self> {
        let file = files::open(path)?;
        Self::decode(file.metadata()?.len(), BufReader::new(file))
    }

    /// Reads a WAV file from memory.
    #[cfg(test)]
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        Self::decode(bytes.len() as u64, bytes)
    }

    /// Decodes `file`, which is `file_bytes` long.
    fn decode(file_bytes: u64, file: impl Read) -> Result<Self> {
        let reader = WavReader::new(file).map_err(|error| anyhow!("{error}; save it as an uncompressed WAV file"))?;
        let spec = reader.spec();
        ensure!(
            SUPPORTED_RATES.contains(&spec.sample_rate),
            "its rate is {} Hz, and must be from 8 to 384 kHz",
            spec.sample_rate
        );

        // The header of a file that was piped or cut short declares more samples than the file has room for.
        let bytes_per_sample = u64::from(spec.bits_per_sample.div_ceil(8).max(1));
        let sample_count = u64::from(reader.len()).min(file_bytes / bytes_per_sample);
        limits::SOUND_SAMPLES.check(sample_count)?;

        let full_scale = 2_f32.powi(i32::from(spec.bits_per_sample) - 1);
        let interleaved: Box<dyn Iterator<Item = hound::Result<f32>>> = match spec.sample_format {
            SampleFormat::Float => Box::new(reader.into_samples()),
            SampleFormat::Int => Box::new(reader.into_samples::<i32>().map(|sample| Ok(sample? as f32 / full_scale))),
        };
        let channels = usize::from(spec.channels.max(1));
        let mut samples = Vec::with_capacity(sample_count as usize / channels);
        // This collects one sample from each channel, to be mixed into one mono sample.
        let mut channel_samples = Vec::new();
        // The first sample that cannot be read is taken as the end of the file.
        for sample in interleaved.map_while(Result::ok) {
            channel_samples.push(if sample.is_finite() { sample } else { 0.0 });
            if channel_samples.len() == channels {
                samples.extend(mix_to_mono(&channel_samples, channels));
                channel_samples.clear();
            }
        }
        ensure!(!samples.is_empty(), "it holds no sound that can be read; save it as an uncompressed WAV file");
        Ok(Self { sample_rate: spec.sample_rate, samples })
    }

    pub(super) fn sample_rate(&self) -> u32 {
        self.sample_rate
    }

    /// The sound `seconds` into the recording, from -1 to 1. Outside the recording there is silence.
    pub fn sample_at(&self, seconds: f64) -> f32 {
        let position = seconds * f64::from(self.sample_rate);
        match self.samples.get(position as usize..).filter(|_| position >= 0.0) {
            Some([before, after, ..]) => before + (after - before) * position.fract() as f32,
            _ => 0.0,
        }
    }

    /// Fills `window` with the sound that ends `seconds` into the recording. Outside the recording there is silence.
    pub(super) fn copy_ending_at(&self, seconds: f64, window: &mut [f32]) {
        let end = (seconds * f64::from(self.sample_rate)) as usize;
        window.fill(0.0);
        for (output, index) in window.iter_mut().rev().zip((0..end).rev()) {
            if let Some(&sample) = self.samples.get(index) {
                *output = sample;
            }
        }
    }
}
