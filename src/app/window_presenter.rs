//! The desktop window, as both frame loops use it: its input, its panel of settings and its picture.
//!
//! A frame first calls `handle_events`, and `add_keys_and_mouse` to complete its `TrackingFrame`. Once the simulation
//! has stepped, `FrameOutput` calls `begin_picture`, `prepare_shot`, `finish_picture` and `present`, in that order.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use glam::UVec2;
use winit::keyboard::KeyCode;

use super::session::LiveSession;
use super::window_camera::{ORBIT_FOV_DEGREES, WindowCameras, crop_eye_to_window};
use crate::desktop::{Controls, Window};
use crate::gpu::{CommandRecorder, FrameQueue, Gpu, ImageUsage, Pacing, Rect, Swapchain};
use crate::math::Rigid;
use crate::render::{Fov, OffscreenTarget, Renderer, Shot, UiOverlay, View, Viewer};
use crate::scene::{ViewSettings, WindowView};
use crate::tracking::TrackingFrame;
use crate::ui::{FrameTimes, Panel};

/// The shortest time between the window's pictures while a headset is in use, which leaves most of the GPU to the
/// headset. It is a little under a sixtieth of a second, to allow for the timer's jitter.
const MIN_INTERVAL_BESIDE_HEADSET: Duration = Duration::from_millis(15);

/// Owns the window, reads its mouse and keyboard, and fills it with a picture of the scene under the panel.
pub struct WindowPresenter {
    pub controls: Controls,
    /// Which of the three cameras the window shows. The V key, the panel and the scene can each change it.
    pub camera: WindowView,
    /// That camera's latest view, in world space.
    pub view: View,
    /// The kind of viewer that `view` is drawn for.
    viewer: Viewer,
    /// The scene's `view.window` setting as it was last seen. The setting takes effect only when it changes, so that it
    /// does not undo the user's choice in every frame.
    scene_camera: Option<WindowView>,
    cameras: WindowCameras,
    panel: Panel,
    /// Whether the window sets the frame rate, or is shown beside a headset that does.
    pacing: Pacing,
    /// The scene is drawn here, and then copied to the swapchain.
    target: OffscreenTarget,
    panel_overlay: UiOverlay,
    swapchain: Swapchain,
    last_picture_at: Instant,
    window: Window,
}

impl WindowPresenter {
    pub fn new(
        gpu: &Arc<Gpu>,
        renderer: &Renderer,
        window: Window,
        pacing: Pacing,
        settings: ViewSettings,
    ) -> Result<Self> {
        let swapchain = Swapchain::new(gpu, &window.handle, pacing)?;
        let default_camera = match pacing {
            Pacing::Headset => WindowView::Eye,
            Pacing::Window => WindowView::Third,
        };
        // The view and the target's size are placeholders until the first picture. Each `1` is a number of views.
        Ok(Self {
            controls: Controls::new(window.initial_size),
            camera: settings.window.unwrap_or(default_camera),
            view: View::new(Rigid::IDENTITY, Fov::centred(ORBIT_FOV_DEGREES, UVec2::ONE)),
            viewer: Viewer::Onlooker,
            scene_camera: settings.window,
            cameras: WindowCameras::new(),
            panel: Panel::new(window.native.clone()),
            pacing,
            target: OffscreenTarget::new(renderer, UVec2::ONE, 1)?,
            panel_overlay: UiOverlay::new(gpu, swapchain.format(), 1)?,
            swapchain,
            last_picture_at: Instant::now(),
            window,
        })
    }

    /// Reads the window's new events, runs the panel, carries out the commands of both, and steers the camera.
    ///
    /// The keys that move the wearer are not acted on here. They reach the simulation in a `TrackingFrame`.
    pub fn handle_events(&mut self, session: &mut LiveSession, frame_times: &FrameTimes) {
        let was_spectator = self.camera == WindowView::Spectator;
        self.controls.begin_frame(&self.window.events, |event| self.panel.handle_event(event));
        self.choose_camera(session.scene().settings.view.window);
        let size = self.controls.size.max(UVec2::ONE);
        self.panel.run(&session.status(), frame_times, size, &mut self.camera, &mut self.controls.commands);
        // The spectator camera is for screen capture, so switching to it closes the panel.
        if self.camera == WindowView::Spectator && !was_spectator {
            self.panel.open = false;
        }
        for command in self.controls.commands.drain(..) {
            session.execute(command);
        }
        self.cameras.steer(self.camera, &self.controls);
    }

