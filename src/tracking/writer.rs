//! Recording a take.

use std::fmt::{Arguments, Display, Write as _};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::columns::{self, Cells};
use super::{Notes, TrackingFrame};

/// Hands each frame to the operating system as it comes, so that a crash loses none.
pub struct TakeWriter {
    file: File,
    path: PathBuf,
    row: Row,
}

impl TakeWriter {
    pub fn create(path: &Path, notes: &Notes) -> Result<Self> {
        let file = crate::io::create_new(path)?;
        let header = columns::names().join(",");
        let row = Row(format!("{}time,{header}", notes.comments()?));
        let mut writer = Self { file, path: path.to_owned(), row };
        writer.end_row()?;
        Ok(writer)
    }

    pub fn write(&mut self, frame: &TrackingFrame) -> Result<()> {
        write!(self.row.0, "{}", frame.time)?;
        columns::visit(&mut frame.clone(), &mut self.row);
        self.end_row()
    }

    fn end_row(&mut self) -> Result<()> {
        self.row.0.push('\n');
        let written = self.file.write_all(self.row.0.as_bytes());
        self.row.0.clear();
        written
            .with_context(|| format!("cannot go on recording to {}; the frames so far are kept", self.path.display()))
    }
}

struct Row(String);

impl Cells for Row {
    fn cell<T: Display>(&mut self, _: Arguments, value: &mut Option<T>) {
        self.0.push(',');
        if let Some(value) = value {
            // Writing to a string cannot fail, and a float is written with the digits that read back exactly.
            let _ = write!(self.0, "{value}");
        }
    }
}
