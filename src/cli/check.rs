//! `inhabit check`: loads a scene and every file that it names, to find mistakes without running it.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::log::say;
use crate::scene::Scene;

#[derive(clap::Args)]
pub struct CheckArguments {
    /// The scene's TOML file
    scene: PathBuf,
}

pub fn run(CheckArguments { scene: path }: CheckArguments) -> Result<()> {
    let scene = Scene::load(&path)?;
    let assets = &scene.assets;
    // Loading reads only the header of each image, so the images are decoded here to find damage to their pixels.
    if let Some(image) = &assets.light.environment {
        image.decode().with_context(|| format!("cannot light the scene with {}", image.name))?;
    }
    // A model that is placed several times is checked only once.
    let mut checked_models = HashSet::new();
    for model in assets.models().chain([&scene.avatar.model]) {
        let is_new = checked_models.insert(Arc::as_ptr(model));
        if is_new {
            for warning in model.check_textures() {
                tracing::warn!("{warning}");
            }
        }
    }
    say(format_args!(
        "{} is ok (objects: {}, mirrors: {}, characters: {})",
        path.display(),
        assets.objects.len(),
        assets.mirrors.len(),
        assets.characters.len()
    ));
    Ok(())
}
