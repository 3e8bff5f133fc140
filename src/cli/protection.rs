//! Which existing files an output may replace.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::io::files;

#[derive(clap::Args, Clone, Copy)]
pub struct ForceOption {
    /// Replace a file that inhabit did not write, such as a take or an avatar
    #[arg(long)]
    force: bool,
}

impl ForceOption {
    /// Fails if writing to `out` would lose anything but an earlier output, which `is_ours` tells by its content.
    /// It is called once the command's inputs are open, since not even `--force` replaces one of those.
    pub fn check(self, out: &Path, is_ours: impl FnOnce(&Path) -> bool) -> Result<()> {
        let Ok(existing) = out.metadata() else { return Ok(()) };
        let name = out.display();
        ensure!(!files::is_input(out), "{name} is one of the files being read; give the output another name");
        ensure!(!existing.is_dir(), "{name} is a folder; give the output another name");
        ensure!(existing.is_file(), "{name} is a pipe or a device; give the output another name");
        if self.force {
            return Ok(());
        }
        let way_out = "give the output another name, or add --force to replace it";
        ensure!(!existing.permissions().readonly(), "{name} is read-only; {way_out}");
        ensure!(
            existing.len() == 0 || is_ours(out),
            "{name} already exists, and is not an earlier output that can be made again; {way_out}"
        );
        Ok(())
    }
}
