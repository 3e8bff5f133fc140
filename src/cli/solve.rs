//! `inhabit solve`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};

use super::output::{SpanOptions, check_free, end_of};
use super::progress::Progress;
use super::voice::VoiceOption;
use crate::export::{Export, Format, Moment};
use crate::io::files;
use crate::reload::Setup;
use crate::scene::Scene;
use crate::settings;
use crate::simulation::Simulation;
use crate::tracking::{Clock, TakeReader};
use crate::voice::Voice;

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
    /// Give a BVH no joints but the humanoid's, though its limbs then cannot stretch
    #[arg(long)]
    rigid: bool,
    /// Where to write the body, as .csv, .bvh, .glb or .vrma
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { take: take_path, avatar, scene: scene_path, character, voice, span, rigid, out } = &arguments;
    let (mut format, span) = (Format::of(out)?, span.span()?);
    if *rigid {
        ensure!(matches!(format, Format::Bvh { .. }), "--rigid is for BVH; leave it out, or end the name in .bvh");
        format = Format::Bvh { rigid: true };
    }
    let take = TakeReader::open(take_path)?;
    let mut scene = Setup::new(scene_path.clone(), avatar.clone()).completed_by(take.notes(), take_path).load()?;
    voice.apply(&mut scene)?;
    check_free(out)?;
    let character = character.as_deref().map(|name| find_character(&scene, name)).transpose()?;
    let end = end_of(take_path, span)?;
    if format != Format::Csv {
        span.frames(end)?;
    }

    let (mut simulation, mut voice) =
        (Simulation::with_calibration(&scene, take.calibration()), Voice::recorded(&scene.voice));
    let (mut progress, mut clock) = (Progress::start("solving", end), Clock::default());
    let failed = || format!("cannot write {}", out.display());
    crate::io::write_whole(out, |file| {
        let subject = simulation.subject(character);
        let mut export = Export::new(format, span, subject, files::folder_of(out), file).with_context(failed)?;
        for row in take {
            let row = voice.dub(&row?);
            simulation.step(&row);
            let moment = Moment { time: row.time, seconds: clock.read(row.time) };
            export.add(moment, simulation.subject(character)).with_context(failed)?;
            progress.reach(moment.seconds)?;
            if span.is_over(moment.seconds) {
                break;
            }
        }
        progress.clear();
        export.finish(simulation.subject(character)).with_context(failed)?;
        file.flush().with_context(failed)?;
        progress.check()
    })
}

fn find_character(scene: &Scene, name: &str) -> Result<usize> {
    let names = || scene.roles.iter().map(|role| role.name.as_deref());
    let index = names().position(|known| known == Some(name));
    index.ok_or_else(|| anyhow!(settings::unknown("character", name, names().flatten())))
}
