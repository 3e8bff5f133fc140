//! A forward renderer for the headset, the window and picture files.
//!
//! A [`RenderScene`] goes in, with a [`Shot`] for each picture that is wanted. Commands that draw those pictures come
//! out, recorded through `gpu`. In each frame, [`Renderer::draw`]:
//!
//! 1. uploads new models and reads each instance's pose (`instance_cache`);
//! 2. morphs and skins the visible meshes once, in compute shaders (`deform`);
//! 3. draws the sun's shadow map (`light`);
//! 4. draws each shot in a single render pass, mirrors included (`forward_pass`).
//!
//! The caller then draws the user interface on top, with `overlay`. The shaders are in `shaders/` at the top of the
//! repository. Depth is reversed throughout: 1 is near and 0 is far.
//!
//! As in `import`, a *part* is a mesh attached to one of a model's nodes, and a *primitive* is the triangles of a mesh
//! that share a material.

mod bindings;
mod cube_map;
mod culling;
mod deform;
mod draw_list;
mod environment;
mod forward_pass;
mod instance_cache;
mod light;
mod material;
mod mesh;
mod mirror;
mod model;
mod offscreen;
mod overlay;
mod posed_part;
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
pub use offscreen::{OffscreenRenderer, OffscreenTarget};
pub use overlay::{UiDrawing, UiOverlay};
pub use targets::{DEPTH_FORMAT, RenderTargets};
pub use view::{FAR_METRES, Fov, NEAR_METRES, View, Viewer};

use crate::gpu::{Attachment, CommandRecorder, Gpu, GpuImage, ImageShape, ImageUsage, PipelineLayout};
use crate::render_scene::RenderScene;
use deform::Deformer;
use draw_list::DrawList;
use forward_pass::ForwardPass;
use instance_cache::InstanceCache;
use light::Lighting;
use mirror::Reflection;
use view_context::ViewContext;

/// A request for one picture of the scene: where to look from, and which images to draw into.
///
/// The images have a layer for each view. They must already have the usage [`ImageUsage::Color`] or
/// [`ImageUsage::Depth`], and still have it after the drawing.
#[derive(Clone, Copy)]
pub struct Shot<'a> {
    /// The name of this pass in the GPU's timings.
    pub name: &'static str,
    /// One camera, or the left and right eyes.
    pub views: &'a [View],
    pub viewer: Viewer,
    /// The headset's hidden-area mesh: triangles that cannot be seen through the lenses, and so are not shaded. For
    /// each corner, x and y are the tangents of its angles from straight ahead, and z is the index of its view.
    pub hidden_area: &'a [Vec3],
    /// The multisampled images to draw in.
    pub targets: &'a RenderTargets,
    /// The image that receives the resolved colour.
    pub color: &'a GpuImage,
    /// The image that receives the resolved depth, if depth is wanted.
    pub depth: Option<&'a GpuImage>,
    /// How many pixels to draw, from the top left of the images. Dynamic resolution may ask for fewer than they have.
    pub size: UVec2,
}

/// The views from which one shot draws the scene.
struct ShotViews {
    /// The shot's own view, as opposed to a view through a mirror.
    direct: ViewContext,
    /// The shot's entries in [`Renderer::reflections`], which run from the furthest mirror to the nearest.
    reflections: Range<usize>,
}

/// Draws scenes, and keeps their models and lighting on the GPU from one frame to the next.
pub struct Renderer {
    gpu: Arc<Gpu>,
    /// The layout of the shadow pass and the forward pass.
    layout: PipelineLayout,
    cache: InstanceCache,
    deformer: Deformer,
    lighting: Lighting,
    // The remaining fields are refilled in every frame, and are kept only so that a frame allocates nothing.
    shot_views: Vec<ShotViews>,
    reflections: Vec<Reflection>,
    draw_list: DrawList,
}

