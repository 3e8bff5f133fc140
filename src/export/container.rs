//! A binary glTF file in the making: its JSON in memory, and its buffer on disk.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result};
use bytemuck::Pod;
use serde_json::{Value, json};

pub const UNSIGNED_SHORT: u32 = 5123;
pub const UNSIGNED_INT: u32 = 5125;
pub const FLOAT: u32 = 5126;

pub struct Container {
    pub json: Value,
    buffer: BufWriter<File>,
}

impl Container {
    /// The buffer is spooled in `folder`.
    pub fn new(folder: &Path) -> Result<Self> {
        let generator = concat!("inhabit ", env!("CARGO_PKG_VERSION"));
        let json = json!({ "asset": { "version": "2.0", "generator": generator } });
        Ok(Self { json, buffer: BufWriter::new(tempfile::tempfile_in(folder)?) })
    }

    /// Appends to one of the file's lists, and returns the new entry's index.
    pub fn add(&mut self, list: &str, entry: Value) -> usize {
        append(&mut self.json[list], entry)
    }

    /// Like [`Self::add`], unless an equal entry is there already.
    pub fn share(&mut self, list: &str, entry: Value) -> usize {
        let known = self.json[list].as_array().and_then(|entries| entries.iter().position(|known| *known == entry));
        known.unwrap_or_else(|| self.add(list, entry))
    }

    /// Declares an extension, and returns its name.
    pub fn uses(&mut self, extension: &'static str) -> &'static str {
        self.share("extensionsUsed", extension.into());
        extension
    }

    /// Adds a buffer view of whatever `fill` writes.
    pub fn view(&mut self, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<usize> {
        let start = self.buffer.stream_position()?;
        fill(&mut self.buffer)?;
        let length = self.buffer.stream_position()? - start;
        self.buffer.write_all(&[0; 3][..(length.next_multiple_of(4) - length) as usize])?;
        Ok(self.add("bufferViews", json!({ "buffer": 0, "byteOffset": start, "byteLength": length })))
    }

    pub fn view_of<T: Pod>(&mut self, mut items: impl Iterator<Item = T>) -> Result<usize> {
        self.view(|out| Ok(items.try_for_each(|item| out.write_all(bytemuck::bytes_of(&item)))?))
    }

    /// Adds an accessor of `count` items in `view`, each of `width` components.
    pub fn accessor(&mut self, view: usize, component: u32, width: usize, count: usize) -> usize {
        let kind = match width {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{width}"),
        };
        self.add("accessors", json!({ "bufferView": view, "componentType": component, "type": kind, "count": count }))
    }

    pub fn floats<const N: usize>(&mut self, items: impl ExactSizeIterator<Item = [f32; N]>) -> Result<usize> {
        let count = items.len();
        let view = self.view_of(items.flatten())?;
        Ok(self.accessor(view, FLOAT, N, count))
    }

    pub fn bound(&mut self, accessor: usize, least: &[f32], most: &[f32]) {
        self.json["accessors"][accessor]["min"] = least.into();
        self.json["accessors"][accessor]["max"] = most.into();
    }

    pub fn write(mut self, out: &mut dyn Write) -> Result<()> {
        let length = self.buffer.stream_position()?;
        self.add("buffers", json!({ "byteLength": length }));
        let mut text = serde_json::to_vec(&self.json)?;
        text.resize(text.len().next_multiple_of(4), b' ');
        let total = u32::try_from(28 + text.len() as u64 + length).ok();
        let total = total.context("it would be over glTF's limit of 4 GB; ask for less with --from, --to or --fps")?;
        let sizes = [2, total, text.len() as u32, length as u32].map(u32::to_le_bytes);
        for part in [b"glTF".as_slice(), &sizes[0], &sizes[1], &sizes[2], b"JSON", &text, &sizes[3], b"BIN\0"] {
            out.write_all(part)?;
        }
        self.buffer.rewind()?;
        io::copy(self.buffer.get_mut(), out)?;
        Ok(())
    }
}

/// Appends to a list, and returns the new entry's index. glTF allows no empty list, so each starts as nothing.
pub fn append(list: &mut Value, entry: Value) -> usize {
    if let Some(entries) = list.as_array_mut() {
        entries.push(entry);
        return entries.len() - 1;
    }
    *list = Value::Array(vec![entry]);
    0
}
