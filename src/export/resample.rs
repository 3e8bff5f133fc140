//! Turns a take's rows, which come at any times, into evenly spaced frames.

use anyhow::Result;

use super::{ExportSpan, FrameSpool, FrameValues};

/// When two rows are further apart than this many seconds, the body holds still and then makes the whole move in this
/// time, just before the second row. The simulation treats such a pause in the same way.
const LONGEST_MOVE: f64 = 0.25;

/// Blends each pair of neighbouring rows into the frames that fall between them, and appends those frames to a
/// [`FrameSpool`] on disk.
pub struct Resampler {
    span: ExportSpan,
    spool: FrameSpool,
    /// The latest row's time, in seconds from the first row.
    latest_seconds: f64,
    latest_row: FrameValues,
    previous_row: FrameValues,
    /// Scratch space for one frame, kept so that no frame allocates.
    blended: FrameValues,
}

impl Resampler {
    /// `start` is the body before the first row.
    pub fn new(span: ExportSpan, start: FrameValues, spool: FrameSpool) -> Self {
        let previous_row = start.clone();
        let blended = start.clone();
        Self { span, spool, latest_seconds: 0.0, latest_row: start, previous_row, blended }
    }

    /// Adds the row at `seconds`, whose values `sample` fills in, and makes the frames that come before that time.
    /// If the body `jumped` to this row, as in a teleport, each frame copies the nearer row instead of blending.
    pub fn add_row(&mut self, seconds: f64, jumped: bool, sample: impl FnOnce(&mut FrameValues)) -> Result<()> {
        std::mem::swap(&mut self.previous_row, &mut self.latest_row);
        self.latest_row.clear();
        sample(&mut self.latest_row);
        let move_duration = (seconds - self.latest_seconds).min(LONGEST_MOVE);
        self.latest_seconds = seconds;

        for frame in self.spool.frame_count()..self.span.frame_count(seconds)? {
            let time_until_row = seconds - self.span.frame_time(frame);
            // A frame at this row's own time waits, because a later row may have the same time and would replace it.
            if time_until_row <= 0.0 {
                break;
            }
            let progress = (1.0 - time_until_row / move_duration).max(0.0) as f32;
            let amount = if jumped { progress.round() } else { progress };
            self.blended.set_to_blend(&self.previous_row, &self.latest_row, amount);
            self.spool.push(&self.blended)?;
        }
        Ok(())
    }

    /// Makes the remaining frames as copies of the last row, and returns all the frames.
    pub fn finish(mut self) -> Result<FrameSpool> {
        for _ in self.spool.frame_count()..self.span.frame_count(self.latest_seconds)? {
            self.spool.push(&self.latest_row)?;
        }
        Ok(self.spool)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A row of a body that is a single number.
    struct NumberRow {
        seconds: f64,
        number: f32,
        jumped: bool,
    }

    fn row(seconds: f64, number: f32) -> NumberRow {
        NumberRow { seconds, number, jumped: false }
    }

    /// The number in each frame of `span`.
    fn resample(span: ExportSpan, rows: &[NumberRow]) -> Vec<f32> {
        let start = FrameValues { transforms: Vec::new(), numbers: vec![-1.0] };
        let spool = FrameSpool::new(&start, span.fps, &std::env::temp_dir()).unwrap();
        let mut resampler = Resampler::new(span, start, spool);
        for row in rows {
            resampler.add_row(row.seconds, row.jumped, |values| values.numbers.push(row.number)).unwrap();
        }
        let mut frames = Vec::new();
        let collect = |_, numbers: &[f32]| {
            frames.push(numbers[0]);
            Ok(())
        };
        resampler.finish().unwrap().read(0..1, collect).unwrap();
        frames
    }

    #[test]
    fn uneven_rows_are_blended_and_the_last_of_one_time_counts() {
        let rows = [row(0.0, 9.0), row(0.0, 0.0), row(0.25, 4.0), row(0.375, 0.0)];
        let whole = ExportSpan { from: 0.0, to: f64::INFINITY, fps: 16.0 };
        assert_eq!(resample(whole, &rows), [0.0, 1.0, 2.0, 3.0, 4.0, 2.0, 0.0]);
        assert_eq!(resample(ExportSpan { from: 0.125, to: 0.3125, fps: 16.0 }, &rows), [2.0, 3.0, 4.0, 2.0]);
    }

    #[test]
    fn a_pause_is_held_and_a_jump_is_cut() {
        let rows = [row(0.0, 0.0), row(0.5, 2.0), NumberRow { jumped: true, ..row(0.75, 8.0) }];
        assert_eq!(resample(ExportSpan { from: 0.0, to: 0.5, fps: 8.0 }, &rows), [0.0, 0.0, 0.0, 1.0, 2.0]);
        assert_eq!(resample(ExportSpan { from: 0.5, to: 9.0, fps: 16.0 }, &rows), [2.0, 2.0, 8.0, 8.0, 8.0]);
    }
}
