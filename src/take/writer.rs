//! Writing a take.

use std::fmt::{Arguments, Display, Write as _};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Notes;
use super::columns::{self, CellVisitor};
use crate::tracking::TrackingFrame;

/// Writes a take. Each frame goes to the operating system at once, unbuffered, so that a crash loses none.
pub struct TakeWriter {
    file: File,
    path: PathBuf,
    /// The avatar, scene and settings as last recorded in the take's comments, so that only differences are added.
    notes: Notes,
    /// The text that the next write sends: any changed notes, and then a row.
    pending: RowText,
}

impl TakeWriter {
    /// Writes the notes and the header to a new file.
    pub fn create(path: &Path, notes: Notes) -> Result<Self> {
        let text = format!("{}time,{}", notes.header()?, columns::names().join(","));
        let file = crate::io::create_new(path)?;
        let mut writer = Self { file, path: path.to_owned(), notes, pending: RowText { text } };
        writer.end_row()?;
        Ok(writer)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Records how `notes` differ from the last ones, in comments that go out with the next row. `restarts` says that
    /// the simulation starts again at that row.
    pub fn change_notes(&mut self, notes: Notes, restarts: bool) -> Result<()> {
        self.pending.text += &notes.changes_since(&self.notes, restarts)?;
        self.notes = notes;
        Ok(())
    }

    pub fn write(&mut self, frame: &TrackingFrame) -> Result<()> {
        write!(self.pending.text, "{}", frame.time)?;
        // `visit` also serves reading, so it needs a frame that it can change.
        columns::visit(&mut frame.clone(), &mut self.pending);
        self.end_row()
    }

    fn end_row(&mut self) -> Result<()> {
        self.pending.text.push('\n');
        let written = self.file.write_all(self.pending.text.as_bytes());
        self.pending.text.clear();
        written
            .with_context(|| format!("cannot go on recording to {}; the frames so far are kept", self.path.display()))
    }
}

/// Appends each cell that it visits to a line of CSV.
struct RowText {
    text: String,
}

impl CellVisitor for RowText {
    fn cell<T: Display>(&mut self, _: Arguments, value: &mut Option<T>) {
        self.text.push(',');
        if let Some(value) = value {
            // Writing to a string cannot fail, and a float is written with the digits that read back exactly.
            let _ = write!(self.text, "{value}");
        }
    }
}
