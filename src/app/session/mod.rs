//! The simulation of a live run, with what feeds it, changes it, records it and stops it.
//!
//! Tracking frames and commands go in. Out come the simulation, which the frame loops draw, and a status for the UI.

mod changes;
mod commands;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::RunOptions;
use super::interrupt::stop_on_interrupt;
use super::recorder::Recorder;
use super::tracker_setup::TrackerSetup;
use crate::playback::Replay;
use crate::reload::LiveSettings;
use crate::scene::{Restart, Scene, SceneTimeline};
use crate::simulation::Simulation;
use crate::take::TakeRow;
use crate::tracking::{Calibration, Controller, Hand, TrackingFrame};
use crate::ui::{CalibrationPrompt, RunStatus};
use crate::vmc::VmcStream;
use crate::voice::Voice;
use changes::{CurrentGpu, PreparedScene, UploadingScene};

pub struct LiveSession {
    pub simulation: Simulation,
    /// How long the last frame's simulation took.
    pub step_time: Duration,
    /// The scene that the run starts in and, in a replay, the later scenes that the take switches to.
    timeline: Arc<SceneTimeline>,
    /// Watches the scene's files and holds the user's changed settings, and loads a new scene when either changes.
    live_settings: LiveSettings<PreparedScene>,
    /// The GPU that the loading thread prepares scenes for.
    gpu: CurrentGpu,
    /// The next scene, while it waits for its models to reach the GPU.
    uploading: Option<UploadingScene>,
    /// The take that moves the avatar in place of the live devices.
    replay: Option<Replay>,
    voice: Voice,
    /// The system's id for the microphone of the headset that is in use, if its runtime names one.
    headset_microphone: Option<String>,
    stream: VmcStream,
    vmc_trackers: TrackerSetup,
    /// The set-up of the headset's own trackers, if there is a headset.
    pub headset_trackers: Option<TrackerSetup>,
    recorder: Option<Recorder>,
    /// Whether the run was started in order to record, and so ends if recording fails.
    must_record: bool,
    /// The latest right hand, whose kind of controller gives the wrist sliders their defaults.
    right_hand: Hand,
    /// What each hand was last known to hold.
    hand_devices: [Controller; 2],
    /// The time of the latest frame, and the time at which the present frame loop's own clock started.
    latest_time: f64,
    loop_start_time: f64,
    /// When the countdown of the Calibrate button ends.
    calibrate_at: Option<Instant>,
    /// Set by Quit and by Ctrl-C.
    stop: Arc<AtomicBool>,
    first_frame: Option<Instant>,
    /// The run ends this many seconds after its first frame.
    time_limit: Option<f64>,
}

impl LiveSession {
    /// `remembered` is the wearer's calibration from an earlier run. A replay ignores it and uses the take's own.
    pub fn new(
        options: RunOptions,
        remembered: Option<Calibration>,
        headset_microphone: Option<String>,
    ) -> Result<Self> {
        let RunOptions { loaded, preferences, player, record, record_sound, seconds } = options;
        let timeline = Arc::clone(&loaded.timeline);
        let scene = &timeline.first;
        let calibration = match &player {
            Some(player) => player.take().calibration(),
            None => remembered,
        };
        let simulation = Simulation::with_calibration(scene, calibration);
        let mut recorder = None;
        if let Some(take) = record {
            let sound = record_sound.or_else(|| scene.settings.voice.record.then(|| take.with_extension("wav")));
            recorder =
                Some(Recorder::start(&take, sound.as_deref(), headset_microphone.as_deref(), scene, calibration)?);
        }
        let mut stream = VmcStream::open(&scene.settings.stream);
        let vmc_trackers = TrackerSetup::new("vmc-trackers.toml", stream.trackers());
        let gpu = CurrentGpu::default();
        let loader_gpu = gpu.clone();
        let prepare = move |running: &_, new: &_, world| PreparedScene::new(loader_gpu.get(), running, new, world);
        Ok(Self {
            simulation,
            step_time: Duration::ZERO,
            live_settings: LiveSettings::new(loaded, preferences, Box::new(prepare))?,
            gpu,
            uploading: None,
            replay: player.map(Replay::new),
            voice: Voice::live(&scene.settings.voice, headset_microphone.as_deref()),
            headset_microphone,
            stream,
            vmc_trackers,
            headset_trackers: None,
            must_record: recorder.is_some(),
            recorder,
            right_hand: Hand::default(),
            hand_devices: Default::default(),
            latest_time: 0.0,
            loop_start_time: 0.0,
            calibrate_at: None,
            stop: stop_on_interrupt(),
            first_frame: None,
            time_limit: seconds,
            timeline,
        })
    }

    /// Hands the avatar to another frame loop, whose clock starts again and whose wearer is someone else. The
    /// arguments are as for [`Self::new`].
    pub fn change_wearer(&mut self, remembered: Option<Calibration>, headset_microphone: Option<String>) -> Result<()> {
        /// The time from the last frame of one loop to the first of the next.
        const GAP_SECONDS: f64 = 0.1;

        self.loop_start_time = self.latest_time + GAP_SECONDS;
        if headset_microphone != self.headset_microphone {
            self.headset_microphone = headset_microphone;
            self.voice = Voice::live(&self.scene().settings.voice, self.headset_microphone.as_deref());
        }
        if !self.is_live() {
            return Ok(());
        }
        self.simulation.replace_with(Simulation::starting_at(
            self.scene(),
            self.simulation.tracking_origin(),
            remembered,
        ));
        self.note_change(Some(Restart { calibration: remembered }))
    }

