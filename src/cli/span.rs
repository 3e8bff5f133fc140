//! The options of `solve` and `render` that choose a part of a take, and the frame rate of the output.

use anyhow::{Result, ensure};

use crate::export::ExportSpan;
use crate::take::TakeReader;

const DEFAULT_FPS: f64 = 60.0;

/// The `--from`, `--to` and `--fps` options.
#[derive(clap::Args)]
pub struct SpanOptions {
    /// Start this long after the take's first row; the simulation still runs from that row
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    from: Option<f64>,
    /// End this long after the take's first row
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    to: Option<f64>,
    /// Frames a second [default: 60]
    #[arg(long, value_parser = parse_fps)]
    fps: Option<f64>,
}

impl SpanOptions {
    pub fn is_any_given(&self) -> bool {
        self.from.is_some() || self.to.is_some() || self.fps.is_some()
    }

    /// Fills in the defaults, which cover the whole take. Fails if `--from` is after `--to`.
    pub fn to_span(&self) -> Result<ExportSpan> {
        let from = self.from.unwrap_or(0.0);
        let to = self.to.unwrap_or(f64::INFINITY);
        ensure!(from <= to, "--from {from} is after --to {to}; swap them");
        Ok(ExportSpan { from, to, fps: self.fps.unwrap_or(DEFAULT_FPS) })
    }
}

/// Returns the time at which `span` or `take` ends, whichever is first, in seconds from the take's first row.
///
/// Fails if the take cannot be read that far, or if it ends before the span starts.
pub fn output_end_seconds(take: &TakeReader, span: ExportSpan) -> Result<f64> {
    take.check_readable_to(span.to)?;
    let take_end = take.seconds();
    ensure!(
        !span.starts_after(take_end),
        "the take {} ends at {take_end:.3} s; give a --from before that",
        take.name()
    );
    Ok(take_end.min(span.to))
}

/// Parses a time on the command line, which must be finite and not negative.
pub fn parse_seconds(text: &str) -> Result<f64, &'static str> {
    match text.trim().parse() {
        Ok(seconds) if (0.0..f64::INFINITY).contains(&seconds) => Ok(seconds),
        _ => Err("give a time of 0 seconds or more"),
    }
}

fn parse_fps(text: &str) -> Result<f64, &'static str> {
    match text.trim().parse() {
        Ok(fps) if (0.01..=1000.0).contains(&fps) => Ok(fps),
        _ => Err("give a rate from 0.01 to 1000"),
    }
}
