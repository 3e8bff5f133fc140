//! The GPU's side of each instance in the content, kept from frame to frame.

use std::sync::Arc;

use anyhow::Result;

use super::model::{GpuModel, StagedModel};
use super::part::PosedPart;
use crate::content::Instance;
use crate::gpu::Commands;
use crate::import::Model;

pub struct Member {
    pub model: Arc<GpuModel>,
    /// One for each of the model's parts.
    pub parts: Vec<PosedPart>,
}

#[derive(Default)]
pub struct Cast {
    /// One for each instance, in the same order.
    pub members: Vec<Member>,
    models: Vec<Arc<GpuModel>>,
    /// Made ahead of the next frame, which takes those that it shows.
    pub staged: Vec<StagedModel>,
}

impl Cast {
    /// Uploads the models that are new, poses every part, and lets go of the models that have left.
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
        self.models.retain(|model| Arc::strong_count(model) > 1);
        self.staged.clear();
        Ok(())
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
