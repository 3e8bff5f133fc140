//! `inhabit render`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use glam::UVec2;

use super::voice::VoiceOption;
use crate::app::{self, Camera, Playback};
use crate::files;

const LONGEST_SIDE: u32 = 8192;

#[derive(clap::Args)]
#[group(id = "render")]
pub struct Arguments {
    /// A .glb, .gltf or .vrm file to wear, in place of the scene's
    avatar: Option<PathBuf>,
    /// The scene; the built-in studio if absent
    #[arg(long, value_name = "FILE")]
    scene: Option<PathBuf>,
    /// Recorded tracking, as CSV; without it the wearer stands still
    #[arg(long)]
    take: Option<PathBuf>,
    #[command(flatten)]
    voice: VoiceOption,
    /// How far to simulate from the start. Several times, with commas between, give a strip of pictures
    #[arg(long, value_name = "SECONDS", default_value = "0", value_delimiter = ',', value_parser = super::run::seconds)]
    at: Vec<f64>,
    /// Where to look from
    #[arg(long, value_enum, default_value = "front")]
    camera: Camera,
    /// The pixels of each picture
    #[arg(long, value_name = "WxH", default_value = "1280x960", value_parser = size)]
    size: UVec2,
    /// Where to write the picture
    #[arg(long, value_name = "FILE.png")]
    out: PathBuf,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { avatar, scene, take, voice, at, camera, size, out } = arguments;
    ensure!(files::ending(&out) == "png", "only PNG is written, so end the name {} in .png", out.display());
    let take = take.as_deref().map(Playback::open).transpose()?;
    let mut scene = super::open_scene(scene.as_deref(), avatar.as_deref())?;
    voice.apply(&mut scene)?;
    app::save(&app::photograph(&scene, take, &at, camera, size)?, &out)
}

fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=LONGEST_SIDE).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or_else(|| format!("give a width and a height from 1 to {LONGEST_SIDE}, such as 1280x720"))
}
