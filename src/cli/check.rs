//! `inhabit check`

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::log::say;
use crate::scene::Scene;

#[derive(clap::Args)]
pub struct Arguments {
    /// The scene's TOML file
    scene: PathBuf,
}

pub fn run(Arguments { scene: path }: Arguments) -> Result<()> {
    let scene = Scene::load(&path)?;
    let assets = &scene.assets;
    // Loading reads only the header of each image, so damage further in is looked for here.
    if let Some(image) = &assets.light.environment {
        image.decode().with_context(|| format!("cannot light the scene with {}", image.name))?;
    }
    let mut checked = HashSet::new();
    for model in assets.models().chain([&scene.avatar.model]).filter(|model| checked.insert(Arc::as_ptr(model))) {
        for warning in model.check_textures() {
            tracing::warn!("{warning}");
        }
    }
    say(format_args!(
        "{} is ok (objects: {}, mirrors: {}, characters: {})",
        path.display(),
        assets.objects.len(),
        assets.mirrors.len(),
        assets.roles.len()
    ));
    Ok(())
}
