//! The options of `solve` and `render` that choose a part of a take.

use anyhow::{Result, ensure};

use super::run::seconds;
use crate::export::Span;
use crate::take::TakeReader;

const USUAL_FPS: f64 = 60.0;

#[derive(clap::Args)]
pub struct SpanOptions {
    /// Start this long after the take's first row; the simulation still runs from that row
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    from: Option<f64>,
    /// End this long after the take's first row
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    to: Option<f64>,
    /// Frames a second [default: 60]
    #[arg(long, value_parser = rate)]
    fps: Option<f64>,
}

impl SpanOptions {
    pub fn are_given(&self) -> bool {
        self.from.or(self.to).or(self.fps).is_some()
    }

    pub fn span(&self) -> Result<Span> {
        let (from, to) = (self.from.unwrap_or(0.0), self.to.unwrap_or(f64::INFINITY));
        ensure!(from <= to, "--from {from} is after --to {to}; swap them");
        Ok(Span { from, to, fps: self.fps.unwrap_or(USUAL_FPS) })
    }
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|fps| (0.01..=1000.0).contains(fps)).ok_or("give a rate from 0.01 to 1000")
}

/// The seconds at which `span` or the take ends, whichever is first. Fails if the take cannot be played that far.
pub fn end_of(take: &TakeReader, span: Span) -> Result<f64> {
    take.check_readable_to(span.to)?;
    let end = take.seconds();
    ensure!(!span.is_ahead(end), "the take {} ends at {end:.3} s; give a --from before that", take.name());
    Ok(end.min(span.to))
}
