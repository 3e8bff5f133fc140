//! Applies morph targets and then skinning in compute shaders, once a frame, for all the later passes to share.
//!
//! A part is deformed only if its pose has changed and some view can see it.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;

use super::culling::Aabb;
use super::instance_cache::CachedInstance;
use super::mesh::GpuMesh;
use super::posed_part::PosedPart;
use crate::gpu::{CommandRecorder, Gpu, Pipeline, PipelineLayout, Resource, shader};

/// The number of vertices that one workgroup deforms. This must match `morph.wgsl` and `skin.wgsl`.
const WORKGROUP_SIZE: usize = 128;

/// The two compute pipelines that deform meshes.
pub struct Deformer {
    layout: PipelineLayout,
    morph_pipeline: Pipeline,
    skin_pipeline: Pipeline,
}

impl Deformer {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        // Morphing uses all five buffers, and skinning uses the first four.
        let bindings = [vk::DescriptorType::STORAGE_BUFFER; 5];
        let layout = PipelineLayout::new(gpu, "deforming", vk::PipelineBindPoint::COMPUTE, &bindings)?;
        let morph_pipeline = Pipeline::compute(gpu, &layout, shader!("morph"))?;
        let skin_pipeline = Pipeline::compute(gpu, &layout, shader!("skin"))?;
        Ok(Self { layout, morph_pipeline, skin_pipeline })
    }

    /// Records the deformation of every part that is out of date and visible.
    ///
    /// `is_visible` is given an instance's index and the world-space bounds of one of its parts, and says whether any
    /// pass of this frame might draw that part.
    pub fn run(
        &self,
        commands: &mut CommandRecorder,
        instances: &mut [CachedInstance],
        is_visible: impl Fn(usize, Aabb) -> bool,
    ) -> Result<()> {
        // This barrier waits for the previous frame's draws, which read the vertices that are about to be overwritten.
        commands.vertex_barrier();
        // Every part is morphed before any is skinned, so one barrier follows all the morphing and one follows all the
        // skinning.
        for deform in [Self::morph, Self::skin] {
            for (index, CachedInstance { model, parts }) in instances.iter_mut().enumerate() {
                for part in parts {
                    if part.is_stale() && is_visible(index, part.bounds) {
                        deform(self, commands, &model.meshes[part.mesh], part)?;
                    }
                }
            }
            commands.vertex_barrier();
        }
        Ok(())
    }

    /// Morphs `part`, if its mesh has morph targets and their weights have changed.
    fn morph(&self, commands: &mut CommandRecorder, mesh: &GpuMesh, part: &mut PosedPart) -> Result<()> {
        if let Some(morphs) = &mesh.morphs
            && let Some(morphed) = &mut part.morphed
            && morphed.stale
        {
            let weights = commands.write(morphed.inputs.iter().copied())?;
            // The order is that of the bindings in `morph.wgsl`. `first_delta` says where each vertex's `deltas` start.
            let buffers = [
                mesh.rest_vertices.whole(),
                morphs.first_delta.whole(),
                weights,
                morphed.vertices.slice(),
                morphs.deltas.whole(),
            ];
            commands.dispatch(
                &self.layout,
                &self.morph_pipeline,
                &buffers.map(Resource::Buffer),
                workgroup_count(mesh),
            );
            morphed.stale = false;
        }
        Ok(())
    }

    /// Skins `part`, if it has a skin. The part is stale, and either new joints or new morphs need a new skinning, so
    /// there is no flag to check.
    fn skin(&self, commands: &mut CommandRecorder, mesh: &GpuMesh, part: &mut PosedPart) -> Result<()> {
        let unskinned = part.unskinned_vertices(mesh);
        if let Some(skin_weights) = &mesh.skin_weights
            && let Some(skinned) = &mut part.skinned
        {
            let palette = commands.write(skinned.inputs.iter().copied())?;
            // The order is that of the bindings in `skin.wgsl`.
            let buffers = [unskinned, skin_weights.influences.whole(), palette, skinned.vertices.slice()];
            commands.dispatch(&self.layout, &self.skin_pipeline, &buffers.map(Resource::Buffer), workgroup_count(mesh));
            skinned.stale = false;
        }
        Ok(())
    }
}

fn workgroup_count(mesh: &GpuMesh) -> u32 {
    mesh.vertex_count.div_ceil(WORKGROUP_SIZE) as u32
}
