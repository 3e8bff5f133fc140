//! Switches a live run to a newly loaded scene, after the user has saved a file or changed a setting.
//!
//! A `SceneTimeline` is a scene together with, in a replay, the later scenes that the take switches to. A `WorldChange`
//! says whether the simulation can run on in the new scene (`None`), or must restart in a *new world*.

use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use anyhow::Result;

use super::LiveSession;
use crate::gpu::Gpu;
use crate::import::Model;
use crate::io::Pending;
use crate::reload::{SceneUpdate, WorldChange};
use crate::render::{BakedLight, Renderer, StagedModel};
use crate::scene::{Restart, SceneSettings, SceneTimeline};
use crate::simulation::Simulation;
use crate::tracking::Calibration;
use crate::vmc::VmcStream;
use crate::voice::Voice;

/// A new scene stops waiting for its upload once no frame has been drawn for this long. It could otherwise wait for ever,
/// because models and light are uploaded as frames are drawn, and a hidden window draws none.
const LONGEST_UPLOAD_PAUSE: Duration = Duration::from_secs(2);

/// The GPU of the frame loop that is running. Clones share it.
#[derive(Clone, Default)]
pub struct CurrentGpu {
    gpu: Arc<Mutex<Weak<Gpu>>>,
}

impl CurrentGpu {
    /// Returns `None` between one frame loop and the next.
    pub fn get(&self) -> Option<Arc<Gpu>> {
        self.gpu.lock().unwrap_or_else(PoisonError::into_inner).upgrade()
    }

    fn set(&self, gpu: Weak<Gpu>) {
        *self.gpu.lock().unwrap_or_else(PoisonError::into_inner) = gpu;
    }
}

/// The parts of a new scene that are slow to make, and so are made on the loading thread.
pub struct PreparedScene {
    /// The GPU that `models` and `light` were made for.
    gpu: Option<Arc<Gpu>>,
    /// The models that the renderer does not have yet.
    models: Vec<StagedModel>,
    /// The ambient light, if the world is new.
    light: Option<BakedLight>,
}

impl PreparedScene {
    pub fn new(
        gpu: Option<Arc<Gpu>>,
        running: &SceneTimeline,
        new: &SceneTimeline,
        world: WorldChange,
    ) -> Result<Self> {
        let is_new_world = world != WorldChange::None;
        let mut prepared = Self { gpu, models: Vec::new(), light: None };
        if let Some(gpu) = &prepared.gpu {
            prepared.models = stage_models(gpu, new, Some(running))?;
            if is_new_world {
                prepared.light = Some(BakedLight::new(gpu, &new.first.assets.light)?);
            }
        }
        Ok(prepared)
    }

    /// Drops all that was made for any GPU but `current`. The renderer makes it again when it is first drawn.
    fn keep_only_for(&mut self, current: Option<Arc<Gpu>>) {
        if self.gpu.as_ref().map(Arc::as_ptr) != current.as_ref().map(Arc::as_ptr) {
            *self = Self { gpu: None, models: Vec::new(), light: None };
        }
    }
}

/// A scene that has loaded, and waits for its models and its light to reach the GPU, and then for any new simulation.
pub struct UploadingScene {
    update: SceneUpdate<PreparedScene>,
    /// It is `None` until the upload is over, and if the world is not new.
    restart: Option<PendingRestart>,
}

/// A simulation that another thread is building.
struct PendingRestart {
    simulation: Pending<Simulation>,
    calibration: Option<Calibration>,
    /// How many of a take's changes had been replayed, which chose the scene that it is built from.
    changes_played: usize,
}

/// Fills staging buffers for each model of `timeline` that is not also in the `running` timeline.
fn stage_models(gpu: &Arc<Gpu>, timeline: &SceneTimeline, running: Option<&SceneTimeline>) -> Result<Vec<StagedModel>> {
    let mut known: std::collections::HashSet<_> = running.into_iter().flat_map(models).map(Arc::as_ptr).collect();
    let new = models(timeline).filter(|model| known.insert(Arc::as_ptr(model)));
    new.map(|model| StagedModel::new(gpu, model)).collect()
}

