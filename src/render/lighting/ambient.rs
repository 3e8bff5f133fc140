//! The ambient light, which is slow to bake, and when it is baked again.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::environment::EnvironmentMap;
use super::probes::ProbeVolume;
use crate::gpu::{CommandRecorder, Gpu, Upload};
use crate::io::Pending;
use crate::render_scene::Light;

/// The ambient light of one scene, which is slow to work out.
pub struct BakedLight {
    /// What the light was baked from.
    source: Light,
    pub(super) environment: EnvironmentMap,
    pub(super) probes: ProbeVolume,
    /// The copies that fill the images. The first frame to use them takes and records these.
    upload: Option<Upload>,
}

impl BakedLight {
    /// Filters the environment and bakes the probes. Any thread may do this.
    pub fn new(gpu: &Arc<Gpu>, light: &Light) -> Result<Self> {
        let mut upload = Upload::new(gpu);
        Ok(Self {
            source: light.clone(),
            environment: EnvironmentMap::new(&mut upload, light.environment.as_ref())?,
            probes: ProbeVolume::bake(&mut upload, light)?,
            upload: Some(upload),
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
    baked: Option<BakedLight>,
    /// Whether a light has ever been preloaded, which shows that frames must not wait for a bake.
    is_live: bool,
    /// The bake that another thread is working on.
    pending: Option<Pending<Result<BakedLight>>>,
}

impl AmbientLight {
    pub fn preload(&mut self, baked: BakedLight) {
        *self = Self { baked: Some(baked), is_live: true, pending: None };
    }

    /// Returns the light to draw with, and bakes `light` if it is new. A live run keeps its old light until another
    /// thread has done that, and any other waits.
    pub fn update(&mut self, commands: &mut CommandRecorder, light: &Light) -> Result<&BakedLight> {
        if let Some(finished) = self.pending.as_ref().and_then(Pending::poll) {
            self.pending = None;
            let finished = finished?;
            // A replay may have moved on to another scene in the meantime.
            if finished.is_made_from(light) {
                self.baked = Some(finished);
            }
        }
        let is_stale = !self.baked.as_ref().is_some_and(|baked| baked.is_made_from(light));
        if is_stale && !self.is_live {
            self.baked = Some(BakedLight::new(commands.gpu(), light)?);
        } else if is_stale && self.pending.is_none() {
            let gpu = Arc::clone(commands.gpu());
            let light = light.clone();
            self.pending = Some(Pending::spawn(move || BakedLight::new(&gpu, &light)));
        }
        if let Some(upload) = self.baked.as_mut().and_then(|baked| baked.upload.take()) {
            upload.record(commands);
        }
        self.current()
    }

    /// The light of the latest frame.
    pub fn current(&self) -> Result<&BakedLight> {
        self.baked.as_ref().context("no frame has been drawn")
    }
}
