//! Fetching the buffers and images that a model's file names.
//!
//! A model may come from anyone, so it may read only the files in or below its own folder.

use std::cell::{Cell, RefCell};
use std::path::{Component, Path};

use anyhow::{Context, Result, anyhow, ensure};
use base64::Engine;

use crate::io::limits::{self, Budget};
use crate::io::{Fingerprint, StampedFile, files};

/// The folder of the model being loaded, with a record of what has been read from that folder.
pub struct ModelFolder<'a> {
    /// The folder's path. It is `None` for a model that is not in a file, which can use only data URIs.
    path: Option<&'a Path>,
    /// The limit on the total size of the model's own file and of every file that it names.
    pub bytes_read: Budget,
    /// The hash of those same files, as far as they have been read.
    pub fingerprint: Cell<Fingerprint>,
    /// The files in the folder that the model has named so far, whether or not they could be read.
    pub named_files: RefCell<Vec<StampedFile>>,
}

impl<'a> ModelFolder<'a> {
    /// Starts the record with `model_bytes`, the contents of the model's own file.
    pub fn new(path: Option<&'a Path>, model_bytes: &[u8]) -> Result<Self> {
        let bytes_read = limits::FILE.budget();
        bytes_read.spend(model_bytes.len())?;
        Ok(Self {
            path,
            bytes_read,
            fingerprint: Cell::new(Fingerprint::of(model_bytes)),
            named_files: RefCell::default(),
        })
    }

    /// The bytes that `uri` stands for. A URI is either a base64 data URI or a percent-encoded relative path.
    pub fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        if uri.starts_with("data:") {
            let (_, data) = uri.split_once(";base64,").context("a data URI is not base64")?;
            return base64::prelude::BASE64_STANDARD.decode(data).context("a data URI is damaged");
        }
        limits::NAME.check(uri.len())?;
        self.read(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
    }

    /// Whether `name` is a file in or below the folder.
    #[cfg(feature = "fbx")]
    pub fn has(&self, name: &str) -> bool {
        self.path.is_some_and(|folder| stays_inside(name) && folder.join(name).is_file())
    }

    /// The bytes of the file at the relative path `name`.
    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        let name = name.replace('\\', "/");
        files::check_encoding(&name)?;
        let outside_error =
            || anyhow!("it refers to \"{name}\", outside its own folder; move that file beside it, or export a .glb");
        let folder = self.path.filter(|_| stays_inside(&name)).ok_or_else(outside_error)?;
        let path = folder.join(&name);
        self.named_files.borrow_mut().push(StampedFile::now(path.clone()));
        // A symbolic link can lead anywhere, so the path is checked again with its links resolved.
        let resolved = path.canonicalize().with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(resolved.starts_with(folder.canonicalize()?), outside_error());
        let bytes = files::read_within(&path, &self.bytes_read)?;
        self.fingerprint.update(|so_far| so_far.followed_by(&bytes));
        Ok(bytes)
    }
}

/// Whether `name` is a relative path with no step upwards, on any system.
fn stays_inside(name: &str) -> bool {
    let is_url = name.contains("://") || name.to_lowercase().starts_with("file:");
    let is_downwards = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    !is_url && !files::has_drive(name) && Path::new(name).components().all(is_downwards)
}
