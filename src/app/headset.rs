//! The frame loop in a headset. The headset alone sets the frame rate, and a window beside it is never waited for.

use std::time::Duration;

use anyhow::Result;
use glam::{Quat, UVec2, Vec3};

use super::RunOptions;
use super::dynamic_resolution::DynamicResolution;
use super::frame_output::{FrameOutput, HeadsetPicture};
use super::session::LiveSession;
use super::tracker_setup::TrackerSetup;
use super::window_presenter::WindowPresenter;
use crate::desktop::{WINDOW_KEYS, Window};
use crate::gpu::{Gpu, Pacing};
use crate::log::say;
use crate::math::Rigid;
use crate::reload::StoredCalibration;
use crate::render::{DEPTH_FORMAT, FAR_METRES, Fov, NEAR_METRES, RenderTargets, Shot, UiOverlay, View, Viewer};
use crate::tracking::TrackingFrame;
use crate::ui::{Menu, RunCommand};
use crate::xr::{EyeImageSettings, EyePose, EyeTangents, Headset, PendingFrame, Runtime, SessionStatus};

/// How long the loop sleeps after each frame while the OpenXR session is idle, when the headset does not pace it.
const IDLE_SLEEP: Duration = Duration::from_millis(30);
/// Where the tracking space of someone who watches a replay is placed: behind the spawn point, and to its right.
const SPAWN_FROM_SPECTATOR: Rigid = Rigid::new(Vec3::new(0.7, 0.0, 1.2), Quat::IDENTITY);

/// Everything that the loop keeps from one frame to the next.
struct HeadsetLoop {
    headset: Headset,
    /// The multisampled images that the eyes are drawn in, before they are resolved into the headset's own.
    eye_targets: RenderTargets,
    output: FrameOutput,
    /// The desktop window, if there is one.
    presenter: Option<WindowPresenter>,
    session: LiveSession,
    /// The menu inside the headset.
    menu: Menu,
    menu_overlay: UiOverlay,
    /// The commands that the menu issues in one frame. The list is kept only so that a frame allocates nothing.
    menu_commands: Vec<RunCommand>,
    dynamic_resolution: DynamicResolution,
    /// The `render_scale` that the eyes' images were created for. They are never resized, so a higher scale is capped
    /// at this one, and a lower scale draws to a part of them.
    allocated_scale: f32,
}

/// Starts an OpenXR session, and runs frames until the run is over or the runtime asks the program to quit.
pub fn run(runtime: &Runtime, options: RunOptions, window: Option<Window>) -> Result<()> {
    let gpu = Gpu::new(runtime, window.as_ref().map(|window| &window.handle))?;
    let mut output = FrameOutput::new(&gpu)?;
    let view_settings = options.loaded.scene().settings.view;
    // `None` stands for "auto", which is dynamic resolution and never exceeds a scale of 1.
    let allocated_scale = view_settings.render_scale.unwrap_or(1.0);
    let size = runtime.eye_size(allocated_scale)?;
    // Depth is reversed, so the range of distances runs from far to near.
    let eye_settings = EyeImageSettings { size, depth_format: DEPTH_FORMAT, depth_metres: FAR_METRES..NEAR_METRES };
    let mut headset = Headset::new(runtime, &gpu, eye_settings)?;
    let eye_shape = headset.color_shape();
    let eye_targets = output.renderer.create_targets(eye_shape)?;
    let presenter = window.and_then(|window| {
        let presenter = WindowPresenter::new(&gpu, &output.renderer, window, Pacing::Headset, view_settings);
        presenter.inspect_err(|error| tracing::warn!("going on without a window: {error:#}")).ok()
    });
    let menu_overlay = UiOverlay::new(&gpu, eye_shape.format, eye_shape.layers)?;

    // A replay neither uses nor changes the remembered calibration.
    let stored_calibration = options.player.is_none().then(StoredCalibration::recall);
    let recalled = stored_calibration.as_ref().and_then(|stored| stored.recalled);
    let mut session = LiveSession::new(options, &gpu, &mut output.renderer, recalled)?;
    session.headset_trackers = Some(TrackerSetup::new("trackers.toml", &mut headset));

    // A wearer who has never been measured is probably new to the program. The hint is left out of runs that remember
    // no settings, such as replays.
    if session.status().remembers_changes && session.simulation.calibration().is_none() {
        tracing::info!("The left menu button, or B or Y on the left, opens the menu.");
    }
    say(format_args!("{}, at {}x{} an eye, on {}.", runtime.describe()?, size.x, size.y, gpu.adapter.name()));
    if presenter.is_some() {
        say(format_args!("Keys:\n{}{}", session.scene().settings.input.describe_keys(), WINDOW_KEYS.trim_end()));
    }

    let mut frame_loop = HeadsetLoop {
        headset,
        eye_targets,
        output,
        presenter,
        session,
        menu: Menu::new(),
        menu_overlay,
        menu_commands: Vec::new(),
        dynamic_resolution: DynamicResolution::new(),
        allocated_scale,
    };
    // The calibration is saved, and the OpenXR session is ended, even if the loop fails.
    let outcome = frame_loop.run();
    if let Some(stored) = stored_calibration
        && let Some(measured) = frame_loop.session.simulation.calibration()
    {
        stored.remember(measured);
    }
    frame_loop.headset.shut_down();
    outcome
}

