//! A take, played against a clock.

use std::path::Path;

use anyhow::{Context, Result};

use crate::tracking::{Calibration, TakeReader, TrackingFrame};

/// Between the demo's last row and its first.
const LOOP_GAP_SECONDS: f64 = 1.0 / 60.0;

pub struct Playback {
    rows: TakeReader,
    loops: bool,
    /// The row that is due next; `None` after the last.
    next: Option<TrackingFrame>,
    first_time: f64,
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
        let first = rows.next().transpose()?;
        Ok(first.map(|first| Self {
            rows,
            loops,
            first_time: first.time,
            next: Some(first),
            played: 0.0,
            lap_start: 0.0,
        }))
    }

    pub fn calibration(&self) -> Option<Calibration> {
        self.rows.calibration()
    }

    /// When the next row is due, in seconds from the first; `None` once the take is over.
    pub fn due(&self) -> Option<f64> {
        self.next.as_ref().map(|row| row.time - self.first_time)
    }

    /// When the latest row was due.
    pub fn played(&self) -> f64 {
        self.played
    }

    /// Hands over every row that is due by `seconds`. None is skipped, so the body is the same at any frame rate.
    pub fn play_to(&mut self, seconds: f64, mut step: impl FnMut(&TrackingFrame) -> Result<()>) -> Result<()> {
        while let Some(row) = self.next.take_if(|row| row.time - self.first_time <= seconds) {
            step(&row)?;
            self.played = row.time - self.first_time;
            self.next = self.rows.next().transpose()?;
            if self.next.is_none() && self.loops {
                (self.rows, self.lap_start) = (TakeReader::demo(), self.played + LOOP_GAP_SECONDS);
                self.next = self.rows.next().transpose()?;
            }
            self.next.iter_mut().for_each(|next| next.time += self.lap_start);
        }
        Ok(())
    }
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
