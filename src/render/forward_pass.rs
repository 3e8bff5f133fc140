//! The main pass, which draws one shot: first the scene in each mirror, and then the scene itself.
//!
//! A reflection is drawn straight into the picture, with the depth buffer acting as a stencil for the glass. So a
//! mirror needs no extra pass or image, and is as sharp as the rest of the picture. Depth is reversed: 1 is near and 0
//! is far.

use anyhow::Result;
use ash::vk::CullModeFlags as Cull;
use glam::Vec3;

use super::RenderTargets;
use super::bindings::bind_view;
use super::draw_list::{DrawItem, DrawList};
use super::instance_cache::CachedInstance;
use super::material::ShadingProgram;
use super::mirror::Reflection;
use super::view_context::ViewContext;
use crate::gpu::{BlendMode, DepthMode, Pipeline, Rect, RenderPass};
use crate::render_scene::{Line, RenderScene};

/// The far plane. Anything passes the depth test where this has been written.
const FAR_DEPTH: f32 = 0.0;
/// The near plane. Nothing in the scene passes the depth test where this has been written.
const BLOCKED_DEPTH: f32 = 1.0;
/// A depth that is in front of the scene, but still fails the test against [`BLOCKED_DEPTH`].
const ON_TOP_DEPTH: f32 = 0.999;

/// The most triangles that a primitive may have for `draw_solid_item` to split its drawing around a mirror. A split
/// primitive is drawn once in a rectangle inside the glass and once on each of that rectangle's four sides.
const MAX_TRIANGLES_TO_SPLIT: usize = 200;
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
}

impl ForwardPass<'_, '_> {
    /// Draws the shot and ends the pass.
    ///
    /// `direct` is the shot's own view, and `reflections` are its views through mirrors, from furthest to nearest.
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
        for reflection in reflections {
            self.draw_reflection(draw_list, direct, reflection)?;
        }

