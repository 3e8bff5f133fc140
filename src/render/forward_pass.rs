//! The main pass: the mirrors' worlds, then the real one, for one or two views at once.

use anyhow::Result;
use ash::vk::CullModeFlags as Cull;
use glam::Vec3;

use super::RenderTargets;
use super::instance_cache::Member;
use super::layout::look_from;
use super::material::Program;
use super::mirror::Reflection;
use super::surfaces::{DrawOrder, Surface};
use super::view_context::{ViewContext, ViewUniform};
use crate::gpu::{Coverage, Depth, Pass, Pipeline, Rect};
use crate::render_scene::{Line, RenderScene};

const FAR: f32 = 0.0;
/// Nothing passes the depth test where this has been written.
const BLOCKED: f32 = 1.0;
/// In front of the scene, but still kept out of what is blocked.
const ON_TOP: f32 = 0.999;

/// So few cost next to nothing to draw five times.
const FEW_TRIANGLES: usize = 200;

pub struct ForwardPass<'a, 'b> {
    pub pass: Pass<'a, 'b>,
    pub canvas: &'a RenderTargets,
    pub content: &'a RenderScene,
    pub members: &'a [Member],
}

impl ForwardPass<'_, '_> {
    /// `reflections` run from far to near. Depth alone masks them, so they cost no further pass or image, and they
    /// are as sharp as the rest of the picture.
    pub fn paint(
        mut self,
        order: &mut DrawOrder,
        direct: &ViewContext,
        reflections: &[Reflection],
        hidden_area: &[Vec3],
    ) -> Result<()> {
        let canvas = self.canvas;
        direct.background.into_iter().for_each(|color| self.pass.clear_color(direct.area, color));
        for Reflection { vantage, pane, filled, .. } in reflections {
            // Block the mirror's rectangle, open the glass within it, and draw the reflected world through that.
            look_from(&mut self.pass, direct)?;
            for piece in vantage.area.around(*filled) {
                self.pass.clear_depth(piece, BLOCKED);
                self.pass.scissor(piece);
                self.mask(&canvas.pane, pane, Depth::Overwrite(FAR), Cull::BACK)?;
            }
            look_from(&mut self.pass, vantage)?;
            self.world(order, vantage, None)?;
            self.pass.clear_depth(vantage.area, FAR);
        }
        look_from(&mut self.pass, direct)?;
        for reflection in reflections {
            // The glass now hides what is behind it, like any surface.
            self.mask(&canvas.pane, &reflection.pane, Depth::TestAndWrite, Cull::BACK)?;
        }
        self.mask(&canvas.hidden_area, hidden_area, Depth::Overwrite(BLOCKED), Cull::NONE)?;
        self.world(order, direct, reflections.last())?;
        if direct.uniform.vignette > 0.0 {
            self.fill(&canvas.vignette, Depth::TestAt(ON_TOP));
        }
        Ok(())
    }

    fn world(&mut self, order: &mut DrawOrder, vantage: &ViewContext, glass: Option<&Reflection>) -> Result<()> {
        let (canvas, content) = (self.canvas, self.content);
        // The depth test would hide what is behind the glass, but lavapipe pays for a hidden pixel nearly as for any
        // other. So where the glass fills the picture, the sky is left out, and large plain things are cut off at it.
        let filled = glass.and_then(|glass| Some((glass.filled?, glass.vantage.uniform.clip_plane)));
        let pieces = || vantage.area.around(filled.map(|(area, _)| area));
        let mut surfaces = order.sort(vantage, &content.instances, self.members).peekable();
        while let Some(solid) = surfaces.next_if(|surface| surface.material().coverage != Coverage::Blended) {
            let Some((area, clip_plane)) =
                filled.filter(|&(_, plane)| solid.triangles() <= FEW_TRIANGLES && solid.part.bounds.reaches(-plane))
            else {
                self.surface(&solid, vantage);
                continue;
            };
            look_from(
                &mut self.pass,
                &ViewContext { area, uniform: ViewUniform { clip_plane, ..vantage.uniform }, ..*vantage },
            )?;
            self.surface(&solid, vantage);
            look_from(&mut self.pass, vantage)?;
            self.within(pieces(), vantage, |painter| painter.surface(&solid, vantage));
        }
        if vantage.background.is_none() {
            self.within(pieces(), vantage, |painter| painter.fill(&canvas.sky, Depth::Test));
            self.lines(&content.guides, Depth::TestAndWrite)?;
        }
        surfaces.for_each(|blended| self.surface(&blended, vantage));
        self.lines(&content.overlays, Depth::TestAt(ON_TOP))
    }

    fn within(&mut self, pieces: impl Iterator<Item = Rect>, vantage: &ViewContext, mut draw: impl FnMut(&mut Self)) {
        for piece in pieces {
            self.pass.scissor(piece);
            draw(self);
        }
        self.pass.scissor(vantage.area);
    }

    fn surface(&mut self, surface: &Surface, vantage: &ViewContext) {
        let (material, mirrored) = (surface.material(), surface.part.mirrored != vantage.mirrored);
        surface.bind(&mut self.pass);
        let mut draw = |program, cull| {
            self.pass.state(self.canvas.surface(program, material.coverage), material.depth, cull, mirrored);
            surface.draw(&mut self.pass);
        };
        match (material.double_sided, material.coverage) {
            (false, _) => draw(material.program, Cull::BACK),
            // The far side of a see-through shape goes under its near side.
            (true, Coverage::Blended) => {
                [Cull::FRONT, Cull::BACK].into_iter().for_each(|cull| draw(material.program, cull))
            }
            (true, _) => draw(material.program, Cull::NONE),
        }
        if material.outline_reach_metres > 0.0 {
            draw(Program::Outline, Cull::FRONT);
        }
    }

    fn mask(&mut self, pipeline: &Pipeline, triangles: &[Vec3], depth: Depth, cull: Cull) -> Result<()> {
        if !triangles.is_empty() {
            let corners = self.pass.write(triangles.iter().copied())?;
            self.pass.state(pipeline, depth, cull, false);
            self.pass.vertices([corners]);
            self.pass.draw(triangles.len(), 1);
        }
        Ok(())
    }

    fn lines(&mut self, lines: &[Line], depth: Depth) -> Result<()> {
        if !lines.is_empty() {
            let ends = self.pass.write(lines.iter().map(|line| [line.from, line.to, line.color]))?;
            self.pass.state(&self.canvas.lines, depth, Cull::NONE, false);
            self.pass.vertices([ends]);
            self.pass.draw(6, lines.len());
        }
        Ok(())
    }

    fn fill(&mut self, pipeline: &Pipeline, depth: Depth) {
        self.pass.state(pipeline, depth, Cull::NONE, false);
        self.pass.draw(3, 1);
    }
}
