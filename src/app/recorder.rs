//! Records a live run as a take, and optionally the microphone's sound as a WAV file. Another thread does the writing.
//!
//! Besides its frames, a take holds *notes*: comment lines with what a replay needs in order to solve the same body.
//! They name the avatar and the scene, and give the body's settings, the calibration and the starting place.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;

use anyhow::{Context, Result};

use crate::audio::{Microphone, MicrophoneChoice};
use crate::math::Rigid;
use crate::scene::{Restart, Scene};
use crate::take::{FORMAT, NotedFile, Notes, TakeWriter};
use crate::tracking::{Calibration, TrackingFrame};
use crate::voice::WavRecorder;

/// Where a recording is to go. Finding that out is slow, and creates no file.
pub struct RecordingTarget {
    take: PathBuf,
    sound: Option<SoundTarget>,
}

struct SoundTarget {
    path: PathBuf,
    microphone: Microphone,
}

impl RecordingTarget {
    /// Opens `microphone` if the path of a `sound` file is given.
    pub fn new(take: PathBuf, sound: Option<PathBuf>, microphone: &MicrophoneChoice) -> Result<Self> {
        let Some(path) = sound else { return Ok(Self { take, sound: None }) };
        let microphone = Microphone::open(microphone).context("cannot record sound")?;
        Ok(Self { take, sound: Some(SoundTarget { path, microphone }) })
    }

    /// Creates the user's folder of takes if need be, and aims at the first numbered name there that is unused.
    pub fn numbered(with_sound: bool, microphone: &MicrophoneChoice) -> Result<Self> {
        let folder = dirs::document_dir().or_else(dirs::home_dir).unwrap_or_default().join("inhabit takes");
        std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        let is_free = |path: &PathBuf| !path.exists() && !path.with_extension("wav").exists();
        let mut names = (1..100_000).map(|number| folder.join(format!("take-{number:03}.csv")));
        let take = names.find(is_free).context("no name is free")?;
        let sound = with_sound.then(|| take.with_extension("wav"));
        Self::new(take, sound, microphone)
    }
}

/// The frame loop's end of a recording. Only [`Self::wait_until_open`] and [`Self::finish`] wait for the disk.
pub struct Recorder {
    entries: Sender<TakeEntry>,
    /// Gets `Ok` when the files have been created, and an error if the recording fails then or later.
    outcomes: Receiver<Result<()>>,
    thread: JoinHandle<()>,
    microphone: Option<Microphone>,
    /// The `TrackingFrame::time` of the first recorded frame, once there is one.
    first_time: Option<f64>,
    /// The seconds from the first frame to the latest.
    seconds: f64,
}

enum TakeEntry {
    /// A frame, and the sound that was captured since the one before.
    Frame(Box<TrackingFrame>, Vec<f32>),
    Change(Box<Scene>, Option<Restart>),
}

impl Recorder {
    /// Starts a take of a simulation that has just started in `scene` with `calibration`.
    pub fn start(target: RecordingTarget, scene: &Scene, calibration: Option<Calibration>) -> Self {
        let (entries, queue) = channel();
        let (report, outcomes) = channel();
        let sound = target.sound.as_ref().map(|sound| (sound.path.clone(), sound.microphone.sample_rate()));
        let scene = scene.clone();
        let thread = std::thread::spawn(move || {
            let recorded = TakeFiles::create(&target.take, sound, scene, calibration).and_then(|files| {
                let _ = report.send(Ok(()));
                files.write_all(&queue)
            });
            let _ = report.send(recorded);
        });
        let microphone = target.sound.map(|sound| sound.microphone);
        Self { entries, outcomes, thread, microphone, first_time: None, seconds: 0.0 }
    }

    /// Fails if either file cannot be created, as when it exists already.
    pub fn wait_until_open(&self) -> Result<()> {
        self.outcomes.recv()?
    }

