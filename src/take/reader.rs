//! Reading a take that has been checked as a whole, one row at a time.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::clock::TakeClock;
use super::rows::RowReader;
use super::survey::Survey;
use super::{NotedChange, Notes};
use crate::io::{BufferLevel, ReadAhead, files};
use crate::tracking::{Calibration, TrackingFrame};

/// The frames of a recorded take, in order.
pub struct TakeReader {
    source: TakeSource,
    /// What the first pass over the whole take found.
    survey: Arc<Survey>,
    rows: RowReader,
    /// This is `None` for a take that is in memory.
    level: Option<BufferLevel>,
    clock: TakeClock,
    /// How many rows have been read.
    rows_read: usize,
    /// How many of the survey's changes took effect in the rows that have been read.
    changes_read: usize,
}

/// One row of a take, and its place in the whole.
pub struct TakeRow {
    pub frame: TrackingFrame,
    /// The seconds from the first row, which never decrease. In contrast, `frame.time` is the file's timestamp, which
    /// can have any origin and can step back.
    pub seconds: f64,
    /// If the settings, avatar or scene change at this row, the index of that change in [`TakeReader::changes`].
    pub change: Option<usize>,
}

/// Where a take's text is, so that it can be read again.
#[derive(Clone)]
enum TakeSource {
    File(PathBuf),
    Memory { name: &'static str, bytes: Arc<[u8]> },
}

impl TakeSource {
    fn name(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Memory { name, .. } => (*name).to_owned(),
        }
    }

    fn open(&self) -> Result<(RowReader, Option<BufferLevel>)> {
        match self {
            Self::File(path) => {
                let file = ReadAhead::new(files::open(path)?);
                let level = file.level.clone();
                Ok((RowReader::new(file)?, Some(level)))
            }
            Self::Memory { bytes, .. } => Ok((RowReader::new(Cursor::new(Arc::clone(bytes)))?, None)),
        }
    }
}

impl TakeReader {
    /// Checks the take as a whole, and logs a warning for whatever is odd about it.
    ///
    /// # Errors
    /// If the file cannot be read, has no `time` and head columns, or is not in seconds and metres with Y up and
    /// quaternions as x, y, z, w. A damaged row is an error only when it is reached.
    pub fn open(path: &Path) -> Result<Self> {
        Self::survey(TakeSource::File(path.to_owned()))
    }

    pub(crate) fn from_bytes(name: &'static str, bytes: &[u8]) -> Result<Self> {
        Self::survey(TakeSource::Memory { name, bytes: bytes.into() })
    }

    pub(crate) fn demo() -> Self {
        Self::from_bytes("the demo", include_bytes!("../../assets/demo.csv"))
            .expect("the embedded demo is a valid take")
    }

    /// The demo, with its rows coming from `file` as they would from a disk.
    #[cfg(test)]
    pub(crate) fn demo_read_from(file: impl std::io::Read + Send + 'static) -> Self {
        let file = ReadAhead::new(file);
        Self { level: Some(file.level.clone()), rows: RowReader::new(file).unwrap(), ..Self::demo() }
    }

    fn survey(source: TakeSource) -> Result<Self> {
        let name = source.name();
        let survey = source
            .open()
            .and_then(|(rows, _)| Survey::new(rows))
            .with_context(|| format!("cannot read the take {name}"))?;
        for warning in &survey.warnings {
            tracing::warn!("{name}: {warning}");
        }
        Self::at_first_row(source, Arc::new(survey))
    }

    fn at_first_row(source: TakeSource, survey: Arc<Survey>) -> Result<Self> {
        let (rows, level) = source.open().with_context(|| format!("cannot read the take {}", source.name()))?;
        Ok(Self { source, survey, rows, level, clock: TakeClock::default(), rows_read: 0, changes_read: 0 })
    }

