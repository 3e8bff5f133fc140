//! Parsing a take's header and rows. Checks that need the whole take are in `survey`.
//!
//! Comments may come before the header and between rows. Those that record the avatar, the scene and the settings are
//! called notes, and are gathered in [`Notes`].

use std::fmt::{Arguments, Display};
use std::io::Read;
use std::str::FromStr;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};

use super::Notes;
use super::columns::{self, CellVisitor, POSE_ENDINGS};
use super::lines::{CsvRow, LineReader};
use crate::io::{files, limits};
use crate::settings;
use crate::tracking::TrackingFrame;

/// The header must start within this many bytes.
const PREAMBLE_BYTES: usize = 1 << 20;
const DELIMITERS: [u8; 3] = *b",;\t";
/// No more unknown columns than this get a warning each.
const COLUMNS_WARNED_OF: usize = 8;
const NO_HEADER: &str =
    "it has no header row; a take is CSV with the columns time, head_x, head_y, head_z and head_qx to head_qw";

/// One row, as the file has it.
pub struct RawRow {
    /// The frame's time is NaN where it is missing, or a spreadsheet has left an error such as `#N/A`.
    pub frame: TrackingFrame,
    pub line: usize,
    /// The notes as they stand from this row on, if the comments just above it have changed them.
    pub changed_notes: Option<Notes>,
    /// Whether those comments say that the simulation started again here.
    pub restarts: bool,
}

/// Reads the rows of a take in order.
pub struct RowReader {
    lines: LineReader,
    cells: CsvRow,
    /// The line on which the latest row starts.
    row_line: usize,
    /// How many columns the header has.
    width: usize,
    time_column: usize,
    /// For each column of [`columns::visit`], its index in the file.
    file_columns: Vec<Option<usize>>,
    /// The notes as they stand after the lines read so far.
    pub notes: Notes,
    /// What was odd but harmless so far. It is not logged here, because a take is read more than once.
    warnings: Vec<String>,
    /// For each of the file's columns, whether any row so far has had a value in it.
    has_values: Vec<bool>,
    has_short_row: bool,
}

impl RowReader {
    /// Reads the notes at the top, and the header.
    pub fn new(bytes: impl Read + Send + 'static) -> Result<Self> {
        let mut lines = LineReader::new(bytes)?;
        let mut notes = Notes::default();
        let mut cells = CsvRow::new(find_header(&mut lines, &mut notes)?);
        cells.read(&mut lines)?;
        let header: Vec<String> = cells.cells().map(column_name).collect();
        limits::COLUMNS.check(header.len())?;
        let known = columns::names();
        let warnings = check_names(&header, &known)?;
        let index_of = |name: &str| header.iter().position(|column| column == name);
        let file_columns: Vec<_> = known.iter().map(|name| index_of(name)).collect();
        check_poses(&known, &file_columns)?;
        let time_column = index_of("time").context("the column `time` is missing")?;
        Ok(Self {
            lines,
            cells,
            row_line: 0,
            width: header.len(),
            time_column,
            file_columns,
            notes,
            warnings,
            has_values: vec![false; header.len()],
            has_short_row: false,
        })
    }

    /// The line on which the latest row or comment starts, for a message.
    pub fn line(&self) -> usize {
        self.row_line
    }

    /// What was odd about the rows that have been read.
    pub fn into_warnings(mut self) -> Vec<String> {
        let known = columns::names();
        for pose in pose_columns(&known, &self.file_columns) {
            let has_values = |index: &Option<usize>| index.is_some_and(|index| self.has_values[index]);
            if pose.indices.iter().any(has_values)
                && let Some(empty) = pose.indices.iter().position(|index| !has_values(index))
            {
                let name = &pose.names[empty];
                self.warnings.push(format!("the column `{name}` is empty throughout, so that device is never tracked"));
            }
        }
        self.warnings
    }

