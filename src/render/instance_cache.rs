//! Keeps the GPU's copy of each model, and the deformed vertices of each instance, from one frame to the next.

use std::sync::Arc;

use anyhow::Result;

use super::model::{GpuModel, StagedModel};
use super::posed_part::PosedPart;
use crate::gpu::CommandRecorder;
use crate::import::Model;
use crate::render_scene::Instance;

/// The bytes of preloaded models that one frame uploads. Copying this much takes a third of a millisecond over PCIe 3.
const PRELOAD_BYTES_PER_FRAME: u64 = 4 << 20;

/// The renderer's state for one [`Instance`] of the scene.
pub struct CachedInstance {
    pub model: Arc<GpuModel>,
    /// An entry for each of the model's parts, in the same order.
    pub parts: Vec<PosedPart>,
}

#[derive(Default)]
pub struct InstanceCache {
    /// An entry for each of the scene's instances, in the same order.
    pub instances: Vec<CachedInstance>,
    /// The models that have been drawn, and so are wholly on the GPU.
    resident: Vec<Arc<GpuModel>>,
    /// The models that were handed to [`Self::preload`] ahead of need, and have not been drawn yet. Each frame uploads
    /// a little more of their data.
    preloaded: Vec<StagedModel>,
}

impl InstanceCache {
    /// Brings the cache up to date with the scene's `instances`: uploads new models, poses every part, frees unused
    /// models, and continues preloading. Returns how many bytes are left of the frame's budget for preloading.
    pub fn update(&mut self, commands: &mut CommandRecorder, instances: &[Instance]) -> Result<u64> {
        self.instances.truncate(instances.len());
        let is_cached = |(cached, instance): (&CachedInstance, &Instance)| cached.model.is_made_from(&instance.model);
        if self.instances.len() < instances.len() || !self.instances.iter().zip(instances).all(is_cached) {
            self.create_instances(commands, instances)?;
        }
        for (CachedInstance { model, parts }, instance) in self.instances.iter_mut().zip(instances) {
            for (part_index, part) in parts.iter_mut().enumerate() {
                part.update_pose(&model.meshes[part.mesh], instance, part_index);
            }
        }

        // If a `GpuModel` holds the only reference to its source, no scene can ever show that model again.
        let still_wanted = |model: &GpuModel| Arc::strong_count(&model.source) > 1;
        self.resident.retain(|model| still_wanted(model));
        self.preloaded.retain(|staged| still_wanted(&staged.model));

        let mut budget_bytes = PRELOAD_BYTES_PER_FRAME;
        for staged in self.preloaded.iter_mut().filter(|staged| !staged.upload.is_done()) {
            let copied_bytes = staged.upload.record_within_budget(commands, budget_bytes);
            budget_bytes = budget_bytes.saturating_sub(copied_bytes);
        }
        Ok(budget_bytes)
    }

    /// Queues a model to be uploaded over the coming frames, unless the cache has that model already.
    pub fn preload(&mut self, new: StagedModel) {
        let source = &new.model.source;
        let is_resident = self.resident.iter().any(|model| model.is_made_from(source));
        let is_preloaded = self.preloaded.iter().any(|staged| staged.model.is_made_from(source));
        if !is_resident && !is_preloaded {
            self.preloaded.push(new);
        }
    }

    /// Whether any preloaded model has data left to upload.
    pub fn is_uploading(&self) -> bool {
        self.preloaded.iter().any(|staged| !staged.upload.is_done())
    }

    /// Makes an entry for each of `instances`. All the instances of a model are made together, so that they share their
    /// buffers, and are made again only if the model has gained one.
    fn create_instances(&mut self, commands: &mut CommandRecorder, instances: &[Instance]) -> Result<()> {
        let mut entries: Vec<Option<CachedInstance>> = self.instances.drain(..).map(Some).collect();
        entries.resize_with(instances.len(), || None);
        for (index, Instance { model: source, .. }) in instances.iter().enumerate() {
            if entries[index].as_ref().is_some_and(|cached| cached.model.is_made_from(source)) {
                continue;
            }
            let model = self.make_resident(commands, source)?;
            let users: Vec<usize> =
                (0..instances.len()).filter(|&user| Arc::ptr_eq(&instances[user].model, source)).collect();
            let mut created: Vec<_> =
                users.iter().map(|_| CachedInstance { model: Arc::clone(&model), parts: Vec::new() }).collect();
            for part_index in 0..source.parts.len() {
                let parts = PosedPart::for_instances(commands.gpu(), &model, part_index, users.len())?;
                for (cached, part) in created.iter_mut().zip(parts) {
                    cached.parts.push(part);
                }
            }
            for (user, cached) in users.into_iter().zip(created) {
                entries[user] = Some(cached);
            }
        }
        self.instances = entries.into_iter().flatten().collect();
        Ok(())
    }

    /// Returns the GPU's copy of `source`, after recording the upload of whatever is not on the GPU yet.
    fn make_resident(&mut self, commands: &mut CommandRecorder, source: &Arc<Model>) -> Result<Arc<GpuModel>> {
        if let Some(model) = self.resident.iter().find(|model| model.is_made_from(source)) {
            return Ok(model.clone());
        }
        let preloaded_index = self.preloaded.iter().position(|staged| staged.model.is_made_from(source));
        let StagedModel { model, upload } = match preloaded_index {
            Some(index) => self.preloaded.swap_remove(index),
            None => StagedModel::new(commands.gpu(), source)?,
        };
        upload.record(commands);
        let model = Arc::new(model);
        self.resident.push(model.clone());
        Ok(model)
    }
}
