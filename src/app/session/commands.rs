//! What the window, the panel and the menu can do to a live run.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{LiveSession, Recorder};
use crate::simulation::Simulation;
use crate::ui::Command;

/// The wearer gets this long to lower the pointing hand and look ahead before they are measured.
const CALIBRATION_DELAY: Duration = Duration::from_secs(3);

impl LiveSession {
    /// Carries out `command`. If that fails the error is logged, and the run goes on.
    pub fn execute(&mut self, command: Command) {
        if let Err(error) = self.try_execute(command) {
            tracing::error!("{error:#}");
        }
        // A paused replay takes no step that would draw the overlays.
        self.simulation.draw_overlays();
    }

    fn try_execute(&mut self, command: Command) -> Result<()> {
        let overlays = &mut self.simulation.overlays;
        match (command, &mut self.replay) {
            (Command::Quit, _) => self.stop.store(true, Ordering::Relaxed),
            (Command::ToggleSkeleton, _) => overlays.skeleton = !overlays.skeleton,
            (Command::ToggleTargets, _) => overlays.targets = !overlays.targets,
            (Command::ToggleRays, _) => overlays.rays = !overlays.rays,
            (Command::ToggleColliders, _) => overlays.colliders = !overlays.colliders,
            (Command::Open(path), _) => self.live_settings.open(path),
            (Command::Undress, _) => self.live_settings.wear(None),
            (Command::Set(key, value), _) => self.live_settings.set(key, value),
            (Command::Save, _) => self.live_settings.save()?,
            (Command::Calibrate, _) => self.calibrate_at = Some(Instant::now() + CALIBRATION_DELAY),
            (Command::Record(true), _) => self.start_recording()?,
            (Command::Record(false), _) => self.stop_recording(),
            (Command::Pause(paused), Some(replay)) => replay.set_paused(paused, self.recorder.is_none()),
            (Command::StepForward, Some(replay)) => replay.step_forward(),
            (Command::StepBack, Some(replay)) => replay.step_back(),
            (Command::Seek(seconds), Some(replay)) => replay.seek(seconds),
            (Command::Pause(_) | Command::StepForward | Command::StepBack | Command::Seek(_), None) => {}
        }
        Ok(())
    }

    /// Starts a take. The scene starts afresh round the wearer, since only then can the take replay to the same body.
    fn start_recording(&mut self) -> Result<()> {
        self.stop_recording();
        let calibration = self.simulation.calibration();
        let fresh = Simulation::starting_at(self.scene(), self.simulation.place(), calibration);
        let take = Recorder::fresh_name()?;
        let sound = self.scene().settings.voice.record.then(|| take.with_extension("wav"));
        self.recorder = Some(Recorder::start(&take, sound.as_deref(), fresh.scene(), calibration)?);
        tracing::info!("Recording.");
        self.simulation.replace_with(fresh);
        Ok(())
    }

    pub(super) fn stop_recording(&mut self) {
        self.must_record = false;
        if let Some(recorder) = self.recorder.take() {
            tracing::info!("Recorded {:.0} s to {}", recorder.seconds(), recorder.path().display());
        }
    }
}