    /// Fails if the recording has.
    pub fn check(&self) -> Result<()> {
        self.outcomes.try_iter().collect()
    }

    /// Notes that `scene` is in force from the next frame on. `restart` is set if the simulation has just started again
    /// in `scene`, and is `None` if it runs on with new settings.
    pub fn note_change(&self, scene: &Scene, restart: Option<Restart>) {
        // Sending fails only if the recording has, which `check` reports.
        let _ = self.entries.send(TakeEntry::Change(Box::new(scene.clone()), restart));
    }

    pub fn write(&mut self, frame: &TrackingFrame) {
        self.seconds = frame.time - *self.first_time.get_or_insert(frame.time);
        let mut sound = Vec::new();
        if let Some(microphone) = &self.microphone {
            microphone.drain_into(&mut sound);
        }
        let _ = self.entries.send(TakeEntry::Frame(Box::new(frame.clone()), sound));
    }

    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// Waits until all has been written.
    pub fn finish(self) -> Result<()> {
        drop(self.entries);
        let _ = self.thread.join();
        self.outcomes.try_iter().collect()
    }
}

/// The writing thread's end of a recording.
struct TakeFiles {
    take: TakeWriter,
    sound: Option<WavRecorder>,
    /// The state in which the simulation last started or restarted, which the notes keep until the next restart.
    start: SimulationStart,
}

#[derive(Clone, Copy)]
struct SimulationStart {
    /// Where tracking space was in the world.
    place: Rigid,
    calibration: Option<Calibration>,
}

impl TakeFiles {
    /// `sound` is the WAV file's path and sample rate. If that file cannot be created, the new take is deleted again.
    fn create(
        path: &Path,
        sound: Option<(PathBuf, u32)>,
        scene: Scene,
        calibration: Option<Calibration>,
    ) -> Result<Self> {
        let start = SimulationStart { place: scene.settings.spawn, calibration };
        let take = TakeWriter::create(path, notes(path, &scene, start)?)?;
        match sound.map(|(path, sample_rate)| WavRecorder::create(&path, sample_rate)).transpose() {
            Ok(sound) => Ok(Self { take, sound, start }),
            Err(error) => {
                drop(take);
                let _ = std::fs::remove_file(path);
                Err(error)
            }
        }
    }

    /// Writes each entry as it arrives, until the [`Recorder`] has finished.
    fn write_all(mut self, entries: &Receiver<TakeEntry>) -> Result<()> {
        let mut first_time = None;
        let mut seconds = 0.0;
        for entry in entries {
            match entry {
                TakeEntry::Frame(frame, captured) => {
                    seconds = frame.time - *first_time.get_or_insert(frame.time);
                    self.take.write(&frame)?;
                    if let Some(sound) = &mut self.sound {
                        sound.record_until(frame.time, &captured)?;
                    }
                }
                TakeEntry::Change(scene, restart) => {
                    if let Some(Restart { calibration }) = restart {
                        self.start = SimulationStart { place: scene.settings.spawn, calibration };
                    }
                    self.take.change_notes(notes(self.take.path(), &scene, self.start)?, restart.is_some())?;
                }
            }
        }
        tracing::info!("Recorded {seconds:.0} s to {}", self.take.path().display());
        Ok(())
    }
}

/// Builds the notes that describe `scene` and `start`. The files that they name are located relative to `take`, the
/// take's own path, or to the home folder.
fn notes(take: &Path, scene: &Scene, start: SimulationStart) -> Result<Notes> {
    let home = dirs::home_dir();
    let origin = &scene.origin;
    Ok(Notes {
        format: FORMAT,
        avatar: NotedFile::new(origin.avatar_path.as_deref(), scene.avatar.model.fingerprint, take, home.as_deref()),
        scene: NotedFile::new(origin.path.as_deref(), origin.fingerprint, take, home.as_deref()),
        settings: scene.body_settings()?,
        calibration: start.calibration,
        start: Some(start.place),
    })
}
