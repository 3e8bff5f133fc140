//! The simulation of a live run, with what feeds it, changes it, records it and stops it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::interrupt::stop_on_interrupt;
use super::loader::{self, Change};
use super::recorder::Recorder;
use super::replay::Replay;
use super::tuner::Tuner;
use super::{Plan, Playback};
use crate::command::Command;
use crate::gpu::Gpu;
use crate::render::Renderer;
use crate::scene::{Scene, WorldChange};
use crate::simulation::Simulation;
use crate::tracking::{Calibration, Hand, Notes, TrackingFrame};
use crate::ui::Status;
use crate::vmc::Stream;
use crate::voice::{Voice, VoiceSource};

/// Time to lower the pointing hand and look ahead.
const CALIBRATION_DELAY: Duration = Duration::from_secs(3);

/// A hidden window draws no frames, and so uploads nothing.
const LONGEST_UPLOAD: Duration = Duration::from_secs(2);

pub struct World {
    pub scene: Scene,
    pub simulation: Simulation,
    /// How long the last frame's simulation took.
    pub step_time: Duration,
    tuner: Tuner,
    /// Loaded, and since when it has waited for its models to reach the GPU.
    arriving: Option<(Change, Instant)>,
    replay: Option<Replay>,
    voice: Voice,
    /// The command line's, in place of the scene's.
    voice_source: Option<VoiceSource>,
    stream: Stream,
    recorder: Option<Recorder>,
    /// The run was started in order to record, so it ends if that fails.
    must_record: bool,
    right_hand: Hand,
    calibrate_at: Option<Instant>,
    stop: Arc<AtomicBool>,
    first_frame: Option<Instant>,
    seconds: Option<f64>,
}

impl World {
    /// `remembered` is what is known of the live wearer. A take brings its own.
    pub fn new(
        plan: Plan,
        gpu: &Arc<Gpu>,
        renderer: &mut Renderer,
        remembered: impl FnOnce() -> Option<Calibration>,
    ) -> Result<Self> {
        let scene = plan.scene();
        renderer.expect(loader::stage(gpu, &scene, None)?);
        let Plan { reloader, memory, playback, voice, record, record_sound, seconds } = plan;
        let calibration = playback.as_ref().map_or_else(remembered, Playback::calibration);
        let mut simulation = Simulation::new(&scene);
        calibration.into_iter().for_each(|known| simulation.set_calibration(known));
        let notes = Notes { calibration, ..reloader.setup.notes(&scene) };
        let start = |take: PathBuf| {
            let sound = record_sound.or_else(|| scene.voice.record.then(|| take.with_extension("wav")));
            Recorder::start(&take, sound.as_deref(), &notes)
        };
        let recorder = record.map(start).transpose()?;
        Ok(Self {
            step_time: Duration::ZERO,
            tuner: Tuner::new(gpu, reloader, memory)?,
            arriving: None,
            replay: playback.map(Replay::new),
            voice: Voice::live(&scene.voice),
            voice_source: voice,
            stream: Stream::open(&scene.stream),
            must_record: recorder.is_some(),
            recorder,
            right_hand: Hand::default(),
            calibrate_at: None,
            stop: stop_on_interrupt(),
            first_frame: None,
            seconds,
            scene,
            simulation,
        })
    }

    /// Whether the avatar follows the devices, and not a take.
    pub fn is_live(&self) -> bool {
        self.replay.is_none()
    }

    pub fn is_over(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
            || self.first_frame.zip(self.seconds).is_some_and(|(first, limit)| first.elapsed().as_secs_f64() >= limit)
            || self.replay.as_ref().is_some_and(Replay::is_over)
    }

