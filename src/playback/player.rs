//! Handing out a take's rows as they come due.

use anyhow::Result;

use crate::take::{TakeReader, TakeRow};

/// The time between a looping take's last row and its first.
const LOOP_GAP_SECONDS: f64 = 1.0 / 60.0;

/// A place in a take. All times are in seconds from the first row of the first lap.
pub struct TakePlayer {
    reader: TakeReader,
    loops: bool,
    /// The row that is due next, or `None` after the last.
    next: Option<TakeRow>,
    /// When the latest row was due.
    played: f64,
    /// When the current lap began. It is added to each row's time, so that a loop never runs backwards.
    lap_start: f64,
    /// How many of the take's changes the rows so far have had.
    changes_played: usize,
}

impl TakePlayer {
    /// A player at the first row of `reader`, which has not been read from.
    pub fn new(reader: TakeReader) -> Result<Self> {
        Self::start(reader, false)
    }

    /// A player of the built-in take, which loops for ever.
    pub fn demo() -> Result<Self> {
        Self::start(TakeReader::demo(), true)
    }

    fn start(mut reader: TakeReader, loops: bool) -> Result<Self> {
        reader.check_has_rows()?;
        let next = reader.next_row()?;
        Ok(Self { reader, loops, next, played: 0.0, lap_start: 0.0, changes_played: 0 })
    }

    /// Another player of the same take, at its first row.
    pub fn rewound(&self) -> Result<Self> {
        Self::start(self.reader.reopen()?, self.loops)
    }

    pub fn take(&self) -> &TakeReader {
        &self.reader
    }

    /// When the next row is due, or `None` once the take is over.
    pub fn due(&self) -> Option<f64> {
        self.next.as_ref().map(|row| row.seconds)
    }

    pub fn played(&self) -> f64 {
        self.played
    }

    pub fn lap_start(&self) -> f64 {
        self.lap_start
    }

    pub fn changes_played(&self) -> usize {
        self.changes_played
    }

    /// Hands `step` every row that is due by `seconds`. None is skipped, so the body is the same at any frame rate.
    pub fn play_to(&mut self, seconds: f64, mut step: impl FnMut(&TakeRow) -> Result<()>) -> Result<()> {
        while let Some(row) = self.next.take_if(|row| row.seconds <= seconds) {
            step(&row)?;
            self.played = row.seconds;
            if let Some(change) = row.change {
                self.changes_played = change + 1;
            }
            self.next = self.read_next()?;
        }
        Ok(())
    }

    fn read_next(&mut self) -> Result<Option<TakeRow>> {
        let mut next = self.reader.next_row()?;
        if next.is_none() && self.loops {
            self.reader = self.reader.reopen()?;
            self.lap_start = self.played + LOOP_GAP_SECONDS;
            next = self.reader.next_row()?;
        }
        if let Some(row) = &mut next {
            row.frame.time += self.lap_start;
            row.seconds += self.lap_start;
        }
        Ok(next)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_demo_loops_with_time_running_on() {
        let mut demo = TakePlayer::demo().unwrap();
        let mut times = Vec::new();
        for seconds in [0.0, 0.5, 80.0] {
            let note = |row: &TakeRow| {
                times.push(row.frame.time);
                Ok(())
            };
            demo.play_to(seconds, note).unwrap();
            assert!(times.last().is_some_and(|last| (seconds - 0.02..=seconds).contains(last)));
        }
        assert!(times.windows(2).all(|pair| (0.016..0.018).contains(&(pair[1] - pair[0]))));
    }
}
