//! Reading a take, one row at a time.

use std::fmt::Arguments;
use std::io::{BufRead, BufReader, Cursor, Read, Take};
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail, ensure};
use csv::StringRecord;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::columns::{self, Cells};
use super::{Calibration, Notes, TrackingFrame};
use crate::io::{files, limits};
use crate::settings;

/// The header must start within this many bytes.
const PREAMBLE_BYTES: u64 = 1 << 16;
const COLUMNS_WARNED_OF: usize = 8;
/// Appended to the text. It joins the last row if that row was never ended, as after a crash.
const END_MARK: &str = "\u{4}";

/// The frames of a recorded take, in order.
pub struct TakeReader {
    name: String,
    /// Each row is allowed so many bytes afresh, so a take may be of any length but a row may not.
    rows: csv::Reader<Take<Box<dyn Read + Send>>>,
    row: StringRecord,
    width: usize,
    time: usize,
    /// For each of our columns, where the file has it.
    places: Vec<Option<usize>>,
    notes: Notes,
}

impl TakeReader {
    /// Reads as far as the header row.
    ///
    /// # Errors
    /// If the file cannot be read, or has no `time` and head columns.
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let opened = files::open(path).and_then(|file| Self::new(file, name.clone()));
        opened.with_context(|| format!("cannot read the take {name}"))
    }

    pub(crate) fn demo() -> Self {
        let text = include_bytes!("../../assets/demo.csv").as_slice();
        Self::new(text, "the demo".into()).expect("the embedded demo is a valid take")
    }

    /// What was known of the wearer when the recording began.
    pub fn calibration(&self) -> Option<Calibration> {
        self.notes.calibration
    }

    pub(crate) fn notes(&self) -> &Notes {
        &self.notes
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn new(bytes: impl Read + Send + 'static, name: String) -> Result<Self> {
        let mut bytes = BufReader::new(bytes);
        let encoding = Some(files::unmarked_encoding(bytes.fill_buf()?));
        let mut text = DecodeReaderBytesBuilder::new().encoding(encoding).bom_override(true).build(bytes);
        let mut start = Vec::new();
        text.by_ref().take(PREAMBLE_BYTES).read_to_end(&mut start)?;
        let (delimiter, notes) = preamble(&String::from_utf8_lossy(&start))?;
        let has_line_feeds = start.contains(&b'\n');
        let text = Cursor::new(start).chain(text).chain(END_MARK.as_bytes());
        let text: Box<dyn Read + Send> = if has_line_feeds { Box::new(text) } else { Box::new(LineFeeds(text)) };
        let rows = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .comment(Some(b'#'))
            .has_headers(false)
            .flexible(true)
            .from_reader(text.take(0));
        let mut reader = Self { name, rows, row: StringRecord::new(), width: 0, time: 0, places: Vec::new(), notes };
        while reader.advance()? && !is_header(reader.row.iter()) {}
        reader.find_columns()?;
        Ok(reader)
    }

    fn advance(&mut self) -> Result<bool> {
        let mut bytes = std::mem::take(&mut self.row).into_byte_record();
        self.rows.get_mut().set_limit(limits::ROW.most as u64);
        let more = self.rows.read_byte_record(&mut bytes)?;
        let position = bytes.position().cloned();
        self.row = StringRecord::from_byte_record_lossy(bytes);
        self.row.set_position(position);
        ensure!(self.rows.get_ref().limit() > 0, limits::ROW.exceeded());
        Ok(more)
    }

    fn find_columns(&mut self) -> Result<()> {
        let header: Vec<String> = self.row.iter().map(column_name).collect();
        limits::COLUMNS.check(header.len())?;
        let (ours, mut unknown) = (columns::names(), Vec::new());
        for (place, name) in header.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            ensure!(!header[..place].contains(name), "the column `{name}` appears twice; remove one");
            unknown.extend((name != "time" && !ours.contains(name)).then_some(name));
        }
        for name in unknown.iter().take(COLUMNS_WARNED_OF) {
            limits::NAME.check(name.len())?;
            let hint = || settings::unknown("column", name, ours.iter().map(String::as_str));
            tracing::warn!("{}: {} It is ignored.", self.name, hint());
        }
        if unknown.len() > COLUMNS_WARNED_OF {
            tracing::warn!("{}: {} more columns are ignored", self.name, unknown.len() - COLUMNS_WARNED_OF);
        }
        let place = |name: &str| header.iter().position(|column| column == name);
        self.places = ours.iter().map(|name| place(name)).collect();
        for (pose, places) in ours.windows(7).zip(self.places.windows(7)).filter(|(pose, _)| pose[6].ends_with("_qw")) {
            let wanted = pose[0] == "head_x" || places.iter().any(Option::is_some);
            if let Some(missing) = places.iter().position(Option::is_none).filter(|_| wanted) {
                bail!("the column `{}` is missing; a pose needs all of {}", pose[missing], pose.join(", "));
            }
        }
        (self.width, self.time) = (header.len(), place("time").context("the column `time` is missing")?);
        Ok(())
    }

    fn next_frame(&mut self) -> Result<Option<TrackingFrame>> {
        while self.advance()? {
            // A spreadsheet may put a comment in quotation marks.
            if self.row.as_slice().starts_with('#') || self.row.iter().all(|cell| clean(cell).is_empty()) {
                continue;
            }
            if self.row.len() < self.width && self.row.as_slice().ends_with(END_MARK) {
                tracing::warn!("{}: the last row was cut short, and is left out", self.name);
                break;
            }
            return self.parse_row().map(Some);
        }
        Ok(None)
    }

    fn parse_row(&self) -> Result<TrackingFrame> {
        let fits = self.row.iter().skip(self.width).all(|cell| clean(cell).is_empty());
        ensure!(fits, "it has {} cells and the header has {}", self.row.len(), self.width);
        let time = clean(self.row.get(self.time).unwrap_or_default());
        let time = parse::<f64>(time).filter(|time| time.is_finite()).ok_or_else(|| misread("time", time))?;
        let mut frame = TrackingFrame { time, ..TrackingFrame::default() };
        let mut cells = Row { row: &self.row, places: self.places.iter(), fault: Ok(()) };
        columns::visit(&mut frame, &mut cells);
        cells.fault.map(|()| frame)
    }
}

