//! `inhabit bench`: times the workloads in `bench/` on this computer, and prints the figures.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::Value;

use crate::bench::{
    BlendingWorkload, CrowdWorkload, EYE_SIZE, GpuCounts, WearerWorkload, load_avatar, time_gpu_passes,
};
use crate::log::say;
use crate::scene::Scene;

/// One frame of blending is too short for the clock, so this many are timed together.
const BLENDS_PER_SAMPLE: u32 = 100;
/// How many of the crowd's characters are tossed about as ragdolls.
const CROWD_RAGDOLLS: usize = 8;

#[derive(clap::Args)]
pub struct BenchArguments {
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

/// One measurement. If it has a unit, its name ends in that.
struct BenchFigure {
    name: &'static str,
    value: f64,
}

impl BenchFigure {
    /// Rounds `value` to two decimal places.
    fn new(name: &'static str, value: f64) -> Self {
        Self { name, value: (value * 100.0).round() / 100.0 }
    }
}

pub fn run(arguments: BenchArguments) -> Result<()> {
    if cfg!(debug_assertions) {
        tracing::warn!("this is a debug build, and far slower than a release");
    }
    let mut figures = Vec::from(time_cpu_workloads(&arguments)?);
    let studio = Scene::open(None, arguments.avatar.as_deref())?;
    // The GPU's figures are a JSON object, or null on a computer that cannot draw.
    let gpu_figures = time_gpu_passes(&studio).unwrap_or_else(|error| {
        tracing::warn!("drawing is not timed: {error:#}");
        Value::Null
    });
    match GpuCounts::measure(&studio, EYE_SIZE / 2) {
        Ok(counts) => figures.extend([
            BenchFigure::new("fragments_per_pixel", counts.fragments_per_pixel),
            BenchFigure::new("fragment_invocations_per_pixel", counts.fragment_invocations_per_pixel),
            BenchFigure::new("crowd_draw_calls_ratio", counts.crowd_draw_calls_ratio),
            BenchFigure::new("gpu_memory_mb", counts.memory_mb),
        ]),
        Err(error) => tracing::warn!("drawing is not counted: {error:#}"),
    }

    if arguments.json {
        let mut report = Value::from_iter(figures.iter().map(|figure| (figure.name, figure.value)));
        report["gpu"] = gpu_figures;
        say(report);
        return Ok(());
    }
    for BenchFigure { name, value } in figures {
        say(format_args!("{name:<32}{value:>10.2}"));
    }
    if let Value::Object(gpu_figures) = gpu_figures {
        for (name, value) in gpu_figures {
            say(format_args!("{name:<32}{value}"));
        }
    }
    Ok(())
}

/// Times a frame of pose blending, of the wearer's simulation and of a crowd's, and then the loading of the avatar.
fn time_cpu_workloads(arguments: &BenchArguments) -> Result<[BenchFigure; 5]> {
    let avatar = arguments.avatar.as_deref();
    let mut blending = BlendingWorkload::default();
    let mut wearer = WearerWorkload::new(arguments.take.as_deref(), avatar, None)?;
    let mut crowd = CrowdWorkload::new(CROWD_RAGDOLLS)?;

    let blending_times = time_calls(Duration::from_secs(1), || {
        for _ in 0..BLENDS_PER_SAMPLE {
            blending.frame();
        }
    });
    let wearer_times = time_calls(Duration::from_secs(3), || wearer.frame());
    let crowd_times = time_calls(Duration::from_secs(4), || crowd.frame());
    let loading_times = time_calls(Duration::from_secs(1), || drop(load_avatar(avatar)));
    Ok([
        BenchFigure::new("animation_core_us", mean(&blending_times) / f64::from(BLENDS_PER_SAMPLE)),
        BenchFigure::new("wearer_us", mean(&wearer_times)),
        BenchFigure::new("wearer_p99_us", percentile(&wearer_times, 99)),
        BenchFigure::new("crowd_us", mean(&crowd_times)),
        BenchFigure::new("load_ms", percentile(&loading_times, 50) / 1e3),
    ])
}

/// Calls `work` over and over for `duration`, and returns the microseconds that each call took, in rising order.
///
/// A warm-up of a tenth of `duration` comes first, and its times are thrown away. There is always at least one time.
fn time_calls(duration: Duration, mut work: impl FnMut()) -> Vec<f64> {
    let warm_up = duration / 10;
    let mut times = Vec::new();
    for round_duration in [warm_up, duration] {
        times.clear();
        let round_start = Instant::now();
        while times.is_empty() || round_start.elapsed() < round_duration {
            let call_start = Instant::now();
            work();
            times.push(call_start.elapsed().as_secs_f64() * 1e6);
        }
    }
    times.sort_by(f64::total_cmp);
    times
}

fn mean(times: &[f64]) -> f64 {
    times.iter().sum::<f64>() / times.len() as f64
}

/// The time that `percent` of the times are below. `percent` must be under 100.
fn percentile(sorted_times: &[f64], percent: usize) -> f64 {
    sorted_times[sorted_times.len() * percent / 100]
}
