//! Pictures as a video, through the `ffmpeg` program.

use std::ffi::OsString;
use std::fs::File;
use std::io::{ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, anyhow, bail};
use glam::UVec2;
use image::RgbaImage;

use super::Span;
use crate::io::{Replacement, files};

/// Players guess at colours that are not declared, and guess differently.
const AS_YUV: &str = "-vf scale=out_color_matrix=bt709:out_range=tv \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv";
const H264: &str = "-c:v libx264 -crf 17 -pix_fmt yuv420p";
const VP9: &str = "-c:v libvpx-vp9 -crf 24 -b:v 0 -row-mt 1 -cpu-used 4";

/// How one kind of video is made, as ffmpeg's options.
#[derive(Debug)]
pub struct Encoding {
    picture: Vec<&'static str>,
    sound: &'static str,
}

impl Encoding {
    /// Nothing if the ending of `path` is not a video's.
    pub fn of(path: &Path, transparent: bool) -> Result<Option<Self>> {
        let (picture, sound): (&[&str], _) = match (files::ending(path).as_str(), transparent) {
            ("mp4", false) => (&["-f mp4 -movflags +faststart", H264, AS_YUV], "aac"),
            ("mp4", true) => {
                bail!(
                    "{} cannot be transparent, as MP4 has no alpha; end its name in .webm, .mov or .mkv",
                    path.display()
                )
            }
            ("mov", false) => (&["-f mov", H264, AS_YUV], "aac"),
            ("mov", true) => (&["-f mov -c:v prores_ks -profile:v 4444 -pix_fmt yuva444p10le", AS_YUV], "pcm_s16le"),
            ("mkv", false) => (&["-f matroska", H264, AS_YUV], "flac"),
            ("mkv", true) => (&["-f matroska -c:v ffv1 -pix_fmt bgra"], "flac"),
            ("webm", false) => (&["-f webm -pix_fmt yuv420p", VP9, AS_YUV], "libopus"),
            ("webm", true) => (&["-f webm -pix_fmt yuva420p", VP9, AS_YUV], "libopus"),
            _ => return Ok(None),
        };
        Ok(Some(Self { picture: picture.into(), sound }))
    }

    /// The least size from `wanted` up that it can hold. H.264 keeps one colour for each two pixels by two.
    pub fn size(&self, wanted: UVec2) -> UVec2 {
        if self.picture.contains(&H264) { wanted + wanted % 2 } else { wanted }
    }
}

/// A video in the making. Dropped unfinished, it leaves nothing behind.
pub struct Video {
    // Declared first so that it has let go of the scratch file before that is removed.
    ffmpeg: Ffmpeg,
    replacement: Replacement,
    path: PathBuf,
}

impl Video {
    /// For that many `frames` of `span`. `sound` is a file that starts with the take.
    pub fn new(
        path: &Path,
        encoding: &Encoding,
        size: UVec2,
        span: Span,
        frames: usize,
        sound: Option<&Path>,
    ) -> Result<Self> {
        let failed = || format!("cannot write {}", path.display());
        let (replacement, _) = Replacement::begin(path).with_context(failed)?;
        let mut command = Command::new("ffmpeg");
        let input = format!("-f rawvideo -pixel_format rgba -video_size {}x{} -framerate {}", size.x, size.y, span.fps);
        command.args(words("-hide_banner -loglevel error -xerror -y")).args(words(&input)).args(["-i", "pipe:0"]);
        if let Some(sound) = sound {
            // Padded and then cut, so that it is as long as the picture whatever its own length.
            let (start, end) = (span.from, span.seconds(frames));
            let fitted = format!("apad,atrim=start={start:.6}:end={end:.6},asetpts=PTS-STARTPTS");
            command.arg("-i").arg(as_file(sound)).args(["-af", &fitted, "-c:a", encoding.sound]);
        }
        command
            .args(encoding.picture.iter().flat_map(|options| words(options)))
            .arg(as_file(replacement.scratch_path()));
        Ok(Self { ffmpeg: Ffmpeg::start(&mut command).with_context(failed)?, replacement, path: path.to_owned() })
    }

    pub fn add(&mut self, picture: &RgbaImage) -> Result<()> {
        self.ffmpeg.send(picture).with_context(|| format!("cannot write {}", self.path.display()))
    }

    pub fn finish(self) -> Result<()> {
        let Self { mut ffmpeg, replacement, path } = self;
        let failed = || format!("cannot write {}", path.display());
        ffmpeg.wait().with_context(failed)?;
        replacement.commit().with_context(failed)
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace()
}

/// ffmpeg would take a name with a colon for an address, and one that starts with a dash for an option.
fn as_file(path: &Path) -> OsString {
    ["file:".as_ref(), path.as_os_str()].into_iter().collect()
}

struct Ffmpeg {
    child: Child,
    /// Its standard error. A pipe that nobody was reading could fill, and stop it.
    complaints: File,
}

impl Ffmpeg {
    fn start(command: &mut Command) -> Result<Self> {
        let complaints = tempfile::tempfile()?;
        match command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(complaints.try_clone()?).spawn() {
            Ok(child) => Ok(Self { child, complaints }),
            Err(error) if error.kind() == ErrorKind::NotFound => bail!(
                "video needs ffmpeg, which is not on the PATH; install it, or write pictures with --out frames/####.png"
            ),
            Err(error) => Err(anyhow!(error).context("ffmpeg would not start")),
        }
    }

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        let sent = self.child.stdin.as_mut().context("ffmpeg has ended")?.write_all(bytes);
        // The pipe breaks when ffmpeg gives up, and its own reason is the one to tell.
        sent.or_else(|error| self.wait().and(Err(anyhow!(error).context("ffmpeg stopped reading"))))
    }

    /// Some versions exit with 0 after failing to write the file's end, so any complaint counts as failure.
    fn wait(&mut self) -> Result<()> {
        let (status, mut said) = (self.child.wait()?, Vec::new());
        self.complaints.rewind()?;
        (&self.complaints).take(2000).read_to_end(&mut said)?;
        if status.success() && said.is_empty() {
            return Ok(());
        }
        let said = String::from_utf8_lossy(&said);
        bail!(
            "ffmpeg failed ({status}); mend what it says, or write pictures with --out frames/####.png\n{}",
            said.trim()
        )
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
