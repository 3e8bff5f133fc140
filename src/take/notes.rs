//! A take's notes: the comments that say what else, besides its rows, it needs to replay to the same body.
//!
//! The notes above the header, which is the row of column names, give the state when recording began. Notes between
//! rows change part of that state, from the next row on. Each note is one line, `# name: value`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use glam::{Quat, Vec3};
use toml::Value;

use super::NotedFile;
use super::escape::{escape, read_value, unescape, write_value};
use crate::io::{files, limits};
use crate::math::Rigid;
use crate::tracking::Calibration;

/// The take format that this release writes.
pub const FORMAT: u32 = 2;
/// Written in place of a path, for the built-in avatar or scene.
const BUILT_IN: &str = "built-in";

/// The avatar, scene and settings that are in force at one row of a take.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes {
    /// The take's format, or 0 if it declares none, as when another program wrote it.
    pub format: u32,
    pub avatar: NotedFile,
    pub scene: NotedFile,
    /// The settings that affect the wearer's body, by dotted key, such as `tracking.floor_offset`. Format 1 has only
    /// those that differed from the scene.
    pub settings: BTreeMap<String, Value>,
    /// The wearer's measurements when the simulation last started.
    pub calibration: Option<Calibration>,
    /// Where tracking space was in the world when the simulation last started. If this is `None`, the wearer starts at
    /// the scene's spawn point.
    pub start: Option<Rigid>,
}

impl Notes {
    /// Whether the take is in format 2 or later. Such a take notes every setting, may have notes between its rows,
    /// escapes the text in its notes, and has no other comment that looks like a note.
    pub fn is_format_2(&self) -> bool {
        self.format >= 2
    }

    /// The comments that go above the header.
    pub(super) fn header(&self) -> Result<String> {
        Ok(format!("# inhabit take {FORMAT}\n{}", self.changes_since(&Self::default(), true)?))
    }

    /// The comments that turn the notes `before` into these. `restarts` says that the simulation starts here.
    pub(super) fn changes_since(&self, before: &Self, restarts: bool) -> Result<String> {
        let mut text = String::new();
        if restarts {
            writeln!(text, "# calibration: {}", serde_json::to_string(&self.calibration)?)?;
            if let Some(Rigid { position: p, rotation: q }) = self.start {
                writeln!(text, "# start: {} {} {} {} {} {} {}", p.x, p.y, p.z, q.x, q.y, q.z, q.w)?;
            }
        }
        for (name, file, earlier) in [("avatar", &self.avatar, &before.avatar), ("scene", &self.scene, &before.scene)] {
            if file != earlier {
                write_file(&mut text, name, file)?;
            }
        }
        for key in before.settings.keys().filter(|key| !self.settings.contains_key(*key)) {
            writeln!(text, "# unset: {}", escape(key.as_bytes()).replace('=', "%3D"))?;
        }
        for (key, value) in self.settings.iter().filter(|(key, value)| before.settings.get(*key) != Some(value)) {
            writeln!(
                text,
                "# set: {} = {}",
                escape(key.as_bytes()).replace('=', "%3D"),
                escape(write_value(value).as_bytes())
            )?;
        }
        Ok(text)
    }

