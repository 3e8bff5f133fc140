//! `inhabit render`: runs the simulation with no window or headset, and saves a picture, numbered pictures or a video.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::UVec2;
use image::RgbaImage;

use super::inputs::{VoiceOption, open_take};
use super::progress::Progress;
use super::protection::ForceOption;
use super::span::{SpanOptions, output_end_seconds, parse_seconds};
use crate::app::{OfflineRenderer, PictureSettings};
use crate::camera::Camera;
use crate::export::{Encoding, ExportSpan, Sequence, Video, is_our_output, save_picture};
use crate::io::files;
use crate::playback::TakePlayer;
use crate::scene::SceneTimeline;

/// The largest width or height of a picture.
const MAX_SIDE_PIXELS: u32 = 8192;

#[derive(clap::Args)]
pub struct RenderArguments {
    /// A .glb, .gltf, .vrm or .fbx file to wear, in place of the scene's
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
    #[arg(long, value_name = "SECONDS", value_delimiter = ',', value_parser = parse_seconds)]
    #[arg(conflicts_with_all = ["from", "to", "fps"])]
    at: Vec<f64>,
    #[command(flatten)]
    span: SpanOptions,
    /// Where to look from: front, side, back, face, bust, eyes, stereo, or one of the scene's cameras
    #[arg(long, value_name = "NAME", default_value = "front")]
    camera: String,
    /// The pixels of each picture
    #[arg(long, value_name = "WxH", default_value = "1280x960", value_parser = parse_size)]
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

/// The kind of output that the name given to `--out` asks for.
enum RenderOutput {
    /// One PNG file. If `--at` has several times, it holds a strip: their pictures side by side.
    Picture,
    /// A numbered PNG file for each frame.
    Sequence(Sequence),
    Video(Encoding),
}

/// The arguments, together with the scene and the take that they name.
struct RenderJob {
    arguments: RenderArguments,
    timeline: Arc<SceneTimeline>,
    player: Option<TakePlayer>,
}

pub fn run(arguments: RenderArguments) -> Result<()> {
    let output = choose_output(&arguments)?;
    let job = RenderJob::load(arguments)?;
    match output {
        RenderOutput::Picture => write_picture(job),
        RenderOutput::Sequence(sequence) => write_sequence(job, &sequence),
        RenderOutput::Video(encoding) => write_video(job, &encoding),
    }
}

/// Tells the kind of output from its name, and fails if an option is given that does not apply to that kind.
fn choose_output(arguments: &RenderArguments) -> Result<RenderOutput> {
    let out = &arguments.out;
    let name = out.display();
    let output = if let Some(encoding) = Encoding::of(out, arguments.transparent)? {
        RenderOutput::Video(encoding)
    } else {
        let is_png = files::lowercase_extension(out) == "png";
        ensure!(is_png, "cannot tell a format from {name}; end its name in .png, .mp4, .webm, .mov or .mkv");
        match Sequence::of(out) {
            Some(sequence) => RenderOutput::Sequence(sequence),
            None => RenderOutput::Picture,
        }
    };
    if matches!(output, RenderOutput::Picture) {
        let advice = "choose its time with --at, or number several as in frames/####.png";
        ensure!(!arguments.span.is_any_given(), "{name} is one picture, and has no --from, --to or --fps; {advice}");
    } else {
        ensure!(arguments.at.is_empty(), "{name} has many frames, and no --at; choose them with --from and --to");
    }
    Ok(output)
}

impl RenderJob {
    fn load(arguments: RenderArguments) -> Result<Self> {
        let setup = arguments.voice.setup(arguments.scene.clone(), arguments.avatar.clone())?;
        match &arguments.take {
            Some(path) => {
                let (loaded, player) = open_take(path, setup)?;
                Ok(Self { arguments, timeline: loaded.timeline, player: Some(player) })
            }
            None => Ok(Self { arguments, timeline: setup.load()?.timeline, player: None }),
        }
    }

