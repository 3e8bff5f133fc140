//! The desktop window apart from the GPU: its mouse and keyboard, its panel of settings and its camera.
//!
//! A frame first calls `handle_events`, and then `add_keys_and_mouse` to complete its `TrackingFrame`.

use glam::UVec2;
use winit::keyboard::KeyCode;

use super::session::LiveSession;
use super::window_camera::{ORBIT_FOV_DEGREES, WindowCameras};
use crate::desktop::{Controls, Window};
use crate::gpu::{Pacing, WindowHandle};
use crate::math::Rigid;
use crate::render::{Fov, View, Viewer};
use crate::scene::{ViewSettings, WindowView};
use crate::simulation::Simulation;
use crate::tracking::TrackingFrame;
use crate::ui::{FrameTimes, Panel};

pub struct WindowInterface {
    pub controls: Controls,
    /// Which of the three cameras the window shows. The V key, the panel and the scene can each change it.
    pub camera: WindowView,
    /// That camera's latest view, in world space.
    pub view: View,
    /// The kind of viewer that `view` is drawn for.
    pub viewer: Viewer,
    /// The scene's `view.window` setting as it was last seen. The setting takes effect only when it changes, so that it
    /// does not undo the user's choice in every frame.
    scene_camera: Option<WindowView>,
    cameras: WindowCameras,
    pub panel: Panel,
    window: Window,
}

impl WindowInterface {
    pub fn new(window: Window, settings: ViewSettings) -> Self {
        Self {
            controls: Controls::new(window.initial_size),
            camera: settings.window.unwrap_or(WindowView::Third),
            // The view is a placeholder until the first picture.
            view: View::new(Rigid::IDENTITY, Fov::centred(ORBIT_FOV_DEGREES, UVec2::ONE)),
            viewer: Viewer::Onlooker,
            scene_camera: settings.window,
            cameras: WindowCameras::new(),
            panel: Panel::new(window.native.clone()),
            window,
        }
    }

    pub fn handle(&self) -> &WindowHandle {
        &self.window.handle
    }

    /// Switches to the usual camera for a window that has `pacing`, unless the scene names a camera or the window is
    /// being captured.
    pub fn use_default_camera(&mut self, pacing: Pacing) {
        if self.scene_camera.is_none() && self.camera != WindowView::Spectator {
            self.camera = if pacing == Pacing::Headset { WindowView::Eye } else { WindowView::Third };
        }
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

    /// Moves the camera to where it is in this frame of `simulation`.
    pub fn update_view(&mut self, simulation: &Simulation) {
        let size = self.controls.size.max(UVec2::ONE);
        (self.view, self.viewer) = self.cameras.update(self.camera, simulation, size);
    }
}