    /// Applies the note on `line`, and returns the note's name. Any other line is ignored, and gives `None`.
    pub(super) fn read<'a>(&mut self, line: &'a str) -> Result<Option<&'a str>> {
        // A spreadsheet may have padded the line with empty cells, or put it in quotation marks.
        let line = line.trim_start_matches('"').trim_end_matches([',', ';', '\t', '"', ' ']);
        if let Some(Ok(format)) = line.strip_prefix("# inhabit take ").map(str::parse::<u32>) {
            ensure!(format <= FORMAT, "it is in format {format}, from a newer release; update inhabit");
            self.format = format;
        }
        // Before format 2, a comment with no space after its `#` is not a note.
        let comment = if self.is_format_2() { line.strip_prefix('#') } else { line.strip_prefix("# ") };
        let Some((name, value)) = comment.and_then(|note| note.trim_start().split_once(": ")) else { return Ok(None) };
        let damaged = || format!("its {name} comment is damaged; correct or remove it");
        if matches!(name, "avatar hash" | "scene hash") {
            // Hashes came with format 2, so they identify it even if the `# inhabit take` line has been deleted.
            self.format = self.format.max(2);
        }
        match name {
            "calibration" => {
                let json = read_json(value).with_context(damaged)?;
                let is_newer = json["version"].as_u64().is_some_and(|version| version > Calibration::VERSION.into());
                ensure!(!is_newer, "its calibration comment is from a newer release; update inhabit");
                self.calibration = serde_json::from_value(json).ok().with_context(damaged)?;
            }
            "start" => match read_place(value) {
                Some(place) => self.start = Some(place),
                None if self.is_format_2() => bail!(damaged()),
                None => return Ok(None),
            },
            "avatar" => self.avatar = self.read_file(value),
            "avatar in home" => self.avatar.from_home = Some(self.read_path(value)),
            "avatar hash" => self.avatar.fingerprint = Some(value.parse().with_context(damaged)?),
            "scene" => self.scene = self.read_file(value),
            "scene in home" => self.scene.from_home = Some(self.read_path(value)),
            "scene hash" => self.scene.fingerprint = Some(value.parse().with_context(damaged)?),
            "set" => {
                let Some((key, value)) = value.split_once('=') else {
                    ensure!(!self.is_format_2(), damaged());
                    return Ok(None);
                };
                limits::NAME.check(key.len())?;
                files::check_encoding(line)?;
                self.settings.insert(self.read_text(key.trim()), read_value(&self.read_text(value.trim())));
            }
            "unset" => {
                self.settings.remove(&self.read_text(value));
            }
            _ => return Ok(None),
        }
        Ok(Some(name))
    }

    fn read_file(&self, value: &str) -> NotedFile {
        NotedFile { path: (value != BUILT_IN).then(|| self.read_path(value)), ..NotedFile::default() }
    }

    /// Decodes a note's value. Before format 2 nothing is escaped, so a `%` there is a literal percent sign.
    fn read_bytes(&self, value: &str) -> Vec<u8> {
        if self.is_format_2() { unescape(value) } else { value.into() }
    }

    fn read_text(&self, value: &str) -> String {
        String::from_utf8_lossy(&self.read_bytes(value)).into_owned()
    }

    fn read_path(&self, value: &str) -> PathBuf {
        // A name on Unix can be any bytes.
        #[cfg(unix)]
        return <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(self.read_bytes(value)).into();
        #[cfg(not(unix))]
        return self.read_text(value).into();
    }
}

fn write_file(text: &mut String, name: &str, file: &NotedFile) -> std::fmt::Result {
    let portable = |path: &Path| escape(path.as_os_str().as_encoded_bytes()).replace(std::path::MAIN_SEPARATOR, "/");
    writeln!(text, "# {name}: {}", file.path.as_deref().map_or(BUILT_IN.into(), portable))?;
    if let Some(path) = &file.from_home {
        writeln!(text, "# {name} in home: {}", portable(path))?;
    }
    if let Some(fingerprint) = file.fingerprint {
        writeln!(text, "# {name} hash: {fingerprint}")?;
    }
    Ok(())
}

