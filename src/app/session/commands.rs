//! What the window, the panel and the menu can do to a live run.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{LiveSession, Recorder};
use crate::simulation::Simulation;
use crate::ui::RunCommand;

/// The wearer gets this long to lower the pointing hand and look ahead before they are measured.
const CALIBRATION_DELAY: Duration = Duration::from_secs(3);

impl LiveSession {
    /// Carries out `command`. If that fails the error is logged, and the run goes on.
    pub fn execute(&mut self, command: RunCommand) {
        if let Err(error) = self.try_execute(command) {
            tracing::error!("{error:#}");
        }
        // A step redraws the debug drawings (overlays), but a paused replay takes no steps, so they are redrawn here.
        self.simulation.draw_overlays();
    }

    fn try_execute(&mut self, command: RunCommand) -> Result<()> {
        let overlays = &mut self.simulation.overlays;
        match (command, &mut self.replay) {
            (RunCommand::Quit, _) => self.stop.store(true, Ordering::Relaxed),
            (RunCommand::ToggleSkeleton, _) => overlays.skeleton = !overlays.skeleton,
            (RunCommand::ToggleTargets, _) => overlays.targets = !overlays.targets,
            (RunCommand::ToggleRays, _) => overlays.rays = !overlays.rays,
            (RunCommand::ToggleColliders, _) => overlays.colliders = !overlays.colliders,
            (RunCommand::Open(path), _) => self.live_settings.open(path),
            (RunCommand::ResetAvatar, _) => self.live_settings.wear(None),
            (RunCommand::Set(key, value), _) => self.live_settings.set(key, value),
            (RunCommand::Save, _) => self.live_settings.save()?,
            (RunCommand::Calibrate, _) => self.calibrate_at = Some(Instant::now() + CALIBRATION_DELAY),
            (RunCommand::Record(true), _) => self.start_recording()?,
            (RunCommand::Record(false), _) => self.stop_recording(),
            // Resuming at the end rewinds the replay, unless it is being recorded and so must only go forwards.
            (RunCommand::Pause(paused), Some(replay)) => replay.set_paused(paused, self.recorder.is_none()),
            (RunCommand::StepForward, Some(replay)) => replay.step_forward(),
            (RunCommand::StepBack, Some(replay)) => replay.step_back(),
            (RunCommand::Seek(seconds), Some(replay)) => replay.seek(seconds),
            (RunCommand::Pause(_) | RunCommand::StepForward | RunCommand::StepBack | RunCommand::Seek(_), None) => {}
        }
        Ok(())
    }

    /// Starts a take, and restarts the simulation with the wearer where they are. A take stores no simulation state,
    /// so it replays to the same body only if it begins with a new simulation.
    fn start_recording(&mut self) -> Result<()> {
        self.stop_recording();
        let calibration = self.simulation.calibration();
        let fresh = Simulation::starting_at(self.scene(), self.simulation.tracking_origin(), calibration);
        let take = Recorder::fresh_name()?;
        let sound = self.scene().settings.voice.record.then(|| take.with_extension("wav"));
        self.recorder = Some(Recorder::start(
            &take,
            sound.as_deref(),
            self.headset_microphone.as_deref(),
            fresh.scene(),
            calibration,
        )?);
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
