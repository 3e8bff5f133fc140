//! The frame loop with no headset.

use std::time::{Duration, Instant};

use anyhow::Result;
use glam::Vec2;

use super::Plan;
use super::monitor::Monitor;
use super::output::Output;
use super::world::World;
use crate::cli::say;
use crate::desktop::{PUPPET_KEYS, Puppet, WINDOW_KEYS, Window};
use crate::gpu::{Gpu, Native, Pacing};
use crate::scene::WindowView;

/// For a display that does not pace us, and for a hidden window.
const SHORTEST_FRAME: Duration = Duration::from_millis(4);
const HIDDEN_FRAME: Duration = Duration::from_millis(16);

pub fn run(plan: Plan, window: Window) -> Result<()> {
    let gpu = Gpu::new(&Native, Some(&window.handle))?;
    let mut output = Output::new(&gpu)?;
    let mut monitor = Monitor::new(&gpu, &output.renderer, window, Pacing::Window, plan.reloader.scene().view)?;
    let mut world = World::new(plan, &gpu, &mut output.renderer, || None)?;
    let mut puppet = Puppet::new(world.simulation.eye_height());
    let wearers_keys = if world.is_live() { world.scene.input.describe() + PUPPET_KEYS } else { String::new() };
    say(format_args!("Desktop mode, on {}. Keys:\n{wearers_keys}{}", gpu.adapter.name(), WINDOW_KEYS.trim_end()));

    let (mut first, mut last) = (None, Instant::now());
    while !world.is_over() {
        let now = Instant::now();
        let dt = (now - std::mem::replace(&mut last, now)).as_secs_f32().min(0.25);
        monitor.listen(&mut world, &output.meter);
        world.change(&mut output.renderer);

        let world_from_tracking = world.simulation.world_from_tracking();
        let camera = world_from_tracking.inverse() * monitor.camera.world_from_eye;
        let look = if monitor.shows == WindowView::Eye { monitor.controls.drag() } else { Vec2::ZERO };
        let mut frame = puppet.step(&monitor.controls, camera.rotation, look, dt);
        frame.time = (now - *first.get_or_insert(now)).as_secs_f64();
        monitor.contribute(&mut frame, world_from_tracking);
        world.advance(frame)?;
        monitor.attend(&mut world);

        let drawn = output.draw(&world, None, Some(&mut monitor))?;
        output.present(&mut monitor)?;
        std::thread::sleep(if drawn { SHORTEST_FRAME } else { HIDDEN_FRAME }.saturating_sub(now.elapsed()));
    }
    Ok(())
}
