//! Draws a [`RenderScene`]: deform the meshes once, draw the sun's shadow, then one pass for each picture.

mod bounds;
mod cube;
mod deform;
mod environment;
mod forward_pass;
mod instance_cache;
mod layout;
mod light;
mod material;
mod mesh;
mod mirror;
mod model;
mod offscreen;
mod overlay;
mod part;
mod surfaces;
mod targets;
#[cfg(test)]
mod tests;
mod view;
mod view_context;

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use glam::{UVec2, Vec3};

pub use environment::EnvironmentMap;
pub use model::StagedModel;
pub use offscreen::{Offscreen, OffscreenTarget};
pub use overlay::{Drawing, Overlay};
pub use targets::{DEPTH_FORMAT, RenderTargets};
pub use view::{FAR_METRES, Fov, NEAR_METRES, View, Viewer};

use crate::gpu::{Attachment, Commands, Gpu, Image, ImageShape, Layout, Usage};
use crate::render_scene::RenderScene;
use deform::Deformer;
use forward_pass::ForwardPass;
use instance_cache::InstanceCache;
use light::Lighting;
use mirror::Reflection;
use surfaces::DrawOrder;
use view_context::ViewContext;

/// One picture to draw. Its images have a layer for each view, and are left as attachments.
#[derive(Clone, Copy)]
pub struct Shot<'a> {
    /// For the timings.
    pub name: &'static str,
    pub views: &'a [View],
    pub viewer: Viewer,
    /// Triangles that the lenses hide: each corner's tangents, then its view's index.
    pub hidden_area: &'a [Vec3],
    pub canvas: &'a RenderTargets,
    pub color: &'a Image,
    pub depth: Option<&'a Image>,
    /// How much of the images is drawn, from their top left corner.
    pub size: UVec2,
}

pub struct Renderer {
    gpu: Arc<Gpu>,
    layout: Layout,
    cast: InstanceCache,
    deformer: Deformer,
    lighting: Lighting,
    /// Each shot's own vantage, and its share of `reflections`.
    plans: Vec<(ViewContext, Range<usize>)>,
    reflections: Vec<Reflection>,
    order: DrawOrder,
}

impl Renderer {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let layout = layout::new(gpu)?;
        Ok(Self {
            gpu: gpu.clone(),
            cast: InstanceCache::default(),
            deformer: Deformer::new(gpu)?,
            lighting: Lighting::new(gpu, &layout)?,
            layout,
            plans: Vec::new(),
            reflections: Vec::new(),
            order: DrawOrder::default(),
        })
    }

    /// For shots whose colour image has this shape.
    pub fn canvas(&self, shape: ImageShape) -> Result<RenderTargets> {
        RenderTargets::new(&self.gpu, &self.layout, shape)
    }

    /// The frames to come upload these a little at a time, ahead of the one that shows them.
    pub fn expect(&mut self, models: Vec<StagedModel>) {
        models.into_iter().for_each(|model| self.cast.expect(model));
    }

    pub fn is_uploading(&self) -> bool {
        self.cast.is_uploading()
    }

    /// Saves the next frame from preparing them itself.
    pub fn expect_surroundings(&mut self, surroundings: EnvironmentMap) {
        self.lighting.surroundings = Some(surroundings);
    }

    pub fn draw<'a>(
        &mut self,
        commands: &mut Commands,
        content: &RenderScene,
        shots: impl Iterator<Item = Shot<'a>> + Clone,
    ) -> Result<()> {
        self.cast.follow(commands, &content.instances)?;
        self.plan(content, shots.clone());
        let sun = self.lighting.sun(content);

        let vantages = || self.plans.iter().map(|plan| &plan.0).chain(self.reflections.iter().map(|it| &it.vantage));
        self.deformer.run(commands, &mut self.cast.members, |instance, bounds| {
            content.instances[instance].casts_shadow && sun.sees(bounds) || vantages().any(|it| it.sees(bounds))
        })?;
        commands.end_of("skinning");

        let members = &self.cast.members;
        let light = self.lighting.shadow_pass(commands, &self.layout, content, members, &sun)?;
        commands.end_of("shadow");

        for (shot, (direct, reflections)) in shots.zip(&self.plans) {
            let color = Attachment { image: &shot.canvas.color, resolve: Some(shot.color) };
            let depth = Attachment { image: &shot.canvas.depth, resolve: shot.depth };
            commands.discard(color.image, Usage::Color, Usage::Color);
            commands.discard(depth.image, Usage::Depth, Usage::Depth);
            let mut pass = commands.pass(&self.layout, Some(color), depth, shot.size);
            pass.bind(layout::LIGHT, &light);
            let painter = ForwardPass { pass, canvas: shot.canvas, content, members };
            painter.paint(&mut self.order, direct, &self.reflections[reflections.clone()], shot.hidden_area)?;
            commands.end_of(shot.name);
        }
        Ok(())
    }

    fn plan<'a>(&mut self, content: &RenderScene, shots: impl Iterator<Item = Shot<'a>>) {
        self.plans.clear();
        self.reflections.clear();
        for shot in shots {
            let direct = ViewContext::of(shot.views, shot.viewer, shot.size, content.vignette);
            let first = self.reflections.len();
            let mirrors = content.mirrors.iter().filter(|_| direct.background.is_none());
            self.reflections.extend(mirrors.filter_map(|mirror| Reflection::new(mirror, &direct)));
            self.reflections[first..].sort_unstable_by(|a, b| b.distance_metres.total_cmp(&a.distance_metres));
            self.plans.push((direct, first..self.reflections.len()));
        }
    }
}
