//! The simulation of a live run, with what feeds it, changes it, records it and stops it.
//!
//! Tracking frames and commands go in. Out come the simulation, which the frame loops draw, and a status for the UI.

mod changes;
mod commands;
mod recording;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::RunOptions;
use super::interrupt::stop_on_interrupt;
use super::recorder::{Recorder, RecordingTarget};
use super::tracker_setup::TrackerSetup;
use crate::io::Worker;
use crate::math::Rigid;
use crate::playback::Replay;
use crate::reload::LiveSettings;
use crate::scene::{Restart, Scene, SceneTimeline};
use crate::simulation::Simulation;
use crate::sound::SoundOutput;
use crate::take::TakeRow;
use crate::tracking::{Calibration, Controller, FaceWeights, Hand, TrackingFrame};
use crate::ui::{CalibrationPrompt, RunStatus};
use crate::vmc::VmcStream;
use crate::voice::{Recording, Voice};
use changes::{CurrentGpu, PreparedScene, UploadingScene};
use recording::RecordingState;

/// A run waits this long for its VMC sockets before it starts without them, so that its first frames are streamed too.
const STREAM_OPENING_TIME: Duration = Duration::from_millis(250);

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
    /// The sound that was recorded with the replayed take.
    replay_voice: Option<Arc<Recording>>,
    sound: SoundOutput,
    voice: Voice,
    /// The system's id for the microphone of the headset that is in use, if its runtime names one.
    headset_microphone: Option<String>,
    stream: VmcStream,
    vmc_trackers: TrackerSetup,
    /// The set-up of the headset's own trackers, if there is a headset.
    pub headset_trackers: Option<TrackerSetup>,
    recording: RecordingState,
    /// Opens and closes takes.
    background: Worker,
    /// Whether the run was started in order to record, and so ends if recording fails.
    must_record: bool,
    /// The latest right hand, whose kind of controller gives the wrist sliders their defaults.
    right_hand: Hand,
    /// What each hand was last known to hold.
    hand_devices: [Controller; 2],
    /// The face as its tracker last reported it, and as it was when the wearer said that it was at rest.
    latest_face: FaceWeights,
    resting_face: FaceWeights,
    /// The graph parameter that the wearer has chosen since the last frame.
    chosen: Option<String>,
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
        let RunOptions { loaded, preferences, player, replay_voice, record, record_sound, seconds } = options;
        let timeline = Arc::clone(&loaded.timeline);
        let scene = &timeline.first;
        let calibration = match &player {
            Some(player) => player.take().calibration(),
            None => remembered,
        };
        let simulation = Simulation::with_calibration(scene, calibration);
        let mut recording = RecordingState::Off;
        if let Some(take) = record {
            let voice = &scene.settings.voice;
            let sound = record_sound.or_else(|| voice.record.then(|| take.with_extension("wav")));
            let target = RecordingTarget::new(take, sound, &voice.microphone(headset_microphone.as_deref()))?;
            let recorder = Recorder::start(target, scene, calibration);
            recorder.wait_until_open()?;
            recording = RecordingState::On(recorder);
        }
        let mut sound = SoundOutput::default();
        sound.set_volume(scene.settings.sound.volume);
        let mut stream = VmcStream::open(&scene.settings.stream);
        stream.finish_opening(STREAM_OPENING_TIME);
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
            must_record: recording.is_on(),
            recording,
            background: Worker::default(),
            replay_voice,
            sound,
            latest_face: FaceWeights::default(),
            resting_face: FaceWeights::default(),
            chosen: None,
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
    pub fn change_wearer(&mut self, remembered: Option<Calibration>, headset_microphone: Option<String>) {
        /// The time from the last frame of one loop to the first of the next.
        const GAP_SECONDS: f64 = 0.1;

        self.loop_start_time = self.latest_time + GAP_SECONDS;
        if headset_microphone != self.headset_microphone {
            self.headset_microphone = headset_microphone;
            self.voice = Voice::live(&self.scene().settings.voice, self.headset_microphone.as_deref());
        }
        if !self.is_live() {
            return;
        }
        self.simulation.replace_with(Simulation::starting_at(
            self.scene(),
            self.simulation.tracking_origin(),
            remembered,
        ));
        self.note_change(Some(Restart { calibration: remembered }));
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
            recorded_seconds: self.recording.seconds(),
            is_face_tracked: self.latest_face.is_tracked(),
            voice: &self.voice,
            vmc: self.stream.status(),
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
        live.chosen = self.chosen.take();
        self.stream.receive(&mut live);
        self.latest_face = if self.scene().settings.tracking.face { live.face } else { FaceWeights::default() };
        live.face = self.latest_face;
        live.face.remove_rest(&self.resting_face);
        self.advance_recording()?;
        // The replay is moved out of `self` for the moment, so that `play_row` can borrow all of `self`.
        match self.replay.take() {
            None => self.step(&live),
            Some(mut replay) => {
                // A seek simulates the take up to the wanted time on another thread, and yields that simulation.
                if let Some(sought) = replay.poll_seek(&self.timeline) {
                    self.simulation.replace_with(sought);
                }
                let timeline = Arc::clone(&self.timeline);
                let played = replay.advance(live.time, &timeline, |row, restarted| self.play_row(row, restarted));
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

    /// Places the sounds round a `listener`, who looks along -Z, and keeps a replay's voice in step. Call this in every
    /// frame.
    pub fn listen_from(&self, listener: Rigid) {
        let mut mixer = self.sound.mixer();
        mixer.listener = listener;
        let playing =
            self.replay.as_ref().map(Replay::progress).filter(|progress| !progress.paused && !progress.seeking);
        match self.replay_voice.as_ref().zip(playing) {
            Some((voice, progress)) => {
                mixer.speak(voice, progress.position, self.simulation.wearer_viewpoint().position)
            }
            None => mixer.stop_speaking(),
        }
    }

    /// Steps with one row of the replayed take, after switching to any new scene that starts at that row.
    /// `restarted` is the new simulation, if the take restarts there.
    fn play_row(&mut self, row: &TakeRow, restarted: Option<Simulation>) {
        if let Some(change) = row.change.and_then(|index| self.timeline.changes.get(index)) {
            match restarted {
                Some(simulation) => self.simulation.replace_with(simulation),
                None => self.simulation.retune(&change.scene),
            }
            self.note_change(change.restart);
        }
        self.step(&row.frame);
    }

    fn step(&mut self, frame: &TrackingFrame) {
        let frame = self.voice.add_vowels(frame);
        // The frame is recorded before it is stepped, so that a frame which crashes the simulation is in the take.
        if let RecordingState::On(recorder) = &mut self.recording {
            recorder.write(&frame);
        }
        self.simulation.step(&frame);
        for sound in self.simulation.sounds() {
            self.sound.mixer().play(sound);
        }
        let [_, right_hand] = frame.hands;
        self.right_hand = right_hand;
    }
}

impl Drop for LiveSession {
    fn drop(&mut self) {
        self.stop_recording();
    }
}
