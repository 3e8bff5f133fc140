//! `inhabit render`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use glam::UVec2;
use image::RgbaImage;

use super::inputs::{VoiceOption, open_take};
use super::progress::Progress;
use super::protection::ForceOption;
use super::span::{SpanOptions, end_of};
use crate::app::OfflineRenderer;
use crate::camera::Camera;
use crate::export::{Encoding, Sequence, Span, Video, is_our_output, save_picture};
use crate::io::files;
use crate::playback::TakePlayer;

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
    /// How far to simulate for a picture [default: 0]. Several times, with commas between, give a strip
    #[arg(long, value_name = "SECONDS", value_delimiter = ',', value_parser = super::run::seconds)]
    #[arg(conflicts_with_all = ["from", "to", "fps"])]
    at: Vec<f64>,
    #[command(flatten)]
    span: SpanOptions,
    /// Where to look from
    #[arg(long, value_enum, default_value = "front")]
    camera: Camera,
    /// The pixels of each picture
    #[arg(long, value_name = "WxH", default_value = "1280x960", value_parser = size)]
    size: UVec2,
    /// Leave out the scenery, sky and mirrors, and keep what is behind the avatar clear
    #[arg(long)]
    transparent: bool,
    /// A picture, as me.png; numbered ones, as frames/####.png; or a video, as .mp4, .webm, .mov or .mkv
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    force: ForceOption,
}

/// What `--out` asks for.
enum Output {
    Picture,
    Sequence(Sequence),
    Video(Encoding),
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { avatar, scene, take, voice, camera, transparent, out, force, .. } = &arguments;
    let output = arguments.output()?;
    let setup = voice.setup(scene.clone(), avatar.clone())?;
    let (loaded, player) = match take {
        Some(path) => open_take(path, setup).map(|(loaded, player)| (loaded, Some(player)))?,
        None => (setup.load()?, None),
    };
    let renderer = |player, size| OfflineRenderer::new(loaded.timeline, player, *camera, size, *transparent);
    match output {
        Output::Picture => {
            force.check(out, is_our_output)?;
            picture(renderer(player, arguments.size)?, &arguments.at, out)
        }
        Output::Sequence(sequence) => {
            let (span, frames) = arguments.frames(player.as_ref())?;
            for frame in 0..frames {
                force.check(&sequence.path(frame), is_our_output)?;
            }
            let mut progress = Progress::start("rendering", span.seconds(frames));
            let save = |frame, picture: &RgbaImage| sequence.save(frame, picture);
            film(renderer(player, arguments.size)?, span, frames, &mut progress, save)?;
            if sequence.path(frames).exists() {
                tracing::warn!("{} and any after it are left from an earlier run", sequence.path(frames).display());
            }
            Ok(())
        }
        Output::Video(encoding) => {
            force.check(out, is_our_output)?;
            let (span, frames) = arguments.frames(player.as_ref())?;
            let size = encoding.size(arguments.size);
            if size != arguments.size {
                tracing::warn!("H.264 needs an even size, so the video is {}x{}", size.x, size.y);
            }
            let mut progress = Progress::start("rendering", span.seconds(frames));
            let mut video = Video::new(out, &encoding, size, span, frames, voice.path())?;
            let filmed = film(renderer(player, size)?, span, frames, &mut progress, |_, picture| video.add(picture));
            // Ctrl-C reaches ffmpeg too, whose complaint would hide the cause.
            filmed.and_then(|()| video.finish()).or_else(|error| progress.check().and(Err(error)))
        }
    }
}

impl Arguments {
    fn output(&self) -> Result<Output> {
        let name = self.out.display();
        let output = if let Some(encoding) = Encoding::of(&self.out, self.transparent)? {
            Output::Video(encoding)
        } else {
            let is_png = files::ending(&self.out) == "png";
            ensure!(is_png, "cannot tell a format from {name}; end its name in .png, .mp4, .webm, .mov or .mkv");
            Sequence::of(&self.out).map_or(Output::Picture, Output::Sequence)
        };
        if matches!(output, Output::Picture) {
            let way_out = "choose its time with --at, or number several as in frames/####.png";
            ensure!(!self.span.are_given(), "{name} is one picture, and has no --from, --to or --fps; {way_out}");
        } else {
            ensure!(self.at.is_empty(), "{name} has many frames, and no --at; choose them with --from and --to");
        }
        Ok(output)
    }

    /// The span that is asked for, and how many frames it has.
    fn frames(&self, player: Option<&TakePlayer>) -> Result<(Span, usize)> {
        let span = self.span.span()?;
        let end = player.map_or(Ok(span.to), |player| end_of(player.take(), span))?;
        ensure!(end.is_finite(), "there is no telling how long {} should be; give --take or --to", self.out.display());
        Ok((span, span.frames(end)?))
    }
}

fn picture(mut shoot: OfflineRenderer, times: &[f64], out: &Path) -> Result<()> {
    let times = if times.is_empty() { &[0.0] } else { times };
    let mut progress = Progress::start("rendering", times.iter().copied().fold(0.0, f64::max));
    let strip = shoot.strip(times, |seconds| progress.reach(seconds))?;
    progress.check()?;
    save_picture(&strip, out)
}

fn film(
    mut shoot: OfflineRenderer,
    span: Span,
    frames: usize,
    progress: &mut Progress,
    mut keep: impl FnMut(usize, &RgbaImage) -> Result<()>,
) -> Result<()> {
    for frame in 0..frames {
        shoot.play_to(span.due(frame), |seconds| progress.reach(seconds))?;
        keep(frame, &shoot.picture()?)?;
        progress.reach(span.seconds(frame))?;
    }
    progress.clear();
    Ok(())
}

fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=LONGEST_SIDE).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or_else(|| format!("give a width and a height from 1 to {LONGEST_SIDE}, such as 1280x720"))
}