impl Renderer {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let layout = bindings::create_layout(gpu)?;
        Ok(Self {
            gpu: gpu.clone(),
            cache: InstanceCache::default(),
            deformer: Deformer::new(gpu)?,
            lighting: Lighting::new(gpu, &layout)?,
            layout,
            shot_views: Vec::new(),
            reflections: Vec::new(),
            draw_list: DrawList::default(),
        })
    }

    /// Creates the render targets for shots whose colour image has this shape.
    pub fn create_targets(&self, shape: ImageShape) -> Result<RenderTargets> {
        RenderTargets::new(&self.gpu, &self.layout, shape)
    }

    /// Queues models to be uploaded a little in each frame, so that the first frame to show them does not stall.
    pub fn preload(&mut self, models: Vec<StagedModel>) {
        for model in models {
            self.cache.preload(model);
        }
    }

    /// Whether any preloaded model has data left to upload.
    pub fn is_uploading(&self) -> bool {
        self.cache.is_uploading()
    }

    /// Supplies the environment map for the next frame, which would otherwise stall to build the map itself.
    pub fn preload_environment(&mut self, environment: EnvironmentMap) {
        self.lighting.environment = Some(environment);
    }

    /// Records the drawing of `scene` for each of `shots`.
    pub fn draw<'a>(
        &mut self,
        commands: &mut CommandRecorder,
        scene: &RenderScene,
        shots: impl Iterator<Item = Shot<'a>> + Clone,
    ) -> Result<()> {
        self.cache.update(commands, &scene.instances)?;
        self.collect_views(scene, shots.clone());
        let sun_view = self.lighting.sun_view(scene);

        let is_visible = |instance: usize, bounds| {
            (scene.instances[instance].casts_shadow && sun_view.sees(bounds))
                || self.shot_views.iter().any(|views| views.direct.sees(bounds))
                || self.reflections.iter().any(|reflection| reflection.view.sees(bounds))
        };
        self.deformer.run(commands, &mut self.cache.instances, is_visible)?;
        commands.end_timed_pass("skinning");

        let cached = &self.cache.instances;
        self.lighting.shadow_pass(commands, &self.layout, scene, cached, &sun_view)?;
        let light_resources = self.lighting.prepare_resources(commands, &scene.light, &sun_view)?;
        commands.end_timed_pass("shadow");

        for (shot, views) in shots.zip(&self.shot_views) {
            let targets = shot.targets;
            let color = Attachment { image: &targets.color, resolve: Some(shot.color) };
            let depth = Attachment { image: &targets.depth, resolve: shot.depth };
            // These barriers make the pass wait for earlier drawing to the multisampled images, which are reused.
            commands.discard(color.image, ImageUsage::Color, ImageUsage::Color);
            commands.discard(depth.image, ImageUsage::Depth, ImageUsage::Depth);
            let mut pass = commands.begin_pass(&self.layout, Some(color), depth, shot.size);
            pass.bind(bindings::LIGHT, &light_resources);
            let reflections = &self.reflections[views.reflections.clone()];
            let forward_pass = ForwardPass { pass, targets, scene, cached };
            forward_pass.draw(&mut self.draw_list, &views.direct, reflections, shot.hidden_area)?;
            commands.end_timed_pass(shot.name);
        }
        Ok(())
    }

    /// Fills `shot_views` and `reflections` with each shot's direct view and its view through every visible mirror.
    fn collect_views<'a>(&mut self, scene: &RenderScene, shots: impl Iterator<Item = Shot<'a>>) {
        self.shot_views.clear();
        self.reflections.clear();
        for shot in shots {
            let direct = ViewContext::from_views(shot.views, shot.viewer, shot.size, scene.vignette);
            let first = self.reflections.len();
            if !direct.is_cutout() {
                self.reflections.extend(scene.mirrors.iter().filter_map(|mirror| Reflection::new(mirror, &direct)));
            }
            self.reflections[first..].sort_unstable_by(|a, b| b.distance_metres.total_cmp(&a.distance_metres));
            self.shot_views.push(ShotViews { direct, reflections: first..self.reflections.len() });
        }
    }
}
