//! Opens a dropped file on another thread, so that changing avatar or scene holds up no frame.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};

use crate::files;
use crate::gpu::Gpu;
use crate::import::Model;
use crate::render::{StagedModel, Surroundings};
use crate::scene::Scene;
use crate::simulation::Simulation;

pub struct Change {
    pub scene: Scene,
    /// For a new scene. A new avatar goes into the running simulation.
    pub simulation: Option<Simulation>,
    pub models: Vec<StagedModel>,
    pub surroundings: Option<Surroundings>,
}

pub struct Wardrobe {
    gpu: Arc<Gpu>,
    loading: Option<JoinHandle<Result<Change>>>,
    /// The latest file asked for, while another is loading.
    waiting: Option<PathBuf>,
}

impl Wardrobe {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        Self { gpu: gpu.clone(), loading: None, waiting: None }
    }

    pub fn request(&mut self, path: PathBuf) {
        self.waiting = Some(path);
    }

    /// Never waits. `scene` is the one in use, and a new avatar is worn in that.
    pub fn poll(&mut self, scene: &Scene) -> Option<Result<Change>> {
        if let Some(done) = self.loading.take_if(|thread| thread.is_finished()) {
            return Some(done.join().unwrap_or_else(|_| Err(anyhow!("the file could not be loaded"))));
        }
        if let Some(path) = self.waiting.take_if(|_| self.loading.is_none()) {
            let (gpu, scene) = (self.gpu.clone(), scene.clone());
            self.loading = Some(std::thread::spawn(move || load(&gpu, scene, &path)));
        }
        None
    }
}

impl Drop for Wardrobe {
    /// The loading thread must not be the last to hold the GPU, and outlive the runtime that made it.
    fn drop(&mut self) {
        drop(self.loading.take().map(JoinHandle::join));
    }
}

fn load(gpu: &Arc<Gpu>, mut scene: Scene, path: &Path) -> Result<Change> {
    if files::ending(path) != "toml" {
        scene.wear(path)?;
        return Ok(Change {
            models: vec![StagedModel::new(gpu, &scene.avatar.model)?],
            scene,
            simulation: None,
            surroundings: None,
        });
    }
    let scene = Scene::load(path)?;
    let simulation = Simulation::new(&scene);
    let mut models: Vec<&Arc<Model>> = simulation.content().instances.iter().map(|instance| &instance.model).collect();
    models.sort_by_key(|&model| Arc::as_ptr(model));
    models.dedup_by_key(|model| Arc::as_ptr(model));
    let models = models.into_iter().map(|model| StagedModel::new(gpu, model)).collect::<Result<_>>()?;
    let surroundings = Some(Surroundings::new(gpu, scene.light.environment.as_ref())?);
    Ok(Change { scene, simulation: Some(simulation), models, surroundings })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::Native;

    fn open(wardrobe: &mut Wardrobe, scene: &Scene, path: PathBuf) -> Result<Change> {
        wardrobe.request(path);
        loop {
            match wardrobe.poll(scene) {
                Some(change) => return change,
                None => std::thread::sleep(std::time::Duration::from_millis(5)),
            }
        }
    }

    #[test]
    fn a_dropped_file_is_an_avatar_a_scene_or_an_error_that_names_it() {
        let Some(gpu) = crate::gpu::unless_skipped(Gpu::new(&Native, None)) else { return };
        let (mut wardrobe, scene, root) = (Wardrobe::new(&gpu), Scene::studio(), Path::new(env!("CARGO_MANIFEST_DIR")));

        let avatar = open(&mut wardrobe, &scene, root.join("assets/android.glb")).unwrap();
        assert!(!Arc::ptr_eq(&avatar.scene.avatar, &scene.avatar));
        assert_eq!((avatar.simulation.is_some(), avatar.models.len()), (false, 1));

        let room = open(&mut wardrobe, &scene, root.join("config/studio.toml")).unwrap();
        assert!(room.simulation.is_some() && room.models.len() > 2);

        let error = open(&mut wardrobe, &scene, root.join("LICENSE-MIT")).err().unwrap();
        assert!(format!("{error:#}").contains("LICENSE-MIT"));
    }
}
