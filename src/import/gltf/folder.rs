//! The data that a glTF file names by URI. It may reach only what is in or below its own folder.

use std::cell::Cell;
use std::path::{Component, Path};

use anyhow::{Context, Result, anyhow, ensure};
use base64::Engine;

use crate::io::limits::{self, Budget};
use crate::io::{Fingerprint, files};

pub struct Folder<'a> {
    /// `None` for a model that is not in a file.
    path: Option<&'a Path>,
    /// The model's own bytes, and those of every file that it names.
    pub read: Budget,
    /// The hash of the same bytes.
    pub fingerprint: Cell<Fingerprint>,
}

impl<'a> Folder<'a> {
    pub fn new(path: Option<&'a Path>, model_bytes: &[u8]) -> Result<Self> {
        let read = limits::FILE.budget();
        read.spend(model_bytes.len())?;
        Ok(Self { path, read, fingerprint: Cell::new(Fingerprint::of(model_bytes)) })
    }

    pub fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        if uri.starts_with("data:") {
            let (_, data) = uri.split_once(";base64,").context("a data URI is not base64")?;
            return base64::prelude::BASE64_STANDARD.decode(data).context("a data URI is damaged");
        }
        limits::NAME.check(uri.len())?;
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        files::check_encoding(&name)?;
        let outside =
            || anyhow!("it refers to \"{name}\", outside its own folder; move that file beside it, or export a .glb");
        let folder = self.path.filter(|_| leads_down(&name)).ok_or_else(outside)?;
        let path = folder.join(&name);
        // A symbolic link can lead anywhere, so it is where the path ends up that counts.
        let real = path.canonicalize().with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(real.starts_with(folder.canonicalize()?), outside());
        let bytes = files::read_within(&path, &self.read)?;
        self.fingerprint.update(|so_far| so_far.followed_by(&bytes));
        Ok(bytes)
    }
}

/// Whether `name` is a relative path with no step upwards, on any system.
fn leads_down(name: &str) -> bool {
    let is_url = name.contains("://") || name.to_lowercase().starts_with("file:");
    let down = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    !is_url && !files::has_drive(name) && Path::new(name).components().all(down)
}
