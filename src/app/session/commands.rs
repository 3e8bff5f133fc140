//! What the window, the panel and the menu can do to a live run.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{LiveSession, Recorder, Replay};
use crate::simulation::Simulation;
use crate::tracking::Notes;
use crate::ui::Command;

/// Time to lower the pointing hand and look ahead.
const CALIBRATION_DELAY: Duration = Duration::from_secs(3);

impl LiveSession {
    /// What goes wrong is reported, and the run goes on.
    pub fn execute(&mut self, command: Command) {
        let report = |outcome: Result<()>| outcome.unwrap_or_else(|error| tracing::error!("{error:#}"));
        let (overlays, replay) = (&mut self.simulation.overlays, self.replay.iter_mut());
        match command {
            Command::Quit => self.stop.store(true, Ordering::Relaxed),
            Command::ToggleSkeleton => overlays.skeleton ^= true,
            Command::ToggleTargets => overlays.targets ^= true,
            Command::ToggleRays => overlays.rays ^= true,
            Command::ToggleColliders => overlays.colliders ^= true,
            Command::Open(path) => self.live_settings.open(path),
            Command::Undress => self.live_settings.wear(None),
            Command::Set(key, value) => {
                self.voice_source.take_if(|_| key == "voice.microphone");
                self.live_settings.set(key, value);
            }
            Command::Save => report(self.live_settings.save()),
            Command::Calibrate => self.calibrate_at = Some(Instant::now() + CALIBRATION_DELAY),
            Command::Record(true) => report(self.start_recording()),
            Command::Record(false) => self.stop_recording(),
            Command::Pause(paused) => replay.for_each(|replay| replay.pause(paused, self.recorder.is_none())),
            Command::StepForward => replay.for_each(Replay::step_forward),
            Command::StepBack => replay.for_each(Replay::step_back),
            Command::Seek(seconds) => replay.for_each(|replay| replay.seek(seconds)),
        }
        // A paused replay takes no step that would draw them.
        self.simulation.draw_overlays();
    }

    /// The scene starts afresh round the wearer, since only then can the take replay to the same body.
    fn start_recording(&mut self) -> Result<()> {
        self.stop_recording();
        let (start, calibration) = (self.simulation.place(), self.simulation.calibration());
        let notes = Notes { calibration, start: Some(start), ..self.live_settings.running.notes(&self.scene) };
        let take = Recorder::fresh_name()?;
        let sound = self.scene.voice.record.then(|| take.with_extension("wav"));
        self.recorder = Some(Recorder::start(&take, sound.as_deref(), &notes)?);
        tracing::info!("Recording.");
        let mut scene = self.scene.clone();
        scene.spawn = start;
        self.replace_simulation(Simulation::with_calibration(&scene, calibration));
        Ok(())
    }

    pub(super) fn stop_recording(&mut self) {
        self.must_record = false;
        if let Some(recorder) = self.recorder.take() {
            tracing::info!("Recorded {:.0} s to {}", recorder.seconds(), recorder.path.display());
        }
    }
}
