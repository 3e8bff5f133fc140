//! Solves a body for a take and prints where its hips are: `cargo run --example solve -- assets/demo.csv [AVATAR]`

use std::path::PathBuf;

use anyhow::{Context, Result};
use inhabit::{Bone, Scene, Simulation, TakeReader};

fn main() -> Result<()> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let take = TakeReader::open(&paths.next().context("give a take, and an avatar if you like")?)?;
    let mut scene = Scene::studio();
    if let Some(avatar) = paths.next() {
        scene.wear(&avatar)?;
    }

    let mut simulation = Simulation::new(&scene);
    if let Some(calibration) = take.calibration() {
        simulation.set_calibration(calibration);
    }
    for frame in take {
        let frame = frame?;
        simulation.step(&frame);
        let hips = simulation.bone(Bone::Hips).context("every avatar has hips")?;
        println!("{:.3} s  {:.3}", frame.time, hips.position);
    }
    Ok(())
}
