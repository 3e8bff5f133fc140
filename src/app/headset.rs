//! The frame loop in a headset. The headset alone sets the frame rate, and a window beside it is never waited for.

use std::time::Duration;

use anyhow::Result;
use glam::{Quat, UVec2, Vec3};

use super::dynamic_resolution::DynamicResolution;
use super::headset_output::{HeadsetOutput, HeadsetPicture};
use super::session::LiveSession;
use super::tracker_setup::TrackerSetup;
use super::window_interface::WindowInterface;
use crate::desktop::WINDOW_KEYS;
use crate::gpu::Gpu;
use crate::log::{self, say};
use crate::math::Rigid;
use crate::reload::{self, StoredCalibration};
use crate::render::{DEPTH_FORMAT, FAR_METRES, Fov, NEAR_METRES, RenderTargets, Shot, View, Viewer};
use crate::scene::{ViewSettings, WindowView};
use crate::tracking::{Calibration, TrackingFrame};
use crate::ui::{Menu, RunCommand};
use crate::xr::{EyeImageSettings, EyePose, EyeTangents, Headset, PendingFrame, Runtime, SessionStatus};

/// How long the loop sleeps after each frame while the OpenXR session is idle, when the headset does not pace it.
const IDLE_SLEEP: Duration = Duration::from_millis(30);
/// Where the tracking space of someone who watches a replay is placed: behind the spawn point, and to its right.
const SPAWN_FROM_SPECTATOR: Rigid = Rigid::new(Vec3::new(0.7, 0.0, 1.2), Quat::IDENTITY);

/// Everything that the loop keeps from one frame to the next.
pub struct HeadsetLoop {
    headset: Headset,
    /// The multisampled images that the eyes are drawn in, before they are resolved into the headset's own.
    eye_targets: RenderTargets,
    drawing: HeadsetOutput,
    /// `None` in a replay, which neither uses nor changes the remembered calibration.
    stored_calibration: Option<StoredCalibration>,
    /// The menu inside the headset.
    menu: Menu,
    /// The commands that the menu issues in one frame. The list is kept only so that a frame allocates nothing.
    menu_commands: Vec<RunCommand>,
    dynamic_resolution: DynamicResolution,
    /// The `render_scale` that the eyes' images were created for. They are never resized, so a higher scale is capped
    /// at this one, and a lower scale draws to a part of them.
    allocated_scale: f32,
    runtime: Runtime,
}

/// The eyes' images that `settings` ask of `runtime`.
pub fn eye_image_settings(runtime: &Runtime, settings: ViewSettings) -> Result<EyeImageSettings> {
    Ok(EyeImageSettings {
        size: runtime.eye_size(allocated_scale(settings))?,
        depth_format: settings.submit_depth.then_some(DEPTH_FORMAT),
        // Depth is reversed, so the range of distances runs from far to near.
        depth_metres: FAR_METRES..NEAR_METRES,
    })
}

fn allocated_scale(settings: ViewSettings) -> f32 {
    // `None` stands for "auto", which is dynamic resolution and never exceeds a scale of 1.
    settings.render_scale.unwrap_or(1.0)
}

impl HeadsetLoop {
    /// Starts Vulkan and an OpenXR session. `is_live` is false if the avatar follows a take.
    pub fn start(
        runtime: Runtime,
        window: Option<&mut WindowInterface>,
        settings: ViewSettings,
        is_live: bool,
    ) -> Result<Self> {
        let gpu = Gpu::new(&runtime, None)?;
        let headset = Headset::new(&runtime, &gpu, eye_image_settings(&runtime, settings)?)?;
        let eye_shape = headset.color_shape();
        let drawing = HeadsetOutput::new(&gpu, eye_shape, window.as_deref(), settings.msaa)?;
        if let Some(window) = window {
            window.use_default_camera(WindowView::Eye);
        }
        let stored_calibration = is_live.then(StoredCalibration::recall);
        let is_first_run = is_live && !reload::was_guide_shown();
        Ok(Self {
            headset,
            eye_targets: drawing.output.renderer.create_targets(eye_shape, settings.msaa)?,
            drawing,
            stored_calibration,
            menu: Menu::new(is_first_run),
            menu_commands: Vec::new(),
            dynamic_resolution: DynamicResolution::new(),
            allocated_scale: allocated_scale(settings),
            runtime,
        })
    }

