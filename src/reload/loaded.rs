//! A setup that has been loaded.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::Setup;
use super::builder::{SceneBuilder, SceneFile};
use super::watch::FileWatch;
use crate::scene::{AssetCache, Scene, SceneTimeline};

/// The scenes that a setup gave, and what is needed to load it again quickly. It never changes.
pub struct LoadedSetup {
    /// The setup as it was when it was loaded.
    pub setup: Setup,
    pub timeline: Arc<SceneTimeline>,
    /// The scene's file as it was read.
    pub(super) file: SceneFile,
    /// Every file that the setup names, with its state on disk at the time of the load.
    pub(super) watch: FileWatch,
    pub(super) cache: AssetCache,
}

impl LoadedSetup {
    /// The scene to start from.
    pub fn scene(&self) -> &Scene {
        &self.timeline.first
    }
}

impl Setup {
    /// Reads the scene and every file that it names.
    pub fn load(self) -> Result<LoadedSetup> {
        let file = SceneFile::read(self.scene.as_deref())?;
        let mut cache = AssetCache::default();
        let mut named_files = BTreeSet::from_iter(self.scene.clone());
        let mut builder = SceneBuilder { setup: &self, cache: &mut cache, named_files: &mut named_files };
        let timeline = Arc::new(builder.timeline(&file, None)?);
        cache.log_warnings();
        let watch = FileWatch::default().moved_to(named_files);
        Ok(LoadedSetup { setup: self, timeline, file, watch, cache })
    }
}