        bind_view(&mut self.pass, direct)?;
        // Writing the true depth of the glass keeps the reflection from being overdrawn by what is behind the mirror.
        for reflection in reflections {
            self.draw_depth_only(&targets.mirror_glass, &reflection.glass, DepthMode::TestAndWrite, Cull::BACK)?;
        }
        self.draw_depth_only(&targets.hidden_area, hidden_area, DepthMode::Overwrite(BLOCKED_DEPTH), Cull::NONE)?;
        self.draw_scene(draw_list, direct, reflections.last())?;
        if direct.uniform.vignette > 0.0 {
            self.draw_fullscreen(&targets.vignette, DepthMode::TestAt(ON_TOP_DEPTH));
        }
        Ok(())
    }

    /// Draws the reflected scene on the pixels of one mirror's glass, and leaves the depth buffer clear.
    fn draw_reflection(
        &mut self,
        draw_list: &mut DrawList,
        direct: &ViewContext,
        reflection: &Reflection,
    ) -> Result<()> {
        let targets = self.targets;
        // Block the rectangle that bounds the mirror, and then unblock the glass within it. `covered_rect` is a smaller
        // rectangle of the screen that lies wholly inside the glass, so it needs neither step.
        bind_view(&mut self.pass, direct)?;
        for rect in reflection.view.scissor.excluding(reflection.covered_rect) {
            self.pass.clear_depth(rect, BLOCKED_DEPTH);
            self.pass.set_scissor(rect);
            self.draw_depth_only(
                &targets.mirror_glass,
                &reflection.glass,
                DepthMode::Overwrite(FAR_DEPTH),
                Cull::BACK,
            )?;
        }
        bind_view(&mut self.pass, &reflection.view)?;
        // Reflections are not recursive: no mirror's glass is drawn inside a reflection.
        self.draw_scene(draw_list, &reflection.view, None)?;
        self.pass.clear_depth(reflection.view.scissor, FAR_DEPTH);
        Ok(())
    }

    /// Draws the scene from `view`, which must be bound. The order is solid (opaque or masked) surfaces, the sky, the
    /// guide lines (which the scene can hide), blended surfaces, and then the overlay lines (which go on top).
    ///
    /// `nearest_mirror` only saves time. The depth test would hide whatever is behind the glass, but lavapipe, Mesa's
    /// software rasteriser, pays nearly as much for a hidden pixel as for a visible one. So in the mirror's
    /// `covered_rect`, the sky is skipped, and simple shapes such as floors and walls are clipped at the mirror's plane.
    fn draw_scene(
        &mut self,
        draw_list: &mut DrawList,
        view: &ViewContext,
        nearest_mirror: Option<&Reflection>,
    ) -> Result<()> {
        let Self { targets, scene, cached, .. } = *self;
        let mut items = draw_list.sorted(view, &scene.instances, cached).peekable();
        while let Some(solid) = items.next_if(|item| item.material().blend_mode != BlendMode::Blended) {
            self.draw_solid_item(&solid, view, nearest_mirror)?;
        }
        if !view.is_cutout() {
            let covered_rect = nearest_mirror.and_then(|mirror| mirror.covered_rect);
            self.draw_outside(covered_rect, view, |this| this.draw_fullscreen(&targets.sky, DepthMode::Test));
            self.draw_lines(&scene.guides, DepthMode::TestAndWrite)?;
        }
        for blended in items {
            self.draw_item(&blended, view);
        }
        self.draw_lines(&scene.overlays, DepthMode::TestAt(ON_TOP_DEPTH))
    }

    /// Draws an opaque or masked item. If the item is a simple shape that extends behind `nearest_mirror`, the drawing
    /// is split: the item is clipped in the mirror's `covered_rect`, and drawn whole outside that rectangle.
    fn draw_solid_item(
        &mut self,
        item: &DrawItem,
        view: &ViewContext,
        nearest_mirror: Option<&Reflection>,
    ) -> Result<()> {
        if let Some(mirror) = nearest_mirror
            && let Some(covered_rect) = mirror.covered_rect
            && item.triangle_count() <= MAX_TRIANGLES_TO_SPLIT
            && item.part.bounds.reaches_positive_side(-mirror.plane())
        {
            let mut clipped_view = *view;
            clipped_view.scissor = covered_rect;
            clipped_view.uniform.clip_plane = mirror.plane();
            bind_view(&mut self.pass, &clipped_view)?;
            self.draw_item(item, view);
            bind_view(&mut self.pass, view)?;
            self.draw_outside(Some(covered_rect), view, |this| this.draw_item(item, view));
        } else {
            self.draw_item(item, view);
        }
        Ok(())
    }

    /// Calls `draw` with the scissor set to each piece of the view that lies outside `hole`, then restores the scissor.
    fn draw_outside(&mut self, hole: Option<Rect>, view: &ViewContext, mut draw: impl FnMut(&mut Self)) {
        for rect in view.scissor.excluding(hole) {
            self.pass.set_scissor(rect);
            draw(self);
        }
        self.pass.set_scissor(view.scissor);
    }

    /// Draws one primitive with its material, and then its outline if it has one.
    fn draw_item(&mut self, item: &DrawItem, view: &ViewContext) {
        let material = item.material();
        // A mirrored part that is seen in a mirror has its original winding.
        let mirrored = item.part.mirrored != view.mirrored;
        item.bind(&mut self.pass);
        let mut draw = |program, cull| {
            let pipeline = self.targets.mesh_pipeline(program, material.blend_mode);
            self.pass.set_state(pipeline, material.depth_mode, cull, mirrored);
            item.draw(&mut self.pass);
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
    }

    /// Draws a list of triangles, three `corners` to each, with a pipeline from `masks.wgsl`, which writes no colour.
    fn draw_depth_only(
        &mut self,
        pipeline: &Pipeline,
        corners: &[Vec3],
        depth_mode: DepthMode,
        cull: Cull,
    ) -> Result<()> {
        if !corners.is_empty() {
            let vertices = self.pass.write(corners.iter().copied())?;
            self.pass.set_state(pipeline, depth_mode, cull, false);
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
