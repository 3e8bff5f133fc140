//! A take's text, one line at a time, and a line as CSV cells.
//!
//! Lines are read before they are split because a comment is not CSV: a quotation mark in a comment must not open a
//! quoted cell.

use std::io::{BufRead, BufReader, Read};

use anyhow::{Result, ensure};
use csv_core::ReadRecordResult;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::io::{files, limits};

/// Reads lines that end in LF, CRLF or a bare CR, from UTF-8 or UTF-16.
pub struct LineReader {
    text: BufReader<Box<dyn Read + Send>>,
    /// The latest line, without its ending.
    pub line: String,
    /// The latest line's number, from 1.
    pub number: usize,
    /// Whether the latest line had an ending. The last line of a take that was cut off has none.
    pub was_ended: bool,
    /// The latest line ended in CR, so an LF that comes next belongs to that ending.
    after_return: bool,
}

impl LineReader {
    pub fn new(bytes: impl Read + Send + 'static) -> Result<Self> {
        let mut bytes = BufReader::new(bytes);
        let encoding = files::guess_encoding(bytes.fill_buf()?);
        let text = DecodeReaderBytesBuilder::new().encoding(Some(encoding)).bom_override(true).build(bytes);
        let text: Box<dyn Read + Send> = Box::new(text);
        Ok(Self { text: BufReader::new(text), line: String::new(), number: 0, was_ended: true, after_return: false })
    }

    /// Reads the next line. Returns false at the end of the text.
    pub fn advance(&mut self) -> Result<bool> {
        if self.after_return && self.text.fill_buf()?.starts_with(b"\n") {
            self.text.consume(1);
        }
        if self.text.fill_buf()?.is_empty() {
            return Ok(false);
        }
        let mut line = std::mem::take(&mut self.line).into_bytes();
        line.clear();
        self.number += 1;
        self.was_ended = false;
        while !self.was_ended {
            let chunk = self.text.fill_buf()?;
            if chunk.is_empty() {
                break;
            }
            let ending = chunk.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            line.extend_from_slice(&chunk[..ending.unwrap_or(chunk.len())]);
            self.was_ended = ending.is_some();
            self.after_return = ending.is_some_and(|at| chunk[at] == b'\r');
            let used = ending.map_or(chunk.len(), |at| at + 1);
            self.text.consume(used);
            limits::ROW.check(line.len())?;
        }
        self.line = String::from_utf8(line)?;
        Ok(true)
    }
}

/// The cells of one CSV row.
pub struct CsvRow {
    parser: csv_core::Reader,
    /// The text of all the cells, one after another and without their quotation marks.
    text: Vec<u8>,
    /// Where each cell ends in `text`.
    ends: Vec<usize>,
}

impl CsvRow {
    pub fn new(delimiter: u8) -> Self {
        let parser = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
        Self { parser, text: Vec::new(), ends: Vec::new() }
    }

    /// Splits the latest line of `lines`, which must not be empty, and reads on if a quoted cell holds a line break.
    pub fn read(&mut self, lines: &mut LineReader) -> Result<()> {
        let mut is_complete = self.read_line(&lines.line);
        while !is_complete && lines.was_ended {
            limits::ROW.check(self.text.len())?;
            ensure!(lines.advance()?, "it has a quotation mark that is never closed; remove it");
            is_complete = self.append(&lines.line);
        }
        Ok(())
    }

    /// Splits one line. Returns false if it ends inside a quoted cell.
    pub fn read_line(&mut self, line: &str) -> bool {
        self.parser.reset();
        self.text.clear();
        self.ends.clear();
        self.append(line)
    }

    /// Feeds a line and its ending to the parser. Returns whether that ends the row.
    fn append(&mut self, line: &str) -> bool {
        if !line.is_empty() {
            self.feed(line.as_bytes());
        }
        self.feed(b"\n") == ReadRecordResult::Record
    }

    fn feed(&mut self, input: &[u8]) -> ReadRecordResult {
        let text_start = self.text.len();
        let ends_start = self.ends.len();
        // Each byte of input gives at most one byte of text, or ends one cell.
        self.text.resize(text_start + input.len() + 1, 0);
        self.ends.resize(ends_start + input.len() + 1, 0);
        let (result, _, text_added, ends_added) =
            self.parser.read_record(input, &mut self.text[text_start..], &mut self.ends[ends_start..]);
        self.text.truncate(text_start + text_added);
        self.ends.truncate(ends_start + ends_added);
        result
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The cell at `index` without the space round it. Beyond the row's end, cells are empty.
    pub fn cell(&self, index: usize) -> &str {
        let Some(&end) = self.ends.get(index) else { return "" };
        let start = if index == 0 { 0 } else { self.ends[index - 1] };
        str::from_utf8(&self.text[start..end]).unwrap_or_default().trim()
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|index| self.cell(index))
    }
}
