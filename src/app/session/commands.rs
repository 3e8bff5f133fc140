//! What the window, the panel and the menu can do to a live run.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::LiveSession;
use crate::ui::RunCommand;

/// The wearer gets this long to lower the pointing hand and look ahead before they are measured.
const CALIBRATION_DELAY: Duration = Duration::from_secs(3);

impl LiveSession {
    /// Carries out `command`, or starts to. A failure is logged, and the run goes on.
    pub fn execute(&mut self, command: RunCommand) {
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
            (RunCommand::Save, _) => self.live_settings.save(),
            (RunCommand::Toggle(name, weight), _) => self.live_settings.toggle(name, weight),
            (RunCommand::AddCamera(camera), _) => self.live_settings.add_camera(camera),
            (RunCommand::Choose(parameter), _) => self.chosen = Some(parameter),
            (RunCommand::SetRestingFace, _) => self.set_resting_face(),
            (RunCommand::Calibrate, _) => self.calibrate_at = Some(Instant::now() + CALIBRATION_DELAY),
            (RunCommand::Record(true), _) => self.start_recording(),
            (RunCommand::Record(false), _) => self.stop_recording(),
            // Resuming at the end rewinds the replay, unless it is being recorded and so must only go forwards.
            (RunCommand::Pause(paused), Some(replay)) => replay.set_paused(paused, !self.recording.is_on()),
            (RunCommand::StepForward, Some(replay)) => replay.step_forward(),
            (RunCommand::StepBack, Some(replay)) => replay.step_back(),
            (RunCommand::Seek(seconds), Some(replay)) => replay.seek(seconds),
            (RunCommand::Pause(_) | RunCommand::StepForward | RunCommand::StepBack | RunCommand::Seek(_), None) => {}
        }
        // A step redraws the debug drawings (overlays), but a paused replay takes no steps, so they are redrawn here.
        self.simulation.draw_overlays();
    }

    fn set_resting_face(&mut self) {
        if self.latest_face.is_tracked() {
            self.resting_face = self.latest_face;
            tracing::info!("This is now your resting face.");
        } else {
            tracing::warn!("your face is not being tracked");
        }
    }
}
