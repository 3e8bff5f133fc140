//! The ambient light, which is slow to bake, and when it is baked again.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::environment::EnvironmentMap;
use super::probes::ProbeVolume;
use crate::gpu::{CommandRecorder, Gpu, Upload};
use crate::io::{Pending, Worker};
use crate::render_scene::Light;

/// The ambient light of one scene, which is slow to work out.
pub struct BakedLight {
    /// What the light was baked from.
    pub(super) source: Light,
    pub(super) environment: EnvironmentMap,
    pub(super) probes: ProbeVolume,
    /// The copies that fill the images, which must all be recorded before the light is used.
    upload: Upload,
}

impl BakedLight {
    /// Filters the environment and bakes the probes. Any thread may do this.
    pub fn new(gpu: &Arc<Gpu>, light: &Light) -> Result<Self> {
        let mut upload = Upload::new(gpu);
        Ok(Self {
            source: light.clone(),
            environment: EnvironmentMap::new(&mut upload, light.environment.as_ref())?,
            probes: ProbeVolume::bake(&mut upload, light)?,
            upload,
        })
    }

    /// Whether this was baked from the panorama and the scenery of `light`, which are compared by address.
    fn is_made_from(&self, light: &Light) -> bool {
        let addresses =
            |light: &Light| (light.environment.as_ref().map(Arc::as_ptr), light.scenery.as_ref().map(Arc::as_ptr));
        addresses(&self.source) == addresses(light)
    }
}

/// Keeps the baked light in step with the scene that is drawn.
#[derive(Default)]
pub struct AmbientLight {
    current: Option<BakedLight>,
    /// A light that is being uploaded. It takes over once that is done and its scene is drawn.
    next: Option<BakedLight>,
    /// The bake that `baker` is working on.
    pending: Option<Pending<Result<BakedLight>>>,
    /// The thread that bakes in a live run. Dropping it waits for the bake, whose hold on the Vulkan device must not
    /// outlive the OpenXR runtime. If it is `None`, a frame waits for its own light.
    baker: Option<Worker>,
}

impl AmbientLight {
    pub fn bake_in_background(&mut self) {
        self.baker.get_or_insert_default();
    }

    pub fn preload(&mut self, baked: BakedLight) {
        self.next = Some(baked);
    }

    pub fn is_uploading(&self) -> bool {
        self.next.as_ref().is_some_and(|next| !next.upload.is_done())
    }

    /// Moves towards having `light` ready. A frame that need not wait for it uploads no more than `budget_bytes`.
    pub fn update(&mut self, commands: &mut CommandRecorder, light: &Light, budget_bytes: u64) -> Result<()> {
        if let Some(finished) = self.pending.as_ref().and_then(Pending::poll) {
            self.pending = None;
            let finished = finished?;
            // If the scene has moved on meanwhile, `next` may hold a preloaded light that is of more use.
            if finished.is_made_from(light) {
                self.next = Some(finished);
            }
        }
        // The first frame has no older light to draw with, so it must wait too.
        let baker = self.baker.as_ref().filter(|_| self.current.is_some());
        let is_baked = [&self.current, &self.next].into_iter().flatten().any(|baked| baked.is_made_from(light));
        if !is_baked && self.pending.is_none() {
            let gpu = Arc::clone(commands.gpu());
            let light = light.clone();
            let bake = move || BakedLight::new(&gpu, &light);
            match baker {
                Some(baker) => self.pending = Some(baker.run(bake)),
                None => self.next = Some(bake()?),
            }
        }
        if let Some(next) = self.next.as_mut().filter(|next| !next.upload.is_done()) {
            next.upload.record_within_budget(commands, if baker.is_some() { budget_bytes } else { u64::MAX });
        }
        if let Some(ready) = self.next.take_if(|next| next.upload.is_done() && next.is_made_from(light)) {
            self.current = Some(ready);
        }
        Ok(())
    }

    /// The light of the latest frame.
    pub fn current(&self) -> Result<&BakedLight> {
        self.current.as_ref().context("no frame has been drawn")
    }
}
