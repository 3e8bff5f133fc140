//! `inhabit`, with no subcommand

use std::path::PathBuf;

use anyhow::Result;

use super::inputs::{VoiceOption, open_take};
use crate::app::{self, Mode, RunOptions};
use crate::io::files;
use crate::playback::TakePlayer;
use crate::reload::Preferences;
use crate::voice::VoiceSource;

#[derive(clap::Args)]
#[group(id = "run")]
pub struct Arguments {
    /// A .glb, .gltf or .vrm file to wear, in place of the scene's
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
    #[arg(long, value_name = "FILE.wav", requires = "record", value_parser = wav)]
    record_audio: Option<Option<PathBuf>>,
    /// Move the lips with the default microphone; this alone stores no sound
    #[arg(long, conflicts_with = "voice")]
    microphone: bool,
    #[command(flatten)]
    voice: VoiceOption,
    /// Stop this long after the first frame
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Option<f64>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { avatar, scene, vr, desktop, replay, demo, record, record_audio, microphone, voice, seconds } =
        arguments;
    let record_sound = match (record_audio, &record) {
        (Some(named), Some(take)) => Some(named.unwrap_or_else(|| take.with_extension("wav"))),
        _ => None,
    };
    let is_live = replay.is_none() && !demo;
    let mut setup = voice.setup(scene, avatar)?;
    if setup.voice.is_none() && (microphone || record_sound.is_some() && is_live) {
        setup.voice = Some(VoiceSource::Microphone);
    }
    let (loaded, preferences, player) = if let Some(path) = &replay {
        let (loaded, player) = open_take(path, setup)?;
        (loaded, None, Some(player))
    } else if demo {
        (setup.load()?, None, Some(TakePlayer::demo()?))
    } else {
        let (loaded, preferences) = Preferences::recall(setup)?;
        (loaded, preferences, None)
    };
    let mode = match (vr, desktop) {
        (true, _) => Mode::Headset,
        (_, true) => Mode::Desktop,
        _ => Mode::Best,
    };
    app::run(mode, RunOptions { loaded, preferences, player, record, record_sound, seconds })
}

fn wav(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    if files::ending(&path) == "wav" { Ok(path) } else { Err("name a .wav file, or put the avatar before this option") }
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|seconds| (0.0..f64::INFINITY).contains(seconds))
        .ok_or("give a time of 0 seconds or more")
}
