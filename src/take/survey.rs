//! A first pass over a whole take, which finds what no single row shows.

use std::collections::BTreeMap;

use anyhow::{Error, Result};

use super::clock::TakeClock;
use super::plausibility::PoseSamples;
use super::rows::RowReader;
use super::{Notes, times};
use crate::io::limits;

/// No more stray times than this get a warning each.
const STRAYS_WARNED_OF: usize = 8;

/// A change that was made while the take was being recorded.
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
    /// The notes above the header.
    pub notes: Notes,
    pub changes: Vec<NotedChange>,
    /// How many rows can be read.
    pub rows: usize,
    /// The seconds from the first of those rows to the latest.
    pub seconds: f64,
    /// Why the row after those cannot be read, if there is one. A take is usable up to a damaged row.
    pub damage: Option<RowDamage>,
    /// The time to use in place of a stray one, by the row's index.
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
    /// Reads all of `reader`. Fails if the take's units or axes are not ours.
    pub fn new(mut reader: RowReader) -> Result<Self> {
        let notes = reader.notes.clone();
        let mut poses = PoseSamples::default();
        let mut row_times = Vec::new();
        let mut row_lines = Vec::new();
        let mut changes_by_row = BTreeMap::new();
        let damage = loop {
            let row = match reader.next_row() {
                Ok(Some(row)) => row,
                Ok(None) => break None,
                Err(cause) => break Some(RowDamage { line: reader.line(), cause }),
            };
            if let Some(notes) = row.changed_notes {
                changes_by_row.insert(row_times.len(), NotedChange { seconds: 0.0, notes, restarts: row.restarts });
                limits::TAKE_CHANGES.check(changes_by_row.len())?;
            }
            poses.add(&row.frame);
            row_times.push(row.frame.time);
            row_lines.push(row.line);
        };

        times::check_unit(&row_times)?;
        let mut warnings = reader.warnings;
        warnings.extend(poses.check_conventions()?);
        let strays = times::correct_strays(&mut row_times);
        for &row in strays.iter().take(STRAYS_WARNED_OF) {
            warnings.push(format!(
                "the time on line {} is missing or does not fit the rows round it, and is taken to be {:.4}",
                row_lines[row], row_times[row]
            ));
        }
        if strays.len() > STRAYS_WARNED_OF {
            warnings.push(format!("{} more times are corrected likewise", strays.len() - STRAYS_WARNED_OF));
        }

        let mut clock = TakeClock::default();
        let mut seconds = 0.0;
        for (row, &time) in row_times.iter().enumerate() {
            seconds = clock.read(time);
            if let Some(change) = changes_by_row.get_mut(&row) {
                change.seconds = seconds;
            }
        }
        Ok(Self {
            notes,
            changes: changes_by_row.into_values().collect(),
            rows: row_times.len(),
            seconds,
            damage,
            corrected_times: strays.into_iter().map(|row| (row, row_times[row])).collect(),
            poses,
            warnings,
        })
    }
}
