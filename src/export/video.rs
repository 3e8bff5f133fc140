//! Writes pictures as a video, by piping them to the `ffmpeg` program.

use std::ffi::OsString;
use std::fs::File;
use std::io::{ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, anyhow, bail};
use glam::UVec2;
use image::RgbaImage;

use super::ExportSpan;
use super::signature::{SIGNATURE, is_signature};
use crate::io::{Replacement, files};

/// Converts to YUV and declares the colour space. Players guess an undeclared one, and they guess differently.
const AS_YUV: &str = "-vf scale=out_color_matrix=bt709:out_range=tv \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv";
const H264: &str = "-c:v libx264 -crf 17 -pix_fmt yuv420p";
const VP9: &str = "-c:v libvpx-vp9 -crf 24 -b:v 0 -row-mt 1 -cpu-used 4";
const PRORES_WITH_ALPHA: &str = "-c:v prores_ks -profile:v 4444 -pix_fmt yuva444p10le";

/// The video stream's tag that holds our signature. ffmpeg replaces this tag when it encodes the video again, so an
/// edited copy is not taken for ours. A `comment` tag would be carried over.
const SIGNATURE_TAG: &str = "encoder";
/// At most this much of what ffmpeg printed goes into an error message.
const MOST_MESSAGE_BYTES: u64 = 2000;

/// The container and codecs of one kind of video.
#[derive(Debug)]
pub struct Encoding {
    /// ffmpeg's output options for the container and the picture. Each entry holds several, separated by spaces.
    options: &'static [&'static str],
    audio_codec: &'static str,
}

impl Encoding {
    /// The encoding that the extension of `path` asks for, or `None` if that is not a video's extension.
    pub fn of(path: &Path, transparent: bool) -> Result<Option<Self>> {
        Ok(Some(match files::lowercase_extension(path).as_str() {
            "mp4" if transparent => bail!(
                "{} cannot be transparent, as MP4 has no alpha; end its name in .webm, .mov or .mkv",
                path.display()
            ),
            "mp4" => Self { options: &["-f mp4 -movflags +faststart", H264, AS_YUV], audio_codec: "aac" },
            "mov" if transparent => Self { options: &["-f mov", PRORES_WITH_ALPHA, AS_YUV], audio_codec: "pcm_s16le" },
            "mov" => Self { options: &["-f mov", H264, AS_YUV], audio_codec: "aac" },
            "mkv" if transparent => Self { options: &["-f matroska -c:v ffv1 -pix_fmt bgra"], audio_codec: "flac" },
            "mkv" => Self { options: &["-f matroska", H264, AS_YUV], audio_codec: "flac" },
            "webm" if transparent => {
                Self { options: &["-f webm -pix_fmt yuva420p", VP9, AS_YUV], audio_codec: "libopus" }
            }
            "webm" => Self { options: &["-f webm -pix_fmt yuv420p", VP9, AS_YUV], audio_codec: "libopus" },
            _ => return Ok(None),
        }))
    }

    /// Rounds `wanted` up to a size in pixels that the codec accepts. H.264 stores one colour for each square of two
    /// pixels by two, so its width and height must be even.
    pub fn size(&self, wanted: UVec2) -> UVec2 {
        if self.options.contains(&H264) { wanted + wanted % 2 } else { wanted }
    }
}

/// A video while it is being written. If it is dropped before [`Self::finish`], it leaves no file behind.
pub struct Video {
    // Fields are dropped in order, and ffmpeg must close the scratch file before `replacement` removes that file.
    ffmpeg: Ffmpeg,
    replacement: Replacement,
    path: PathBuf,
}

impl Video {
    /// Starts a video of the first `frames` frames of `span`. `sound` is an audio file that starts at the take's first
    /// row.
    pub fn new(
        path: &Path,
        encoding: &Encoding,
        size: UVec2,
        span: ExportSpan,
        frames: usize,
        sound: Option<&Path>,
    ) -> Result<Self> {
        let failed = || format!("cannot write {}", path.display());
        let (replacement, _) = Replacement::begin(path).with_context(failed)?;

        let mut command = Command::new("ffmpeg");
        command.args("-hide_banner -loglevel error -xerror -y".split_whitespace());
        let input = format!("-f rawvideo -pixel_format rgba -video_size {}x{} -framerate {}", size.x, size.y, span.fps);
        command.args(input.split_whitespace()).args(["-i", "pipe:0"]);
        if let Some(sound) = sound {
            // The sound is padded with silence and then cut, so that it lasts exactly as long as the picture.
            let filter =
                format!("apad,atrim=start={:.6}:end={:.6},asetpts=PTS-STARTPTS", span.from, span.frame_time(frames));
            command.arg("-i").arg(file_url(sound)).args(["-af", &filter, "-c:a", encoding.audio_codec]);
        }
        command.args(encoding.options.iter().flat_map(|options| options.split_whitespace()));
        command.args(["-metadata:s:v:0", &format!("{SIGNATURE_TAG}={SIGNATURE}")]);
        command.arg(file_url(replacement.scratch_path()));

        let ffmpeg = Ffmpeg::start(&mut command).with_context(failed)?;
        Ok(Self { ffmpeg, replacement, path: path.to_owned() })
    }

