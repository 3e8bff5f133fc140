//! A simulation that is stepped by a take's rows, with no live devices and no wall clock.

use std::sync::Arc;

use crate::scene::SceneTimeline;
use crate::simulation::Simulation;
use crate::take::TakeRow;
use crate::tracking::{Calibration, TrackingFrame, WearerSize};
use crate::voice::Voice;

/// A simulation, with the changes and the recorded voice that it is to follow.
pub struct TakeSimulation {
    pub simulation: Simulation,
    timeline: Arc<SceneTimeline>,
    voice: Voice,
    /// The wearer's size, if it is fixed and not measured as the take goes on.
    fixed_size: Option<WearerSize>,
}

impl TakeSimulation {
    /// Starts the first scene of `timeline`. `calibration` is what was known of the wearer before the first row.
    pub fn new(timeline: Arc<SceneTimeline>, calibration: Option<Calibration>) -> Self {
        let simulation = Simulation::with_calibration(&timeline.first, calibration);
        let voice = Voice::offline(&timeline.first.settings.voice);
        Self { simulation, timeline, voice, fixed_size: None }
    }

    /// Gives the wearer `size` for the whole take. It is called before the first row.
    pub(super) fn fix_size(&mut self, size: WearerSize) {
        self.fixed_size = Some(size);
        self.simulation.fix_size(size);
    }

    /// Makes the change that `row` notes, if any, and steps to its frame.
    pub fn step(&mut self, row: &TakeRow) {
        self.make_change(row);
        self.step_frame(&row.frame);
    }

    /// Steps to a frame that is no row of a take.
    pub fn step_frame(&mut self, frame: &TrackingFrame) {
        self.simulation.step(&self.voice.add_vowels(frame));
    }

    pub(super) fn make_change(&mut self, row: &TakeRow) {
        let Some(change) = row.change.and_then(|index| self.timeline.changes.get(index)) else { return };
        self.simulation.apply_change(change);
        if let Some(size) = self.fixed_size
            && change.restart.is_some()
        {
            self.simulation.fix_size(size);
        }
    }
}