impl Iterator for TakeReader {
    type Item = Result<TrackingFrame>;

    fn next(&mut self) -> Option<Self::Item> {
        let frame = self.next_frame();
        let line = self.row.position().map_or(0, csv::Position::line);
        frame.with_context(|| format!("cannot read line {line} of the take {}", self.name)).transpose()
    }
}

/// The delimiter, which the header shows, and the notes in the comments above it.
fn preamble(text: &str) -> Result<(u8, Notes)> {
    let mut notes = Notes::default();
    for line in text.split(['\n', '\r']) {
        notes.read(line)?;
        if !line.starts_with('#')
            && let Some(&delimiter) = b",;\t".iter().find(|&&delimiter| is_header(line.split(char::from(delimiter))))
        {
            return Ok((delimiter, notes));
        }
    }
    bail!("it has no header row; a take is CSV with the columns time, head_x, head_y, head_z and head_qx to head_qw")
}

fn is_header<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    cells.map(column_name).filter(|name| name == "time" || name.starts_with("head_")).count() >= 2
}

fn column_name(cell: &str) -> String {
    clean(cell).trim_matches('"').to_lowercase().replace(' ', "_")
}

fn clean(cell: &str) -> &str {
    cell.trim_end_matches(END_MARK).trim()
}

fn parse<T: FromStr>(cell: &str) -> Option<T> {
    cell.parse().or_else(|_| cell.replace(',', ".").replace('\u{2212}', "-").parse()).ok()
}

fn misread(column: impl std::fmt::Display, cell: &str) -> anyhow::Error {
    anyhow!("\"{cell}\" is not a value for `{column}`; correct the cell or remove the row")
}

/// Text whose lines end in a bare carriage return, at which the csv crate would not end a comment.
struct LineFeeds<R>(R);

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = self.0.read(buffer)?;
        buffer[..length].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        Ok(length)
    }
}

