//! Loading a setup to replace the scene that is running, and saying how much of the scene is new.
//!
//! This module keeps no state. Each reload is passed the running setup, so one that fails midway leaves it intact.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Error, Result};

use super::builder::{SceneBuilder, SceneFile};
use super::watch::FileWatch;
use super::{LoadedSetup, Setup};
use crate::scene::{SceneTimeline, WORLD_TABLES};

/// How much of a running simulation a new scene disturbs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WorldChange {
    /// Only settings and the wearer's avatar may differ, so the simulation runs on.
    None,
    /// The simulation starts again, with the wearer where they are.
    Edited,
    /// The simulation starts again, with the wearer at the spawn point.
    Replaced,
}

/// Does the rest of the slow work for a new scene, such as staging its models for the GPU. Its arguments are the
/// running timeline, the new one and how they differ. If it fails, the new scene is not used.
pub type Prepare<P> = dyn Fn(&SceneTimeline, &SceneTimeline, WorldChange) -> Result<P> + Send;

/// A new scene that is ready to take the place of the running one.
pub struct SceneUpdate<P> {
    pub loaded: Arc<LoadedSetup>,
    pub world: WorldChange,
    /// What [`Prepare`] made for it.
    pub prepared: P,
}

/// What came of one reload.
pub struct ReloadOutcome<P> {
    /// The new scene. It can come together with a `fault`, since sliders still work while the saved file has a mistake.
    pub update: Option<SceneUpdate<P>>,
    /// The keys that were edited in the scene's file. For these, the file wins over any unsaved value from a slider.
    pub edited_keys: Vec<String>,
    /// Why the saved files or the changes cannot be used.
    pub fault: Option<Error>,
    /// Set if a newly chosen scene or avatar failed. The choice is then dropped, whereas a `fault` waits to be mended.
    pub rejection: Option<Rejection>,
}

/// A scene or avatar that was asked for in place of the running one, and could not be opened.
pub struct Rejection {
    pub scene: Option<PathBuf>,
    pub avatar: Option<PathBuf>,
    pub cause: Error,
}

/// Loads `wanted` to replace `running`. Afterwards `watch` covers the files that were named, even those that failed.
pub fn reload<P>(
    wanted: Setup,
    running: &LoadedSetup,
    watch: &mut FileWatch,
    prepare: &Prepare<P>,
) -> ReloadOutcome<P> {
    let mut reload = Reload { running, prepare, stamps: watch.restamped(), named_files: BTreeSet::new() };
    reload.named_files.extend(wanted.scene.clone());
    let mut outcome = ReloadOutcome { update: None, edited_keys: Vec::new(), fault: None, rejection: None };
    let same_scene = wanted.scene == running.setup.scene;

    let mut result = SceneFile::read(wanted.scene.as_deref()).and_then(|file| {
        let edited_keys = if same_scene { edited_keys(&running.file, &file) } else { Vec::new() };
        let mut setup = wanted.clone();
        for key in &edited_keys {
            setup.yield_to_file(key);
        }
        let world = world_change(running, &file);
        let update = reload.load(setup, file, world, None)?;
        outcome.edited_keys = edited_keys;
        Ok(update)
    });
    if result.is_err() && same_scene && running.watch.changed().next().is_some() {
        // A file has been saved with a mistake, so the sliders' changes are applied to the last good files instead.
        outcome.fault = result.err();
        result = reload.load(wanted.clone(), running.file.clone(), WorldChange::None, Some(&running.watch));
    }
    match result {
        Ok(update) => outcome.update = Some(update),
        Err(cause) if !same_scene || wanted.avatar != running.setup.avatar => {
            outcome.rejection = Some(Rejection { scene: wanted.scene, avatar: wanted.avatar, cause });
        }
        Err(cause) => outcome.fault = outcome.fault.or(Some(cause)),
    }
    if outcome.fault.is_some() {
        // A failed load may have stopped before naming every file, so keep watching the running scene's files too.
        reload.named_files.extend(running.watch.paths().cloned());
    }
    *watch = reload.stamps.moved_to(reload.named_files);
    outcome
}

/// What the attempts of one reload share.
struct Reload<'a, P> {
    running: &'a LoadedSetup,
    prepare: &'a Prepare<P>,
    /// The watched files with their stamps from just before the reload. A stamp changes whenever its file is saved.
    stamps: FileWatch,
    named_files: BTreeSet<PathBuf>,
}

impl<P> Reload<'_, P> {
    /// Loads `setup` from `file`. When that is the last good file and not the one on disk, `earlier_stamps` has the
    /// stamps that go with it, so that the files on disk still count as changed at the next reload.
    fn load(
        &mut self,
        setup: Setup,
        file: SceneFile,
        world: WorldChange,
        earlier_stamps: Option<&FileWatch>,
    ) -> Result<SceneUpdate<P>> {
        let assets = (world == WorldChange::None).then(|| Arc::clone(&self.running.scene().assets));
        let mut cache = self.running.cache.clone();
        let mut builder = SceneBuilder { setup: &setup, cache: &mut cache, named_files: &mut self.named_files };
        let timeline = Arc::new(builder.timeline(&file, assets)?);
        let prepared = (self.prepare)(&self.running.timeline, &timeline, world)?;
        cache.log_warnings();
        let watch = earlier_stamps.unwrap_or(&self.stamps).moved_to(self.named_files.clone());
        Ok(SceneUpdate { loaded: Arc::new(LoadedSetup { setup, timeline, file, watch, cache }), world, prepared })
    }
}

/// The keys that were added, removed or given another value.
fn edited_keys(before: &SceneFile, after: &SceneFile) -> Vec<String> {
    let before = before.stated();
    let after = after.stated();
    let keys: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    keys.into_iter().filter(|&key| before.get(key) != after.get(key)).cloned().collect()
}

/// How much of the simulation `file` disturbs. Saving any other watched file, even the avatar, counts as an edit.
fn world_change(running: &LoadedSetup, file: &SceneFile) -> WorldChange {
    let differs = |table: &str| file.table.get(table) != running.file.table.get(table);
    let other_file_saved = running.watch.changed().any(|path| Some(path) != file.path.as_deref());
    if file.path != running.file.path || differs("spawn") {
        WorldChange::Replaced
    } else if other_file_saved || WORLD_TABLES.into_iter().any(differs) {
        WorldChange::Edited
    } else {
        WorldChange::None
    }
}
