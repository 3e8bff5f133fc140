//! `inhabit` with no subcommand: wears an avatar, or replays a take, in the headset or in a window.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::inputs::{VoiceOption, open_take};
use super::span::parse_seconds;
use crate::app::{self, RunMode, RunOptions};
use crate::io::files;
use crate::playback::TakePlayer;
use crate::reload::Preferences;
use crate::voice::{Recording, VoiceSource};

#[derive(clap::Args)]
pub struct RunArguments {
    /// A .glb, .gltf, .vrm or .fbx file to wear, in place of the scene's
    avatar: Option<PathBuf>,
    /// The scene; the built-in studio if absent
    #[arg(long, value_name = "FILE")]
    scene: Option<PathBuf>,
    /// Fail if there is no headset, and do not fall back to a window
    #[arg(long, conflicts_with = "desktop")]
    vr: bool,
    /// Use mouse and keys in a window, even if there is a headset
    #[arg(long)]
    desktop: bool,
    /// Move the avatar with recorded tracking, and stop at its end
    #[arg(long, value_name = "TAKE", conflicts_with = "demo")]
    replay: Option<PathBuf>,
    /// Loop the built-in take
    #[arg(long)]
    demo: bool,
    /// Record the tracking to a new CSV file
    #[arg(long, value_name = "TAKE")]
    record: Option<PathBuf>,
    /// Save the microphone in step with the take; beside it, unless a file is named
    #[arg(long, value_name = "FILE.wav", requires = "record", value_parser = parse_wav_path)]
    // The outer `Option` is whether the flag is given, and the inner one whether a file follows it.
    record_audio: Option<Option<PathBuf>>,
    /// Move the lips with the default microphone; this alone stores no sound
    #[arg(long, conflicts_with = "voice")]
    microphone: bool,
    #[command(flatten)]
    voice: VoiceOption,
    /// Stop this long after the first frame
    #[arg(long, value_name = "S", value_parser = parse_seconds)]
    seconds: Option<f64>,
}

/// Loads what the arguments name, and hands it to the frame loop.
pub fn run(arguments: RunArguments) -> Result<()> {
    let RunArguments { avatar, scene, vr, desktop, replay, demo, record, record_audio, microphone, voice, seconds } =
        arguments;
    let record_sound = match (record_audio, &record) {
        (Some(named_file), Some(take)) => Some(named_file.unwrap_or_else(|| take.with_extension("wav"))),
        _ => None,
    };
    let is_live = replay.is_none() && !demo;
    let needs_microphone = microphone || (is_live && record_sound.is_some());
    let mut setup = voice.setup(scene, avatar)?;
    if needs_microphone && setup.voice.is_none() {
        setup.voice = Some(VoiceSource::Microphone);
    }

    // A replay or the demo has a player for its take. Any other run has the remembered preferences instead.
    let (loaded, preferences, player) = if let Some(path) = &replay {
        let (loaded, player) = open_take(path, setup)?;
        (loaded, None, Some(player))
    } else if demo {
        (setup.load()?, None, Some(TakePlayer::demo()?))
    } else {
        let (loaded, preferences) = Preferences::recall(setup)?;
        (loaded, preferences, None)
    };
    let replay_voice = replay.as_deref().and_then(|take| match &loaded.scene().settings.voice.source {
        VoiceSource::Recording(given) => Some(Arc::clone(given)),
        _ => recorded_voice(take),
    });
    let mode = if vr {
        RunMode::Headset
    } else if desktop {
        RunMode::Desktop
    } else {
        RunMode::Automatic
    };
    app::run(mode, RunOptions { loaded, preferences, player, replay_voice, record, record_sound, seconds })
}

/// The sound beside `take`, if there is any. A file that cannot be played is only warned of.
fn recorded_voice(take: &Path) -> Option<Arc<Recording>> {
    let path = Some(take.with_extension("wav")).filter(|path| path.exists())?;
    Recording::load(&path).inspect_err(|error| tracing::warn!("{error:#}")).ok().map(Arc::new)
}

/// Accepts only a `.wav` file. The file of `--record-audio` is optional, so an avatar that follows the flag would
/// otherwise be taken for it.
fn parse_wav_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    if files::lowercase_extension(&path) == "wav" {
        Ok(path)
    } else {
        Err("name a .wav file, or put the avatar before this option")
    }
}
