//! The frame loop of the desktop mode, in which the mouse and keyboard stand in for a headset.

use std::time::{Duration, Instant};

use anyhow::Result;
use glam::Vec2;

use super::frame_output::FrameOutput;
use super::session::LiveSession;
use super::window_interface::WindowInterface;
use super::window_painter::{ShotOrder, WindowPainter};
use crate::desktop::{EMULATOR_KEYS, HeadsetEmulator, WINDOW_KEYS};
use crate::gpu::{Gpu, NativeVulkan, Swapchain};
use crate::log::{self, say};
use crate::scene::{ViewSettings, WindowView};
use crate::tracking::TrackingFrame;
use crate::xr::{HeadsetSearch, Runtime};

/// The shortest time that a frame takes. It limits the frame rate on a display that has no vertical sync.
const MIN_FRAME_TIME: Duration = Duration::from_millis(4);
/// The shortest time that a frame takes when nothing is drawn, as while the window is hidden.
const MIN_UNDRAWN_FRAME_TIME: Duration = Duration::from_millis(16);
/// The longest step of the emulated headset, in seconds, so that a stall does not move the wearer far.
const MAX_EMULATOR_DT: f32 = 0.25;

pub struct DesktopLoop {
    painter: WindowPainter,
    swapchain: Swapchain,
    output: FrameOutput,
    /// The search whose success ends this loop.
    search: Option<HeadsetSearch>,
}

impl DesktopLoop {
    pub fn start(window: &mut WindowInterface, settings: ViewSettings, search: Option<HeadsetSearch>) -> Result<Self> {
        let gpu = Gpu::new(&NativeVulkan, Some(window.handle()))?;
        let output = FrameOutput::new(&gpu)?;
        let swapchain = Swapchain::new(&gpu, window.handle())?;
        let painter = WindowPainter::new(&gpu, &output.renderer, swapchain.format(), settings.msaa)?;
        window.use_default_camera(WindowView::Third);
        Ok(Self { painter, swapchain, output, search })
    }

    /// Runs frames in `window` until the run is over, or until a headset appears, whose runtime is then returned.
    pub fn run(mut self, session: &mut LiveSession, window: &mut WindowInterface) -> Result<Option<Runtime>> {
        session.attach_gpu(&self.output.gpu, &mut self.output.renderer)?;
        let mut emulator = HeadsetEmulator::new(session.simulation.eye_height());
        print_keys(&self.output.gpu, session);

        let mut first_frame_start = None;
        let mut previous_frame_start = Instant::now();
        while !session.is_over() {
            if let Some(runtime) = self.search.as_ref().and_then(HeadsetSearch::poll) {
                return Ok(Some(runtime));
            }
            let frame_start = Instant::now();
            let dt = (frame_start - previous_frame_start).as_secs_f32().min(MAX_EMULATOR_DT);
            previous_frame_start = frame_start;
            window.handle_events(session, &self.output.frame_times);
            session.apply_changes(&mut self.output.renderer);

            let mut frame = emulate_devices(&mut emulator, window, session, dt);
            frame.time = (frame_start - *first_frame_start.get_or_insert(frame_start)).as_secs_f64();
            session.advance(frame)?;
            window.hold_replay_while_panel_is_open(session);

            window.update_view(&session.simulation);
            session.listen_from(window.view.world_from_eye);
            let was_drawn = window.is_visible() && self.draw(session, window)?;
            let min_frame_time = if was_drawn { MIN_FRAME_TIME } else { MIN_UNDRAWN_FRAME_TIME };
            std::thread::sleep(min_frame_time.saturating_sub(frame_start.elapsed()));
        }
        Ok(None)
    }

    /// Draws and shows one frame. Returns false if the window was not ready for it.
    fn draw(&mut self, session: &LiveSession, window: &WindowInterface) -> Result<bool> {
        if !self.swapchain.acquire(window.controls.size)? {
            return Ok(false);
        }
        self.output.record_times(session);
        let FrameOutput { renderer, frames, .. } = &mut self.output;
        frames.submit(|commands| {
            self.painter.draw_scene(commands, renderer, session.simulation.render_scene(), window, ShotOrder::First)?;
            self.swapchain.fill(commands, |commands, canvas| {
                self.painter.copy_scene(commands, window, canvas);
                self.painter.paint_panel(commands, window, canvas)
            })
        })?;
        self.swapchain.present(frames)?;
        Ok(true)
    }
}

/// Prints the GPU's name and the keys that work. The keys that move the wearer do nothing in a replay.
fn print_keys(gpu: &Gpu, session: &LiveSession) {
    let wearer_keys =
        if session.is_live() { session.scene().settings.input.describe_keys() + EMULATOR_KEYS } else { String::new() };
    log::detail(format_args!("Desktop mode, on {}.", gpu.adapter.name()));
    say(format_args!("Desktop mode, on {}. Keys:\n{wearer_keys}{}", gpu.adapter.name(), WINDOW_KEYS.trim_end()));
}

/// Turns the mouse and keyboard into a tracking frame, whose time is left for the caller to set.
fn emulate_devices(
    emulator: &mut HeadsetEmulator,
    window: &WindowInterface,
    session: &LiveSession,
    dt: f32,
) -> TrackingFrame {
    let world_from_tracking = session.simulation.world_from_tracking();
    let tracking_from_camera = world_from_tracking.inverse() * window.view.world_from_eye;
    // The wearer's own view has no camera to orbit, so there a drag turns the head instead.
    let look_drag = if window.camera == WindowView::Eye { window.controls.camera_drag() } else { Vec2::ZERO };
    let mut frame = emulator.step(&window.controls, tracking_from_camera.rotation, look_drag, dt);
    window.add_keys_and_mouse(&mut frame, world_from_tracking);
    frame
}