    pub fn recalled_calibration(&self) -> Option<Calibration> {
        self.stored_calibration.as_ref()?.recalled
    }

    pub fn microphone_id(&self) -> Option<String> {
        self.runtime.microphone_id()
    }

    /// Runs frames until the run is over, the runtime asks the program to quit, or the headset is lost.
    pub fn run(mut self, session: &mut LiveSession, window: Option<&mut WindowInterface>) -> Result<()> {
        session.attach_gpu(&self.drawing.output.gpu, &mut self.drawing.output.renderer)?;
        session.headset_trackers = Some(TrackerSetup::new("trackers.toml", &mut self.headset));
        let UVec2 { x: width, y: height } = self.headset.color_shape().size;
        let description = format!(
            "{}, at {width}x{height} an eye, on {}.",
            self.runtime.describe()?,
            self.drawing.output.gpu.adapter.name()
        );
        log::detail(&description);
        say(description);
        if window.is_some() {
            say(format_args!("Keys:\n{}{}", session.scene().settings.input.describe_keys(), WINDOW_KEYS.trim_end()));
        }

        // The calibration is saved, and the OpenXR session is ended, even if the loop fails.
        let outcome = self.run_frames(session, window);
        if let Some((stored, measured)) = self.stored_calibration.as_ref().zip(session.simulation.calibration()) {
            stored.remember(measured);
        }
        if self.menu.has_shown_guide {
            reload::note_guide_shown();
        }
        session.headset_trackers = None;
        self.headset.shut_down();
        outcome
    }

    fn run_frames(&mut self, session: &mut LiveSession, mut window: Option<&mut WindowInterface>) -> Result<()> {
        while !session.is_over() {
            if let Some(window) = &mut window {
                window.handle_events(session, &self.drawing.output.frame_times);
            }
            session.apply_changes(&mut self.drawing.output.renderer);
            let mut pending_frame = None;
            match self.headset.poll_events()? {
                SessionStatus::Running => {
                    self.headset.set_face_tracking(session.is_live() && session.scene().settings.tracking.face);
                    let (pending, tracking_frame) = self.headset.wait_frame()?;
                    pending_frame = Some(pending);
                    self.simulate(session, window.as_deref(), tracking_frame)?;
                }
                SessionStatus::Idle => std::thread::sleep(IDLE_SLEEP),
                SessionStatus::Quit | SessionStatus::Lost => break,
            }
            let mut due_window = window.as_deref_mut().filter(|window| self.drawing.is_window_due(window));
            if let Some(window) = &mut due_window {
                window.update_view(&session.simulation);
            }
            let were_eyes_drawn = match pending_frame {
                Some(pending_frame) => self.draw_eyes(session, due_window.as_deref_mut(), pending_frame)?,
                None => false,
            };
            if let Some(window) = due_window {
                self.drawing.draw_window(session, window, were_eyes_drawn)?;
            }
        }
        Ok(())
    }

