//! Solves a body for a take and prints the world position of its hips in each frame.
//!
//! Run it with `cargo run --example solve -- assets/demo.csv [AVATAR]`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use inhabit::{Bone, Scene, Simulation, TakeReader};

fn main() -> Result<()> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let take_path = paths.next().context("give a take, and an avatar if you like")?;
    let avatar_path = paths.next();

    let take = TakeReader::open(&take_path)?;
    let mut scene = Scene::studio();
    if let Some(avatar_path) = avatar_path {
        scene.wear(&avatar_path)?;
    }

    let mut simulation = Simulation::new(&scene);
    // A take may hold the measurements of the person who recorded it, to which the avatar is then sized.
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
