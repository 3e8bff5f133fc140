//! The one owner of a live run's settings: what is asked for, what is running, and what is wrong.
//!
//! A change is a setting that was made in the panel or the menu, and has not been saved to the scene's file.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::loader::{LoaderEvent, LoaderThread, ReloadRequest};
use super::reloader::{Prepare, Rejection, ReloadOutcome};
use super::{LoadedSetup, Preferences, SceneUpdate, Setup, unsaved};
use crate::io::{Pending, Worker, files};
use crate::scene::{SettingsByKey, morph_key};

/// The settings of a live run. `P` is what the loading thread prepares for each new scene.
pub struct LiveSettings<P> {
    /// What the user has asked for. It is ahead of `running` while something loads.
    wanted: Setup,
    /// The latest load that succeeded.
    running: Arc<LoadedSetup>,
    /// Why a saved file or a change is not in use. It stays set until the mistake is mended.
    fault: Option<String>,
    /// Whether the avatar was picked while running, and not on the command line, so that Save writes it to the scene.
    avatar_was_picked: bool,
    /// What is remembered between runs. This is `None` in a replay, which neither uses nor alters it.
    preferences: Option<Preferences>,
    /// The file that changes are added to if they are left unsaved.
    pub(super) unsaved_file: Option<PathBuf>,
    loader: LoaderThread<P>,
    /// Whether the loading thread has a request. It gets one at a time, so that each load starts from the last result.
    is_loading: bool,
    /// Whether `wanted` or a file has changed since the last request.
    needs_load: bool,
    /// Writes the scene's file and `unsaved_file`.
    writer: Worker,
    /// The outcome of a save that is under way: the settings that were written.
    saving: Option<Pending<Result<SettingsByKey>>>,
}

impl<P: Send + 'static> LiveSettings<P> {
    pub fn new(loaded: LoadedSetup, mut preferences: Option<Preferences>, prepare: Box<Prepare<P>>) -> Result<Self> {
        if let Some(preferences) = &mut preferences {
            preferences.note(&loaded.setup);
        }
        Ok(Self {
            wanted: loaded.setup.clone(),
            loader: LoaderThread::start(loaded.watch.clone(), prepare)?,
            running: Arc::new(loaded),
            fault: None,
            avatar_was_picked: false,
            preferences,
            unsaved_file: crate::log::path().map(|log| log.with_file_name("unsaved.txt")),
            is_loading: false,
            needs_load: false,
            writer: Worker::default(),
            saving: None,
        })
    }
}

impl<P> LiveSettings<P> {
    pub fn wanted(&self) -> &Setup {
        &self.wanted
    }

    pub fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    /// Whether changes are kept for the next run without being saved, as they are when there is no scene file.
    pub fn remembers(&self) -> bool {
        self.preferences.is_some() && self.wanted.scene.is_none()
    }

    pub fn is_unsaved(&self) -> bool {
        !self.remembers() && (self.avatar_was_picked || !self.wanted.changes.is_empty())
    }

    /// Whether all that is wanted has loaded without a mistake.
    pub fn is_loaded(&self) -> bool {
        !self.is_loading && !self.needs_load && self.fault.is_none()
    }

    /// Opens a `.toml` file as the scene, and wears any other file.
    pub fn open(&mut self, path: PathBuf) {
        if files::lowercase_extension(&path) != "toml" {
            return self.wear(Some(path));
        }
        // The paths are compared as text, because following their links would wait for the disk.
        if self.wanted.scene.as_ref().and_then(|open| std::path::absolute(open).ok()) != std::path::absolute(&path).ok()
        {
            if let Some(preferences) = &mut self.preferences {
                // Remember the latest changes first, so that those that describe the wearer reach the new scene.
                preferences.note(&Setup { changes: self.wanted.changes.clone(), ..self.running.setup.clone() });
                self.wanted.remembered = preferences.wearer_settings();
            }
            self.wanted.open_scene(path);
        }
        self.request_load();
    }

    /// Wears `avatar`, or goes back to the scene's own if that is `None`.
    pub fn wear(&mut self, avatar: Option<PathBuf>) {
        self.wanted.avatar = avatar;
        self.request_load();
    }

    /// Gives a dotted key a value. `None` removes the unsaved change to that key.
    pub fn set(&mut self, key: &str, value: Option<toml::Value>) {
        if key == "voice.microphone" {
            // A voice from the command line would override the microphone's switch, so it is dropped.
            self.wanted.voice = None;
        }
        match value {
            Some(value) => self.wanted.changes.insert(key.to_owned(), value),
            None => self.wanted.changes.remove(key),
        };
        self.request_load();
    }

    /// Gives a weight to one of the worn avatar's own morph targets or expressions. The weight is remembered for that
    /// avatar, unless the scene's file sets it, in which case this is a change like any other.
    pub fn toggle(&mut self, name: String, weight: f32) {
        let key = morph_key(&name);
        if self.wanted.take.is_some() || self.running.file.stated().contains_key(&key) {
            return self.set(&key, Some(f64::from(weight).into()));
        }
        self.wanted.toggles.set(self.running.scene(), name, weight);
        if let Some(preferences) = &self.preferences {
            preferences.note_toggles(&self.wanted.toggles);
        }
        self.request_load();
    }

