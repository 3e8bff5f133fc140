//! A take, played against a clock.

use std::path::Path;

use anyhow::{Context, Result};

use crate::tracking::{Calibration, Clock, TakeReader, TrackingFrame};

/// Between the demo's last row and its first.
const LOOP_GAP_SECONDS: f64 = 1.0 / 60.0;

pub struct Playback {
    rows: TakeReader,
    loops: bool,
    /// The next row, and when it is due; `None` after the last.
    next: Option<(TrackingFrame, f64)>,
    clock: Clock,
    played: f64,
    /// Added to each row's time, so that a loop never runs backwards.
    lap_start: f64,
}

impl Playback {
    pub fn open(path: &Path) -> Result<Self> {
        Self::new(TakeReader::open(path)?, false)?.with_context(|| format!("the take {} has no rows", path.display()))
    }

    /// It never ends.
    pub fn demo() -> Result<Self> {
        Self::new(TakeReader::demo(), true)?.context("the demo has no rows")
    }

    fn new(mut rows: TakeReader, loops: bool) -> Result<Option<Self>> {
        let (first, mut clock) = (rows.next().transpose()?, Clock::default());
        let next = first.map(|row| timed(row, &mut clock));
        Ok(next.is_some().then_some(Self { rows, loops, next, clock, played: 0.0, lap_start: 0.0 }))
    }

    pub fn calibration(&self) -> Option<Calibration> {
        self.rows.calibration()
    }

    /// When the next row is due, in seconds from the first; `None` once the take is over.
    pub fn due(&self) -> Option<f64> {
        self.next.as_ref().map(|next| next.1)
    }

    /// When the latest row was due.
    pub fn played(&self) -> f64 {
        self.played
    }

    /// Hands over every row that is due by `seconds`. None is skipped, so the body is the same at any frame rate.
    pub fn play_to(&mut self, seconds: f64, mut step: impl FnMut(&TrackingFrame) -> Result<()>) -> Result<()> {
        while let Some((row, due)) = self.next.take_if(|next| next.1 <= seconds) {
            step(&row)?;
            self.played = due;
            let mut next = self.rows.next().transpose()?;
            if next.is_none() && self.loops {
                (self.rows, self.lap_start) = (TakeReader::demo(), self.played + LOOP_GAP_SECONDS);
                next = self.rows.next().transpose()?;
            }
            self.next =
                next.map(|row| timed(TrackingFrame { time: row.time + self.lap_start, ..row }, &mut self.clock));
        }
        Ok(())
    }
}

fn timed(row: TrackingFrame, clock: &mut Clock) -> (TrackingFrame, f64) {
    let due = clock.read(row.time);
    (row, due)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_demo_loops_with_time_running_on() {
        let (mut demo, mut times) = (Playback::demo().unwrap(), Vec::new());
        for seconds in [0.0, 0.5, 80.0] {
            let note = |row: &TrackingFrame| {
                times.push(row.time);
                Ok(())
            };
            demo.play_to(seconds, note).unwrap();
            assert!(times.last().is_some_and(|last| (seconds - 0.02..=seconds).contains(last)));
        }
        assert!(times.windows(2).all(|pair| (0.016..0.018).contains(&(pair[1] - pair[0]))));
    }
}