/// Reads the calibration's JSON, even after a spreadsheet has treated its commas and quotation marks as CSV syntax.
fn read_json(text: &str) -> Option<serde_json::Value> {
    if let Ok(json) = serde_json::from_str(text) {
        return Some(json);
    }
    // The object is flat and its values are numbers, so its bare `name:number` entries are enough. A mangled one is like
    // `{""version"":1;""eye_height"":1,66}`.
    let mut bare = String::new();
    for (at, letter) in text.char_indices().filter(|(_, letter)| !"{}\" ".contains(*letter)) {
        let is_decimal_comma = letter == ',' && text.as_bytes().get(at + 1).is_some_and(u8::is_ascii_digit);
        bare.push(if is_decimal_comma { '.' } else { letter });
    }
    let read_entry = |entry: &str| {
        let (name, number) = entry.split_once(':')?;
        Some((name.to_owned(), serde_json::from_str::<serde_json::Value>(number).ok()?))
    };
    bare.split([',', ';', '\t']).map(read_entry).collect()
}

/// Reads a position and a quaternion, or returns `None` if `words` are anything else.
fn read_place(words: &str) -> Option<Rigid> {
    let numbers: Option<Vec<f32>> = words.split_whitespace().map(|word| word.replace(',', ".").parse().ok()).collect();
    let [x, y, z, qx, qy, qz, qw] = numbers?.try_into().ok()?;
    let position = Vec3::new(x, y, z);
    let rotation = Quat::from_xyzw(qx, qy, qz, qw);
    let is_place = position.length() < 1e6 && (rotation.length() - 1.0).abs() < 0.1;
    // A quaternion that was rounded by hand is normalised. One that inhabit wrote must keep its exact bits.
    is_place.then(|| Rigid::new(position, if rotation.is_normalized() { rotation } else { rotation.normalize() }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::io::Fingerprint;

    #[test]
    fn notes_read_back_exactly_even_from_a_spreadsheet() {
        let notes = Notes {
            format: FORMAT,
            calibration: Some(Calibration::new(1.61, Some(1.3))),
            avatar: NotedFile {
                path: Some("../Zoë, 100%/my avatar.glb".into()),
                from_home: Some("a;b.glb".into()),
                fingerprint: Some(Fingerprint::of(b"me")),
            },
            scene: NotedFile { fingerprint: Some(Fingerprint::of(b"studio")), ..NotedFile::default() },
            settings: [
                ("tracking.wrist_offset".to_owned(), vec![0.1, 0.0, -0.03].into()),
                ("a.b".into(), true.into()),
                ("a.c".into(), "snap".into()),
                ("a.d".into(), 2.0.into()),
                ("a.e".into(), "Left, \"upper\" arm".into()),
            ]
            .into(),
            start: Some(Rigid::upright(Vec3::new(0.1, 0.85, -1.0 / 3.0), 0.7)),
        };
        let saves: [fn(&str) -> String; 3] =
            [str::to_owned, |line| format!("{line},,,"), |line| format!("\"{}\";;", line.replace('"', "\"\""))];
        for save in saves {
            let mut read = Notes::default();
            for line in notes.header().unwrap().lines() {
                read.read(&save(line)).unwrap();
            }
            assert_eq!(read, notes);
        }
        assert_eq!(Notes::default().read("# start: at noon").unwrap(), None);
    }

    #[test]
    fn a_note_that_was_edited_by_hand_is_read_or_refused() {
        let mut notes = Notes { format: FORMAT, ..Notes::default() };
        notes.read("# set: a.b=20.0").unwrap();
        notes.read("# start: 5 0 5 0 0.26 0 0.97").unwrap();
        assert!(notes.settings["a.b"] == 20.0.into() && notes.start.unwrap().rotation.is_normalized());
        assert!(notes.read("# set: a.b 20").is_err() && notes.read("# start: 5 0 5").is_err());
    }

    #[test]
    fn format_1_has_plain_paths_and_lists_without_brackets() {
        let mut notes = Notes::default();
        for line in ["# inhabit take 1", "# avatar: /50%25/me.glb", "# set: tracking.wrist_offset = 0.1 0,5 -0.03"] {
            notes.read(line).unwrap();
        }
        assert_eq!(notes.avatar.path, Some("/50%25/me.glb".into()));
        assert_eq!(notes.settings["tracking.wrist_offset"], vec![0.1, 0.5, -0.03].into());
    }
}
