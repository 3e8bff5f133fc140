//! The file that `inhabit doctor --report` writes: the system, the findings and the latest logs, with no user names.

use std::env::consts::ARCH;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use regex_lite::Regex;

use crate::io::{self, files};

const TITLE: &str = "inhabit bug report";
/// A long log is cut to this many lines from its start, and as many from its end.
const LOG_END_LINES: usize = 80;
const MAX_LINE_LENGTH: usize = 400;
/// Matches the folders in a path, which are often named after their owner. A path starts with a drive, a slash or a
/// dot, and a folder's name may have spaces inside it. The first group is whatever comes before the path.
const FOLDERS_PATTERN: &str = r#"(^|[\s"'`(=])(?:[A-Za-z]:|[.~]*)[\\/]+(?:[^\\/:"`\n]*[^\\/:"`\s][\\/]+)+"#;

/// Whether the file at `path` is an earlier report.
pub fn is_report(path: &Path) -> bool {
    files::read_text(path).is_ok_and(|text| text.starts_with(TITLE))
}

/// Writes a report of the doctor's `findings` and the runtime's `extensions`. The logs name the controllers that were
/// used, and hold the frame times.
pub fn write(path: &Path, findings: &str, extensions: &[String]) -> Result<()> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let version = env!("CARGO_PKG_VERSION");
    let mut text =
        format!("{TITLE}\n\ninhabit {version} on {}, {ARCH}, {threads} threads\n\n{findings}", os_info::get());
    text += &format!("\nOpenXR extensions:\n{}\n", extensions.join(" "));
    if let Some(log) = crate::log::path() {
        for (run, path) in [("The last run", log.clone()), ("The run before it", log.with_extension("previous.log"))] {
            if let Ok(log) = files::read_text(&path) {
                text += &format!("\n{run}:\n{}\n", abridged(&log));
            }
        }
    }
    let text = anonymised(&text, &user_names())?;
    io::write_whole(path, |out| Ok(out.write_all(text.as_bytes())?))
}

fn abridged(log: &str) -> String {
    let mut lines: Vec<String> = log.lines().map(|line| line.chars().take(MAX_LINE_LENGTH).collect()).collect();
    if lines.len() > 2 * LOG_END_LINES {
        lines.splice(LOG_END_LINES..lines.len() - LOG_END_LINES, ["[…]".to_owned()]);
    }
    lines.join("\n")
}

/// The names of the user's account, their home folder and their computer.
fn user_names() -> Vec<String> {
    let variables = ["USER", "USERNAME", "LOGNAME", "COMPUTERNAME", "HOSTNAME"];
    let home = dirs::home_dir().and_then(|home| Some(home.file_name()?.to_string_lossy().into_owned()));
    variables
        .into_iter()
        .filter_map(|variable| std::env::var(variable).ok())
        .chain(home)
        .filter(|name| !name.is_empty())
        .collect()
}

/// `text` without the folders of any path, and without any of `names` as a word.
fn anonymised(text: &str, names: &[String]) -> Result<String> {
    let mut text = Regex::new(FOLDERS_PATTERN)?.replace_all(text, "${1}…/").into_owned();
    for name in names {
        let as_word = Regex::new(&format!("(?i)(^|[^a-z]){}($|[^a-z])", regex_lite::escape(name)))?;
        text = as_word.replace_all(&text, "${1}USER${2}").into_owned();
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_and_names_are_left_out_and_all_else_stays() {
        let lines = [
            (r"cannot read C:\Users\First Last\My avatars\me.glb: gone", "cannot read …/me.glb: gone"),
            ("Recorded 3 s to /mnt/someone/inhabit takes/take-001.csv", "Recorded 3 s to …/take-001.csv"),
            ("wearing Sam_2.vrm, the same as ../sam/a.glb", "wearing USER_2.vrm, the same as …/a.glb"),
            (
                "left valve/index_controller, right valve/index_controller",
                "left valve/index_controller, right valve/index_controller",
            ),
        ];
        for (line, expected) in lines {
            assert_eq!(anonymised(line, &["sam".into()]).unwrap(), expected);
        }
    }
}
