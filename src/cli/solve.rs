//! `inhabit solve`: runs the simulation on a take, and writes one body's motion to a file. It needs no GPU.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::inputs::{VoiceOption, check_wearer};
use super::progress::Progress;
use super::protection::ForceOption;
use super::span::{SpanOptions, output_end_seconds};
use crate::export::{Export, Format, RowTime, is_our_output};
use crate::io::{self, files};
use crate::playback::TakeSimulation;
use crate::scene::SceneTimeline;
use crate::settings;
use crate::take::TakeReader;

/// A change of scene this soon after the end of the output still counts as inside it, as a take's times may be rounded.
const END_TOLERANCE_SECONDS: f64 = 1e-3;

#[derive(clap::Args)]
pub struct SolveArguments {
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

/// Checks the arguments against the take, and then simulates and exports it row by row.
pub fn run(arguments: SolveArguments) -> Result<()> {
    let SolveArguments { take, avatar, scene, character, voice, span, rigid, out, force } = arguments;
    let mut format = Format::of(&out)?;
    if rigid {
        ensure!(matches!(format, Format::Bvh { .. }), "--rigid is for BVH; leave it out, or end the name in .bvh");
        format = Format::Bvh { rigid: true };
    }
    let span = span.to_span()?;
    let mut take = TakeReader::open(&take)?;
    let timeline = voice.setup(scene, avatar)?.load_for_take(&take)?.timeline;
    force.check_can_write(&out, is_our_output)?;
    let end_seconds = output_end_seconds(&take, span)?;
    // Without a character's index, the body that is written is the wearer's.
    let character_index = match character {
        Some(name) => Some(find_character(&timeline, &name, end_seconds)?),
        None => {
            check_wearer(&take, &timeline)?;
            None
        }
    };
    if format != Format::Csv {
        // A CSV keeps the take's own rows. The other formats are resampled, and counting their frames fails early if
        // there would be too many.
        span.frame_count(end_seconds)?;
    }

    // An animation file has one skeleton, so the wearer is first measured over the whole take and then kept at that
    // size. A CSV has no such need, and shows the size changing as the wearer is measured, just as in a live run.
    let needs_fixed_size = format != Format::Csv && character_index.is_none();
    // The measuring stage is never shown if there is no measuring to do.
    let mut progress = Progress::start("measuring", take.seconds());
    let mut solver = if needs_fixed_size {
        TakeSimulation::at_one_size(&timeline, &take, end_seconds, |seconds| progress.update(seconds))?
    } else {
        TakeSimulation::new(timeline, take.calibration())
    };

    progress.next_stage("solving", end_seconds);
    let cannot_write = || format!("cannot write {}", out.display());
    // `out` is created or replaced only if this whole closure succeeds.
    io::write_whole(&out, |file| {
        let body = solver.simulation.subject(character_index);
        let mut export = Export::new(format, span, body, files::folder_of(&out), file).with_context(cannot_write)?;
        while let Some(mut row) = take.next_row()? {
            // One row past `--to` is stepped, because the last frame may be interpolated towards it. A change of
            // scene at that row is ignored, since the new scene may lack the character.
            let is_past_end = span.ends_before(row.seconds);
            if is_past_end {
                row.change = None;
            }
            solver.step(&row);
            let row_time = RowTime { time: row.frame.time, seconds: row.seconds };
            export.add(row_time, solver.simulation.subject(character_index)).with_context(cannot_write)?;
            progress.update(row.seconds)?;
            if is_past_end {
                break;
            }
        }
        progress.clear_bar();
        export.finish(solver.simulation.subject(character_index)).with_context(cannot_write)?;
        file.flush().with_context(cannot_write)?;
        progress.check_interrupt()
    })
}

/// Returns the index of the character called `name` among the first scene's characters.
///
/// Fails unless every scene that the take changes to by `end_seconds` has the same character at the same index.
fn find_character(timeline: &SceneTimeline, name: &str, end_seconds: f64) -> Result<usize> {
    let characters = &timeline.first.assets.characters;
    let Some(index) = characters.iter().position(|character| character.name.as_deref() == Some(name)) else {
        let known_names = characters.iter().filter_map(|character| character.name.as_deref());
        bail!(settings::unknown("character", name, known_names));
    };
    let avatar = &characters[index].avatar;
    for change in timeline.changes.iter().filter(|change| change.seconds <= end_seconds + END_TOLERANCE_SECONDS) {
        let is_still_there = match change.scene.assets.characters.get(index) {
            Some(later) => Arc::ptr_eq(&later.avatar, avatar) && later.name.as_deref() == Some(name),
            None => false,
        };
        ensure!(
            is_still_there,
            "another scene, without `{name}`, was opened {:.2} s into the take; end before that with --to",
            change.seconds
        );
    }
    Ok(index)
}
