//! Fills the desktop window with a picture of the scene under the panel.
//!
//! `FrameOutput` calls `begin_picture`, `prepare_shot`, `finish_picture` and `present`, in that order.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use glam::UVec2;

use super::window_camera::crop_eye_to_window;
use super::window_interface::WindowInterface;
use crate::gpu::{CommandRecorder, FrameQueue, Gpu, ImageUsage, Pacing, Rect, Swapchain};
use crate::render::{OffscreenTarget, Renderer, Shot, UiOverlay};
use crate::scene::WindowView;

/// The shortest time between the window's pictures while a headset is in use, which leaves most of the GPU to the
/// headset. It is a little under a sixtieth of a second, to allow for the timer's jitter.
const MIN_INTERVAL_BESIDE_HEADSET: Duration = Duration::from_millis(15);

/// All that the window has on the GPU.
pub struct WindowPresenter {
    /// Whether the window sets the frame rate, or is shown beside a headset that does.
    pacing: Pacing,
    /// The scene is drawn here, and then copied to the swapchain.
    target: OffscreenTarget,
    panel_overlay: UiOverlay,
    swapchain: Swapchain,
    last_picture_at: Instant,
}

impl WindowPresenter {
    pub fn new(gpu: &Arc<Gpu>, renderer: &Renderer, window: &WindowInterface, pacing: Pacing) -> Result<Self> {
        let swapchain = Swapchain::new(gpu, window.handle(), pacing)?;
        let view_count = 1;
        Ok(Self {
            pacing,
            // The target's size is a placeholder until the first picture.
            target: OffscreenTarget::new(renderer, UVec2::ONE, view_count)?,
            panel_overlay: UiOverlay::new(gpu, swapchain.format(), view_count)?,
            swapchain,
            last_picture_at: Instant::now(),
        })
    }

    /// Tries to acquire a swapchain image. Returns whether the window is drawn in this frame.
    pub fn begin_picture(&mut self, window: &WindowInterface) -> Result<bool> {
        let is_too_soon =
            self.pacing == Pacing::Headset && self.last_picture_at.elapsed() < MIN_INTERVAL_BESIDE_HEADSET;
        let is_visible = !window.controls.hidden && window.controls.size.min_element() > 0;
        if is_too_soon || !is_visible {
            return Ok(false);
        }
        let is_acquired = self.swapchain.acquire(window.controls.size)?;
        if is_acquired {
            self.last_picture_at = Instant::now();
        }
        Ok(is_acquired)
    }

    /// Returns the shot that the renderer must draw for the window.
    ///
    /// There is none if the window shows the wearer's view and the headset is drawn in this frame, because the left
    /// eye's picture is then copied instead.
    pub fn prepare_shot<'a>(
        &'a mut self,
        commands: &mut CommandRecorder,
        window: &'a WindowInterface,
        is_headset_drawn: bool,
    ) -> Result<Option<Shot<'a>>> {
        if is_headset_drawn && window.camera == WindowView::Eye {
            return Ok(None);
        }
        let size = window.controls.size.min(UVec2::splat(commands.gpu().adapter.max_image_side()));
        self.target.prepare(commands, size)?;
        Ok(Some(self.target.shot("window", std::slice::from_ref(&window.view), window.viewer)))
    }

    /// Copies the drawn scene to the swapchain, from the window's own shot or from the left eye of `headset_shot`, and
    /// paints the panel over it.
    pub fn finish_picture(
        &mut self,
        commands: &mut CommandRecorder,
        window: &mut WindowInterface,
        headset_shot: Option<Shot>,
    ) -> Result<()> {
        let copied_shot = if window.camera == WindowView::Eye { headset_shot } else { None };
        let (picture, source_rect) = match copied_shot {
            None => (self.target.finish(commands), Rect::whole(self.target.picture.shape.size)),
            Some(shot) => {
                let left_eye = shot.views[0];
                let crop = crop_eye_to_window(left_eye, shot.size, window.controls.size);
                // The mouse's ray is cast through `view`, which must therefore match what the window shows.
                window.view = crop.view;
                commands.transition(shot.color, ImageUsage::Color, ImageUsage::CopySource);
                (shot.color, crop.rect)
            }
        };
        let (drawing, clip_from_points) = window.panel.drawing();
        self.swapchain.fill(commands, picture, source_rect, |commands, window_image| {
            // The overlay takes a matrix for each eye, and uses only the first for a window.
            self.panel_overlay.paint(commands, window_image, window_image.shape.size, drawing, [clip_from_points; 2])
        })?;
        if let Some(shot) = copied_shot {
            // The OpenXR runtime expects its image back as a colour attachment.
            commands.transition(shot.color, ImageUsage::CopySource, ImageUsage::Color);
        }
        commands.end_timed_pass("copy");
        Ok(())
    }

    /// Shows the finished picture. Does nothing if the window was not drawn in this frame.
    pub fn present(&mut self, frame_queue: &mut FrameQueue) -> Result<()> {
        self.swapchain.present(frame_queue)
    }
}
