//! Loads what the command line names: a scene, an avatar, a voice and a take.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use crate::playback::TakePlayer;
use crate::reload::{LoadedSetup, Setup};
use crate::scene::{Scene, SceneTimeline};
use crate::take::TakeReader;
use crate::voice::{Recording, VoiceSource};

/// The `--voice` option of every command that runs a simulation.
#[derive(clap::Args)]
pub struct VoiceOption {
    /// Move the lips to this recording, from the first frame on
    #[arg(long, value_name = "FILE.wav")]
    voice: Option<PathBuf>,
}

impl VoiceOption {
    pub fn path(&self) -> Option<&Path> {
        self.voice.as_deref()
    }

    /// Makes the `Setup`, which says what to load, from a command line's `scene` and `avatar`. A `--voice` file is read
    /// at once, and the others only when the setup is loaded.
    pub fn setup(&self, scene: Option<PathBuf>, avatar: Option<PathBuf>) -> Result<Setup> {
        let mut setup = Setup::new(scene, avatar);
        if let Some(path) = &self.voice {
            setup.voice = Some(VoiceSource::Recording(Arc::new(Recording::load(path)?)));
        }
        Ok(setup)
    }
}

/// Opens the take at `path`, loads `setup` together with the settings that are stored in the take, and then calls
/// [`check_wearer`].
pub fn open_take(path: &Path, setup: Setup) -> Result<(LoadedSetup, TakePlayer)> {
    let player = TakePlayer::new(TakeReader::open(path)?)?;
    let loaded = setup.load_for_take(player.take())?;
    check_wearer(player.take(), &loaded.timeline)?;
    Ok((loaded, player))
}

/// Fails unless `take` has a wearer who stands on the floor.
///
/// The setting `floor_offset` is added to every tracked height. The user may have corrected it while recording, so the
/// take passes if it does so with either the first or the last value of that setting.
pub fn check_wearer(take: &TakeReader, timeline: &SceneTimeline) -> Result<()> {
    let check_in = |scene: &Scene| take.check_wearer(scene.settings.tracking.floor_offset);
    let last_scene = timeline.at(f64::INFINITY);
    check_in(&timeline.first).or_else(|_| check_in(last_scene))
}
