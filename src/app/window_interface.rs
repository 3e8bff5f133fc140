//! The desktop window apart from the GPU: its mouse and keyboard, its panel of settings and its camera.
//!
//! A frame first calls `handle_events`, and then `add_keys_and_mouse` to complete its `TrackingFrame`.

use glam::{UVec2, Vec2};
use winit::keyboard::KeyCode;

use super::session::LiveSession;
use super::window_camera::{ORBIT_FOV_DEGREES, WindowCameras};
use crate::desktop::{Controls, Window};
use crate::gpu::{Rect, WindowHandle};
use crate::math::Rigid;
use crate::render::{Fov, View, Viewer};
use crate::scene::{SceneSettings, ViewSettings, WindowView};
use crate::simulation::Simulation;
use crate::tracking::TrackingFrame;
use crate::ui::{FrameTimes, Panel, ShownCamera};

pub struct WindowInterface {
    pub controls: Controls,
    /// Which camera the window shows. The V key, the panel and the scene can each change it.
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

    /// Switches to the `usual` camera of a frame loop, unless the scene names a camera or the window is being captured.
    pub fn use_default_camera(&mut self, usual: WindowView) {
        if self.scene_camera.is_none() && !self.camera.is_for_capture() {
            self.camera = usual;
        }
    }

    pub fn is_visible(&self) -> bool {
        !self.controls.hidden && self.controls.size.min_element() > 0
    }

    /// The part of an image of the whole window, `size` pixels large, that shows the scene.
    pub fn picture_rect(&self, size: UVec2) -> Rect {
        let size = size.max(UVec2::ONE);
        Rect { min: UVec2::new(self.panel.reserved_pixels().min(size.x - 1), 0), max: size }
    }

    pub fn picture_size(&self) -> UVec2 {
        let rect = self.picture_rect(self.controls.size);
        rect.max - rect.min
    }

    /// The ray through a `cursor` that is given as [`Controls`] has it, in world space.
    fn ray_through(&self, cursor: Vec2) -> Rigid {
        let pixel = cursor * self.controls.size.as_vec2() - self.picture_rect(self.controls.size).min.as_vec2();
        self.view.ray_through(pixel / self.picture_size().as_vec2())
    }

    /// Reads the window's new events, runs the panel, carries out the commands of both, and steers the camera.
    ///
    /// The keys that move the wearer are not acted on here. They reach the simulation in a `TrackingFrame`.
    pub fn handle_events(&mut self, session: &mut LiveSession, frame_times: &FrameTimes) {
        let was_for_capture = self.camera.is_for_capture();
        self.controls.begin_frame(&self.window.events, |event| self.panel.handle_event(event));
        self.choose_camera(&session.scene().settings);
        let size = self.controls.size.max(UVec2::ONE);
        let camera = ShownCamera { choice: &mut self.camera, view: self.view };
        self.panel.run(&session.status(), frame_times, size, camera, &mut self.controls.commands);
        if self.camera.is_for_capture() && !was_for_capture {
            self.panel.open = false;
        }
        for command in self.controls.commands.drain(..) {
            session.execute(command);
        }
        let cursor_ray = self.controls.cursor.map(|cursor| self.ray_through(cursor));
        self.cameras.steer(self.camera, &self.controls, cursor_ray, &session.simulation);
    }

    /// Switches to the scene's camera if that setting has just changed, and to the next camera if V was pressed.
    fn choose_camera(&mut self, settings: &SceneSettings) {
        let scene_camera = settings.view.window;
        if scene_camera != self.scene_camera {
            self.scene_camera = scene_camera;
            self.camera = scene_camera.unwrap_or(self.camera);
        }
        if self.controls.was_just_pressed(KeyCode::KeyV) {
            let cameras = WindowView::all(&settings.cameras).map(|(camera, _)| camera);
            self.camera = cameras.skip_while(|&camera| camera != self.camera).nth(1).unwrap_or(WindowView::Third);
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
            self.controls.grab_cursor().map(|cursor| world_from_tracking.inverse() * self.ray_through(cursor));
    }

    /// Moves the camera to where it is in this frame of `simulation`.
    pub fn update_view(&mut self, simulation: &Simulation) {
        let (view, viewer) = self.cameras.update(self.camera, simulation, self.picture_size());
        self.view = view;
        self.viewer = viewer;
    }
}