fn models(timeline: &SceneTimeline) -> impl Iterator<Item = &Arc<Model>> {
    timeline.scenes().flat_map(|scene| scene.assets.models().chain([&scene.avatar.model]))
}

impl LiveSession {
    /// Sends the scene's models to the GPU of a frame loop that is starting.
    pub fn attach_gpu(&mut self, gpu: &Arc<Gpu>, renderer: &mut Renderer) -> Result<()> {
        self.gpu.set(Arc::downgrade(gpu));
        renderer.preload(stage_models(gpu, &self.timeline, None)?);
        renderer.preload_light(BakedLight::new(gpu, &self.scene().assets.light)?);
        renderer.bake_light_in_background();
        Ok(())
    }

    /// Lets go of the GPU of a frame loop that has ended.
    pub fn detach_gpu(&mut self) {
        self.gpu.set(Weak::new());
        if let Some(uploading) = &mut self.uploading {
            uploading.update.prepared.keep_only_for(None);
        }
    }

    /// Switches to the scene that a saved file or a changed setting has produced, once it is on the GPU.
    /// Call this in every frame. It never waits for the loading, the upload or a new simulation.
    pub fn apply_changes(&mut self, renderer: &mut Renderer) {
        if self.uploading.is_none()
            && let Some(mut update) = self.live_settings.poll()
        {
            update.prepared.keep_only_for(self.gpu.get());
            renderer.preload(std::mem::take(&mut update.prepared.models));
            if let Some(light) = update.prepared.light.take() {
                renderer.preload_light(light);
            }
            self.uploading = Some(UploadingScene { update, restart: None });
        }
        let waits_for_upload = renderer.is_uploading() && renderer.last_drawn.elapsed() < LONGEST_UPLOAD_PAUSE;
        let Some(mut scene) = self.uploading.take_if(|_| !waits_for_upload) else { return };
        let changes_played = self.replay.as_ref().map_or(0, |replay| replay.changes_played());
        let before = self.scene().settings.clone();
        let mut restart = None;
        if scene.update.world == WorldChange::None {
            self.simulation.retune(scene.update.loaded.timeline.after(changes_played));
        } else {
            let pending = scene.restart.take().filter(|pending| pending.changes_played == changes_played);
            let pending = pending.unwrap_or_else(|| self.start_restart(&scene.update, changes_played));
            let Some(simulation) = pending.simulation.poll() else {
                self.uploading = Some(UploadingScene { restart: Some(pending), ..scene });
                return;
            };
            self.simulation.replace_with(simulation);
            restart = Some(Restart { calibration: pending.calibration });
        }
        self.timeline = Arc::clone(&scene.update.loaded.timeline);
        self.reopen_devices(&before);
        if let Some(replay) = &mut self.replay {
            replay.refresh();
        }
        self.note_change(restart);
    }

    /// Starts to build a simulation of the new world, at the scene that any replay has reached.
    fn start_restart(&self, update: &SceneUpdate<PreparedScene>, changes_played: usize) -> PendingRestart {
        let scene = update.loaded.timeline.after(changes_played).clone();
        let place =
            if update.world == WorldChange::Edited { self.simulation.tracking_origin() } else { scene.settings.spawn };
        let calibration = self.simulation.calibration();
        let simulation = Pending::spawn(move || Simulation::starting_at(&scene, place, calibration));
        PendingRestart { simulation, calibration, changes_played }
    }

    /// Opens the voice and the VMC stream again, if their settings are not as they were `before`.
    fn reopen_devices(&mut self, before: &SceneSettings) {
        let settings = &self.simulation.scene().settings;
        self.sound.set_volume(settings.sound.volume);
        if settings.voice != before.voice {
            let voice = Voice::live(&settings.voice, self.headset_microphone.as_deref());
            let old_voice = std::mem::replace(&mut self.voice, voice);
            // Closing a microphone waits for its device.
            Pending::spawn(move || drop(old_voice));
        }
        if settings.stream != before.stream {
            // The old socket must let go of its port first.
            self.stream = VmcStream::default();
            self.stream = VmcStream::open(&settings.stream);
            self.vmc_trackers.restore(self.stream.trackers());
        }
    }
}
