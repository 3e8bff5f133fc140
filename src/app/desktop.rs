//! The frame loop of the desktop mode, in which the mouse and keyboard stand in for a headset.

use std::time::{Duration, Instant};

use anyhow::Result;
use glam::Vec2;

use super::RunOptions;
use super::frame_output::FrameOutput;
use super::session::LiveSession;
use super::window_presenter::WindowPresenter;
use crate::desktop::{EMULATOR_KEYS, HeadsetEmulator, WINDOW_KEYS, Window};
use crate::gpu::{Gpu, NativeVulkan, Pacing};
use crate::log::say;
use crate::scene::WindowView;
use crate::tracking::TrackingFrame;

/// The shortest time that a frame takes. It limits the frame rate on a display that has no vertical sync.
const MIN_FRAME_TIME: Duration = Duration::from_millis(4);
/// The shortest time that a frame takes when nothing is drawn, as while the window is hidden.
const MIN_UNDRAWN_FRAME_TIME: Duration = Duration::from_millis(16);
/// The longest step of the emulated headset, in seconds, so that a stall does not move the wearer far.
const MAX_EMULATOR_DT: f32 = 0.25;

/// Runs frames in `window` until the run is over.
pub fn run(options: RunOptions, window: Window) -> Result<()> {
    let gpu = Gpu::new(&NativeVulkan, Some(&window.handle))?;
    let mut output = FrameOutput::new(&gpu)?;
    let view_settings = options.loaded.scene().settings.view;
    let mut presenter = WindowPresenter::new(&gpu, &output.renderer, window, Pacing::Window, view_settings)?;
    // The emulated wearer is not the person who was measured in a headset.
    let remembered_calibration = None;
    let mut session = LiveSession::new(options, &gpu, &mut output.renderer, remembered_calibration)?;
    let mut emulator = HeadsetEmulator::new(session.simulation.eye_height());
    print_keys(&gpu, &session);

    let mut first_frame_start = None;
    let mut previous_frame_start = Instant::now();
    while !session.is_over() {
        let frame_start = Instant::now();
        let dt = (frame_start - previous_frame_start).as_secs_f32().min(MAX_EMULATOR_DT);
        previous_frame_start = frame_start;
        presenter.handle_events(&mut session, &output.frame_times);
        session.apply_changes(&mut output.renderer)?;

        let mut frame = emulate_devices(&mut emulator, &presenter, &session, dt);
        frame.time = (frame_start - *first_frame_start.get_or_insert(frame_start)).as_secs_f64();
        session.advance(frame)?;
        presenter.hold_replay_while_panel_is_open(&mut session);

        let headset_picture = None;
        let was_drawn = output.draw(&session, headset_picture, Some(&mut presenter))?;
        output.present(&mut presenter)?;
        let min_frame_time = if was_drawn { MIN_FRAME_TIME } else { MIN_UNDRAWN_FRAME_TIME };
        std::thread::sleep(min_frame_time.saturating_sub(frame_start.elapsed()));
    }
    Ok(())
}

/// Prints the GPU's name and the keys that work. The keys that move the wearer do nothing in a replay.
fn print_keys(gpu: &Gpu, session: &LiveSession) {
    let wearer_keys =
        if session.is_live() { session.scene().settings.input.describe_keys() + EMULATOR_KEYS } else { String::new() };
    say(format_args!("Desktop mode, on {}. Keys:\n{wearer_keys}{}", gpu.adapter.name(), WINDOW_KEYS.trim_end()));
}

/// Turns the mouse and keyboard into a tracking frame, whose time is left for the caller to set.
fn emulate_devices(
    emulator: &mut HeadsetEmulator,
    presenter: &WindowPresenter,
    session: &LiveSession,
    dt: f32,
) -> TrackingFrame {
    let world_from_tracking = session.simulation.world_from_tracking();
    let tracking_from_camera = world_from_tracking.inverse() * presenter.view.world_from_eye;
    // The wearer's own view has no camera to orbit, so there a drag turns the head instead.
    let look_drag = if presenter.camera == WindowView::Eye { presenter.controls.camera_drag() } else { Vec2::ZERO };
    let mut frame = emulator.step(&presenter.controls, tracking_from_camera.rotation, look_drag, dt);
    presenter.add_keys_and_mouse(&mut frame, world_from_tracking);
    frame
}
