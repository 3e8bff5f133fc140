//! The microphone, saved as a WAV file in step with a take.

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hound::{SampleFormat, WavSpec, WavWriter};

use super::microphone::Microphone;

/// Sound comes in bursts, and by another clock. It is put right only once it is this far out.
const MOST_DRIFT_SECONDS: f64 = 0.06;

pub struct WavRecorder {
    microphone: Microphone,
    file: WavWriter<BufWriter<File>>,
    path: PathBuf,
    sound: Vec<f32>,
    first_time: Option<f64>,
}

impl WavRecorder {
    pub fn create(path: &Path) -> Result<Self> {
        let microphone = Microphone::open().context("cannot record sound")?;
        let spec = WavSpec {
            channels: 1,
            sample_rate: microphone.rate(),
            bits_per_sample: 16,
            sample_format: SampleFormat::Int,
        };
        let file = WavWriter::new(BufWriter::new(crate::io::create_new(path)?), spec)?;
        Ok(Self { microphone, file, path: path.to_owned(), sound: Vec::new(), first_time: None })
    }

    /// Saves the sound up to the take's row of that time. The file is complete after every call.
    pub fn follow(&mut self, time: f64) -> Result<()> {
        let rate = f64::from(self.microphone.rate());
        let due = (time - *self.first_time.get_or_insert(time)) * rate - f64::from(self.file.len());
        self.sound.clear();
        self.microphone.collect(&mut self.sound);
        let (silence, sound) = align(&self.sound, due as i64, (MOST_DRIFT_SECONDS * rate) as u64);
        let mut samples = std::iter::repeat_n(&0.0, silence).chain(sound);
        (samples.try_for_each(|sample| self.file.write_sample((sample * f32::from(i16::MAX)) as i16)))
            .and_then(|()| self.file.flush())
            .with_context(|| format!("cannot go on recording to {}; the sound so far is kept", self.path.display()))
    }
}

/// The silence, and then the part of `sound`, that add up to about `due` samples. The newest sound is always kept.
fn align(sound: &[f32], due: i64, tolerance: u64) -> (usize, &[f32]) {
    if due.abs_diff(sound.len() as i64) <= tolerance {
        return (0, sound);
    }
    let due = due.max(0) as usize;
    (due.saturating_sub(sound.len()), &sound[sound.len().saturating_sub(due)..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jitter_is_left_alone_while_a_gap_is_filled_and_a_surplus_dropped() {
        let sound = [1.0, 2.0, 3.0, 4.0];
        assert_eq!(align(&sound, 5, 1), (0, &sound[..]));
        assert_eq!(align(&sound, 9, 1), (5, &sound[..]));
        assert_eq!(align(&sound, 1, 1), (0, &sound[3..]));
        assert_eq!(align(&sound, -7, 1), (0, &sound[4..]));
    }
}