    /// Runs the menu and the simulation on the devices' readings in `frame`, and then vibrates the controllers.
    fn simulate(
        &mut self,
        session: &mut LiveSession,
        window: Option<&WindowInterface>,
        mut frame: TrackingFrame,
    ) -> Result<()> {
        if let Some(window) = window {
            window.add_keys_and_mouse(&mut frame, session.simulation.world_from_tracking());
        }
        let world_from_tracking = viewer_origin(session);
        let tracking_from_world = world_from_tracking.inverse();
        let menu_haptics = self.menu.run(
            &session.status(),
            &mut frame,
            self.headset.aim_poses(),
            tracking_from_world,
            &mut self.menu_commands,
        );
        if let Some(head) = frame.head {
            session.listen_from(world_from_tracking * head);
        }
        for command in self.menu_commands.drain(..) {
            session.execute(command);
        }
        let time = frame.time;
        session.advance(frame)?;
        if let Some(window) = window {
            window.hold_replay_while_panel_is_open(session);
        }
        if session.is_live() {
            self.set_up_trackers(session, time);
            let haptics = session.simulation.haptics();
            self.headset.vibrate([0, 1].map(|side| haptics[side].max(menu_haptics[side])));
        }
        Ok(())
    }

    /// Keeps the body trackers on their joints, and logs the result if the wearer calibrated in the frame at `time`.
    fn set_up_trackers(&mut self, session: &mut LiveSession, time: f64) {
        let Some(setup) = &mut session.headset_trackers else { return };
        let Some(offsets) = setup.update(&mut self.headset, &session.simulation, time) else { return };
        let names: Vec<String> = offsets.assigned_joints().map(|tracker| tracker.to_string()).collect();
        let list = if names.is_empty() { "none".into() } else { names.join(", ") };
        tracing::info!("Calibrating. Body trackers: {list}.");
    }

    /// Returns how many pixels of each eye's image to draw in this frame. `display_period` is in seconds.
    fn choose_drawn_size(&mut self, session: &LiveSession, display_period: f32) -> UVec2 {
        let fraction = match session.scene().settings.view.render_scale {
            Some(fixed_scale) => (fixed_scale / self.allocated_scale).min(1.0),
            None => self.dynamic_resolution.update(self.drawing.output.gpu_seconds(), display_period),
        };
        (self.headset.color_shape().size.as_vec2() * fraction).ceil().as_uvec2()
    }

    /// Draws the eyes, and hands their images to the runtime. Returns false, and draws nothing, if the runtime wants no
    /// picture or cannot locate the eyes. `due_window` is the window, if it gets a picture in this frame.
    fn draw_eyes(
        &mut self,
        session: &LiveSession,
        due_window: Option<&mut WindowInterface>,
        pending_frame: PendingFrame,
    ) -> Result<bool> {
        let drawn_size = self.choose_drawn_size(session, pending_frame.period());
        let world_from_tracking = viewer_origin(session);
        let viewer = if session.is_live() { Viewer::Wearer } else { Viewer::Onlooker };
        let mut was_drawn = false;
        self.headset.render_frame(pending_frame, drawn_size, |target| {
            let views = target.eyes.map(|eye| eye_view(eye, world_from_tracking));
            let shot = Shot {
                name: "eyes",
                views: &views,
                viewer,
                hidden_area: target.hidden_area,
                targets: &self.eye_targets,
                color: target.color,
                depth: target.depth,
                size: drawn_size,
            };
            was_drawn = true;
            self.drawing.draw_eyes(session, &HeadsetPicture { shot, menu: &self.menu, world_from_tracking }, due_window)
        })?;
        Ok(was_drawn)
    }
}

/// Where the headset's tracking space is in the world. A replay is watched from a fixed place, because riding along with
/// its turns and steps causes motion sickness.
fn viewer_origin(session: &LiveSession) -> Rigid {
    if session.is_live() {
        session.simulation.world_from_tracking()
    } else {
        session.first_scene().settings.spawn * SPAWN_FROM_SPECTATOR
    }
}

/// Converts an eye as the runtime reports it, in tracking space, to the renderer's camera in the world.
fn eye_view(eye: EyePose, world_from_tracking: Rigid) -> View {
    let EyeTangents { left, up, right, down } = eye.tangents;
    View::new(world_from_tracking * eye.tracking_from_eye, Fov { left, up, right, down })
}
