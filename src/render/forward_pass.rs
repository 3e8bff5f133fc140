//! The main pass, which draws one shot: first the scene in each mirror, and then the scene itself.
//!
//! A reflection is drawn straight into the picture, so a mirror needs no extra pass or image, and is as sharp as the
//! rest. Each reflection has a range of depths of its own, behind those of all that is drawn after it. The glass then
//! writes its true depth, which protects the reflection there, while later drawing covers whatever spilt beyond it.
//!
//! Depth is reversed, so 1 is near and 0 is far. No depth is ever cleared or moved further away during the pass, which
//! would make a GPU give up its early depth tests.

use std::ops::Range;

use anyhow::Result;
use ash::vk::CullModeFlags as Cull;
use glam::Vec3;

use super::RenderTargets;
use super::batch::Batch;
use super::bindings::bind_view;
use super::draw_list::DrawList;
use super::instance_cache::CachedInstance;
use super::lighting::{ChosenLamps, LightSet};
use super::material::ShadingProgram;
use super::mirror::Reflection;
use super::view_context::ViewContext;
use crate::gpu::{BlendMode, DepthMode, Pipeline, RenderPass};
use crate::render_scene::{Line, RenderScene};

/// The depths of the shot's own view. They start so near 0 that a headset's runtime can take them as they are.
const DIRECT_DEPTHS: Range<f32> = 1e-6..1.0;
/// Each reflection's depths end this many times above where they start. A float is as precise for small numbers as for
/// large ones, and has room for such a range for each of the most mirrors that a scene may have.
const REFLECTION_DEPTH_RATIO: f32 = 64.0;
/// A depth that is in front of the scene, but still behind the lens mask.
const ON_TOP_DEPTH: f32 = 0.999;
/// `lines.wgsl` expands each line into two triangles.
const VERTICES_PER_LINE: usize = 6;

/// An open render pass, and the scene to draw in it.
pub struct ForwardPass<'pass, 'frame> {
    /// The pass must already have the light's resources bound.
    pub pass: RenderPass<'pass, 'frame>,
    pub targets: &'pass RenderTargets,
    pub scene: &'pass RenderScene,
    /// The renderer's state for each of the scene's instances.
    pub cached: &'pass [CachedInstance],
    pub lamps: &'pass ChosenLamps,
}

impl ForwardPass<'_, '_> {
    /// Draws the shot and ends the pass.
    ///
    /// `direct` is the shot's own view, and `reflections` are its views through mirrors, from nearest to furthest.
    /// `hidden_area` holds the triangles that the headset's lenses hide, in the form that [`super::Shot`] describes.
    pub fn draw(
        mut self,
        draw_list: &mut DrawList,
        direct: &ViewContext,
        reflections: &[Reflection],
        hidden_area: &[Vec3],
    ) -> Result<()> {
        let targets = self.targets;
        if let Some(color) = direct.cutout_background {
            self.pass.clear_color(direct.scissor, color);
        }
        self.look_from(direct, DIRECT_DEPTHS)?;
        self.draw_depth_only(&targets.hidden_area, hidden_area, Cull::NONE)?;

        for (index, reflection) in reflections.iter().enumerate() {
            let nearest = DIRECT_DEPTHS.start / REFLECTION_DEPTH_RATIO.powi((reflections.len() - 1 - index) as i32);
            self.look_from(&reflection.view, nearest / REFLECTION_DEPTH_RATIO..nearest)?;
            // Reflections are not recursive: no mirror's glass is drawn inside a reflection.
            self.draw_scene(draw_list, &reflection.view)?;
            self.look_from(direct, DIRECT_DEPTHS)?;
            self.draw_depth_only(&targets.mirror_glass, &reflection.glass, Cull::BACK)?;
        }

        self.draw_scene(draw_list, direct)?;
        if direct.uniform.vignette > 0.0 {
            self.draw_fullscreen(&targets.vignette, DepthMode::TestAt(ON_TOP_DEPTH));
        }
        Ok(())
    }