    /// Returns a function, for any thread, that opens the same take at its first row without checking it again.
    pub(crate) fn reopener(&self) -> impl FnOnce() -> Result<Self> + Send + use<> {
        let source = self.source.clone();
        let survey = Arc::clone(&self.survey);
        move || Self::at_first_row(source, survey)
    }

    /// The wearer's measurements when the recording began, if the take has them.
    pub fn calibration(&self) -> Option<Calibration> {
        self.survey.notes.calibration
    }

    /// The avatar, scene and settings when the recording began.
    pub(crate) fn notes(&self) -> &Notes {
        &self.survey.notes
    }

    /// The edits to the settings, avatar or scene that were made while recording, in order.
    pub(crate) fn changes(&self) -> &[NotedChange] {
        &self.survey.changes
    }

    /// The take's file. The demo has none.
    pub(crate) fn path(&self) -> Option<&Path> {
        match &self.source {
            TakeSource::File(path) => Some(path),
            TakeSource::Memory { .. } => None,
        }
    }

    pub(crate) fn name(&self) -> String {
        self.source.name()
    }

    /// The seconds from the first row to the last that can be read.
    pub(crate) fn seconds(&self) -> f64 {
        self.survey.seconds
    }

    /// Fails unless the take has a row that can be read.
    pub(crate) fn check_has_rows(&self) -> Result<()> {
        if self.survey.rows == 0 {
            self.check_undamaged()?;
            bail!("the take {} has no rows", self.name());
        }
        Ok(())
    }

    /// Fails if the take has no rows, or if playing it to `seconds` would meet a damaged row.
    pub(crate) fn check_readable_to(&self, seconds: f64) -> Result<()> {
        if seconds >= self.survey.seconds {
            self.check_undamaged()?;
        }
        self.check_has_rows()
    }

    fn check_undamaged(&self) -> Result<()> {
        match &self.survey.damage {
            Some(damage) => bail!("cannot read line {} of the take {}: {:#}", damage.line, self.name(), damage.cause),
            None => Ok(()),
        }
    }

    /// Fails if the head is never tracked, or if the take's floor is far from y = 0 even after `floor_offset` metres
    /// are added to its heights.
    pub(crate) fn check_wearer(&self, floor_offset: f32) -> Result<()> {
        let poses = &self.survey.poses;
        let checked = poses.check_head_is_tracked().and_then(|()| poses.check_floor(floor_offset));
        if let Some(warning) = checked.with_context(|| format!("cannot use the take {}", self.name()))? {
            tracing::warn!("{}: {warning}", self.name());
        }
        Ok(())
    }

    /// Whether [`Self::next_row`] might have to wait for the disk.
    pub(crate) fn may_wait(&self) -> bool {
        self.level.as_ref().is_some_and(|level| !level.is_half_full())
    }

    /// The next row, or `None` after the last. Rows that were added since the take was checked are not read.
    pub(crate) fn next_row(&mut self) -> Result<Option<TakeRow>> {
        // A damaged take is read on past its good rows, so that the damaged row gives its error.
        if self.rows_read >= self.survey.rows && self.survey.damage.is_none() {
            return Ok(None);
        }
        let row = self.rows.next_row();
        let row = row.with_context(|| format!("cannot read line {} of the take {}", self.rows.line(), self.name()))?;
        let Some(mut row) = row else { return Ok(None) };
        if let Some(&time) = self.survey.corrected_times.get(&self.rows_read) {
            row.frame.time = time;
        }
        self.rows_read += 1;
        let mut change = None;
        // The survey has too few changes only if the file was edited after it was checked.
        if row.changed_notes.is_some() && self.changes_read < self.survey.changes.len() {
            change = Some(self.changes_read);
            self.changes_read += 1;
        }
        Ok(Some(TakeRow { seconds: self.clock.read(row.frame.time), frame: row.frame, change }))
    }
}

impl Iterator for TakeReader {
    type Item = Result<TrackingFrame>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.next_row().transpose()?.map(|row| row.frame))
    }
}
