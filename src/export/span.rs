//! The part of a take that `--from` and `--to` select, and the times of the frames in that part.

use anyhow::{Result, ensure};

/// The most frames in one output, which is over nine hours at 60 a second. glTF stores times as 32-bit floats, and
/// with many more frames two neighbours would get the same time.
const MOST_FRAMES: usize = 2_000_000;
/// The program that wrote a take may have rounded its times by up to this many seconds.
const TAKE_ROUNDING: f64 = 1e-3;
/// Times that differ by less than this many seconds count as equal, to allow for floating-point error.
const EPSILON: f64 = 1e-6;

/// A range of time in seconds from the take's first row, with both ends included, and a frame rate.
#[derive(Clone, Copy, Debug)]
pub struct ExportSpan {
    pub from: f64,
    /// Infinity means the end of the take.
    pub to: f64,
    pub fps: f64,
}

impl ExportSpan {
    /// Whether the time `seconds` is inside the span.
    pub fn contains(&self, seconds: f64) -> bool {
        !self.starts_after(seconds) && !self.ends_before(seconds)
    }

    /// Whether the span has yet to start at the time `seconds`.
    pub fn starts_after(&self, seconds: f64) -> bool {
        seconds < self.from - EPSILON
    }

    /// Whether the span has already ended at the time `seconds`.
    pub fn ends_before(&self, seconds: f64) -> bool {
        seconds > self.to + EPSILON
    }

    /// The time of `frame`, in seconds from the take's first row.
    pub fn frame_time(&self, frame: usize) -> f64 {
        self.from + frame as f64 / self.fps
    }

    /// The latest time that a row can have and still be shown in `frame`. It is a little after the frame's own time,
    /// in case the row's time was rounded up, but never by more than a tenth of a frame.
    pub fn latest_row_time(&self, frame: usize) -> f64 {
        self.frame_time(frame) + TAKE_ROUNDING.min(0.1 / self.fps)
    }

    /// How many frames the span has if the take ends at `take_end` seconds. Fails if there are too many.
    pub fn frame_count(&self, take_end: f64) -> Result<usize> {
        let length = (take_end + TAKE_ROUNDING).min(self.to + EPSILON) - self.from;
        // The cast gives 0 for a negative number, which means that the take ends before the span starts.
        // The added 1 is the frame at `from`, since both ends are included.
        let frames = ((length * self.fps).floor() + 1.0) as usize;
        ensure!(
            frames <= MOST_FRAMES,
            "{length:.0} s at {} a second is over {MOST_FRAMES} frames; check that the take's times are in seconds, \
             or ask for less with --from, --to or --fps",
            self.fps
        );
        Ok(frames)
    }
}
