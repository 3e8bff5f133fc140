//! Counts the work that a frame asks of a GPU. Unlike times, most of the counts are much the same on any GPU.

use anyhow::{Context, Result};
use glam::UVec2;

use super::gpu_passes::EYE_SIZE;
use super::{CrowdWorkload, EYE_HEIGHT};
use crate::camera::{Camera, CameraOperator};
use crate::render::OffscreenRenderer;
use crate::render_scene::Instance;
use crate::scene::Scene;
use crate::simulation::Simulation;
use crate::tracking::TrackingFrame;

pub(crate) struct GpuCounts {
    /// The fragments that are shaded for each pixel of both eyes, facing the studio's mirror.
    pub fragments_per_pixel: f64,
    /// The same from the pipeline statistic, which depends on the driver.
    pub fragment_invocations_per_pixel: f64,
    /// The draw calls for the crowd, over those for its scene with one character in view.
    pub crowd_draw_calls_ratio: f64,
    /// The GPU's memory in the studio, for eyes of [`EYE_SIZE`].
    pub memory_mb: f64,
}

impl GpuCounts {
    /// `size` is that of each eye's picture, for all but the memory.
    pub fn measure(studio: &Scene, size: UVec2) -> Result<Self> {
        let mut renderer = OffscreenRenderer::new(studio.settings.view.msaa)?;
        let mut simulation = Simulation::new(studio);
        simulation.step(&TrackingFrame::standing(EYE_HEIGHT));
        let (views, viewer) = Camera::Stereo.aim(&simulation, &CameraOperator::default(), size);
        let counts = renderer.count(simulation.render_scene(), &views, viewer, size)?;
        let per_pixel = |count: u64| count as f64 / f64::from(2 * size.element_product());
        let memory_bytes = renderer.memory_for_eyes(EYE_SIZE)?;
        Ok(Self {
            fragments_per_pixel: per_pixel(counts.fragments),
            fragment_invocations_per_pixel: per_pixel(counts.shader_invocations),
            crowd_draw_calls_ratio: crowd_draw_calls_ratio(&mut renderer, size)?,
            memory_mb: memory_bytes as f64 / f64::from(1 << 20),
        })
    }
}

fn crowd_draw_calls_ratio(renderer: &mut OffscreenRenderer, size: UVec2) -> Result<f64> {
    let mut crowd = CrowdWorkload::new(0)?;
    crowd.frame();
    let (views, viewer) = Camera::Stereo.aim(&crowd.simulation, &CameraOperator::default(), size);
    let mut scene = crowd.simulation.render_scene().clone();
    let with_all = renderer.count(&scene, &views, viewer, size)?.draw_calls;

    // Only the wearer's instance has head nodes.
    let is_character = |instance: &Instance| instance.is_body && instance.head_nodes.is_empty();
    let off_centre = |instance: &&Instance| {
        let place = views[0].world_from_eye.inverse() * instance.nodes[0].translation.to_vec3();
        place.angle_between(glam::Vec3::NEG_Z)
    };
    let characters = scene.instances.iter().filter(|instance| is_character(instance));
    let most_central = characters.min_by(|a, b| off_centre(a).total_cmp(&off_centre(b))).context("no crowd")?.clone();
    scene.instances.retain(|instance| !is_character(instance));
    scene.instances.push(most_central);
    let with_one = renderer.count(&scene, &views, viewer, size)?.draw_calls;
    Ok(with_all as f64 / with_one as f64)
}
