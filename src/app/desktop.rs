//! The frame loop with no headset.

use std::time::{Duration, Instant};

use anyhow::Result;
use glam::Vec2;

use super::RunOptions;
use super::output::Output;
use super::session::LiveSession;
use super::window_presenter::WindowPresenter;
use crate::desktop::{PUPPET_KEYS, Puppet, WINDOW_KEYS, Window};
use crate::gpu::{Gpu, Native, Pacing};
use crate::log::say;
use crate::scene::WindowView;

/// For a display that does not pace us, and for a hidden window.
const SHORTEST_FRAME: Duration = Duration::from_millis(4);
const HIDDEN_FRAME: Duration = Duration::from_millis(16);

pub fn run(options: RunOptions, window: Window) -> Result<()> {
    let gpu = Gpu::new(&Native, Some(&window.handle))?;
    let mut output = Output::new(&gpu)?;
    let mut presenter =
        WindowPresenter::new(&gpu, &output.renderer, window, Pacing::Window, options.loaded.scene().settings.view)?;
    let mut session = LiveSession::new(options, &gpu, &mut output.renderer, None)?;
    let mut puppet = Puppet::new(session.simulation.eye_height());
    let wearers_keys =
        if session.is_live() { session.scene().settings.input.describe() + PUPPET_KEYS } else { String::new() };
    say(format_args!("Desktop mode, on {}. Keys:\n{wearers_keys}{}", gpu.adapter.name(), WINDOW_KEYS.trim_end()));

    let (mut first, mut last) = (None, Instant::now());
    while !session.is_over() {
        let now = Instant::now();
        let dt = (now - std::mem::replace(&mut last, now)).as_secs_f32().min(0.25);
        presenter.listen(&mut session, &output.meter);
        session.apply_changes(&mut output.renderer)?;

        let world_from_tracking = session.simulation.world_from_tracking();
        let camera = world_from_tracking.inverse() * presenter.camera.world_from_eye;
        let look = if presenter.shows == WindowView::Eye { presenter.controls.drag() } else { Vec2::ZERO };
        let mut frame = puppet.step(&presenter.controls, camera.rotation, look, dt);
        frame.time = (now - *first.get_or_insert(now)).as_secs_f64();
        presenter.contribute(&mut frame, world_from_tracking);
        session.advance(frame)?;
        presenter.attend(&mut session);

        let drawn = output.draw(&session, None, Some(&mut presenter))?;
        output.present(&mut presenter)?;
        std::thread::sleep(if drawn { SHORTEST_FRAME } else { HIDDEN_FRAME }.saturating_sub(now.elapsed()));
    }
    Ok(())
}
