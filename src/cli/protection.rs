//! Keeps a command's output from overwriting a file that the user could not make again, such as a take or an avatar.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::io::files;

/// The `--force` flag of every command that writes files.
#[derive(clap::Args, Clone, Copy)]
pub struct ForceOption {
    /// Replace a file that inhabit did not write, such as a take or an avatar
    #[arg(long)]
    force: bool,
}

impl ForceOption {
    /// Fails unless `out` is a free name, an empty file, or a file that inhabit wrote, which `is_earlier_output` tells
    /// from its content. With `--force`, any regular file passes unless it is one of the command's inputs.
    ///
    /// Only a file that has been opened is known to be an input, so call this after opening the inputs.
    pub fn check_can_write(self, out: &Path, is_earlier_output: impl FnOnce(&Path) -> bool) -> Result<()> {
        let Ok(existing) = out.metadata() else { return Ok(()) };
        let name = out.display();
        ensure!(!files::is_input(out), "{name} is one of the files being read; give the output another name");
        ensure!(!existing.is_dir(), "{name} is a folder; give the output another name");
        ensure!(existing.is_file(), "{name} is a pipe or a device; give the output another name");
        if self.force {
            return Ok(());
        }
        let advice = "give the output another name, or add --force to replace it";
        ensure!(!existing.permissions().readonly(), "{name} is read-only; {advice}");
        ensure!(
            existing.len() == 0 || is_earlier_output(out),
            "{name} already exists, and is not an earlier output that can be made again; {advice}"
        );
        Ok(())
    }
}
