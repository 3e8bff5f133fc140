//! Loads scenes and avatars on another thread, so that neither a save nor a slider holds up a frame.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::Result;

use super::reloader::Revision;
use super::{Reloader, Setup, WorldChange};
use crate::gpu::Gpu;
use crate::import::Model;
use crate::render::{EnvironmentMap, StagedModel};
use crate::scene::Scene;
use crate::simulation::Simulation;

/// A save is taken up after one to two of these.
const LOOK_EVERY: Duration = Duration::from_millis(120);

/// A scene, with all that is slow to make from it.
pub struct Change {
    pub scene: Scene,
    pub world: WorldChange,
    /// Unless the world is the same.
    pub simulation: Option<Simulation>,
    pub models: Vec<StagedModel>,
    pub surroundings: Option<EnvironmentMap>,
}

pub struct Answer {
    /// How many requests had been read.
    pub requests: u64,
    /// What they came to.
    pub setup: Setup,
    /// There can be both, when a change applies in spite of a mistake in the file.
    pub change: Option<Change>,
    pub error: Option<anyhow::Error>,
}

pub struct Loader {
    requests: Option<Sender<Setup>>,
    answers: Receiver<Answer>,
    thread: Option<JoinHandle<()>>,
}

impl Loader {
    pub fn new(gpu: &Arc<Gpu>, reloader: Reloader) -> Result<Self> {
        let ((requests, asked), (answer, answers), gpu) = (channel(), channel(), gpu.clone());
        let thread = std::thread::Builder::new().name("loader".into()).stack_size(8 << 20);
        let thread = thread.spawn(move || serve(&gpu, reloader, &asked, &answer))?;
        Ok(Self { requests: Some(requests), answers, thread: Some(thread) })
    }

    /// Of several that wait, only the last is loaded.
    pub fn request(&self, setup: Setup) {
        if let Some(requests) = &self.requests {
            let _ = requests.send(setup);
        }
    }

    /// Never waits. A saved file brings an answer unasked.
    pub fn poll(&self) -> Option<Answer> {
        self.answers.try_recv().ok()
    }
}

impl Drop for Loader {
    /// The loading thread must not be the last to hold the GPU, and outlive the runtime that made it.
    fn drop(&mut self) {
        self.requests = None;
        drop(self.thread.take().map(JoinHandle::join));
    }
}

fn serve(gpu: &Arc<Gpu>, mut reloader: Reloader, asked: &Receiver<Setup>, answer: &Sender<Answer>) {
    let mut requests = 0;
    loop {
        match asked.recv_timeout(LOOK_EVERY) {
            Ok(first) => {
                for setup in [first].into_iter().chain(asked.try_iter()) {
                    (reloader.setup, requests) = (setup, requests + 1);
                }
            }
            Err(RecvTimeoutError::Timeout) if reloader.is_stale() => {}
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => return,
        }
        let before = reloader.scene().clone();
        let (revision, mut error) = match reloader.reload() {
            Ok(revision) => (Some(revision), None),
            Err(error) => (reloader.fall_back(), Some(error)),
        };
        let change =
            revision.and_then(|revision| prepare(gpu, &before, revision).map_err(|failure| error = Some(failure)).ok());
        let _ = answer.send(Answer { requests, setup: reloader.setup.clone(), change, error });
    }
}

fn prepare(gpu: &Arc<Gpu>, before: &Scene, Revision { scene, world }: Revision) -> Result<Change> {
    let rebuilt = world != WorldChange::None;
    let surroundings = rebuilt.then(|| EnvironmentMap::new(gpu, scene.light.environment.as_ref())).transpose()?;
    let models = stage(gpu, &scene, Some(before))?;
    Ok(Change { simulation: rebuilt.then(|| Simulation::new(&scene)), scene, world, models, surroundings })
}

/// The models of `scene` that the renderer does not have from the one `before`.
pub fn stage(gpu: &Arc<Gpu>, scene: &Scene, before: Option<&Scene>) -> Result<Vec<StagedModel>> {
    let (mut known, mut staged): (Vec<_>, _) = (before.into_iter().flat_map(models).collect(), Vec::new());
    for model in models(scene) {
        if !known.iter().any(|known| Arc::ptr_eq(known, model)) {
            staged.push(StagedModel::new(gpu, model)?);
            known.push(model);
        }
    }
    Ok(staged)
}

fn models(scene: &Scene) -> impl Iterator<Item = &Arc<Model>> {
    let roles = scene.roles.iter().chain(scene.drops.iter().flat_map(|drops| &drops.roles));
    let objects = scene.objects.iter().map(|object| &object.model);
    [&scene.floor, &scene.avatar.model].into_iter().chain(objects).chain(roles.map(|role| &role.avatar.model))
}