    /// Counts the frames in `span`, or in as much of it as the take covers. Fails if the span has no end.
    fn count_frames(&self, span: ExportSpan) -> Result<usize> {
        let end_seconds = match &self.player {
            Some(player) => output_end_seconds(player.take(), span)?,
            None => span.to,
        };
        let name = self.arguments.out.display();
        ensure!(end_seconds.is_finite(), "there is no telling how long {name} should be; give --take or --to");
        span.frame_count(end_seconds)
    }
}

impl RenderArguments {
    fn picture_settings(&self, timeline: &SceneTimeline) -> Result<PictureSettings> {
        let camera = Camera::named(&self.camera, &timeline.first.settings.cameras)?;
        Ok(PictureSettings { camera, size: self.size, transparent: self.transparent })
    }
}

fn write_picture(job: RenderJob) -> Result<()> {
    let arguments = &job.arguments;
    arguments.force.check_can_write(&arguments.out, is_our_output)?;
    let settings = arguments.picture_settings(&job.timeline)?;
    let mut renderer = OfflineRenderer::new(job.timeline, job.player, settings)?;
    let times: &[f64] = if arguments.at.is_empty() { &[0.0] } else { &arguments.at };
    let latest_time = times.iter().copied().fold(0.0, f64::max);
    let mut progress = Progress::start("rendering", latest_time);
    let strip = renderer.strip(times, |seconds| progress.update(seconds))?;
    progress.check_interrupt()?;
    save_picture(&strip, &arguments.out)
}

fn write_sequence(job: RenderJob, sequence: &Sequence) -> Result<()> {
    let arguments = &job.arguments;
    let span = arguments.span.to_span()?;
    let frame_count = job.count_frames(span)?;
    for frame in 0..frame_count {
        arguments.force.check_can_write(&sequence.path(frame), is_our_output)?;
    }
    let mut progress = Progress::start("rendering", span.frame_time(frame_count));
    let settings = arguments.picture_settings(&job.timeline)?;
    let renderer = OfflineRenderer::new(job.timeline, job.player, settings)?;
    render_frames(renderer, span, frame_count, &mut progress, |frame, picture| sequence.save(frame, picture))?;
    let path_after_last = sequence.path(frame_count);
    if path_after_last.exists() {
        tracing::warn!("{} and any after it are left from an earlier run", path_after_last.display());
    }
    Ok(())
}

fn write_video(job: RenderJob, encoding: &Encoding) -> Result<()> {
    let arguments = &job.arguments;
    arguments.force.check_can_write(&arguments.out, is_our_output)?;
    let span = arguments.span.to_span()?;
    let frame_count = job.count_frames(span)?;
    let size = encoding.size(arguments.size);
    if size != arguments.size {
        tracing::warn!("H.264 needs an even size, so the video is {}x{}", size.x, size.y);
    }
    let mut progress = Progress::start("rendering", span.frame_time(frame_count));
    let settings = PictureSettings { size, ..arguments.picture_settings(&job.timeline)? };
    let mut video = Video::new(&arguments.out, encoding, size, span, frame_count, arguments.voice.path())?;
    let renderer = OfflineRenderer::new(job.timeline, job.player, settings)?;
    let rendered = render_frames(renderer, span, frame_count, &mut progress, |_, picture| video.add(picture));
    let outcome = rendered.and_then(|()| video.finish());
    if outcome.is_err() {
        // Ctrl-C also ends ffmpeg, which encodes the video. The interruption is reported in place of ffmpeg's failure.
        progress.check_interrupt()?;
    }
    outcome
}

/// Draws the first `frame_count` frames of `span`, and passes each frame's index and picture to `save`.
fn render_frames(
    mut renderer: OfflineRenderer,
    span: ExportSpan,
    frame_count: usize,
    progress: &mut Progress,
    mut save: impl FnMut(usize, &RgbaImage) -> Result<()>,
) -> Result<()> {
    for frame in 0..frame_count {
        renderer.play_to(span.latest_row_time(frame), |seconds| progress.update(seconds))?;
        save(frame, &renderer.picture()?)?;
        progress.update(span.frame_time(frame))?;
    }
    progress.clear_bar();
    Ok(())
}

/// Parses a width and a height in pixels, such as `1280x720`.
fn parse_size(text: &str) -> Result<UVec2, String> {
    let parse_side = |side: &str| side.trim().parse().ok().filter(|pixels| (1..=MAX_SIDE_PIXELS).contains(pixels));
    if let Some((width, height)) = text.split_once(['x', 'X'])
        && let Some(width) = parse_side(width)
        && let Some(height) = parse_side(height)
    {
        return Ok(UVec2::new(width, height));
    }
    Err(format!("give a width and a height from 1 to {MAX_SIDE_PIXELS}, such as 1280x720"))
}
