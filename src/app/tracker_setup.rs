//! Puts the body trackers of one source on their joints: from memory, or when the wearer calibrates.

use std::ops::Range;

use crate::reload::StoredTrackers;
use crate::simulation::Simulation;
use crate::tracking::{TrackerOffsets, TrackerSource};

/// The wearer is prompted while a tracker has been unused for so many seconds. A spare one may lie about all day.
const PROMPT_SECONDS: Range<f64> = 2.0..22.0;

pub struct TrackerSetup {
    stored: StoredTrackers,
    /// When a tracker was first seen to be unused. It is `None` while none is, or is minus infinity once the wearer has
    /// calibrated without it.
    unused_since: Option<f64>,
    /// Whether the wearer should be told to calibrate.
    pub is_prompting: bool,
}

impl TrackerSetup {
    /// Gives `source` the offsets that are remembered in the config file `file_name`.
    pub fn new(file_name: &str, source: &mut impl TrackerSource) -> Self {
        let setup = Self { stored: StoredTrackers::recall(file_name), unused_since: None, is_prompting: false };
        setup.restore(source);
        setup
    }

    /// Gives the remembered offsets to a `source` that has just been opened.
    pub fn restore(&self, source: &mut impl TrackerSource) {
        let (_, offsets) = source.trackers();
        *offsets = self.stored.offsets();
    }

    /// Call this after each live step of `simulation`. `time` is that of the step's frame. Returns the new offsets if the
    /// wearer has just calibrated.
    pub fn update(
        &mut self,
        source: &mut impl TrackerSource,
        simulation: &Simulation,
        time: f64,
    ) -> Option<TrackerOffsets> {
        let joints = simulation.standing_joints()?;
        let assigned = simulation.was_calibration_requested().then(|| source.assign_trackers(&joints));
        if let Some(offsets) = assigned {
            self.stored.remember(offsets);
            self.unused_since = Some(f64::NEG_INFINITY);
        }
        let (devices, offsets) = source.trackers();
        offsets.recognise(devices, &joints);

        self.unused_since = source.has_unused_tracker().then(|| self.unused_since.unwrap_or(time));
        self.is_prompting = self.unused_since.is_some_and(|since| PROMPT_SECONDS.contains(&(time - since)));
        assigned
    }
}
