//! A simulation that is stepped by a take's rows, with no live devices and no wall clock.

use std::sync::Arc;

use crate::scene::SceneTimeline;
use crate::simulation::Simulation;
use crate::take::TakeRow;
use crate::tracking::{Calibration, TrackingFrame, WearerSize};
use crate::voice::Voice;

/// A simulation, with the two inputs besides frames that playing a take needs.
pub struct TakeSimulation {
    pub simulation: Simulation,
    /// The first scene, and a further one for each change: an edit that was made while the take was being recorded.
    timeline: Arc<SceneTimeline>,
    /// Turns the scene's sound file, if it has one, into vowel weights for the lips.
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

    /// Gives the wearer `size` for the whole take. Call this before the first row.
    pub(super) fn fix_size(&mut self, size: WearerSize) {
        self.fixed_size = Some(size);
        self.simulation.fix_size(size);
    }

    /// Applies the change that takes effect at `row`, if there is one, and then steps with the row's frame.
    pub fn step(&mut self, row: &TakeRow) {
        self.make_change(row);
        self.step_frame(&row.frame);
    }

    /// Steps with `frame`, which need not come from a take, and applies no change.
    pub fn step_frame(&mut self, frame: &TrackingFrame) {
        self.simulation.step(&self.voice.add_vowels(frame));
    }

    /// Switches to the scene that takes over at `row`, if there is one.
    pub(super) fn make_change(&mut self, row: &TakeRow) {
        let Some(change) = row.change.and_then(|index| self.timeline.changes.get(index)) else { return };
        let Some(restart) = change.restart else {
            self.simulation.retune(&change.scene);
            return;
        };
        self.simulation.replace_with(Simulation::with_calibration(&change.scene, restart.calibration));
        if let Some(size) = self.fixed_size {
            self.simulation.fix_size(size);
        }
    }
}