    /// Adds `camera` to the scene's `[[cameras]]`, as a change.
    pub fn add_camera(&mut self, camera: toml::Table) {
        let earlier = self.wanted.changes.get("cameras").or(self.running.file.table.get("cameras"));
        let mut cameras = earlier.and_then(toml::Value::as_array).cloned().unwrap_or_default();
        cameras.push(camera.into());
        self.set("cameras", Some(cameras.into()));
    }

    /// Starts to write the changes into the scene's file. A failure is logged, and leaves the changes as they are.
    pub fn save(&mut self) {
        let setup = self.wanted.clone();
        let with_avatar = self.avatar_was_picked;
        self.saving = Some(self.writer.run(move || setup.save(with_avatar)));
    }

    /// If a save has finished, lets the file decide each key that it wrote and that has not been changed again since.
    fn finish_save(&mut self) {
        let Some(outcome) = self.saving.as_ref().and_then(Pending::poll) else { return };
        self.saving = None;
        match outcome {
            Ok(saved) => {
                for (key, value) in saved {
                    if self.wanted.changes.get(&key).is_none_or(|wanted| *wanted == value) {
                        self.wanted.yield_to_file(&key);
                    }
                }
                self.avatar_was_picked &= self.wanted.avatar.is_some();
                self.request_load();
            }
            Err(error) => tracing::error!("{error:#}"),
        }
    }

    /// Returns a newly loaded scene, if there is one, which the caller must then switch to. It never waits. A failed
    /// load is logged, and leaves the running scene as it is.
    pub fn poll(&mut self) -> Option<SceneUpdate<P>> {
        if let Some(preferences) = &mut self.preferences {
            preferences.write_if_due();
        }
        self.finish_save();
        let update = match self.loader.poll()? {
            LoaderEvent::FileSaved => {
                self.needs_load = true;
                None
            }
            LoaderEvent::Reloaded(outcome) => {
                self.is_loading = false;
                self.accept(*outcome)
            }
        };
        if self.needs_load {
            self.request_load();
        }
        update
    }

    /// Asks for `wanted` to be loaded: now, or as soon as the current load has finished.
    fn request_load(&mut self) {
        if self.is_loading {
            self.needs_load = true;
        } else {
            self.is_loading = true;
            self.needs_load = false;
            self.loader.request(ReloadRequest { wanted: self.wanted.clone(), running: Arc::clone(&self.running) });
        }
    }

    /// Brings `wanted`, `running` and `fault` up to date with a finished load, and returns its scene if it made one.
    fn accept(&mut self, outcome: ReloadOutcome<P>) -> Option<SceneUpdate<P>> {
        match outcome.rejection {
            Some(rejection) => self.withdraw(rejection),
            None => self.show_fault(outcome.fault),
        }
        let update = outcome.update?;
        let setup = &update.loaded.setup;
        // A key that was edited in the file loses its unsaved change, unless the user has since opened another scene.
        if setup.scene == self.wanted.scene {
            for key in &outcome.edited_keys {
                self.wanted.yield_to_file(key);
            }
        }
        if setup.scene != self.running.setup.scene {
            self.keep_unsaved(&self.running.setup);
        }
        let avatar_is_new = setup.avatar != self.running.setup.avatar;
        self.avatar_was_picked = setup.avatar.is_some() && (self.avatar_was_picked || avatar_is_new);
        if let Some(preferences) = &mut self.preferences {
            preferences.note(setup);
        }
        self.running = Arc::clone(&update.loaded);
        Some(update)
    }

    /// Stops asking for a scene or avatar that cannot be opened, unless the user has already moved on to another.
    fn withdraw(&mut self, rejection: Rejection) {
        tracing::error!("{:#}", rejection.cause);
        let running = &self.running.setup;
        if self.wanted.scene == rejection.scene && rejection.scene != running.scene {
            self.wanted = running.clone();
        } else if self.wanted.avatar == rejection.avatar {
            self.wanted.avatar.clone_from(&running.avatar);
        }
        // Whatever else was in the rejected request has yet to be loaded.
        self.needs_load = true;
    }

    fn show_fault(&mut self, fault: Option<anyhow::Error>) {
        let fault = fault.map(|error| format!("{error:#}"));
        if fault != self.fault {
            match &fault {
                // The screen shows `fault` separately. This log target keeps it out of the on-screen messages.
                Some(fault) => tracing::error!(target: "log", "{fault}"),
                None => tracing::info!("The mistake is mended."),
            }
        }
        self.fault = fault;
    }

    /// Appends the changes of `setup`, which the run is leaving, to `unsaved_file`, unless they are remembered anyway.
    fn keep_unsaved(&self, setup: &Setup) {
        let is_remembered = self.preferences.is_some() && setup.scene.is_none();
        if !is_remembered && let Some(file) = self.unsaved_file.clone() {
            let setup = setup.clone();
            let with_avatar = self.avatar_was_picked;
            self.writer.run(move || unsaved::keep(&file, &setup, with_avatar));
        }
    }
}

impl<P> Drop for LiveSettings<P> {
    fn drop(&mut self) {
        self.writer.finish();
        self.finish_save();
        let mut last = self.running.setup.clone();
        if self.wanted.scene == last.scene {
            // A change in the last frame has had no time to load.
            last.changes.clone_from(&self.wanted.changes);
        }
        if let Some(preferences) = &mut self.preferences {
            preferences.note(&last);
        }
        self.keep_unsaved(&last);
    }
}
