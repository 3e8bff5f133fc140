//! From rows at any times to evenly spaced frames.

use anyhow::Result;

use super::{FrameSpool, Key, Span};

/// Through a longer gap the body waits, as it does in the simulation, and moves in these last seconds.
const LONGEST_MOVE: f64 = 0.25;

pub struct Resampler {
    span: Span,
    reel: FrameSpool,
    /// Of the latest row.
    seconds: f64,
    latest: Key,
    before: Key,
    between: Key,
}

impl Resampler {
    /// `start` is the body before the first row.
    pub fn new(span: Span, start: Key, reel: FrameSpool) -> Self {
        Self { span, reel, seconds: 0.0, before: start.clone(), between: start.clone(), latest: start }
    }

    /// Takes a row, and makes the frames that come before it. Across a jump, each is the nearer row.
    pub fn add(&mut self, seconds: f64, jumped: bool, fill: impl FnOnce(&mut Key)) -> Result<()> {
        std::mem::swap(&mut self.before, &mut self.latest);
        self.latest.clear();
        fill(&mut self.latest);
        let gap = (seconds - std::mem::replace(&mut self.seconds, seconds)).min(LONGEST_MOVE);
        for frame in self.reel.frames()..self.span.frames(seconds)? {
            let early = seconds - self.span.seconds(frame);
            // A later row may have this same time, and then it is the one to show.
            if early <= 0.0 {
                break;
            }
            let amount = (1.0 - early / gap).max(0.0) as f32;
            self.between.blend(&self.before, &self.latest, if jumped { amount.round() } else { amount });
            self.reel.push(&self.between)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<FrameSpool> {
        for _ in self.reel.frames()..self.span.frames(self.seconds)? {
            self.reel.push(&self.latest)?;
        }
        Ok(self.reel)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Rows are seconds, a number and whether it jumped there.
    fn resample(from: f64, to: f64, fps: f64, rows: &[(f64, f32, bool)]) -> Vec<f32> {
        let start = Key { places: Vec::new(), numbers: vec![-1.0] };
        let reel = FrameSpool::new(&start, fps, &std::env::temp_dir()).unwrap();
        let mut resampler = Resampler::new(Span { from, to, fps }, start, reel);
        for &(seconds, number, jumped) in rows {
            resampler.add(seconds, jumped, |key| key.numbers.push(number)).unwrap();
        }
        let mut frames = Vec::new();
        let note = |numbers: &[f32]| {
            frames.push(numbers[0]);
            Ok(())
        };
        resampler.finish().unwrap().play(0..1, note).unwrap();
        frames
    }

    #[test]
    fn uneven_rows_are_blended_and_the_last_of_one_time_counts() {
        let rows = [(0.0, 9.0, false), (0.0, 0.0, false), (0.25, 4.0, false), (0.375, 0.0, false)];
        assert_eq!(resample(0.0, f64::INFINITY, 16.0, &rows), [0.0, 1.0, 2.0, 3.0, 4.0, 2.0, 0.0]);
        assert_eq!(resample(0.125, 0.3125, 16.0, &rows), [2.0, 3.0, 4.0, 2.0]);
    }

    #[test]
    fn a_pause_is_held_and_a_jump_is_cut() {
        let rows = [(0.0, 0.0, false), (0.5, 2.0, false), (0.75, 8.0, true)];
        assert_eq!(resample(0.0, 0.5, 8.0, &rows), [0.0, 0.0, 0.0, 1.0, 2.0]);
        assert_eq!(resample(0.5, 9.0, 16.0, &rows), [2.0, 2.0, 8.0, 8.0, 8.0]);
    }
}
