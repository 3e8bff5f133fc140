//! `inhabit check`

use std::path::PathBuf;

use anyhow::Result;

use crate::scene::Scene;

#[derive(clap::Args)]
pub struct Arguments {
    /// The scene's TOML file
    scene: PathBuf,
}

pub fn run(Arguments { scene: path }: Arguments) -> Result<()> {
    let Scene { objects, mirrors, roles, .. } = Scene::load(&path)?;
    let counts = format!("objects: {}, mirrors: {}, characters: {}", objects.len(), mirrors.len(), roles.len());
    crate::log::say(format_args!("{} is ok ({counts})", path.display()));
    Ok(())
}