    fn look_from(&mut self, view: &ViewContext, depths: Range<f32>) -> Result<()> {
        self.pass.set_depth_range(depths);
        bind_view(&mut self.pass, view)
    }

    /// Draws the scene from `view`, which must be bound. The order is solid (opaque or masked) surfaces, the sky, the
    /// guide lines (which the scene can hide), blended surfaces, and then the overlay lines (which go on top).
    fn draw_scene(&mut self, draw_list: &mut DrawList, view: &ViewContext) -> Result<()> {
        let Self { targets, scene, cached, .. } = *self;
        let mut batches = draw_list.sorted(view, &scene.instances, cached).peekable();
        self.pass.set_counting(true);
        while let Some(solid) = batches.next_if(|batch| batch.material().blend_mode != BlendMode::Blended) {
            self.draw_batch(&solid, view)?;
        }
        if !view.is_cutout() {
            self.draw_fullscreen(&targets.sky, DepthMode::Test);
            self.draw_lines(&scene.guides, DepthMode::TestAndWrite)?;
        }
        for blended in batches {
            self.draw_batch(&blended, view)?;
        }
        self.pass.set_counting(false);
        self.draw_lines(&scene.overlays, DepthMode::TestAt(ON_TOP_DEPTH))
    }

    /// Draws one batch with its material, and then its outline if it has one.
    fn draw_batch(&mut self, batch: &Batch, view: &ViewContext) -> Result<()> {
        let material = batch.material();
        // A mirrored part that is seen in a mirror has its original winding.
        let mirrored = batch.is_mirrored() != view.mirrored;
        batch.bind_geometry(&mut self.pass)?;
        let lamp_bits = self.lamps.reaching(batch.bounds());
        let lights = LightSet::covering(&self.scene.light, lamp_bits);
        batch.bind_material(&mut self.pass, material.textures.len(), lamp_bits)?;
        let mut draw = |program, cull| {
            let pipeline = self.targets.mesh_pipeline(program, material.blend_mode, lights);
            self.pass.set_state(pipeline, material.depth_mode, cull, mirrored);
            batch.draw(&mut self.pass);
        };
        if !material.double_sided {
            draw(material.program, Cull::BACK);
        } else if material.blend_mode == BlendMode::Blended {
            // Back faces go first, so that the near side of a transparent shape is blended over its far side.
            draw(material.program, Cull::FRONT);
            draw(material.program, Cull::BACK);
        } else {
            draw(material.program, Cull::NONE);
        }
        if material.max_outline_metres > 0.0 {
            // The outline is an inverted hull: the back faces of an inflated copy of the mesh.
            draw(ShadingProgram::Outline, Cull::FRONT);
        }
        Ok(())
    }

    /// Draws a list of triangles, three `corners` to each, with a pipeline from `masks.wgsl`, which writes no colour.
    fn draw_depth_only(&mut self, pipeline: &Pipeline, corners: &[Vec3], cull: Cull) -> Result<()> {
        if !corners.is_empty() {
            let vertices = self.pass.write(corners.iter().copied())?;
            self.pass.set_state(pipeline, DepthMode::TestAndWrite, cull, false);
            self.pass.bind_vertex_buffers([vertices]);
            self.pass.draw(corners.len(), 1);
        }
        Ok(())
    }

    fn draw_lines(&mut self, lines: &[Line], depth_mode: DepthMode) -> Result<()> {
        if !lines.is_empty() {
            let instances = self.pass.write(lines.iter().map(|line| [line.from, line.to, line.color]))?;
            self.pass.set_state(&self.targets.lines, depth_mode, Cull::NONE, false);
            self.pass.bind_vertex_buffers([instances]);
            self.pass.draw(VERTICES_PER_LINE, lines.len());
        }
        Ok(())
    }

    /// Draws one triangle that covers the whole picture, with a pipeline from `sky.wgsl`.
    fn draw_fullscreen(&mut self, pipeline: &Pipeline, depth_mode: DepthMode) {
        self.pass.set_state(pipeline, depth_mode, Cull::NONE, false);
        self.pass.draw(3, 1);
    }
}
