//! Morphs and skins each mesh once a frame, if its pose has changed and something sees it.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;

use super::bounds::Bounds;
use super::instance_cache::Member;
use super::mesh::GpuMesh;
use super::part::PosedPart;
use crate::gpu::{Commands, Gpu, Layout, Pipeline, Resource, shader};

/// As in both shaders.
const WORKGROUP_SIZE: usize = 128;

pub struct Deformer {
    layout: Layout,
    morph: Pipeline,
    skin: Pipeline,
}

impl Deformer {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let bindings = [vk::DescriptorType::STORAGE_BUFFER; 5];
        let layout = Layout::new(gpu, "deforming", vk::PipelineBindPoint::COMPUTE, &bindings)?;
        let morph = Pipeline::compute(gpu, &layout, shader!("morph"))?;
        Ok(Self { skin: Pipeline::compute(gpu, &layout, shader!("skin"))?, morph, layout })
    }

    /// `seen` says whether any pass will draw these bounds of this member.
    pub fn run(
        &self,
        commands: &mut Commands,
        members: &mut [Member],
        seen: impl Fn(usize, Bounds) -> bool,
    ) -> Result<()> {
        // The first barrier waits for the last frame's draws, which read the same vertices.
        commands.vertex_barrier();
        for step in [Self::morph, Self::skin] {
            for (index, Member { model, parts }) in members.iter_mut().enumerate() {
                for part in parts.iter_mut().filter(|part| part.is_stale() && seen(index, part.bounds)) {
                    step(self, commands, &model.meshes[part.mesh], part)?;
                }
            }
            commands.vertex_barrier();
        }
        Ok(())
    }

    fn morph(&self, commands: &mut Commands, mesh: &GpuMesh, part: &mut PosedPart) -> Result<()> {
        if let Some((morphed, morphs)) = part.morphed.as_mut().filter(|morphed| morphed.stale).zip(mesh.morphs.as_ref())
        {
            let weights = commands.write(morphed.inputs.iter().copied())?;
            let spans =
                [mesh.rest.all(), morphs.first_delta.all(), weights, morphed.vertices.all(), morphs.deltas.all()];
            commands.dispatch(&self.layout, &self.morph, &spans.map(Resource::Buffer), groups(mesh));
            morphed.stale = false;
        }
        Ok(())
    }

    fn skin(&self, commands: &mut Commands, mesh: &GpuMesh, part: &mut PosedPart) -> Result<()> {
        let unposed = part.unposed(mesh);
        if let Some((skinned, weights)) = part.skinned.as_mut().zip(mesh.weights.as_ref()) {
            let joints = commands.write(skinned.inputs.iter().copied())?;
            let spans = [unposed, weights.influences.all(), joints, skinned.vertices.all()];
            commands.dispatch(&self.layout, &self.skin, &spans.map(Resource::Buffer), groups(mesh));
            skinned.stale = false;
        }
        Ok(())
    }
}

fn groups(mesh: &GpuMesh) -> u32 {
    mesh.vertex_count.div_ceil(WORKGROUP_SIZE) as u32
}
