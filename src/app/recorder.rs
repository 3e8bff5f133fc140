//! A take being recorded, with its sound if that is wanted.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::tracking::{Notes, TakeWriter, TrackingFrame};
use crate::voice::WavRecorder;

pub struct Recorder {
    pub path: PathBuf,
    take: TakeWriter,
    tape: Option<WavRecorder>,
    /// Of the first frame and the latest.
    times: Option<(f64, f64)>,
    warned: bool,
}

impl Recorder {
    /// Neither file may exist, and neither is left behind if the other cannot be made.
    pub fn start(path: &Path, sound: Option<&Path>, notes: &Notes) -> Result<Self> {
        let take = TakeWriter::create(path, notes)?;
        match sound.map(WavRecorder::create).transpose() {
            Ok(tape) => Ok(Self { path: path.to_owned(), take, tape, times: None, warned: false }),
            Err(error) => {
                drop(take);
                let _ = std::fs::remove_file(path);
                Err(error)
            }
        }
    }

    /// The next free name in the user's folder of takes.
    pub fn fresh_name() -> Result<PathBuf> {
        let folder = dirs::document_dir().or_else(dirs::home_dir).unwrap_or_default().join("inhabit takes");
        std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        let free = |path: &PathBuf| !path.exists() && !path.with_extension("wav").exists();
        (1..100_000).map(|number| folder.join(format!("take-{number:03}.csv"))).find(free).context("no name is free")
    }

    pub fn write(&mut self, frame: &TrackingFrame) -> Result<()> {
        self.times = Some((self.times.map_or(frame.time, |(first, _)| first), frame.time));
        self.take.write(frame)?;
        self.tape.iter_mut().try_for_each(|tape| tape.follow(frame.time))
    }

    pub fn warn_of_change(&mut self) {
        if !std::mem::replace(&mut self.warned, true) {
            tracing::warn!("the take notes things as they were when it began, and not this change");
        }
    }

    pub fn seconds(&self) -> f64 {
        self.times.map_or(0.0, |(first, last)| last - first)
    }
}
