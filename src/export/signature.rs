//! Tells files that inhabit exported from all others, so that an export never silently replaces someone's own work.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use super::{bvh, gltf_writer, picture, solved_csv, video};

/// The name and version that are written into every format that has a place for them.
pub const SIGNATURE: &str = concat!("inhabit ", env!("CARGO_PKG_VERSION"));

/// This much of a file is enough to hold a solved CSV's header or a BVH's whole hierarchy.
const START_BYTES: u64 = 64 * 1024;

/// Whether `text` is the [`SIGNATURE`] of any release. The built-in assets name "inhabit tools/..." as their generator,
/// which does not count.
pub fn is_signature(text: &str) -> bool {
    text.strip_prefix("inhabit ").is_some_and(|version| version.starts_with(|first: char| first.is_ascii_digit()))
}

/// Whether the file at `path` is a solved body, picture or video that inhabit wrote, judged by its content alone.
/// The answer is no for a file that is missing, empty or unreadable, and for a video if ffmpeg is not installed.
pub fn is_our_output(path: &Path) -> bool {
    // Only a regular file is opened, because merely opening a named pipe can wait for ever.
    path.is_file() && recognise(path).unwrap_or(false)
}

fn recognise(path: &Path) -> std::io::Result<bool> {
    // `files::open` is not used here, because it would record the file as one of the command's inputs, and an input is
    // never replaced.
    let mut file = File::open(path)?;
    let mut start = Vec::new();
    (&file).take(START_BYTES).read_to_end(&mut start)?;

    if start.starts_with(gltf_writer::GLB_MAGIC) {
        file.rewind()?;
        return Ok(gltf_writer::is_our_glb(file));
    }
    if start.starts_with(picture::PNG_MAGIC) {
        return Ok(picture::is_our_png(&start));
    }
    if let Some(demuxer) = video::demuxer_for(&start) {
        return Ok(video::is_our_video(path, demuxer));
    }
    let text = String::from_utf8_lossy(&start);
    let is_solved_csv = text.split_once('\n').is_some_and(|(first_line, _)| solved_csv::is_header(first_line));
    Ok(is_solved_csv || bvh::is_our_bvh(&text))
}
