//! Saves the microphone as a WAV file that stays in sync with a take.

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hound::{SampleFormat, WavSpec, WavWriter};

/// Sound arrives in bursts, and the sound card's clock drifts from the frames' clock. The file's length is corrected
/// only when it differs from the take's by more than this.
const MAX_DRIFT_SECONDS: f64 = 0.06;

/// Writes a microphone's sound as 16-bit mono.
pub struct WavRecorder {
    writer: WavWriter<BufWriter<File>>,
    /// The file's path, for error messages.
    path: PathBuf,
    /// The time of the take's first frame, in seconds, which is the start of the file.
    start_time: Option<f64>,
}

impl WavRecorder {
    /// Creates a new file at `path`, for sound of `sample_rate` hertz.
    pub fn create(path: &Path, sample_rate: u32) -> Result<Self> {
        let spec = WavSpec { channels: 1, sample_rate, bits_per_sample: 16, sample_format: SampleFormat::Int };
        let writer = WavWriter::new(BufWriter::new(crate::io::create_new(path)?), spec)?;
        Ok(Self { writer, path: path.to_owned(), start_time: None })
    }

    /// Saves what was `captured` between the take's last frame and its frame at `time`, in seconds. The file is a valid
    /// WAV file after every call.
    pub fn record_until(&mut self, time: f64, captured: &[f32]) -> Result<()> {
        let sample_rate = f64::from(self.writer.spec().sample_rate);
        let start_time = *self.start_time.get_or_insert(time);
        // The file needs this many more samples to be exactly as long as the take so far.
        let samples_due = (time - start_time) * sample_rate - f64::from(self.writer.len());
        let tolerance = MAX_DRIFT_SECONDS * sample_rate;

        let sound = correct_drift(captured, samples_due as i64, tolerance as u64);
        append(&mut self.writer, sound)
            .with_context(|| format!("cannot go on recording to {}; the sound so far is kept", self.path.display()))
    }
}

/// What to append to the file for one frame.
#[derive(Debug, PartialEq)]
struct PaddedSound<'a> {
    /// The number of silent samples that come before `samples`.
    silence: usize,
    samples: &'a [f32],
}

/// Makes `captured` exactly `due` samples long, unless its length is already within `tolerance` samples of `due`.
///
/// Sound that is too short gets silence before it, and sound that is too long loses its oldest samples. `due` is
/// negative if the file is already longer than the take.
fn correct_drift(captured: &[f32], due: i64, tolerance: u64) -> PaddedSound<'_> {
    if due.abs_diff(captured.len() as i64) <= tolerance {
        return PaddedSound { silence: 0, samples: captured };
    }
    let due = due.max(0) as usize;
    let shortfall = due.saturating_sub(captured.len());
    let surplus = captured.len().saturating_sub(due);
    PaddedSound { silence: shortfall, samples: &captured[surplus..] }
}

/// Writes `sound` as 16-bit samples, and brings the file's header up to date.
fn append(writer: &mut WavWriter<BufWriter<File>>, sound: PaddedSound) -> hound::Result<()> {
    for _ in 0..sound.silence {
        writer.write_sample(0_i16)?;
    }
    for sample in sound.samples {
        writer.write_sample((sample * f32::from(i16::MAX)) as i16)?;
    }
    writer.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jitter_is_left_alone_while_a_gap_is_filled_and_a_surplus_dropped() {
        let captured = [1.0, 2.0, 3.0, 4.0];
        let tolerance = 1;
        assert_eq!(correct_drift(&captured, 5, tolerance), PaddedSound { silence: 0, samples: &captured });
        assert_eq!(correct_drift(&captured, 9, tolerance), PaddedSound { silence: 5, samples: &captured });
        assert_eq!(correct_drift(&captured, 1, tolerance), PaddedSound { silence: 0, samples: &[4.0] });
        assert_eq!(correct_drift(&captured, -7, tolerance), PaddedSound { silence: 0, samples: &[] });
    }
}
