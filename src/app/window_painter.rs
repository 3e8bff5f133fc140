//! Paints the window's picture: the scene, and then the panel.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use glam::UVec2;

use super::window_camera::crop_eye_to_window;
use super::window_interface::WindowInterface;
use crate::gpu::{CommandRecorder, Gpu, GpuImage, ImageUsage, Rect};
use crate::render::{OffscreenTarget, Renderer, Shot, UiOverlay};
use crate::render_scene::RenderScene;

/// Whether a shot is the first of its frame, or can use the poses and shadows of one that has been drawn.
#[derive(Clone, Copy)]
pub enum ShotOrder {
    First,
    Later,
}

/// Each method paints on a `canvas`: an image that stands for the whole window.
pub struct WindowPainter {
    /// The scene is drawn here, and then copied to the canvas.
    target: OffscreenTarget,
    panel_overlay: UiOverlay,
}

impl WindowPainter {
    pub fn new(gpu: &Arc<Gpu>, renderer: &Renderer, canvas_format: vk::Format, samples: u32) -> Result<Self> {
        let view_count = 1;
        Ok(Self {
            // The target's size is a placeholder until the first picture.
            target: OffscreenTarget::new(renderer, UVec2::ONE, view_count, samples)?,
            panel_overlay: UiOverlay::new(gpu, canvas_format, view_count)?,
        })
    }

    /// Draws the scene through the window's camera, ready for [`Self::copy_scene`].
    pub fn draw_scene(
        &mut self,
        commands: &mut CommandRecorder,
        renderer: &mut Renderer,
        scene: &RenderScene,
        window: &WindowInterface,
        order: ShotOrder,
    ) -> Result<()> {
        let size = window.picture_size().min(UVec2::splat(commands.gpu().adapter.max_image_side()));
        self.target.prepare(commands, size)?;
        let shot = self.target.shot("window", std::slice::from_ref(&window.view), window.viewer);
        match order {
            ShotOrder::First => renderer.draw(commands, scene, shot),
            ShotOrder::Later => renderer.draw_again(commands, scene, shot),
        }
    }

    /// The canvas must have the usage `CopyTarget`.
    pub fn copy_scene(&self, commands: &mut CommandRecorder, window: &WindowInterface, canvas: &GpuImage) {
        let picture = self.target.finish(commands);
        commands.copy_picture(picture, Rect::whole(picture.shape.size), canvas, window.picture_rect(canvas.shape.size));
    }

    /// Copies the middle of the left eye of a headset's `shot`, in place of a scene that is drawn for the window.
    pub fn copy_eye(commands: &mut CommandRecorder, shot: Shot, window: &mut WindowInterface, canvas: &GpuImage) {
        let crop = crop_eye_to_window(shot.views[0], shot.size, window.picture_size());
        // The mouse's ray is cast through `view`, which must therefore match what the window shows.
        window.view = crop.view;
        commands.transition(shot.color, ImageUsage::Color, ImageUsage::CopySource);
        commands.copy_picture(shot.color, crop.rect, canvas, window.picture_rect(canvas.shape.size));
        // The OpenXR runtime expects its image back as a colour attachment.
        commands.transition(shot.color, ImageUsage::CopySource, ImageUsage::Color);
        commands.end_timed_pass("copy");
    }

    /// Paints the panel over what has been copied, and leaves the canvas with the usage `Color`.
    pub fn paint_panel(
        &mut self,
        commands: &mut CommandRecorder,
        window: &WindowInterface,
        canvas: &GpuImage,
    ) -> Result<()> {
        commands.transition(canvas, ImageUsage::CopyTarget, ImageUsage::Color);
        let (drawing, clip_from_points) = window.panel.drawing();
        // The overlay takes a matrix for each eye, and uses only the first for a window.
        self.panel_overlay.paint(commands, canvas, canvas.shape.size, drawing, [clip_from_points; 2])?;
        commands.end_timed_pass("panel");
        Ok(())
    }
}
