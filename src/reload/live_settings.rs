//! The settings of a live run: what has been asked for, what is wrong with it, and where it is kept.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::Preferences;
use super::loader::{Answer, Change, Loader};
use super::{Reloader, Setup};
use crate::gpu::Gpu;
use crate::io::files;

pub struct LiveSettings {
    /// Ahead of the running scene while something loads.
    pub wanted: Setup,
    /// What the running scene was made from.
    pub running: Setup,
    /// Why a saved file is not in use. It stands until the file is mended.
    pub fault: Option<String>,
    /// The avatar was picked while running, and not on the command line, so it is the scene's to keep.
    picked: bool,
    preferences: Option<Preferences>,
    loader: Loader,
    requests: u64,
}

impl LiveSettings {
    pub fn new(gpu: &Arc<Gpu>, reloader: Reloader, mut preferences: Option<Preferences>) -> Result<Self> {
        let (wanted, running) = (reloader.setup.clone(), reloader.setup.clone());
        preferences.iter_mut().for_each(|preferences| preferences.note(&running));
        Ok(Self {
            wanted,
            running,
            fault: None,
            picked: false,
            preferences,
            loader: Loader::new(gpu, reloader)?,
            requests: 0,
        })
    }

    pub fn remembers(&self) -> bool {
        self.preferences.is_some() && self.wanted.scene.is_none()
    }

    pub fn is_unsaved(&self) -> bool {
        !self.remembers() && (self.picked || !self.wanted.changes.is_empty())
    }

    pub fn is_loaded(&self) -> bool {
        self.wanted == self.running && self.fault.is_none()
    }

    pub fn open(&mut self, path: PathBuf) {
        if files::ending(&path) != "toml" {
            return self.wear(Some(path));
        }
        if !self.wanted.scene.as_deref().is_some_and(|open| files::same(open, &path)) {
            self.wanted = Setup::new(Some(path), None);
        }
        self.request();
    }

    pub fn wear(&mut self, avatar: Option<PathBuf>) {
        self.wanted.avatar = avatar;
        self.request();
    }

    pub fn set(&mut self, key: &str, value: Option<toml::Value>) {
        match value {
            Some(value) => self.wanted.changes.insert(key.to_owned(), value),
            None => self.wanted.changes.remove(key),
        };
        self.request();
    }

    pub fn save(&mut self) -> Result<()> {
        self.wanted.save(self.picked)?;
        self.picked = false;
        self.wanted.scene.iter().for_each(|scene| tracing::info!("Saved {}", scene.display()));
        self.request();
        Ok(())
    }

    /// So that what is about to be lost can at least be typed again.
    fn list_unsaved(&self, setup: &Setup) {
        let avatar =
            setup.avatar.iter().filter(|_| self.picked).map(|path| format!("\navatar.path = '{}'", path.display()));
        let lines: String =
            avatar.chain(setup.changes.iter().map(|(key, value)| format!("\n{key} = {value}"))).collect();
        if !lines.is_empty() && (self.preferences.is_none() || setup.scene.is_some()) {
            tracing::warn!("these changes were not saved:{lines}");
        }
    }

    fn request(&mut self) {
        self.requests += 1;
        self.loader.request(self.wanted.clone());
    }

    /// Never waits. A load that has failed is reported, and changes nothing.
    pub fn poll(&mut self) -> Option<Change> {
        self.preferences.iter_mut().for_each(Preferences::keep_soon);
        let Answer { requests, setup, change, error } = self.loader.poll()?;
        let turned_down = (&setup.scene, &setup.avatar) != (&self.wanted.scene, &self.wanted.avatar);
        if requests == self.requests {
            self.wanted = setup.clone();
        }
        match error.map(|error| format!("{error:#}")) {
            None if self.fault.take().is_some() => tracing::info!("The mistake is mended."),
            Some(error) if turned_down => tracing::error!("{error}"),
            // A fault has a place of its own on screen, so this is only for the log.
            Some(error) if self.fault.replace(error.clone()).as_ref() != Some(&error) => {
                tracing::error!(target: "log", "{error}")
            }
            _ => {}
        }
        let change = change?;
        if setup.scene != self.running.scene {
            self.list_unsaved(&self.running);
        }
        self.picked = setup.avatar.is_some() && (self.picked || setup.avatar != self.running.avatar);
        self.preferences.iter_mut().for_each(|preferences| preferences.note(&setup));
        self.running = setup;
        Some(change)
    }
}

impl Drop for LiveSettings {
    fn drop(&mut self) {
        // A change in the last frame has had no time to load.
        let mut last = self.running.clone();
        last.changes.clone_from(&self.wanted.changes);
        self.preferences
            .iter_mut()
            .filter(|_| self.wanted.scene.is_none())
            .for_each(|preferences| preferences.note(&last));
        self.list_unsaved(&last);
    }
}