    /// The scene in force.
    pub fn scene(&self) -> &Scene {
        self.simulation.scene()
    }

    /// The scene at a replay's first row, before any change that the take records.
    pub fn first_scene(&self) -> &Scene {
        &self.timeline.first
    }

    /// Whether the avatar follows the devices, and not a take.
    pub fn is_live(&self) -> bool {
        self.replay.is_none()
    }

    pub fn is_over(&self) -> bool {
        let is_out_of_time = match (self.first_frame, self.time_limit) {
            (Some(first), Some(limit)) => first.elapsed().as_secs_f64() >= limit,
            _ => false,
        };
        self.stop.load(Ordering::Relaxed) || is_out_of_time || self.replay.as_ref().is_some_and(Replay::is_over)
    }

    pub fn status(&self) -> RunStatus<'_> {
        RunStatus {
            scene: self.scene(),
            setup: self.live_settings.wanted(),
            simulation: &self.simulation,
            right_hand: &self.right_hand,
            hand_devices: self.hand_devices,
            load_error: self.live_settings.fault(),
            remembers_changes: self.live_settings.remembers(),
            has_unsaved_changes: self.live_settings.is_unsaved(),
            changes_have_loaded: self.live_settings.is_loaded(),
            recorded_seconds: self.recorder.as_ref().map(Recorder::seconds),
            calibration_countdown: self.calibrate_at.map(|at| at.saturating_duration_since(Instant::now())),
            calibration_prompt: self.calibration_prompt(),
            replay: self.replay.as_ref().map(Replay::progress),
        }
    }

    fn calibration_prompt(&self) -> Option<CalibrationPrompt> {
        let mut tracker_setups = self.headset_trackers.iter().chain([&self.vmc_trackers]);
        if !self.is_live() || self.calibrate_at.is_some() {
            None
        } else if tracker_setups.any(|setup| setup.is_prompting) {
            Some(CalibrationPrompt::UnassignedTrackers)
        } else {
            self.simulation.is_size_in_doubt().then_some(CalibrationPrompt::SizeInDoubt)
        }
    }

    /// Makes a replay that has reached its end wait there, and not end the run.
    pub fn hold_replay_at_end(&mut self) {
        if let Some(replay) = &mut self.replay {
            replay.hold_at_end();
        }
    }

    /// Runs one frame. `live` is the devices' input, and its `time` is in seconds from the loop's first frame. A
    /// replay uses only that time, and steps once for each row of the take that has become due.
    pub fn advance(&mut self, mut live: TrackingFrame) -> Result<()> {
        let start = Instant::now();
        self.first_frame.get_or_insert(start);
        live.time += self.loop_start_time;
        self.latest_time = live.time;
        for (device, hand) in self.hand_devices.iter_mut().zip(&live.hands) {
            if hand.device() != Controller::Unknown {
                *device = hand.device();
            }
        }
        live.calibrate |= self.calibrate_at.take_if(|at| *at <= start).is_some();
        self.stream.receive(&mut live);
        // The replay is moved out of `self` for the moment, so that `play_row` can borrow all of `self`.
        match self.replay.take() {
            None => self.step(&live)?,
            Some(mut replay) => {
                // A seek simulates the take up to the wanted time on another thread, and yields that simulation.
                if let Some(sought) = replay.poll_seek(&self.timeline) {
                    self.simulation.replace_with(sought);
                }
                let played = replay.advance(live.time, |row| self.play_row(row));
                self.replay = Some(replay);
                played?;
            }
        }
        self.step_time = start.elapsed();
        if self.is_live()
            && let Some(offsets) = self.vmc_trackers.update(self.stream.trackers(), &self.simulation, live.time)
        {
            for tracker in offsets.assigned_joints() {
                tracing::info!("A VMC tracker is on the {tracker}.");
            }
        }
        self.stream.send(&self.simulation, live.time);
        Ok(())
    }

    /// Steps with one row of the replayed take, after switching to any new scene that starts at that row.
    fn play_row(&mut self, row: &TakeRow) -> Result<()> {
        if let Some(change) = row.change.and_then(|index| self.timeline.changes.get(index)) {
            self.simulation.apply_change(change);
            self.note_change(change.restart)?;
        }
        self.step(&row.frame)
    }

    fn step(&mut self, frame: &TrackingFrame) -> Result<()> {
        let frame = self.voice.add_vowels(frame);
        // The frame is recorded before it is stepped, so that a frame which crashes the simulation is in the take.
        if let Some(recorder) = &mut self.recorder {
            let written = recorder.write(&frame);
            self.check_recording(written)?;
        }
        self.simulation.step(&frame);
        let [_, right_hand] = frame.hands;
        self.right_hand = right_hand;
        Ok(())
    }

    /// Writes into the take, if one is being recorded, that the simulation has just switched to another scene.
    fn note_change(&mut self, restart: Option<Restart>) -> Result<()> {
        let Some(recorder) = &mut self.recorder else { return Ok(()) };
        let noted = recorder.note_change(self.simulation.scene(), restart);
        self.check_recording(noted)
    }

    /// After a failure to record, stops recording and goes on, unless recording is what the run is for.
    fn check_recording(&mut self, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(error) if !self.must_record => {
                tracing::error!("{error:#}");
                self.recorder = None;
                Ok(())
            }
            outcome => outcome,
        }
    }
}

impl Drop for LiveSession {
    fn drop(&mut self) {
        self.stop_recording();
    }
}
