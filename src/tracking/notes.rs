//! The comments above a take's header: what else it needs to replay to the same body.
//!
//! Where it can, a note does without commas and quotes, which a spreadsheet would take for its own.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use glam::{Quat, Vec3};
use toml::Value;

use super::Calibration;
use crate::io::limits;
use crate::math::Rigid;

/// The take format that this release writes.
const VERSION: u32 = 1;
const BUILT_IN: &str = "built-in";

/// Everything is as it was before the first frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes {
    pub calibration: Option<Calibration>,
    /// `None` is the built-in one, for both.
    pub avatar: Option<PathBuf>,
    pub scene: Option<PathBuf>,
    /// Settings that differed from the scene's file, by dotted key.
    pub changes: BTreeMap<String, Value>,
    /// Where tracking space was in the world, if not at the scene's spawn point.
    pub start: Option<Rigid>,
}

impl Notes {
    pub(super) fn comments(&self) -> Result<String> {
        let name = |path: &Option<PathBuf>| path.as_deref().map_or(BUILT_IN.into(), one_line);
        let mut text = format!("# inhabit take {VERSION}\n");
        writeln!(text, "# calibration: {}", serde_json::to_string(&self.calibration)?)?;
        writeln!(text, "# avatar: {}\n# scene: {}", name(&self.avatar), name(&self.scene))?;
        for (key, value) in &self.changes {
            writeln!(text, "# set: {key} = {}", words(value))?;
        }
        if let Some(Rigid { position: p, rotation: q }) = self.start {
            writeln!(text, "# start: {} {} {} {} {} {} {}", p.x, p.y, p.z, q.x, q.y, q.z, q.w)?;
        }
        Ok(text)
    }

    /// Takes in a line, if it is one of ours. A spreadsheet may have padded it with empty cells, or quoted it.
    pub(super) fn read(&mut self, line: &str) -> Result<()> {
        let line = line.trim_start_matches('"').trim_end_matches([',', ';', '\t', '"', ' ']);
        if let Some(Ok(version)) = line.strip_prefix("# inhabit take ").map(str::parse::<u32>) {
            ensure!(version <= VERSION, "it is in format {version}, from a newer release; update inhabit");
        }
        let Some((name, value)) = line.strip_prefix("# ").and_then(|note| note.split_once(": ")) else { return Ok(()) };
        let path = || (value != BUILT_IN).then(|| value.into());
        match name {
            "calibration" => {
                self.calibration = recover(value).context("its calibration comment is damaged; correct or remove it")?
            }
            "avatar" => self.avatar = path(),
            "scene" => self.scene = path(),
            // Another program's comment may start with either word, and is no mistake.
            "set" => {
                limits::NAME.check(value.len())?;
                self.changes.extend(value.split_once(" = ").map(|(key, words)| (key.to_owned(), setting(words))));
            }
            "start" => self.start = place(value),
            _ => {}
        }
        Ok(())
    }
}

/// The calibration's JSON, even after a spreadsheet has taken its commas for delimiters and its quotes for its own.
fn recover(json: &str) -> serde_json::Result<Option<Calibration>> {
    let digit_at = |at: usize| json.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let mend = |(at, letter): (usize, char)| if letter == ',' && digit_at(at + 1) { '.' } else { letter };
    let bare: String = json.char_indices().map(mend).filter(|letter| !"{}\" ".contains(*letter)).collect();
    let entries = bare.split([',', ';', '\t']).map(|entry| format!("\"{}", entry.replacen(':', "\":", 1)));
    serde_json::from_str(json)
        .or_else(|_| serde_json::from_str(&format!("{{{}}}", entries.collect::<Vec<_>>().join(","))))
}

fn one_line(path: &Path) -> String {
    path.to_string_lossy().replace(char::is_control, "?")
}

fn words(value: &Value) -> String {
    match value {
        Value::String(word) => word.replace(char::is_control, "?"),
        Value::Array(parts) => parts.iter().map(words).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

fn setting(words: &str) -> Value {
    match numbers::<f64>(words).as_deref() {
        Some(&[number]) => number.into(),
        Some(parts) => parts.to_vec().into(),
        None => words.parse().unwrap_or_else(|_| words.into()),
    }
}

fn numbers<T: FromStr>(words: &str) -> Option<Vec<T>> {
    words.split_whitespace().map(|word| word.replace(',', ".").parse().ok()).collect()
}

fn place(words: &str) -> Option<Rigid> {
    let numbers: [f32; 7] = numbers(words)?.try_into().ok()?;
    let (position, rotation) = (Vec3::from_slice(&numbers), Quat::from_slice(&numbers[3..]));
    (position.length() < 1e6 && rotation.is_normalized()).then_some(Rigid::new(position, rotation))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notes_read_back_exactly_even_from_a_spreadsheet() {
        let notes = Notes {
            calibration: Some(Calibration::new(1.61, Some(1.3))),
            avatar: Some("C:\\Users\\Zoë\\my avatar.glb".into()),
            scene: None,
            changes: [
                ("tracking.wrist_offset".to_owned(), vec![0.1, 0.0, -0.03].into()),
                ("a.b".into(), true.into()),
                ("a.c".into(), "snap".into()),
                ("a.d".into(), 2.0.into()),
            ]
            .into(),
            start: Some(Rigid::upright(Vec3::new(0.1, 0.85, -1.0 / 3.0), 0.7)),
        };
        let saves: [fn(&str) -> String; 3] =
            [str::to_owned, |line| format!("{line},,,"), |line| format!("\"{}\";;", line.replace('"', "\"\""))];
        for save in saves {
            let mut read = Notes::default();
            notes.comments().unwrap().lines().for_each(|line| read.read(&save(line)).unwrap());
            assert_eq!(read, notes);
        }
        assert!(Notes::default().read("# start: at noon").is_ok());
    }
}
