//! Loading what the command line names: a scene, an avatar, a voice and a take.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use crate::playback::TakePlayer;
use crate::reload::{LoadedSetup, Setup};
use crate::scene::{Scene, SceneTimeline};
use crate::take::TakeReader;
use crate::voice::{Recording, VoiceSource};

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

    /// The setup for the `scene` and `avatar` of a command line, with this voice if one is given.
    pub fn setup(&self, scene: Option<PathBuf>, avatar: Option<PathBuf>) -> Result<Setup> {
        let mut setup = Setup::new(scene, avatar);
        if let Some(path) = &self.voice {
            setup.voice = Some(VoiceSource::Recording(Arc::new(Recording::load(path)?)));
        }
        Ok(setup)
    }
}

/// Opens the take at `path`, and loads `setup` for playing it.
pub fn open_take(path: &Path, setup: Setup) -> Result<(LoadedSetup, TakePlayer)> {
    let player = TakePlayer::new(TakeReader::open(path)?)?;
    let loaded = setup.load_for_take(player.take())?;
    check_wearer(player.take(), &loaded.timeline)?;
    Ok((loaded, player))
}

/// Fails unless `take` has a wearer who stands on the floor. The floor may have been put right during the recording.
pub fn check_wearer(take: &TakeReader, timeline: &SceneTimeline) -> Result<()> {
    let check = |scene: &Scene| take.check_wearer(scene.settings.tracking.floor_offset);
    check(&timeline.first).or_else(|_| check(timeline.at(f64::INFINITY)))
}