impl HeadsetLoop {
    fn run(&mut self) -> Result<()> {
        while !self.session.is_over() {
            if let Some(presenter) = &mut self.presenter {
                presenter.handle_events(&mut self.session, &self.output.frame_times);
            }
            self.session.apply_changes(&mut self.output.renderer)?;
            match self.headset.poll_events()? {
                SessionStatus::Running => {
                    let (pending_frame, tracking_frame) = self.headset.wait_frame()?;
                    let display_time = tracking_frame.time;
                    self.simulate(tracking_frame)?;
                    let drawn_size = self.choose_drawn_size(display_time, pending_frame.period());
                    self.draw(pending_frame, drawn_size)?;
                }
                SessionStatus::Idle => {
                    self.output.draw(&self.session, None, self.presenter.as_mut())?;
                    std::thread::sleep(IDLE_SLEEP);
                }
                SessionStatus::Quit | SessionStatus::Lost => break,
            }
            // Presenting to the window can be slow, so it is left until the headset has its frame.
            if let Some(presenter) = &mut self.presenter {
                self.output.present(presenter)?;
            }
        }
        Ok(())
    }

    /// Runs the menu and the simulation on the devices' readings in `frame`, and then vibrates the controllers.
    fn simulate(&mut self, mut frame: TrackingFrame) -> Result<()> {
        if let Some(presenter) = &self.presenter {
            presenter.add_keys_and_mouse(&mut frame, self.session.simulation.world_from_tracking());
        }
        self.menu.run(&self.session.status(), &frame, self.headset.aim_poses(), &mut self.menu_commands);
        for command in self.menu_commands.drain(..) {
            self.session.execute(command);
        }
        let time = frame.time;
        self.session.advance(frame)?;
        if let Some(presenter) = &self.presenter {
            presenter.hold_replay_while_panel_is_open(&mut self.session);
        }
        if self.session.is_live() {
            self.set_up_trackers(time);
            self.headset.vibrate(self.session.simulation.haptics())?;
        }
        Ok(())
    }

    /// Keeps the body trackers on their joints, and logs the result if the wearer calibrated in the frame at `time`.
    fn set_up_trackers(&mut self, time: f64) {
        let Some(setup) = &mut self.session.headset_trackers else { return };
        let Some(offsets) = setup.update(&mut self.headset, &self.session.simulation, time) else { return };
        let names: Vec<String> = offsets.assigned_joints().map(|tracker| tracker.to_string()).collect();
        let list = if names.is_empty() { "none".into() } else { names.join(", ") };
        tracing::info!("Calibrating. Body trackers: {list}.");
    }

    /// Returns how many pixels of each eye's image to draw in this frame. Both arguments are in seconds.
    fn choose_drawn_size(&mut self, display_time: f64, display_period: f64) -> UVec2 {
        let fraction = match self.session.scene().settings.view.render_scale {
            Some(fixed_scale) => (fixed_scale / self.allocated_scale).min(1.0),
            None => self.dynamic_resolution.update(display_time, display_period),
        };
        (self.headset.color_shape().size.as_vec2() * fraction).ceil().as_uvec2()
    }

    /// Draws the eyes, and the window if it is ready, and hands the eyes' images to the runtime.
    fn draw(&mut self, pending_frame: PendingFrame, drawn_size: UVec2) -> Result<()> {
        // A replay is watched from a fixed place, because riding along with its turns and steps causes motion sickness.
        let (world_from_tracking, viewer) = if self.session.is_live() {
            (self.session.simulation.world_from_tracking(), Viewer::Wearer)
        } else {
            (self.session.first_scene().settings.spawn * SPAWN_FROM_SPECTATOR, Viewer::Onlooker)
        };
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
            let picture =
                HeadsetPicture { shot, menu: &self.menu, overlay: &mut self.menu_overlay, world_from_tracking };
            self.output.draw(&self.session, Some(picture), self.presenter.as_mut())?;
            Ok(())
        })
    }
}

/// Converts an eye as the runtime reports it, in tracking space, to the renderer's camera in the world.
fn eye_view(eye: EyePose, world_from_tracking: Rigid) -> View {
    let EyeTangents { left, up, right, down } = eye.tangents;
    View::new(world_from_tracking * eye.tracking_from_eye, Fov { left, up, right, down })
}