    /// The next row, or `None` after the last.
    pub fn next_row(&mut self) -> Result<Option<RawRow>> {
        let mut changed = false;
        let mut restarts = false;
        loop {
            self.row_line = self.lines.number + 1;
            if !self.lines.advance()? {
                return Ok(None);
            }
            if self.is_comment() {
                // A comment with no line ending may be half a note, so it is skipped. No row follows it anyway.
                if self.notes.is_format_2() && self.lines.was_ended {
                    let note = self.notes.read(&self.lines.line)?;
                    changed |= note.is_some();
                    // A `start` note, which places tracking space, is written only when the simulation starts.
                    restarts |= note == Some("start");
                }
                continue;
            }
            if self.lines.line.is_empty() {
                continue;
            }
            self.cells.read(&mut self.lines)?;
            let is_cut_short = !self.lines.was_ended && self.cells.len() < self.width;
            if is_cut_short {
                // A short row that ran over several lines was not cut off by a crash: a quoted cell took in the rest.
                ensure!(self.lines.number == self.row_line, "it has a quotation mark that is never closed; remove it");
            }
            if self.cells.cells().all(str::is_empty) {
                continue;
            }
            if is_cut_short {
                self.warnings.push("the last row was cut short, and is left out".into());
                return Ok(None);
            }
            if self.cells.len() < self.width && !std::mem::replace(&mut self.has_short_row, true) {
                self.warnings.push(format!(
                    "line {} has {} cells and the header has {}; in any such row the last columns are taken to be empty",
                    self.row_line, self.cells.len(), self.width
                ));
            }
            for (has_values, cell) in self.has_values.iter_mut().zip(self.cells.cells()) {
                *has_values |= !cell.is_empty();
            }
            let changed_notes = changed.then(|| self.notes.clone());
            return Ok(Some(RawRow { frame: self.parse_frame()?, line: self.row_line, changed_notes, restarts }));
        }
    }

    /// Whether the latest line is a comment. A row whose first cell is a spreadsheet's error also starts with `#`.
    fn is_comment(&mut self) -> bool {
        // A spreadsheet may put a comment in quotation marks.
        if !self.lines.line.trim_start_matches('"').starts_with('#') {
            return false;
        }
        self.cells.read_line(&self.lines.line);
        let has_numbers = self.cells.cells().any(|cell| parse::<f64>(cell).is_some());
        let is_row = is_spreadsheet_error(self.cells.cell(0)) && self.cells.len() >= self.width && has_numbers;
        !is_row
    }

    fn parse_frame(&self) -> Result<TrackingFrame> {
        let fits = self.cells.cells().skip(self.width).all(str::is_empty);
        ensure!(fits, "it has {} cells and the header has {}", self.cells.len(), self.width);
        let time_cell = self.cells.cell(self.time_column);
        let time = match parse::<f64>(time_cell) {
            Some(time) if time.is_finite() => time,
            _ if is_spreadsheet_error(time_cell) || is_missing_value(time_cell) => f64::NAN,
            _ => return Err(misread("time", time_cell)),
        };
        let mut frame = TrackingFrame { time, ..TrackingFrame::default() };
        let mut parser = CellParser { cells: &self.cells, file_columns: self.file_columns.iter(), fault: None };
        columns::visit(&mut frame, &mut parser);
        match parser.fault {
            Some(fault) => Err(fault),
            None => Ok(frame),
        }
    }
}

/// Reads up to the header, applying the notes on the way. Returns the delimiter that the header uses.
fn find_header(lines: &mut LineReader, notes: &mut Notes) -> Result<u8> {
    let mut bytes_read = 0;
    while bytes_read < PREAMBLE_BYTES && lines.advance().context(NO_HEADER)? {
        let line = &lines.line;
        bytes_read += line.len() + 1;
        notes.read(line)?;
        let splits_into_header = |&delimiter: &u8| {
            let names = line.split(char::from(delimiter)).map(column_name);
            names.filter(|name| name == "time" || name.starts_with("head_")).count() >= 2
        };
        if !line.starts_with('#')
            && let Some(delimiter) = DELIMITERS.into_iter().find(splits_into_header)
        {
            return Ok(delimiter);
        }
    }
    bail!(NO_HEADER)
}