    pub fn status(&self) -> Status<'_> {
        Status {
            scene: &self.scene,
            setup: &self.tuner.wanted,
            simulation: &self.simulation,
            right_hand: &self.right_hand,
            fault: self.tuner.fault.as_deref(),
            remembers: self.tuner.remembers(),
            unsaved: self.tuner.is_unsaved(),
            loaded: self.tuner.is_loaded(),
            recorded_seconds: self.recorder.as_ref().map(Recorder::seconds),
            countdown: self.calibrate_at.map(|at| at.saturating_duration_since(Instant::now())),
            timeline: self.replay.as_ref().map(Replay::timeline),
        }
    }

    /// While its timeline is on show, a replay waits at its end and does not end the run.
    pub fn attend_replay(&mut self) {
        if let Some(replay) = &mut self.replay {
            replay.measure();
            replay.paused |= replay.is_over();
        }
    }

    /// `live` has the time since the first frame. In a replay that is all that counts.
    pub fn advance(&mut self, mut live: TrackingFrame) -> Result<()> {
        let start = Instant::now();
        self.first_frame.get_or_insert(start);
        live.calibrate |= self.calibrate_at.take_if(|at| *at <= start).is_some();
        self.stream.receive(&mut live);
        match self.replay.take() {
            None => self.step(&live)?,
            Some(mut replay) => {
                replay.arrive(&self.scene).into_iter().for_each(|arrived| self.replace_simulation(arrived));
                replay.advance(live.time, |row| self.step(row))?;
                self.replay = Some(replay);
            }
        }
        self.step_time = start.elapsed();
        if let Some(joints) = self.simulation.standing_joints().filter(|_| self.is_live()) {
            self.stream
                .strap_on(&joints)
                .worn()
                .for_each(|tracker| tracing::info!("A VMC tracker is on the {tracker}."));
        }
        self.stream.send(&self.simulation, live.time);
        Ok(())
    }

    fn step(&mut self, frame: &TrackingFrame) -> Result<()> {
        let frame = self.voice.dub(frame);
        // Recorded first, so that a frame which brings the program down is in the take.
        match self.recorder.iter_mut().try_for_each(|recorder| recorder.write(&frame)) {
            Err(error) if !self.must_record => {
                tracing::error!("{error:#}");
                self.recorder = None;
            }
            written => written?,
        }
        self.simulation.step(&frame);
        [_, self.right_hand] = frame.hands;
        Ok(())
    }

    /// What goes wrong is reported, and the run goes on.
    pub fn obey(&mut self, command: Command) {
        let report = |outcome: Result<()>| outcome.unwrap_or_else(|error| tracing::error!("{error:#}"));
        let (overlays, replay) = (&mut self.simulation.overlays, self.replay.iter_mut());
        match command {
            Command::Quit => self.stop.store(true, Ordering::Relaxed),
            Command::ToggleSkeleton => overlays.skeleton ^= true,
            Command::ToggleTargets => overlays.targets ^= true,
            Command::ToggleRays => overlays.rays ^= true,
            Command::ToggleColliders => overlays.colliders ^= true,
            Command::Open(path) => self.tuner.open(path),
            Command::Undress => self.tuner.wear(None),
            Command::Set(key, value) => {
                self.voice_source.take_if(|_| key == "voice.microphone");
                self.tuner.set(key, value);
            }
            Command::Save => report(self.tuner.save()),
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
        let notes = Notes { calibration, start: Some(start), ..self.tuner.running.notes(&self.scene) };
        let take = Recorder::fresh_name()?;
        let sound = self.scene.voice.record.then(|| take.with_extension("wav"));
        self.recorder = Some(Recorder::start(&take, sound.as_deref(), &notes)?);
        tracing::info!("Recording.");
        let mut scene = self.scene.clone();
        scene.spawn = start;
        self.replace_simulation(Simulation::new(&scene));
        calibration.into_iter().for_each(|known| self.simulation.set_calibration(known));
        Ok(())
    }

    fn stop_recording(&mut self) {
        self.must_record = false;
        if let Some(recorder) = self.recorder.take() {
            tracing::info!("Recorded {:.0} s to {}", recorder.seconds(), recorder.path.display());
        }
    }

    fn replace_simulation(&mut self, simulation: Simulation) {
        self.simulation.overlays = std::mem::replace(&mut self.simulation, simulation).overlays;
        self.simulation.draw_overlays();
    }

    /// Takes up a saved file or a changed setting once it has loaded.
    pub fn change(&mut self, renderer: &mut Renderer) {
        if self.arriving.is_none()
            && let Some(mut change) = self.tuner.poll()
        {
            renderer.expect(std::mem::take(&mut change.models));
            self.arriving = Some((change, Instant::now()));
        }
        if let Some((mut change, _)) =
            self.arriving.take_if(|(_, since)| !renderer.is_uploading() || since.elapsed() > LONGEST_UPLOAD)
        {
            change.surroundings.take().into_iter().for_each(|surroundings| renderer.expect_surroundings(surroundings));
            self.take_up(change);
        }
    }

    fn take_up(&mut self, Change { mut scene, world, simulation, .. }: Change) {
        self.recorder.iter_mut().for_each(Recorder::warn_of_change);
        if scene.debug != self.scene.debug {
            self.simulation.overlays = scene.debug;
        }
        scene.voice.source = self.voice_source.clone().unwrap_or(scene.voice.source);
        if scene.voice != self.scene.voice {
            self.voice = Voice::live(&scene.voice);
        }
        if scene.stream != self.scene.stream {
            // The old socket must let go of its port first.
            self.stream = Stream::default();
            self.stream = Stream::open(&scene.stream);
        }
        match simulation {
            None => self.simulation.retune(&scene),
            Some(mut new) => {
                self.simulation.calibration().into_iter().for_each(|known| new.set_calibration(known));
                if world == WorldChange::Edited {
                    new.move_to(self.simulation.place());
                }
                self.replace_simulation(new);
            }
        }
        self.replay.iter_mut().for_each(Replay::refresh);
        self.scene = scene;
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.stop_recording();
    }
}