    /// Switches to `scene_camera` if the scene has just changed that setting, and to the next camera if V was pressed.
    fn choose_camera(&mut self, scene_camera: Option<WindowView>) {
        if scene_camera != self.scene_camera {
            self.scene_camera = scene_camera;
            self.camera = scene_camera.unwrap_or(self.camera);
        }
        if self.controls.was_just_pressed(KeyCode::KeyV) {
            self.camera = match self.camera {
                WindowView::Third => WindowView::Eye,
                WindowView::Eye => WindowView::Spectator,
                WindowView::Spectator => WindowView::Third,
            };
        }
    }

    /// Keeps the end of a replay from ending the run while the panel is open, since the user may want to seek back.
    pub fn hold_replay_while_panel_is_open(&self, session: &mut LiveSession) {
        if self.panel.open {
            session.hold_replay_at_end();
        }
    }

    /// Adds the held keys to `frame`. While the mouse is grabbing, also adds the ray through the cursor, in tracking
    /// space.
    pub fn add_keys_and_mouse(&self, frame: &mut TrackingFrame, world_from_tracking: Rigid) {
        frame.keys = self.controls.bindable_keys();
        frame.mouse =
            self.controls.grab_cursor().map(|cursor| world_from_tracking.inverse() * self.view.ray_through(cursor));
    }

    /// Shows `status` in the window's title.
    pub fn set_title_status(&self, status: String) {
        self.window.set_status(status);
    }

    /// Moves the camera, and tries to acquire a swapchain image. Returns whether the window is drawn in this frame.
    pub fn begin_picture(&mut self, session: &LiveSession) -> Result<bool> {
        let size = self.controls.size.max(UVec2::ONE);
        let (view, viewer) = self.cameras.update(self.camera, &session.simulation, size);
        self.view = view;
        self.viewer = viewer;

        let is_too_soon =
            self.pacing == Pacing::Headset && self.last_picture_at.elapsed() < MIN_INTERVAL_BESIDE_HEADSET;
        let is_visible = !self.controls.hidden && self.controls.size.min_element() > 0;
        if is_too_soon || !is_visible {
            return Ok(false);
        }
        let is_acquired = self.swapchain.acquire(size)?;
        if is_acquired {
            self.last_picture_at = Instant::now();
        }
        Ok(is_acquired)
    }

    /// Returns the shot that the renderer must draw for the window.
    ///
    /// There is none if the window shows the wearer's view and the headset is drawn in this frame, because the left
    /// eye's picture is then copied instead.
    pub fn prepare_shot(&mut self, commands: &mut CommandRecorder, is_headset_drawn: bool) -> Result<Option<Shot<'_>>> {
        if is_headset_drawn && self.camera == WindowView::Eye {
            return Ok(None);
        }
        let size = self.controls.size.min(UVec2::splat(commands.gpu().adapter.max_image_side()));
        self.target.prepare(commands, size)?;
        Ok(Some(self.target.shot("window", std::slice::from_ref(&self.view), self.viewer)))
    }

    /// Copies the drawn scene to the swapchain, from the window's own shot or from the left eye of `headset_shot`, and
    /// paints the panel over it.
    pub fn finish_picture(&mut self, commands: &mut CommandRecorder, headset_shot: Option<Shot>) -> Result<()> {
        let copied_shot = if self.camera == WindowView::Eye { headset_shot } else { None };
        let (picture, source_rect) = match copied_shot {
            None => (self.target.finish(commands), Rect::whole(self.target.picture.shape.size)),
            Some(shot) => {
                let left_eye = shot.views[0];
                let crop = crop_eye_to_window(left_eye, shot.size, self.controls.size);
                // The mouse's ray is cast through `view`, which must therefore match what the window shows.
                self.view = crop.view;
                commands.transition(shot.color, ImageUsage::Color, ImageUsage::CopySource);
                (shot.color, crop.rect)
            }
        };
        let (drawing, clip_from_points) = self.panel.drawing();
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
