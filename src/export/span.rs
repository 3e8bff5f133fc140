//! The part of a take that is wanted, and the frames in it.

use anyhow::{Result, ensure};

/// Over nine hours at 60 a second. Times in glTF have 24 bits, and must tell every frame from the next.
const MOST_FRAMES: usize = 2_000_000;
/// A take's times may have been rounded to this many seconds.
const ROUNDING: f64 = 1e-3;
/// What sums of seconds may be out by.
const NOISE: f64 = 1e-6;

/// In seconds from the take's first row. Both ends belong to it.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub from: f64,
    /// Infinite for the take's end.
    pub to: f64,
    pub fps: f64,
}

impl Span {
    pub fn holds(&self, seconds: f64) -> bool {
        !self.is_ahead(seconds) && !self.is_over(seconds)
    }

    pub fn is_ahead(&self, seconds: f64) -> bool {
        seconds < self.from - NOISE
    }

    pub fn is_over(&self, seconds: f64) -> bool {
        seconds > self.to + NOISE
    }

    pub fn seconds(&self, frame: usize) -> f64 {
        self.from + frame as f64 / self.fps
    }

    /// The time of the latest row that `frame` shows, allowing for rounding.
    pub fn due(&self, frame: usize) -> f64 {
        self.seconds(frame) + ROUNDING.min(0.1 / self.fps)
    }

    /// How many frames there are if the take ends at `end`.
    pub fn frames(&self, end: f64) -> Result<usize> {
        let length = (end + ROUNDING).min(self.to + NOISE) - self.from;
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
