//! `inhabit solve`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::voice::VoiceOption;
use crate::humanoid::Bone;
use crate::scene::Scene;
use crate::simulation::Simulation;
use crate::tracking::TakeReader;
use crate::voice::Voice;
use crate::{files, setting};

#[derive(clap::Args)]
pub struct Arguments {
    /// Recorded tracking, as CSV
    take: PathBuf,
    /// The avatar, in place of the scene's
    #[arg(long, value_name = "FILE")]
    avatar: Option<PathBuf>,
    /// The scene; the built-in studio if absent
    #[arg(long, value_name = "FILE")]
    scene: Option<PathBuf>,
    /// Write this character of the scene, and not the wearer
    #[arg(long, value_name = "NAME")]
    character: Option<String>,
    #[command(flatten)]
    voice: VoiceOption,
    /// Where to write the body, as .csv
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { take: take_path, character, out, .. } = &arguments;
    ensure!(files::ending(out) == "csv", "cannot tell a format from {}; end its name in .csv", out.display());
    let overwrites = out.canonicalize().is_ok_and(|out| take_path.canonicalize().is_ok_and(|take| take == out));
    ensure!(!overwrites, "{} is the take itself; give --out another name", out.display());
    let take = TakeReader::open(take_path)?;
    let mut scene = Scene::open(arguments.scene.as_deref(), arguments.avatar.as_deref())?;
    arguments.voice.apply(&mut scene)?;
    let mut voice = Voice::recorded(&scene.voice);
    let names = || scene.roles.iter().filter_map(|role| role.name.as_deref());
    if let Some(name) = character.as_ref().filter(|&name| names().all(|known| known != name)) {
        bail!("{}", setting::unknown("character", name, names()));
    }
    let mut simulation = Simulation::new(&scene);
    take.calibration().into_iter().for_each(|calibration| simulation.set_calibration(calibration));
    let place = |simulation: &Simulation, bone: Bone| match character {
        Some(name) => simulation.character_bone(name, bone),
        None => simulation.bone(bone),
    };
    files::write_whole(out, |out| {
        write!(out, "time")?;
        for bone in Bone::all().filter(|&bone| place(&simulation, bone).is_some()) {
            ["x", "y", "z", "qx", "qy", "qz", "qw"].iter().try_for_each(|part| write!(out, ",{bone}_{part}"))?;
        }
        let mut rows = 0;
        for frame in take {
            let frame = voice.dub(&frame?);
            simulation.step(&frame);
            write!(out, "\n{}", frame.time)?;
            for place in Bone::all().filter_map(|bone| place(&simulation, bone)) {
                let numbers = place.position.to_array().into_iter().chain(place.rotation.to_array());
                numbers.into_iter().try_for_each(|number| write!(out, ",{number:.6}"))?;
            }
            rows += 1;
        }
        ensure!(rows > 0, "the take {} has no rows", take_path.display());
        Ok(writeln!(out)?)
    })
}
