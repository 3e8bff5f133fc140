//! A take, played against a clock.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::tracking::{Calibration, Clock, Notes, TakeReader, TrackingFrame};

/// Between the demo's last row and its first.
const LOOP_GAP_SECONDS: f64 = 1.0 / 60.0;

/// Where the rows come from, so that they can be read again.
#[derive(Clone)]
pub enum Source {
    File(PathBuf),
    /// It loops.
    Demo,
}

impl Source {
    fn rows(&self) -> Result<TakeReader> {
        if let Self::File(path) = self { TakeReader::open(path) } else { Ok(TakeReader::demo()) }
    }

    pub fn play(self) -> Result<Playback> {
        let mut rows = self.rows()?;
        let first = rows.next().transpose()?.with_context(|| format!("the take {} has no rows", rows.name()))?;
        let mut clock = Clock::default();
        let next = Some(timed(first, &mut clock));
        Ok(Playback { rows, source: self, next, clock, played: 0.0, lap_start: 0.0 })
    }

    /// The seconds from the first row to the latest that can be read.
    pub fn length(&self) -> Result<f64> {
        let mut clock = Clock::default();
        Ok(self.rows()?.map_while(Result::ok).map(|row| clock.read(row.time)).fold(0.0, f64::max))
    }
}

pub struct Playback {
    rows: TakeReader,
    source: Source,
    /// The next row, and when it is due; `None` after the last.
    next: Option<(TrackingFrame, f64)>,
    clock: Clock,
    played: f64,
    /// Added to each row's time, so that a loop never runs backwards.
    lap_start: f64,
}

impl Playback {
    pub fn open(path: &Path) -> Result<Self> {
        Source::File(path.to_owned()).play()
    }

    /// It never ends.
    pub fn demo() -> Result<Self> {
        Source::Demo.play()
    }

    pub fn source(&self) -> Source {
        self.source.clone()
    }

    /// With the file that they are in.
    pub fn notes(&self) -> Option<(&Notes, &Path)> {
        if let Source::File(path) = &self.source { Some((self.rows.notes(), path)) } else { None }
    }

    pub fn lap_start(&self) -> f64 {
        self.lap_start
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
            if next.is_none() && matches!(self.source, Source::Demo) {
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
