//! The offsets of the body trackers, from one run to the next.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::stored::{self, FORMAT};
use crate::io::Worker;
use crate::tracking::{StoredMount, Tracker, TrackerOffsets};

#[derive(Clone, Debug, Deserialize, Serialize)]
struct TrackersFile {
    version: u32,
    #[serde(flatten)]
    mounts: BTreeMap<Tracker, StoredMount>,
}

/// One file of offsets in the config folder.
#[derive(Default)]
pub struct StoredTrackers {
    /// The file to write. It is `None` if there is no config folder, or if the file could not be read.
    path: Option<PathBuf>,
    /// What the file is believed to hold.
    contents: Option<TrackersFile>,
    writer: Worker,
}

impl StoredTrackers {
    /// Reads the file called `name`. If that fails, the trackers must be calibrated afresh and the file is left alone.
    pub fn recall(name: &str) -> Self {
        Self::recall_from(stored::config_path(name))
    }

    pub(super) fn recall_from(path: Option<PathBuf>) -> Self {
        let Some(file) = &path else { return Self::default() };
        match stored::read(file) {
            Ok(contents) => Self { path, contents, writer: Worker::default() },
            Err(error) => {
                tracing::error!(
                    "{error:#}\nYour trackers are not remembered until {} is mended or removed.",
                    file.display()
                );
                Self::default()
            }
        }
    }

    pub fn offsets(&self) -> TrackerOffsets {
        self.contents.as_ref().map_or_else(TrackerOffsets::default, |file| TrackerOffsets::from_stored(&file.mounts))
    }

    /// Starts to store `offsets`. A calibration with no tracker switched on keeps the earlier offsets.
    pub fn remember(&mut self, offsets: TrackerOffsets) {
        let file = TrackersFile { version: FORMAT, mounts: offsets.to_stored() };
        let Some(path) = self.path.clone().filter(|_| !file.mounts.is_empty()) else { return };
        self.contents = Some(file.clone());
        self.writer.run(move || {
            if let Err(error) = stored::replace(&path, &file) {
                tracing::warn!("cannot remember your trackers in {}: {error:#}", path.display());
            }
        });
    }
}
