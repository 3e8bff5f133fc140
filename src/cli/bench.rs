//! `inhabit bench`

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::bench::{Blending, Crowd, Wearing, drawing, load};
use crate::scene::Scene;

#[derive(clap::Args)]
pub struct Arguments {
    /// The wearer's tracking; the demo if absent
    #[arg(long)]
    take: Option<PathBuf>,
    /// The wearer's avatar; the built-in one if absent
    #[arg(long, value_name = "FILE")]
    avatar: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<()> {
    if cfg!(debug_assertions) {
        tracing::warn!("this is a debug build, and far slower than a release");
    }
    let mut blending = Blending::default();
    let mut wearing = Wearing::new(arguments.take.as_deref(), arguments.avatar.as_deref(), None)?;
    let mut crowd = Crowd::new(8)?;
    // One blend is too short for the clock, so they are timed by the hundred.
    let core = microseconds(1, || (0..100).for_each(|_| blending.frame()));
    let wearer = microseconds(3, || wearing.frame());
    let crowd = microseconds(4, || crowd.frame());
    let loading = microseconds(1, || drop(load(arguments.avatar.as_deref())));
    let mean = |times: &[f64]| times.iter().sum::<f64>() / times.len() as f64;
    let figures = [
        ("animation_core_us", mean(&core) / 100.0),
        ("wearer_us", mean(&wearer)),
        ("wearer_p99_us", wearer[wearer.len() * 99 / 100]),
        ("crowd_us", mean(&crowd)),
        ("load_ms", loading[loading.len() / 2] / 1e3),
    ];
    let figures = figures.map(|(name, value)| (name.to_owned(), (value * 100.0).round() / 100.0));
    let gpu = drawing(&Scene::open(None, arguments.avatar.as_deref())?);
    let gpu = gpu.inspect_err(|error| tracing::warn!("drawing is not timed: {error:#}")).unwrap_or_default();
    if arguments.json {
        let mut report = serde_json::Value::from_iter(figures);
        report["gpu"] = gpu;
        crate::log::say(report);
    } else {
        figures.iter().for_each(|(name, value)| crate::log::say(format_args!("{name:<20}{value:>10.2}")));
        gpu.as_object()
            .into_iter()
            .flatten()
            .for_each(|(name, value)| crate::log::say(format_args!("{name:<20}{value}")));
    }
    Ok(())
}

/// The time of each frame over some seconds, from the shortest to the longest. A tenth as long goes first, untimed.
fn microseconds(seconds: u64, mut frame: impl FnMut()) -> Vec<f64> {
    let mut times = Vec::new();
    for span in [Duration::from_millis(100 * seconds), Duration::from_secs(seconds)] {
        times.clear();
        let start = Instant::now();
        while times.is_empty() || start.elapsed() < span {
            let before = Instant::now();
            frame();
            times.push(before.elapsed().as_secs_f64() * 1e6);
        }
    }
    times.sort_by(f64::total_cmp);
    times
}
