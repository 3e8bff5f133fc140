//! What `solve` and `render` share: the part of a take to write, and care for the files that were read.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::run::seconds;
use crate::export::Span;
use crate::io::files;
use crate::tracking::{Clock, TakeReader};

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

/// Where `span` or the take ends, whichever is first. Reading ahead also finds a bad row before any work is spent.
pub fn end_of(take: &Path, span: Span) -> Result<f64> {
    let (mut clock, mut end) = (Clock::default(), None);
    // Whatever is odd about the take is said once, when it is read in earnest.
    let _quiet = tracing::subscriber::set_default(tracing::subscriber::NoSubscriber::new());
    for row in TakeReader::open(take)? {
        if span.is_over(*end.insert(clock.read(row?.time))) {
            break;
        }
    }
    let end = end.with_context(|| format!("the take {} has no rows", take.display()))?;
    ensure!(!span.is_ahead(end), "the take {} ends at {end:.3} s; give a --from before that", take.display());
    Ok(end.min(span.to))
}

/// Refuses to write over anything that has been read, so it comes after the scene and the take are open.
pub fn check_free(out: &Path) -> Result<()> {
    ensure!(!files::is_input(out), "{} is one of the files being read; give --out another name", out.display());
    ensure!(!out.is_dir(), "{} is a folder; give --out another name", out.display());
    Ok(())
}
