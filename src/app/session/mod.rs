//! The simulation of a live run, with what feeds it, changes it, records it and stops it.

mod changes;
mod commands;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::interrupt::stop_on_interrupt;
use super::recorder::Recorder;
use super::replay::Replay;
use super::{Playback, RunOptions};
use crate::gpu::Gpu;
use crate::reload::{self, Change, LiveSettings};
use crate::render::Renderer;
use crate::scene::Scene;
use crate::simulation::Simulation;
use crate::tracking::{Calibration, Hand, Notes, TrackingFrame};
use crate::ui::Status;
use crate::vmc::Stream;
use crate::voice::{Voice, VoiceSource};

pub struct LiveSession {
    pub scene: Scene,
    pub simulation: Simulation,
    /// How long the last frame's simulation took.
    pub step_time: Duration,
    live_settings: LiveSettings,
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

impl LiveSession {
    /// `remembered` is what is known of the live wearer. A take brings its own.
    pub fn new(
        options: RunOptions,
        gpu: &Arc<Gpu>,
        renderer: &mut Renderer,
        remembered: impl FnOnce() -> Option<Calibration>,
    ) -> Result<Self> {
        let scene = options.scene();
        renderer.expect(reload::stage(gpu, &scene, None)?);
        let RunOptions { reloader, preferences, playback, voice, record, record_sound, seconds } = options;
        let calibration = playback.as_ref().map_or_else(remembered, Playback::calibration);
        let simulation = Simulation::with_calibration(&scene, calibration);
        let notes = Notes { calibration, ..reloader.setup.notes(&scene) };
        let start = |take: PathBuf| {
            let sound = record_sound.or_else(|| scene.voice.record.then(|| take.with_extension("wav")));
            Recorder::start(&take, sound.as_deref(), &notes)
        };
        let recorder = record.map(start).transpose()?;
        Ok(Self {
            step_time: Duration::ZERO,
            live_settings: LiveSettings::new(gpu, reloader, preferences)?,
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
            setup: &self.live_settings.wanted,
            simulation: &self.simulation,
            right_hand: &self.right_hand,
            fault: self.live_settings.fault.as_deref(),
            remembers: self.live_settings.remembers(),
            unsaved: self.live_settings.is_unsaved(),
            loaded: self.live_settings.is_loaded(),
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
                .assign_trackers(&joints)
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

    fn replace_simulation(&mut self, simulation: Simulation) {
        self.simulation.overlays = std::mem::replace(&mut self.simulation, simulation).overlays;
        self.simulation.draw_overlays();
    }
}

impl Drop for LiveSession {
    fn drop(&mut self) {
        self.stop_recording();
    }
}
