//! The GPU's side of each instance in the content, kept from frame to frame.

use std::sync::Arc;

use anyhow::Result;

use super::model::{GpuModel, StagedModel};
use super::part::PosedPart;
use crate::gpu::Commands;
use crate::import::Model;
use crate::render_scene::Instance;

/// A third of a millisecond, over PCIe 3.
const BYTES_A_FRAME: u64 = 4 << 20;

pub struct Member {
    pub model: Arc<GpuModel>,
    /// One for each of the model's parts.
    pub parts: Vec<PosedPart>,
}

#[derive(Default)]
pub struct InstanceCache {
    /// One for each instance, in the same order.
    pub members: Vec<Member>,
    models: Vec<Arc<GpuModel>>,
    /// Made ahead, and uploaded a little in each frame until one shows them.
    staged: Vec<StagedModel>,
}

impl InstanceCache {
    /// Uploads the models that are new, poses every part, and lets go of the models that no scene has any more.
    pub fn follow(&mut self, commands: &mut Commands, instances: &[Instance]) -> Result<()> {
        for (index, instance) in instances.iter().enumerate() {
            if !self.members.get(index).is_some_and(|member| member.model.is(&instance.model)) {
                let model = self.resident(commands, &instance.model)?;
                let parts = (0..instance.model.parts.len()).map(|part| PosedPart::new(commands.gpu(), &model, part));
                let member = Member { parts: parts.collect::<Result<_>>()?, model };
                match self.members.get_mut(index) {
                    Some(old) => *old = member,
                    None => self.members.push(member),
                }
            }
            let Member { model, parts } = &mut self.members[index];
            for (at, part) in parts.iter_mut().enumerate() {
                part.pose(&model.meshes[part.mesh], instance, at);
            }
        }
        self.members.truncate(instances.len());
        self.models.retain(|model| Arc::strong_count(&model.source) > 1);
        self.staged.retain(|staged| Arc::strong_count(&staged.model.source) > 1);
        let mut budget = BYTES_A_FRAME;
        for staged in self.staged.iter_mut().filter(|staged| !staged.upload.is_done()) {
            budget = budget.saturating_sub(staged.upload.record_part(commands, budget));
        }
        Ok(())
    }

    pub fn expect(&mut self, new: StagedModel) {
        let mut known = self.models.iter().map(Arc::as_ref).chain(self.staged.iter().map(|staged| &staged.model));
        if !known.any(|model| model.is(&new.model.source)) {
            self.staged.push(new);
        }
    }

    pub fn is_uploading(&self) -> bool {
        self.staged.iter().any(|staged| !staged.upload.is_done())
    }

    fn resident(&mut self, commands: &mut Commands, source: &Arc<Model>) -> Result<Arc<GpuModel>> {
        if let Some(known) = self.models.iter().find(|model| model.is(source)) {
            return Ok(known.clone());
        }
        let StagedModel { model, upload } = match self.staged.iter().position(|staged| staged.model.is(source)) {
            Some(ready) => self.staged.swap_remove(ready),
            None => StagedModel::new(commands.gpu(), source)?,
        };
        upload.record(commands);
        let model = Arc::new(model);
        self.models.push(model.clone());
        Ok(model)
    }
}