struct Row<'a> {
    row: &'a StringRecord,
    places: std::slice::Iter<'a, Option<usize>>,
    fault: Result<()>,
}

impl Cells for Row<'_> {
    fn cell<T: FromStr>(&mut self, column: Arguments, value: &mut Option<T>) {
        let cell =
            self.places.next().and_then(|&place| self.row.get(place?)).map(clean).filter(|cell| !cell.is_empty());
        *value = cell.and_then(parse);
        if let Some(cell) = cell.filter(|_| value.is_none() && self.fault.is_ok()) {
            self.fault = Err(misread(column, cell));
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::*;
    use crate::math::Rigid;
    use crate::tracking::{Controller, TakeWriter};

    const PLAIN: &str = "time,head_x,head_y,head_z,head_qx,head_qy,head_qz,head_qw\n0.5,0,1.5,0,0,0,0,1\n1,,,,,,,\n";

    fn read(bytes: impl Into<Vec<u8>>) -> Result<Vec<TrackingFrame>> {
        TakeReader::new(Cursor::new(bytes.into()), "take".into())?.collect()
    }

    #[test]
    fn a_recording_reads_back_exactly() {
        let odd = Rigid::new(Vec3::new(0.1, 1.0 / 3.0, -1e-9), Quat::from_rotation_x(0.123));
        let mut frame = TrackingFrame::standing(1.7);
        (frame.time, frame.recentre, frame.gaze, frame.mouse) = (1.0 / 90.0, true, Some(odd.position), Some(odd));
        (frame.trackers[7], frame.vowels[4], frame.keys) = (Some(odd), 0.3, "w+space".parse().unwrap());
        let hand = &mut frame.hands[1];
        (hand.controller, hand.touches, hand.joints) = (Controller::MixedReality, Some([true, false]), Some([odd; 26]));
        (hand.stick.y, hand.menu, hand.palm) = (-0.7, true, Some(odd));
        let frames = [frame, TrackingFrame::default()];

        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("take.csv");
        let calibration = Some(Calibration::new(1.7, Some(1.4)));
        let mut writer = TakeWriter::create(&path, &Notes { calibration, ..Notes::default() }).unwrap();
        frames.iter().for_each(|frame| writer.write(frame).unwrap());
        let reader = TakeReader::open(&path).unwrap();
        assert_eq!(reader.calibration(), calibration);
        assert_eq!(reader.collect::<Result<Vec<_>>>().unwrap(), frames);
        assert!(TakeWriter::create(&path, &Notes::default()).is_err());
    }

    #[test]
    fn spreadsheets_and_windows_change_nothing() {
        let plain = read(PLAIN).unwrap();
        assert_eq!((plain[0].head.unwrap().position.y, plain[1].head), (1.5, None));
        let utf16 = format!("\u{feff}{PLAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        assert_eq!(read(utf16).unwrap(), plain);
        for text in [
            format!("\u{feff}{}", PLAIN.replace('\n', "\r\n")),
            PLAIN.replace(',', ";").replace('.', ","),
            PLAIN.replace(',', "\t").to_uppercase(),
            format!("My take\n\n{PLAIN},,,\n# the end"),
            PLAIN.trim_end().to_owned(),
        ] {
            assert_eq!(read(text.clone()).unwrap(), plain, "{text}");
        }
    }

    #[test]
    fn a_row_cut_short_by_a_crash_is_left_out() {
        assert_eq!(read(format!("{PLAIN}2,0,1.")).unwrap(), read(PLAIN).unwrap());
    }

    #[test]
    fn faults_name_the_line_and_the_column() {
        let fault = |text: String| format!("{:#}", read(text).unwrap_err());
        let message = fault(PLAIN.replace("1.5", "tall"));
        assert!(message.contains("line 2") && message.contains("head_y"), "{message}");
        assert!(fault(PLAIN.replace("head_qw", "w")).contains("`head_qw` is missing"));
        assert!(fault(format!("# inhabit take 2\n{PLAIN}")).contains("newer release"));
    }
}
