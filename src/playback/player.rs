//! Handing out a take's rows, which are its recorded frames, as their times are reached.
//!
//! A row has two times. `row.seconds` counts from the first row, never decreases, and decides when the row is due.
//! `row.frame.time` is the recorded timestamp, which can have any origin, and is what the simulation steps by.

use anyhow::Result;

use crate::take::{TakeReader, TakeRow};

/// The time between a looping take's last row and its first.
const LOOP_GAP_SECONDS: f64 = 1.0 / 60.0;

/// A position in a take. A lap is one pass through the take, and only the demo has more than one. The player's times
/// are on the clock of `row.seconds`, counted from the first row of the first lap.
pub struct TakePlayer {
    reader: TakeReader,
    loops: bool,
    /// The row that is due next, or `None` after the last.
    next: Option<TakeRow>,
    /// The time of the last row that was handed out.
    played: f64,
    /// When the lap of `next` begins. It is added to both times of each row, so that neither goes back at a new lap.
    lap_start: f64,
    /// How many changes the rows handed out so far have carried. A change is an edit to the settings, the avatar or the
    /// scene that was made during the recording, and that the take stores at the row where it took effect.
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

    /// Returns a function, for any thread, that opens another player of the same take at its first row.
    pub fn rewinder(&self) -> impl FnOnce() -> Result<Self> + Send + use<> {
        let reopen = self.reader.reopener();
        let loops = self.loops;
        move || Self::start(reopen()?, loops)
    }

    pub fn take(&self) -> &TakeReader {
        &self.reader
    }

    /// When the next row is due, or `None` once the take is over.
    pub fn due(&self) -> Option<f64> {
        self.next.as_ref().map(|row| row.seconds)
    }

    /// The index of the change that takes effect at the next row, if one does.
    pub fn next_change(&self) -> Option<usize> {
        self.next.as_ref()?.change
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

    /// Calls `step` with every row that is due by `seconds`. No row is skipped, so the solved body is the same at any
    /// display rate.
    pub fn play_to(&mut self, seconds: f64, mut step: impl FnMut(&TakeRow) -> Result<()>) -> Result<()> {
        while self.due().is_some_and(|due| due <= seconds) {
            self.play_next(&mut step)?;
        }
        Ok(())
    }

    /// Calls `step` with the next row, if there is one.
    pub fn play_next(&mut self, step: impl FnOnce(&TakeRow) -> Result<()>) -> Result<()> {
        let Some(row) = self.next.take() else { return Ok(()) };
        step(&row)?;
        self.played = row.seconds;
        if let Some(change_index) = row.change {
            self.changes_played = change_index + 1;
        }
        self.next = self.read_next()?;
        Ok(())
    }

    /// Reads a row, starting a new lap if the take loops, and shifts the row's times into its lap.
    fn read_next(&mut self) -> Result<Option<TakeRow>> {
        let mut next = self.reader.next_row()?;
        if next.is_none() && self.loops {
            self.reader = self.reader.reopener()()?;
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
            let record_time = |row: &TakeRow| {
                times.push(row.frame.time);
                Ok(())
            };
            demo.play_to(seconds, record_time).unwrap();
            assert!(times.last().is_some_and(|last| (seconds - 0.02..=seconds).contains(last)));
        }
        assert!(times.windows(2).all(|pair| (0.016..0.018).contains(&(pair[1] - pair[0]))));
    }
}