    /// Appends a frame, which must have the size that the video was started with.
    pub fn add(&mut self, picture: &RgbaImage) -> Result<()> {
        self.ffmpeg.send(picture).with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Waits for ffmpeg, and then gives the finished file its name.
    pub fn finish(self) -> Result<()> {
        let Self { mut ffmpeg, replacement, path } = self;
        let failed = || format!("cannot write {}", path.display());
        ffmpeg.wait().with_context(failed)?;
        replacement.commit().with_context(failed)
    }
}

/// ffmpeg's name for the container of a file that begins with `start`, if it is a container that we write.
pub fn demuxer_for(start: &[u8]) -> Option<&'static str> {
    match start {
        // MP4 and MOV start with the length and name of an `ftyp` box.
        [_, _, _, _, b'f', b't', b'y', b'p', ..] => Some("mov"),
        // Matroska and WebM start with the EBML header's ID.
        [0x1a, 0x45, 0xdf, 0xa3, ..] => Some("matroska"),
        _ => None,
    }
}

/// Whether the video at `path` has our signature. `demuxer` comes from [`demuxer_for`].
pub fn is_our_video(path: &Path, demuxer: &str) -> bool {
    // Given no output, ffmpeg describes its input on standard error, with a `name : value` line for each tag.
    let mut command = Command::new("ffmpeg");
    command.args(["-hide_banner", "-nostdin", "-f", demuxer, "-i"]).arg(file_url(path));
    let Ok(output) = command.output() else { return false };
    let description = String::from_utf8_lossy(&output.stderr);
    let mut tags = description.lines().filter_map(|line| line.split_once(':'));
    tags.any(|(name, value)| name.trim().eq_ignore_ascii_case(SIGNATURE_TAG) && is_signature(value.trim()))
}

/// Without `file:`, ffmpeg takes a name with a colon for a URL, and a name that starts with a dash for an option.
fn file_url(path: &Path) -> OsString {
    let mut url = OsString::from("file:");
    url.push(path);
    url
}

/// A running ffmpeg that reads raw frames from its standard input. Dropping it kills the process.
struct Ffmpeg {
    child: Child,
    /// The process's standard error. It is a file because a pipe that nobody reads would fill and block the process.
    error_log: File,
}

impl Ffmpeg {
    fn start(command: &mut Command) -> Result<Self> {
        let error_log = tempfile::tempfile()?;
        match command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(error_log.try_clone()?).spawn() {
            Ok(child) => Ok(Self { child, error_log }),
            Err(error) if error.kind() == ErrorKind::NotFound => bail!(
                "video needs ffmpeg, which is not on the PATH; install it, or write pictures with --out frames/####.png"
            ),
            Err(error) => Err(anyhow!(error).context("ffmpeg would not start")),
        }
    }

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        let input = self.child.stdin.as_mut().context("ffmpeg has ended")?;
        if let Err(error) = input.write_all(bytes) {
            // The pipe breaks when ffmpeg gives up, and ffmpeg's own reason says more than the pipe's error.
            self.wait()?;
            return Err(anyhow!(error).context("ffmpeg stopped reading"));
        }
        Ok(())
    }

    /// Waits for the process to end, and returns an error if the process failed. `Child::wait` first closes the input,
    /// which tells ffmpeg to finish. Some versions of ffmpeg exit with 0 after failing to write the end of the file, so
    /// any error message also counts as a failure.
    fn wait(&mut self) -> Result<()> {
        let status = self.child.wait()?;
        let mut message = Vec::new();
        self.error_log.rewind()?;
        (&self.error_log).take(MOST_MESSAGE_BYTES).read_to_end(&mut message)?;
        if status.success() && message.is_empty() {
            return Ok(());
        }
        bail!(
            "ffmpeg failed ({status}); mend what it says, or write pictures with --out frames/####.png\n{}",
            String::from_utf8_lossy(&message).trim()
        )
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
