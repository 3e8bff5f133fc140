//! The frame loop in a headset, which alone sets its pace.

use std::time::Duration;

use anyhow::Result;
use glam::{Quat, Vec3};

use super::RunOptions;
use super::dynamic_resolution::DynamicResolution;
use super::output::{Eyes, Output};
use super::session::LiveSession;
use super::window_presenter::WindowPresenter;
use crate::desktop::{WINDOW_KEYS, Window};
use crate::gpu::{Gpu, Pacing};
use crate::log::say;
use crate::math::Rigid;
use crate::reload::StoredCalibration;
use crate::render::{DEPTH_FORMAT, FAR_METRES, Fov, NEAR_METRES, Overlay, RenderTargets, Shot, View, Viewer};
use crate::ui::Command;
use crate::ui::Menu;
use crate::xr::{EyePose, EyeSettings, Headset, Runtime, Status};

const IDLE_FRAME: Duration = Duration::from_millis(30);
/// Where someone who watches a take stands: behind the avatar's starting place, and to its right.
const SPECTATOR: Rigid = Rigid::new(Vec3::new(0.7, 0.0, 1.2), Quat::IDENTITY);

struct Loop {
    headset: Headset,
    canvas: RenderTargets,
    output: Output,
    presenter: Option<WindowPresenter>,
    session: LiveSession,
    menu: Menu,
    overlay: Overlay,
    commands: Vec<Command>,
    dynamic_resolution: DynamicResolution,
    /// The scale that the images were made for. A later one can only use less of them.
    full_scale: f32,
}

pub fn run(runtime: &Runtime, options: RunOptions, window: Option<Window>) -> Result<()> {
    let gpu = Gpu::new(runtime, window.as_ref().map(|window| &window.handle))?;
    let mut output = Output::new(&gpu)?;
    let view = options.loaded.scene().settings.view;
    let full_scale = view.render_scale.unwrap_or(1.0);
    let size = runtime.eye_size(full_scale)?;
    let settings = EyeSettings { size, depth_format: DEPTH_FORMAT, depth_metres: FAR_METRES..NEAR_METRES };
    let headset = Headset::new(runtime, &gpu, settings)?;
    let canvas = output.renderer.canvas(headset.shape())?;
    let presenter = window.and_then(|window| {
        let presenter = WindowPresenter::new(&gpu, &output.renderer, window, Pacing::Headset, view);
        presenter.inspect_err(|error| tracing::warn!("going on without a window: {error:#}")).ok()
    });
    let overlay = Overlay::new(&gpu, headset.shape().format, headset.shape().layers)?;
    // A replay neither uses nor changes the remembered calibration.
    let stored = options.player.is_none().then(StoredCalibration::recall);
    let recalled = stored.as_ref().and_then(|stored| stored.recalled);
    let session = LiveSession::new(options, &gpu, &mut output.renderer, recalled)?;
    if session.status().remembers && session.simulation.calibration().is_none() {
        tracing::info!("The left menu button, or B or Y on the left, opens the menu.");
    }
    say(format_args!("{}, at {}x{} an eye, on {}.", runtime.describe()?, size.x, size.y, gpu.adapter.name()));
    if presenter.is_some() {
        say(format_args!("Keys:\n{}{}", session.scene().settings.input.describe(), WINDOW_KEYS.trim_end()));
    }

    let (menu, commands, dynamic_resolution) = (Menu::new(), Vec::new(), DynamicResolution::new());
    let mut running =
        Loop { headset, canvas, output, presenter, session, menu, overlay, commands, dynamic_resolution, full_scale };
    let outcome = running.run();
    if let (Some(stored), Some(measured)) = (stored, running.session.simulation.calibration()) {
        stored.remember(measured);
    }
    running.headset.leave();
    outcome
}

impl Loop {
    fn run(&mut self) -> Result<()> {
        while !self.session.is_over() {
            self.presenter.iter_mut().for_each(|presenter| presenter.listen(&mut self.session, &self.output.meter));
            self.session.apply_changes(&mut self.output.renderer)?;
            match self.headset.poll()? {
                Status::Running => self.frame()?,
                Status::Idle => {
                    self.output.draw(&self.session, None, self.presenter.as_mut())?;
                    std::thread::sleep(IDLE_FRAME);
                }
                Status::Quit | Status::Lost => break,
            }
            // After the headset has its frame, in case this is slow.
            self.presenter.iter_mut().try_for_each(|presenter| self.output.present(presenter))?;
        }
        Ok(())
    }

    fn frame(&mut self) -> Result<()> {
        let Self {
            headset,
            canvas,
            output,
            presenter,
            session,
            menu,
            overlay,
            commands,
            dynamic_resolution,
            full_scale,
        } = self;
        let (moment, mut frame) = headset.wait()?;
        presenter
            .iter()
            .for_each(|presenter| presenter.contribute(&mut frame, session.simulation.world_from_tracking()));
        menu.run(&session.status(), &frame, headset.aims(), commands);
        commands.drain(..).for_each(|command| session.execute(command));
        let time = frame.time;
        session.advance(frame)?;
        presenter.iter().for_each(|presenter| presenter.attend(session));
        if let Some(joints) = session.simulation.standing_joints().filter(|_| session.is_live()) {
            let worn: Vec<String> =
                headset.assign_trackers(&joints).worn().map(|tracker| tracker.to_string()).collect();
            tracing::info!(
                "Calibrating. Body trackers: {}.",
                if worn.is_empty() { "none".into() } else { worn.join(", ") }
            );
        }

        // Riding along with a take's turns and steps would make a spectator ill.
        let (world_from_tracking, viewer) = if session.is_live() {
            headset.pulse(session.simulation.haptics())?;
            (session.simulation.world_from_tracking(), Viewer::Wearer)
        } else {
            (session.first_scene().settings.spawn * SPECTATOR, Viewer::Onlooker)
        };
        let fixed = session.scene().settings.view.render_scale.map(|scale| (scale / *full_scale).min(1.0));
        let scale = fixed.unwrap_or_else(|| dynamic_resolution.scale(time, moment.period()));
        let size = (headset.shape().size.as_vec2() * scale).ceil().as_uvec2();
        headset.show(moment, size, |target| {
            let views = target.eyes.map(|EyePose { tracking_from_eye, tangents: [left, up, right, down] }| {
                View::new(world_from_tracking * tracking_from_eye, Fov { left, up, right, down })
            });
            let (color, depth, hidden_area) = (target.color, target.depth, target.hidden_area);
            let shot = Shot { name: "eyes", views: &views, viewer, hidden_area, canvas, color, depth, size };
            output.draw(session, Some(Eyes { shot, menu, overlay, world_from_tracking }), presenter.as_mut()).map(drop)
        })
    }
}
