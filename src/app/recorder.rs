//! A take being recorded, with its sound if that is wanted.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::math::Rigid;
use crate::scene::{Restart, Scene};
use crate::take::{FORMAT, NotedFile, Notes, TakeWriter};
use crate::tracking::{Calibration, TrackingFrame};
use crate::voice::WavRecorder;

pub struct Recorder {
    take: TakeWriter,
    sound: Option<WavRecorder>,
    /// How the simulation last started.
    start: SimulationStart,
    /// The time of the first frame, once there is one.
    first_time: Option<f64>,
    /// The seconds from the first frame to the latest.
    seconds: f64,
}

#[derive(Clone, Copy)]
struct SimulationStart {
    /// Where tracking space was in the world.
    place: Rigid,
    calibration: Option<Calibration>,
}

impl Recorder {
    /// Starts a take of a simulation that has just started in `scene`, knowing `calibration`.
    /// Neither file may exist, and neither is left behind if the other cannot be made.
    pub fn start(path: &Path, sound: Option<&Path>, scene: &Scene, calibration: Option<Calibration>) -> Result<Self> {
        let start = SimulationStart { place: scene.settings.spawn, calibration };
        let take = TakeWriter::create(path, notes(path, scene, start)?)?;
        match sound.map(WavRecorder::create).transpose() {
            Ok(sound) => Ok(Self { take, sound, start, first_time: None, seconds: 0.0 }),
            Err(error) => {
                drop(take);
                let _ = std::fs::remove_file(path);
                Err(error)
            }
        }
    }

    /// The next free name in the user's folder of takes.
    pub fn fresh_name() -> Result<PathBuf> {
        let folder = dirs::document_dir().or_else(dirs::home_dir).unwrap_or_default().join("inhabit takes");
        std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        let is_free = |path: &PathBuf| !path.exists() && !path.with_extension("wav").exists();
        (1..100_000).map(|number| folder.join(format!("take-{number:03}.csv"))).find(is_free).context("no name is free")
    }

    pub fn path(&self) -> &Path {
        self.take.path()
    }

    /// Notes that `scene` is in force from the next frame on. With `restart`, the simulation has just started in it.
    pub fn note_change(&mut self, scene: &Scene, restart: Option<Restart>) -> Result<()> {
        if let Some(Restart { calibration }) = restart {
            self.start = SimulationStart { place: scene.settings.spawn, calibration };
        }
        self.take.change_notes(notes(self.path(), scene, self.start)?, restart.is_some())
    }

    pub fn write(&mut self, frame: &TrackingFrame) -> Result<()> {
        self.seconds = frame.time - *self.first_time.get_or_insert(frame.time);
        self.take.write(frame)?;
        match &mut self.sound {
            Some(sound) => sound.record_until(frame.time),
            None => Ok(()),
        }
    }

    pub fn seconds(&self) -> f64 {
        self.seconds
    }
}

/// What the take at `take` says of `scene`.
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
