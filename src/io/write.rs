//! Writing files so that a failure, a crash or a full disk never damages an existing file.

use std::fs::File;
use std::io::{BufWriter, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use tempfile::TempPath;

use super::files::folder_of;

/// Linux gives up on a chain of symbolic links after this many.
const MAX_LINKS: usize = 40;

/// Creates the file for a recording. Fails if `path` already exists, so that a recording never overwrites a file.
pub fn create_new(path: &Path) -> Result<File> {
    File::create_new(path).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => {
            anyhow!("{} already exists; record under another name, or remove it first", path.display())
        }
        _ => anyhow!("cannot record to {}: {error}", path.display()),
    })
}

/// Writes the file through a [`Replacement`], so that it appears whole or not at all.
pub fn write_whole(path: &Path, fill: impl FnOnce(&mut BufWriter<File>) -> Result<()>) -> Result<()> {
    let failed = || format!("cannot write {}", path.display());
    let (replacement, file) = Replacement::begin(path).with_context(failed)?;
    let mut writer = BufWriter::new(file);
    fill(&mut writer)?;
    let file = writer.into_inner().map_err(|error| error.into_error()).with_context(failed)?;
    file.sync_all().with_context(failed)?;
    drop(file);
    replacement.commit().with_context(failed)
}

/// A scratch file that replaces its target atomically. If it is dropped before `commit`, the scratch file is deleted.
///
/// The target keeps its permissions. If it is a symbolic link, the file that it leads to is replaced.
pub struct Replacement {
    scratch: TempPath,
    target: PathBuf,
}

impl Replacement {
    /// Creates the scratch file beside the target, which need not exist, and returns it open for writing.
    pub fn begin(path: &Path) -> Result<(Self, File)> {
        let target = follow_links(path)?;
        let scratch = tempfile::Builder::new().make_in(folder_of(&target), |name| File::create_new(name))?;
        let (file, scratch) = scratch.into_parts();
        if let Ok(existing) = target.metadata() {
            ensure!(existing.is_file(), "it is a folder, a pipe or a device");
            // The permissions are copied now, so that others can never read the new content of a private file.
            // Read-only permissions would prevent the writing, so those are left for `commit` to copy.
            if !existing.permissions().readonly() {
                file.set_permissions(existing.permissions())?;
            }
        }
        Ok((Self { scratch, target }, file))
    }

    /// The scratch file's path, for another program to write to.
    pub fn scratch_path(&self) -> &Path {
        &self.scratch
    }

    /// Renames the scratch file over the target.
    pub fn commit(self) -> Result<()> {
        if let Ok(existing) = self.target.metadata() {
            std::fs::set_permissions(&self.scratch, existing.permissions())?;
        }
        Ok(self.scratch.persist(&self.target)?)
    }
}

/// The path at the end of a chain of symbolic links. Unlike `canonicalize`, it allows that file to be missing.
fn follow_links(path: &Path) -> Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match path.read_link() {
            Ok(next) => path = folder_of(&path).join(next),
            Err(_) => return Ok(path),
        }
    }
    bail!("its symbolic links run in a circle")
}
