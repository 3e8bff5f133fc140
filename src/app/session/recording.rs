//! Starts and stops takes during a live run, without holding up a frame.
//!
//! A take stores no simulation state, so it replays to the same body only if it begins with a new simulation. Starting
//! one therefore has two slow steps, each on another thread: finding a name and a microphone, and building that
//! simulation.

use std::sync::Arc;

use anyhow::Result;

use super::LiveSession;
use crate::app::recorder::{Recorder, RecordingTarget};
use crate::io::Pending;
use crate::scene::{Restart, SceneTimeline};
use crate::simulation::Simulation;
use crate::tracking::Calibration;

pub enum RecordingState {
    Off,
    FindingTarget(Pending<Result<RecordingTarget>>),
    BuildingSimulation(Box<NextTake>),
    On(Recorder),
}

pub struct NextTake {
    target: RecordingTarget,
    simulation: Pending<Simulation>,
    /// What the simulation is being built from.
    timeline: Arc<SceneTimeline>,
    calibration: Option<Calibration>,
}

impl RecordingState {
    pub fn is_on(&self) -> bool {
        matches!(self, Self::On(_))
    }

    /// The length so far of the take that has been asked for, if one has.
    pub fn seconds(&self) -> Option<f64> {
        match self {
            Self::Off => None,
            Self::FindingTarget(_) | Self::BuildingSimulation(_) => Some(0.0),
            Self::On(recorder) => Some(recorder.seconds()),
        }
    }
}

impl LiveSession {
    pub(super) fn start_recording(&mut self) {
        self.stop_recording();
        let voice = &self.scene().settings.voice;
        let with_sound = voice.record;
        let microphone = voice.microphone(self.headset_microphone.as_deref());
        // The job follows the end of any earlier take, whose name is therefore seen to be taken.
        let target = self.background.run(move || RecordingTarget::numbered(with_sound, &microphone));
        self.recording = RecordingState::FindingTarget(target);
    }

    pub(super) fn stop_recording(&mut self) {
        self.must_record = false;
        if let RecordingState::On(recorder) = std::mem::replace(&mut self.recording, RecordingState::Off) {
            self.background.run(move || recorder.finish().inspect_err(|error| tracing::error!("{error:#}")));
        }
    }

    /// Ends the run's take, if it has one, and waits until it is written. Fails if recording was what the run was for.
    pub fn finish_recording(&mut self) -> Result<()> {
        match std::mem::replace(&mut self.recording, RecordingState::Off) {
            RecordingState::On(recorder) => recorder.finish().or_else(|error| self.give_up_recording(error)),
            _ => Ok(()),
        }
    }

    /// Takes the next step towards a take that has been asked for, and notices if one that is under way has failed.
    pub(super) fn advance_recording(&mut self) -> Result<()> {
        let next = match std::mem::replace(&mut self.recording, RecordingState::Off) {
            RecordingState::Off => Ok(RecordingState::Off),
            RecordingState::FindingTarget(pending) => match pending.poll() {
                Some(found) => found.map(|target| self.build_simulation_for(target)),
                None => Ok(RecordingState::FindingTarget(pending)),
            },
            RecordingState::BuildingSimulation(next) => Ok(match next.simulation.poll() {
                Some(simulation) if Arc::ptr_eq(&next.timeline, &self.timeline) => self.begin_take(*next, simulation),
                // The scene has changed meanwhile.
                Some(_) => self.build_simulation_for(next.target),
                None => RecordingState::BuildingSimulation(next),
            }),
            RecordingState::On(recorder) => recorder.check().map(|()| RecordingState::On(recorder)),
        };
        match next {
            Ok(state) => self.recording = state,
            Err(error) => self.give_up_recording(error)?,
        }
        Ok(())
    }

    /// Starts to build a simulation that has the wearer where they are now.
    fn build_simulation_for(&self, target: RecordingTarget) -> RecordingState {
        let scene = self.scene().clone();
        let origin = self.simulation.tracking_origin();
        let calibration = self.simulation.calibration();
        let simulation = Pending::spawn(move || Simulation::starting_at(&scene, origin, calibration));
        let timeline = Arc::clone(&self.timeline);
        RecordingState::BuildingSimulation(Box::new(NextTake { target, simulation, timeline, calibration }))
    }

    fn begin_take(&mut self, next: NextTake, simulation: Simulation) -> RecordingState {
        self.simulation.replace_with(simulation);
        tracing::info!("Recording.");
        RecordingState::On(Recorder::start(next.target, self.scene(), next.calibration))
    }

    /// Logs a failure to record, and lets the run go on, unless recording is what the run is for.
    fn give_up_recording(&self, error: anyhow::Error) -> Result<()> {
        if self.must_record {
            return Err(error);
        }
        tracing::error!("{error:#}");
        Ok(())
    }

    /// Writes into the take, if one is being recorded, that the simulation has just switched to another scene.
    pub(super) fn note_change(&self, restart: Option<Restart>) {
        if let RecordingState::On(recorder) = &self.recording {
            recorder.note_change(self.scene(), restart);
        }
    }
}