/// Refuses a repeated column, and returns a warning for each unknown one.
fn check_names(header: &[String], known: &[String]) -> Result<Vec<String>> {
    let mut unknown = Vec::new();
    for (index, name) in header.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
        ensure!(!header[..index].contains(name), "the column `{name}` appears twice; remove one");
        if name != "time" && !known.contains(name) {
            unknown.push(name);
        }
    }
    let mut warnings = Vec::new();
    for name in unknown.iter().take(COLUMNS_WARNED_OF) {
        limits::NAME.check(name.len())?;
        let cause = match files::check_encoding(name) {
            Ok(()) => settings::unknown("column", name, known.iter().map(String::as_str)),
            Err(error) => error.to_string(),
        };
        warnings.push(format!("a column is ignored: {cause}"));
    }
    if unknown.len() > COLUMNS_WARNED_OF {
        warnings.push(format!("{} more columns are ignored", unknown.len() - COLUMNS_WARNED_OF));
    }
    Ok(warnings)
}

/// The seven columns of one device's pose.
struct PoseColumns<'a> {
    names: &'a [String],
    /// Where the file has each of them.
    indices: &'a [Option<usize>],
}

/// Each pose among the `known` columns. A pose is found as seven consecutive names of which the last ends in `_qw`.
fn pose_columns<'a>(known: &'a [String], file_columns: &'a [Option<usize>]) -> impl Iterator<Item = PoseColumns<'a>> {
    let width = POSE_ENDINGS.len();
    let runs =
        known.windows(width).zip(file_columns.windows(width)).map(|(names, indices)| PoseColumns { names, indices });
    runs.filter(move |run| run.names[width - 1].ends_with("_qw"))
}

/// Refuses a header that lacks the head, or that has only some of the seven columns of a pose.
fn check_poses(known: &[String], file_columns: &[Option<usize>]) -> Result<()> {
    for PoseColumns { names, indices } in pose_columns(known, file_columns) {
        let is_wanted = names[0] == "head_x" || indices.iter().any(Option::is_some);
        if is_wanted && let Some(missing) = indices.iter().position(Option::is_none) {
            bail!("the column `{}` is missing; a pose needs all of {}", names[missing], names.join(", "));
        }
    }
    Ok(())
}

fn column_name(cell: &str) -> String {
    cell.trim().trim_matches('"').to_lowercase().replace(' ', "_")
}

/// Whether `cell` is a spreadsheet's error in any language, such as `#N/A`, `#DIV/0!`, `#WERT!` or `#####`.
fn is_spreadsheet_error(cell: &str) -> bool {
    let Some(name) = cell.strip_prefix('#') else { return false };
    name.starts_with(|first: char| first.is_uppercase() || "#¡¿".contains(first)) && !name.contains(char::is_lowercase)
}

/// Whether `cell` is how a table's library writes a value that is missing.
fn is_missing_value(cell: &str) -> bool {
    ["", "nan", "na", "n/a"].iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Parses a cell, which may have a decimal comma or a typographic minus sign.
fn parse<T: FromStr>(cell: &str) -> Option<T> {
    cell.parse().or_else(|_| cell.replace(',', ".").replace('\u{2212}', "-").parse()).ok()
}

fn misread(column: impl Display, cell: &str) -> Error {
    match files::check_encoding(cell) {
        Ok(()) => anyhow!("\"{cell}\" is not a value for `{column}`; correct the cell or remove the row"),
        Err(error) => error,
    }
}

/// Fills a frame from the cells of a row.
struct CellParser<'a> {
    cells: &'a CsvRow,
    /// The index in the file of each column that is still to be visited.
    file_columns: std::slice::Iter<'a, Option<usize>>,
    /// The first cell that could not be read.
    fault: Option<Error>,
}

impl CellVisitor for CellParser<'_> {
    fn cell<T: FromStr>(&mut self, column: Arguments, value: &mut Option<T>) {
        let cell = match self.file_columns.next() {
            Some(&Some(index)) => self.cells.cell(index),
            _ => "",
        };
        *value = if cell.is_empty() { None } else { parse(cell) };
        if value.is_none() && !cell.is_empty() {
            self.fault.get_or_insert_with(|| misread(column, cell));
        }
    }
}
