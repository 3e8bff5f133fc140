//! A forward renderer for the headset, the window and picture files.
//!
//! A [`RenderScene`] goes in, with a [`Shot`] for each picture that is wanted. Commands that draw those pictures come
//! out, recorded through `gpu`. In each frame, [`Renderer::draw`]:
//!
//! 1. uploads new models and reads each instance's pose (`instance_cache`);
//! 2. morphs and skins the visible meshes once, in compute shaders (`deform`);
//! 3. draws the shadow maps of the sun and of two lamps (`lighting`);
//! 4. draws the shot in a single render pass, mirrors included (`forward_pass`).
//!
//! The caller then draws the user interface on top, with `overlay`. The shaders are in `shaders/` at the top of the
//! repository. Depth is reversed throughout: 1 is near and 0 is far.
//!
//! As in `import`, a *part* is a mesh attached to one of a model's nodes, and a *submesh* is the triangles of a mesh
//! that share a material.

mod batch;
mod bindings;
mod culling;
mod deform;
mod draw_list;
mod forward_pass;
mod instance_cache;
mod lighting;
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
mod vertex_pool;
mod view;
mod view_context;

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use glam::{UVec2, Vec3};

pub use lighting::BakedLight;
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
use lighting::Lighting;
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

/// Draws scenes, and keeps their models and lighting on the GPU from one frame to the next.
pub struct Renderer {
    gpu: Arc<Gpu>,
    /// The layout of the shadow pass and the forward pass.
    layout: PipelineLayout,
    cache: InstanceCache,
    deformer: Deformer,
    lighting: Lighting,
    /// When the latest frame was recorded. Uploads advance only as frames are drawn.
    pub last_drawn: Instant,
    // The remaining fields are refilled in every frame, and are kept only so that a frame allocates nothing.
    /// The shot's views through mirrors, from the nearest mirror to the furthest.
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
            last_drawn: Instant::now(),
            layout,
            reflections: Vec::new(),
            draw_list: DrawList::default(),
        })
    }

    /// Creates the render targets for shots whose colour image has this shape, with `samples` in each pixel.
    pub fn create_targets(&self, shape: ImageShape, samples: u32) -> Result<RenderTargets> {
        RenderTargets::new(&self.gpu, &self.layout, shape, samples)
    }

    /// Queues models to be uploaded a little in each frame, so that the first frame to show them does not stall.
    pub fn preload(&mut self, models: Vec<StagedModel>) {
        for model in models {
            self.cache.preload(model);
        }
    }

    /// Whether any preloaded model or light has data left to upload.
    pub fn is_uploading(&self) -> bool {
        self.cache.is_uploading() || self.lighting.ambient.is_uploading()
    }

    /// Queues the ambient light of a coming scene, to be uploaded as models are.
    pub fn preload_light(&mut self, baked: BakedLight) {
        self.lighting.ambient.preload(baked);
    }

    /// From now on, no frame waits for a light that was not preloaded. It is drawn with the last one in the meantime.
    pub fn bake_light_in_background(&mut self) {
        self.lighting.ambient.bake_in_background();
    }

    /// Records a new frame of `scene`: its poses, its shadows and then `shot`.
    pub fn draw(&mut self, commands: &mut CommandRecorder, scene: &RenderScene, shot: Shot) -> Result<()> {
        self.last_drawn = Instant::now();
        let spare_bytes = self.cache.update(commands, &scene.instances)?;
        self.lighting.update(commands, scene, spare_bytes)?;
        let direct = self.prepare_shot(commands, scene, shot)?;
        self.lighting.shadows.draw(commands, &self.layout, &mut self.draw_list, scene, &self.cache.instances)?;
        commands.end_timed_pass("shadow");
        self.draw_shot(commands, scene, shot, &direct)
    }

    /// Records another shot of the frame that [`Self::draw`] last recorded, with the same poses and shadows.
    pub fn draw_again(&mut self, commands: &mut CommandRecorder, scene: &RenderScene, shot: Shot) -> Result<()> {
        let direct = self.prepare_shot(commands, scene, shot)?;
        self.draw_shot(commands, scene, shot, &direct)
    }

    /// Finds the shot's reflections, and deforms whatever it or a light can see. Returns the shot's own view.
    fn prepare_shot(&mut self, commands: &mut CommandRecorder, scene: &RenderScene, shot: Shot) -> Result<ViewContext> {
        let direct = ViewContext::from_views(shot.views, shot.viewer, shot.size, scene);
        self.reflections.clear();
        if !direct.is_cutout() {
            self.reflections.extend(scene.mirrors.iter().filter_map(|mirror| Reflection::new(mirror, &direct)));
        }
        self.reflections.sort_unstable_by(|a, b| a.distance_metres.total_cmp(&b.distance_metres));

        let is_visible = |instance: usize, bounds| {
            let reflected = self.reflections.iter().map(|reflection| &reflection.view);
            let mut views = [&direct].into_iter().chain(reflected).chain(self.lighting.shadows.views());
            views.any(|view| view.shows(&scene.instances[instance]) && view.sees(bounds))
        };
        self.deformer.run(commands, &mut self.cache.instances, is_visible)?;
        commands.end_timed_pass("skinning");
        Ok(direct)
    }

    fn draw_shot(
        &mut self,
        commands: &mut CommandRecorder,
        scene: &RenderScene,
        shot: Shot,
        direct: &ViewContext,
    ) -> Result<()> {
        let light_resources = self.lighting.resources(commands)?;
        let targets = shot.targets;
        // These barriers make the pass wait for earlier drawing to the targets, which are reused.
        commands.discard(&targets.depth, ImageUsage::Depth, ImageUsage::Depth);
        let (color, depth) = if let Some(multisampled) = &targets.color {
            commands.discard(multisampled, ImageUsage::Color, ImageUsage::Color);
            (
                Attachment { image: multisampled, resolve: Some(shot.color) },
                Attachment { image: &targets.depth, resolve: shot.depth },
            )
        } else {
            (
                Attachment { image: shot.color, resolve: None },
                Attachment { image: shot.depth.unwrap_or(&targets.depth), resolve: None },
            )
        };
        let mut pass = commands.begin_pass(&self.layout, Some(color), depth, shot.size);
        pass.bind(bindings::LIGHT, &light_resources);
        let forward_pass =
            ForwardPass { pass, targets, scene, cached: &self.cache.instances, lamps: &self.lighting.lamps };
        forward_pass.draw(&mut self.draw_list, direct, &self.reflections, shot.hidden_area)?;
        commands.end_timed_pass(shot.name);
        Ok(())
    }
}
