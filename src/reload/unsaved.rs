//! Settings that were changed in the panel or the menu and never saved to their scene. They are appended to a file that
//! no run empties, so none is lost.

use std::fmt::Write as _;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use super::Setup;
use crate::io::files;

/// Appends the changes of `setup` to `file` as TOML, and its avatar too if asked. Logs them, and where they are.
pub fn keep(file: &Path, setup: &Setup, with_avatar: bool) {
    let mut lines = String::new();
    if let Some(avatar) = setup.avatar.as_ref().filter(|_| with_avatar) {
        let _ = writeln!(lines, "avatar.path = {}", toml::Value::from(avatar.display().to_string()));
    }
    for (key, value) in &setup.changes {
        let _ = writeln!(lines, "{key} = {value}");
    }
    if lines.is_empty() {
        return;
    }
    let scene = match &setup.scene {
        Some(path) => std::path::absolute(path).unwrap_or_else(|_| path.clone()).display().to_string(),
        None => "the studio".into(),
    };
    let append = || {
        std::fs::create_dir_all(files::folder_of(file))?;
        File::options().append(true).create(true).open(file)?.write_all(format!("# {scene}\n{lines}\n").as_bytes())
    };
    match append() {
        Ok(()) => {
            tracing::warn!("these changes were not saved, and are kept in {}:\n{}", file.display(), lines.trim_end())
        }
        Err(error) => {
            tracing::warn!("these changes were not saved, and cannot be kept ({error}):\n{}", lines.trim_end())
        }
    }
}
