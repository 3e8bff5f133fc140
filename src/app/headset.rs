//! The frame loop in a headset, which alone sets its pace.

use std::time::Duration;

use anyhow::Result;
use glam::{Quat, Vec3};

use super::Plan;
use super::governor::Governor;
use super::monitor::Monitor;
use super::output::Output;
use super::world::World;
use crate::cli::say;
use crate::desktop::{WINDOW_KEYS, Window};
use crate::gpu::{Gpu, Pacing};
use crate::math::Rigid;
use crate::render::{Canvas, DEPTH_FORMAT, FAR_METRES, Fov, NEAR_METRES, Shot, View, Viewer};
use crate::tracking::Calibration;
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
    governor: Option<Governor>,
}

pub fn run(runtime: &Runtime, plan: Plan, window: Option<Window>) -> Result<()> {
    let gpu = Gpu::new(runtime, window.as_ref().map(|window| &window.handle))?;
    let output = Output::new(&gpu)?;
    let size = runtime.eye_size(plan.scene.view.render_scale.unwrap_or(1.0))?;
    let governor = plan.scene.view.render_scale.is_none().then(Governor::new);
    let settings = EyeSettings { size, depth_format: DEPTH_FORMAT, depth_metres: FAR_METRES..NEAR_METRES };
    let headset = Headset::new(runtime, &gpu, settings)?;
    let canvas = output.renderer.canvas(headset.shape())?;
    let monitor = window.and_then(|window| {
        let monitor = Monitor::new(&gpu, &output.renderer, window, Pacing::Headset, plan.scene.view.window);
        monitor.inspect_err(|error| tracing::warn!("going on without a window: {error:#}")).ok()
    });
    let world = World::new(plan, &gpu, Calibration::recall)?;
    say(format_args!("{}, at {}x{} an eye, on {}.", runtime.describe()?, size.x, size.y, gpu.adapter.name()));
    if monitor.is_some() {
        say(format_args!("Keys:\n{}{}", world.scene.input.describe(), WINDOW_KEYS.trim_end()));
    }

    let mut running = Loop { headset, canvas, output, monitor, world, governor };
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
            self.monitor.iter_mut().for_each(|monitor| monitor.listen(&mut self.world));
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
        let Self { headset, canvas, output, monitor, world, governor } = self;
        let (moment, mut frame) = headset.wait()?;
        monitor.iter().for_each(|monitor| monitor.contribute(&mut frame, world.simulation.world_from_tracking()));
        world.advance(&frame)?;
        if let Some(joints) = world.simulation.standing_joints().filter(|_| world.is_live()) {
            let worn: Vec<String> = headset.strap_on(&joints).worn().map(|tracker| tracker.to_string()).collect();
            say(format_args!(
                "Calibrating. Body trackers: {}.",
                if worn.is_empty() { "none".into() } else { worn.join(", ") }
            ));
        }

        // Riding along with a take's turns and steps would make a spectator ill.
        let (world_from_tracking, viewer) = if world.is_live() {
            headset.pulse(world.simulation.haptics())?;
            (world.simulation.world_from_tracking(), Viewer::Wearer)
        } else {
            (world.scene.spawn * SPECTATOR, Viewer::Onlooker)
        };
        let scale = governor.as_mut().map_or(1.0, |governor| governor.scale(frame.time, moment.period()));
        let size = (headset.shape().size.as_vec2() * scale).ceil().as_uvec2();
        headset.show(moment, size, |target| {
            let views = target.eyes.map(|EyePose { tracking_from_eye, tangents: [left, up, right, down] }| {
                View::new(world_from_tracking * tracking_from_eye, Fov { left, up, right, down })
            });
            let (color, depth, hidden_area) = (target.color, target.depth, target.hidden_area);
            let eyes = Shot { name: "eyes", views: &views, viewer, hidden_area, canvas, color, depth, size };
            output.draw(world, Some(eyes), monitor.as_mut()).map(drop)
        })
    }
}
