//! The frame loop in a headset, which alone sets its pace.

use std::time::Duration;

use anyhow::Result;
use glam::{Quat, Vec3};

use super::Plan;
use super::governor::Governor;
use super::monitor::Monitor;
use super::output::{Eyes, Output};
use super::world::World;
use crate::cli::say;
use crate::command::Command;
use crate::desktop::{WINDOW_KEYS, Window};
use crate::gpu::{Gpu, Pacing};
use crate::math::Rigid;
use crate::render::{Canvas, DEPTH_FORMAT, FAR_METRES, Fov, NEAR_METRES, Overlay, Shot, View, Viewer};
use crate::tracking::Calibration;
use crate::ui::Menu;
use crate::xr::{EyePose, EyeSettings, Headset, Runtime, Status};

const IDLE_FRAME: Duration = Duration::from_millis(30);
/// Where someone who watches a take stands: behind the avatar's starting place, and to its right.
const SPECTATOR: Rigid = Rigid::new(Vec3::new(0.7, 0.0, 1.2), Quat::IDENTITY);

struct Loop {
    headset: Headset,
    canvas: Canvas,
    output: Output,
    monitor: Option<Monitor>,
    world: World,
    menu: Menu,
    overlay: Overlay,
    commands: Vec<Command>,
    governor: Governor,
    /// The scale that the images were made for. A later one can only use less of them.
    full_scale: f32,
}

pub fn run(runtime: &Runtime, plan: Plan, window: Option<Window>) -> Result<()> {
    let gpu = Gpu::new(runtime, window.as_ref().map(|window| &window.handle))?;
    let mut output = Output::new(&gpu)?;
    let view = plan.reloader.scene().view;
    let full_scale = view.render_scale.unwrap_or(1.0);
    let size = runtime.eye_size(full_scale)?;
    let settings = EyeSettings { size, depth_format: DEPTH_FORMAT, depth_metres: FAR_METRES..NEAR_METRES };
    let headset = Headset::new(runtime, &gpu, settings)?;
    let canvas = output.renderer.canvas(headset.shape())?;
    let monitor = window.and_then(|window| {
        let monitor = Monitor::new(&gpu, &output.renderer, window, Pacing::Headset, view);
        monitor.inspect_err(|error| tracing::warn!("going on without a window: {error:#}")).ok()
    });
    let overlay = Overlay::new(&gpu, headset.shape().format, headset.shape().layers)?;
    let world = World::new(plan, &gpu, &mut output.renderer, Calibration::recall)?;
    if world.status().remembers && world.simulation.calibration().is_none() {
        tracing::info!("The left menu button, or B or Y on the left, opens the menu.");
    }
    say(format_args!("{}, at {}x{} an eye, on {}.", runtime.describe()?, size.x, size.y, gpu.adapter.name()));
    if monitor.is_some() {
        say(format_args!("Keys:\n{}{}", world.scene.input.describe(), WINDOW_KEYS.trim_end()));
    }

    let (menu, commands, governor) = (Menu::new(), Vec::new(), Governor::new());
    let mut running = Loop { headset, canvas, output, monitor, world, menu, overlay, commands, governor, full_scale };
    let outcome = running.run();
    if let Some(measured) = running.world.simulation.calibration().filter(|_| running.world.is_live())
        && let Err(error) = measured.remember()
    {
        tracing::warn!("{error:#}");
    }
    running.headset.leave();
    outcome
}

impl Loop {
    fn run(&mut self) -> Result<()> {
        while !self.world.is_over() {
            self.monitor.iter_mut().for_each(|monitor| monitor.listen(&mut self.world, &self.output.meter));
            self.world.change(&mut self.output.renderer);
            match self.headset.poll()? {
                Status::Running => self.frame()?,
                Status::Idle => {
                    self.output.draw(&self.world, None, self.monitor.as_mut())?;
                    std::thread::sleep(IDLE_FRAME);
                }
                Status::Quit | Status::Lost => break,
            }
            // After the headset has its frame, in case this is slow.
            self.monitor.iter_mut().try_for_each(|monitor| self.output.present(monitor))?;
        }
        Ok(())
    }

    fn frame(&mut self) -> Result<()> {
        let Self { headset, canvas, output, monitor, world, menu, overlay, commands, governor, full_scale } = self;
        let (moment, mut frame) = headset.wait()?;
        monitor.iter().for_each(|monitor| monitor.contribute(&mut frame, world.simulation.world_from_tracking()));
        menu.run(&world.status(), &frame, headset.aims(), commands);
        commands.drain(..).for_each(|command| world.obey(command));
        let time = frame.time;
        world.advance(frame)?;
        monitor.iter().for_each(|monitor| monitor.attend(world));
        if let Some(joints) = world.simulation.standing_joints().filter(|_| world.is_live()) {
            let worn: Vec<String> = headset.strap_on(&joints).worn().map(|tracker| tracker.to_string()).collect();
            tracing::info!(
                "Calibrating. Body trackers: {}.",
                if worn.is_empty() { "none".into() } else { worn.join(", ") }
            );
        }

        // Riding along with a take's turns and steps would make a spectator ill.
        let (world_from_tracking, viewer) = if world.is_live() {
            headset.pulse(world.simulation.haptics())?;
            (world.simulation.world_from_tracking(), Viewer::Wearer)
        } else {
            (world.scene.spawn * SPECTATOR, Viewer::Onlooker)
        };
        let fixed = world.scene.view.render_scale.map(|scale| (scale / *full_scale).min(1.0));
        let scale = fixed.unwrap_or_else(|| governor.scale(time, moment.period()));
        let size = (headset.shape().size.as_vec2() * scale).ceil().as_uvec2();
        headset.show(moment, size, |target| {
            let views = target.eyes.map(|EyePose { tracking_from_eye, tangents: [left, up, right, down] }| {
                View::new(world_from_tracking * tracking_from_eye, Fov { left, up, right, down })
            });
            let (color, depth, hidden_area) = (target.color, target.depth, target.hidden_area);
            let shot = Shot { name: "eyes", views: &views, viewer, hidden_area, canvas, color, depth, size };
            output.draw(world, Some(Eyes { shot, menu, overlay, world_from_tracking }), monitor.as_mut()).map(drop)
        })
    }
}
