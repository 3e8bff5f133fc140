//! Records a live run as a take, and optionally the microphone's sound as a WAV file.
//!
//! Besides its frames, a take holds *notes*: comment lines with what a replay needs in order to solve the same body.
//! They name the avatar and the scene, and give the body's settings, the calibration and the starting place.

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
    /// The state in which the simulation last started or restarted, which the notes keep until the next restart.
    start: SimulationStart,
    /// The `TrackingFrame::time` of the first recorded frame, once there is one.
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
    /// Starts a take at `path`, of a simulation that has just started in `scene` with `calibration`. `sound` is the
    /// path of the WAV file, if one is wanted, and `microphone_id` names the device to prefer for it.
    ///
    /// Fails if either file already exists. If the WAV file cannot be created, the new take is deleted again.
    pub fn start(
        path: &Path,
        sound: Option<&Path>,
        microphone_id: Option<&str>,
        scene: &Scene,
        calibration: Option<Calibration>,
    ) -> Result<Self> {
        let start = SimulationStart { place: scene.settings.spawn, calibration };
        let take = TakeWriter::create(path, notes(path, scene, start)?)?;
        match sound.map(|sound| WavRecorder::create(sound, microphone_id)).transpose() {
            Ok(sound) => Ok(Self { take, sound, start, first_time: None, seconds: 0.0 }),
            Err(error) => {
                drop(take);
                let _ = std::fs::remove_file(path);
                Err(error)
            }
        }
    }

    /// Creates the user's folder of takes if need be, and returns the first numbered path there that is unused.
    pub fn fresh_name() -> Result<PathBuf> {
        let folder = dirs::document_dir().or_else(dirs::home_dir).unwrap_or_default().join("inhabit takes");
        std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        let is_free = |path: &PathBuf| !path.exists() && !path.with_extension("wav").exists();
        (1..100_000).map(|number| folder.join(format!("take-{number:03}.csv"))).find(is_free).context("no name is free")
    }

    pub fn path(&self) -> &Path {
        self.take.path()
    }

    /// Writes notes which say that `scene` is in force from the next frame on. `restart` is set if the simulation has
    /// just started again in `scene`, and is `None` if it runs on with new settings.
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
