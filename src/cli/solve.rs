//! `inhabit solve`

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::inputs::{VoiceOption, check_wearer};
use super::progress::Progress;
use super::protection::ForceOption;
use super::span::{SpanOptions, end_of};
use crate::export::{Export, Format, Moment, is_our_output};
use crate::io::{self, files};
use crate::playback::TakeSimulation;
use crate::scene::SceneTimeline;
use crate::settings;
use crate::take::TakeReader;

#[derive(clap::Args)]
pub struct Arguments {
    /// Recorded tracking, as CSV
    take: PathBuf,
    /// The avatar, in place of the one that the take or the scene names
    #[arg(long, value_name = "FILE")]
    avatar: Option<PathBuf>,
    /// The scene; if absent, the one that the take names, or the built-in studio
    #[arg(long, value_name = "FILE")]
    scene: Option<PathBuf>,
    /// Write this character of the scene, and not the wearer
    #[arg(long, value_name = "NAME")]
    character: Option<String>,
    #[command(flatten)]
    voice: VoiceOption,
    #[command(flatten)]
    span: SpanOptions,
    /// Give a BVH's joints rotations alone, so that its limbs cannot stretch
    #[arg(long)]
    rigid: bool,
    /// Where to write the body, as .csv, .bvh, .glb or .vrma
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    force: ForceOption,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { take, avatar, scene, character, voice, span, rigid, out, force } = arguments;
    let mut format = Format::of(&out)?;
    if rigid {
        ensure!(matches!(format, Format::Bvh { .. }), "--rigid is for BVH; leave it out, or end the name in .bvh");
        format = Format::Bvh { rigid: true };
    }
    let span = span.span()?;
    let mut take = TakeReader::open(&take)?;
    let timeline = voice.setup(scene, avatar)?.load_for_take(&take)?.timeline;
    force.check(&out, is_our_output)?;
    let end = end_of(&take, span)?;
    let character = character.map(|name| find_character(&timeline, &name, end)).transpose()?;
    if character.is_none() {
        check_wearer(&take, &timeline)?;
    }
    if format != Format::Csv {
        span.frames(end)?;
    }

    let mut progress = Progress::start("measuring", take.seconds());
    // A CSV is causal: each of its rows has the size that the wearer had been measured at by then.
    let mut solver = if format == Format::Csv || character.is_some() {
        TakeSimulation::new(timeline, take.calibration())
    } else {
        TakeSimulation::at_one_size(&timeline, &take, end, |seconds| progress.reach(seconds))?
    };
    progress.begin("solving", end);
    let failed = || format!("cannot write {}", out.display());
    io::write_whole(&out, |file| {
        let subject = solver.simulation.subject(character);
        let mut export = Export::new(format, span, subject, files::folder_of(&out), file).with_context(failed)?;
        while let Some(mut row) = take.next_row()? {
            let is_last = span.is_over(row.seconds);
            if is_last {
                // This row is only blended towards, and a change at it may bring a scene that lacks the character.
                row.change = None;
            }
            solver.step(&row);
            let moment = Moment { time: row.frame.time, seconds: row.seconds };
            export.add(moment, solver.simulation.subject(character)).with_context(failed)?;
            progress.reach(row.seconds)?;
            if is_last {
                break;
            }
        }
        progress.clear();
        export.finish(solver.simulation.subject(character)).with_context(failed)?;
        file.flush().with_context(failed)?;
        progress.check()
    })
}

/// The index of the character called `name`, who must be there until `end_seconds`.
fn find_character(timeline: &SceneTimeline, name: &str, end_seconds: f64) -> Result<usize> {
    let assets = &timeline.first.assets;
    let names = || assets.roles.iter().map(|role| role.name.as_deref());
    let index = names().position(|known| known == Some(name));
    let index = index.ok_or_else(|| anyhow!(settings::unknown("character", name, names().flatten())))?;
    for change in timeline.changes.iter().filter(|change| change.seconds <= end_seconds + 1e-3) {
        let role = change.scene.assets.roles.get(index);
        if !role.is_some_and(|role| {
            Arc::ptr_eq(&role.avatar, &assets.roles[index].avatar) && role.name.as_deref() == Some(name)
        }) {
            bail!(
                "another scene, without `{name}`, was opened {:.2} s into the take; end before that with --to",
                change.seconds
            );
        }
    }
    Ok(index)
}
