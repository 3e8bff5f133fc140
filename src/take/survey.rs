//! A first pass over a whole take, which finds what no single row shows.

use std::collections::BTreeMap;

use anyhow::{Error, Result};

use super::clock::{JITTER_SECONDS, TakeClock};
use super::plausibility::PoseSamples;
use super::rows::RowReader;
use super::{Notes, times};
use crate::io::limits;

/// No more rows than this get a warning each for the same fault.
const WARNINGS_OF_A_KIND: usize = 8;
/// A longer pause in another program's take brings a warning.
const NOTICEABLE_PAUSE_SECONDS: f64 = 2.0;

/// An edit to the settings, the avatar or the scene that was made while the take was being recorded.
#[derive(Clone, Debug)]
pub struct NotedChange {
    /// The seconds from the first row to the first row that the change applies to.
    pub seconds: f64,
    /// All the notes, as they stand after the change.
    pub notes: Notes,
    /// Whether the simulation started again, as it does when the scene's world is edited.
    pub restarts: bool,
}

/// What is known of a take before it is played.
pub struct Survey {
    /// The avatar, scene and settings at the first row, from the comments above the header.
    pub notes: Notes,
    pub changes: Vec<NotedChange>,
    /// How many rows can be read.
    pub rows: usize,
    /// The seconds from the first readable row to the last.
    pub seconds: f64,
    /// The first row that cannot be read, if there is one. A take is usable up to that row.
    pub damage: Option<RowDamage>,
    /// The timestamp to use in place of a stray one, which is missing or does not fit its neighbours, by row index.
    pub corrected_times: BTreeMap<usize, f64>,
    pub poses: PoseSamples,
    pub warnings: Vec<String>,
}

/// A row that cannot be read.
pub struct RowDamage {
    pub line: usize,
    pub cause: Error,
}

impl Survey {
    /// Reads all of `reader`. Fails if the take seems not to be in seconds and metres, with Y up and quaternions as x,
    /// y, z, w.
    pub fn new(mut reader: RowReader) -> Result<Self> {
        let notes = reader.notes.clone();
        let mut poses = PoseSamples::default();
        let mut row_times = Vec::new();
        let mut row_lines = Vec::new();
        let mut changed_rows = Vec::new();
        let damage = loop {
            let row = match reader.next_row() {
                Ok(Some(row)) => row,
                Ok(None) => break None,
                Err(cause) => break Some(RowDamage { line: reader.line(), cause }),
            };
            if let Some(notes) = row.changed_notes {
                changed_rows.push(ChangedRow { index: row_times.len(), notes, restarts: row.restarts });
                limits::TAKE_CHANGES.check(changed_rows.len())?;
            }
            poses.add(&row.frame, row.line);
            row_times.push(row.frame.time);
            row_lines.push(row.line);
        };

        let mut warnings = reader.into_warnings();
        warnings.extend(times::check_unit(&row_times)?);
        warnings.extend(poses.check_conventions()?);
        let strays = times::correct_strays(&mut row_times);
        let describe_stray = |&row: &usize| {
            let line = row_lines[row];
            let time = row_times[row];
            format!(
                "the time on line {line} is missing or does not fit the rows round it, and is taken to be {time:.4}"
            )
        };
        warnings.extend(first_few(strays.iter().map(describe_stray)));
        warnings.extend(first_few(describe_leaps(&row_times, &row_lines, notes.format > 0).into_iter()));

        let mut clock = TakeClock::default();
        let row_seconds: Vec<f64> = row_times.iter().map(|&time| clock.read(time)).collect();
        let change =
            |row: ChangedRow| NotedChange { seconds: row_seconds[row.index], notes: row.notes, restarts: row.restarts };
        Ok(Self {
            notes,
            changes: changed_rows.into_iter().map(change).collect(),
            rows: row_times.len(),
            seconds: row_seconds.last().copied().unwrap_or(0.0),
            damage,
            corrected_times: strays.into_iter().map(|row| (row, row_times[row])).collect(),
            poses,
            warnings,
        })
    }
}

/// A row at which the notes change. It becomes a [`NotedChange`] once the rows' times have been corrected.
struct ChangedRow {
    index: usize,
    notes: Notes,
    restarts: bool,
}

/// A warning for each large jump that is left in the corrected `times`, since it may still be a mistake. `lines` has
/// each row's line number. A pause in a take that inhabit recorded gets no warning, as it means only that the headset
/// was off.
fn describe_leaps(times: &[f64], lines: &[usize], is_recorded_by_inhabit: bool) -> Vec<String> {
    let mut warnings = Vec::new();
    for (pair, line) in times.windows(2).zip(lines.iter().skip(1)) {
        let step = pair[1] - pair[0];
        if step < -JITTER_SECONDS {
            warnings.push(format!(
                "the time steps back by {:.1} s on line {line}, and the motion runs on from there",
                -step
            ));
        } else if step > NOTICEABLE_PAUSE_SECONDS && !is_recorded_by_inhabit {
            warnings.push(format!("the time leaps by {step:.1} s on line {line}, which is kept as a pause"));
        }
    }
    warnings
}

/// The first few of `warnings`, and a count of the rest.
fn first_few(warnings: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = warnings.len().saturating_sub(WARNINGS_OF_A_KIND);
    let mut shown: Vec<String> = warnings.take(WARNINGS_OF_A_KIND).collect();
    if more > 0 {
        shown.push(format!("likewise on {more} more lines"));
    }
    shown
}
