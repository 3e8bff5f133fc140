//! Draws each frame of a live run, for the headset, the window or both, in one submission to the GPU.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::session::LiveSession;
use super::window_interface::WindowInterface;
use super::window_presenter::WindowPresenter;
use crate::gpu::{CommandRecorder, FrameQueue, Gpu, ImageUsage, Pacing};
use crate::log;
use crate::math::Rigid;
use crate::render::{Renderer, Shot, UiOverlay};
use crate::ui::{FrameTimes, Menu};

/// How often the frame rate in the window's title is updated.
const TITLE_INTERVAL_SECONDS: f32 = 1.0;

/// How often the frame times are written to the log.
const LOG_INTERVAL: Duration = Duration::from_secs(60);

/// What to draw for the headset in one frame: the scene as both eyes see it, and the menu on top.
pub struct HeadsetPicture<'a> {
    pub shot: Shot<'a>,
    pub menu: &'a Menu,
    /// The overlay that paints the menu on the eyes' image.
    pub overlay: &'a mut UiOverlay,
    /// Places the menu, which stands in tracking space, in the world that the shot looks at.
    pub world_from_tracking: Rigid,
}

/// The renderer and the GPU's queue, which the headset and the window share.
pub struct FrameOutput {
    pub gpu: Arc<Gpu>,
    /// `None` if there is no window, or if this GPU cannot draw to it.
    presenter: Option<WindowPresenter>,
    pub renderer: Renderer,
    /// The simulation's and the GPU's recent frame times, which the panel plots.
    pub frame_times: FrameTimes,
    frame_queue: FrameQueue,
    /// When the frame rate in the window's title was last updated.
    title_updated_at: Instant,
    /// How many frames have been drawn since `title_updated_at`.
    frames_since_title: u32,
    times_logged_at: Instant,
}

impl FrameOutput {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Ok(Self {
            gpu: Arc::clone(gpu),
            presenter: None,
            renderer: Renderer::new(gpu)?,
            frame_times: FrameTimes::default(),
            frame_queue: FrameQueue::new(gpu)?,
            title_updated_at: Instant::now(),
            frames_since_title: 0,
            times_logged_at: Instant::now(),
        })
    }

    /// Starts to draw to `window`.
    pub fn open_window(&mut self, window: &mut WindowInterface, pacing: Pacing) -> Result<()> {
        self.presenter = Some(WindowPresenter::new(&self.gpu, &self.renderer, window, pacing)?);
        window.use_default_camera(pacing);
        Ok(())
    }

    /// The GPU's time for the latest frame that has finished, or 0 if the GPU has no clock.
    pub fn gpu_seconds(&self) -> f32 {
        self.frame_queue.timings().passes.iter().map(|pass| pass.milliseconds).sum::<f32>() / 1000.0
    }

    /// Records and submits one frame, and returns whether there was anything to draw.
    ///
    /// The window is left out if it is not ready for a picture. Its picture appears when [`Self::present`] is called.
    pub fn draw(
        &mut self,
        session: &LiveSession,
        headset: Option<HeadsetPicture>,
        window: Option<&mut WindowInterface>,
    ) -> Result<bool> {
        let mut window = self.presenter.as_mut().zip(window);
        if let Some((presenter, interface)) = &mut window {
            interface.update_view(&session.simulation);
            if !presenter.begin_picture(interface)? {
                window = None;
            }
        }
        if headset.is_none() && window.is_none() {
            return Ok(false);
        }
        self.frames_since_title += 1;
        self.frame_times.record_frame(session.step_time, self.frame_queue.timings());
        if self.times_logged_at.elapsed() > LOG_INTERVAL {
            self.times_logged_at = Instant::now();
            log::detail(self.frame_times.summary());
        }

        let headset_shot = headset.as_ref().map(|headset| headset.shot);
        self.frame_queue.submit(|commands| {
            if let Some(shot) = headset_shot {
                discard_old_contents(commands, shot);
            }
            let window_shot = match &mut window {
                Some((presenter, interface)) => presenter.prepare_shot(commands, interface, headset_shot.is_some())?,
                None => None,
            };
            let shots = [headset_shot, window_shot].into_iter().flatten();
            self.renderer.draw(commands, session.simulation.render_scene(), shots)?;
            if let Some(headset) = headset {
                headset.finish(commands)?;
            }
            if let Some((presenter, interface)) = window {
                presenter.finish_picture(commands, interface, headset_shot)?;
            }
            Ok(())
        })?;
        Ok(true)
    }

    /// Shows the window's picture, if one was drawn, and updates the frame rate and the GPU's times in its title.
    pub fn present(&mut self, window: &WindowInterface) -> Result<()> {
        let seconds = self.title_updated_at.elapsed().as_secs_f32();
        if seconds >= TITLE_INTERVAL_SECONDS {
            let frame_rate = self.frames_since_title as f32 / seconds;
            window.set_title_status(format!("{frame_rate:.0} frames/s; {}", self.frame_queue.timings()));
            self.frames_since_title = 0;
            self.title_updated_at = Instant::now();
        }
        self.presenter.as_mut().map_or(Ok(()), |presenter| presenter.present(&mut self.frame_queue))
    }
}

impl Drop for FrameOutput {
    fn drop(&mut self) {
        log::detail(self.frame_times.summary());
    }
}

/// Makes the headset's images ready to be drawn over. They still hold an earlier frame, which need not be kept.
fn discard_old_contents(commands: &mut CommandRecorder, shot: Shot) {
    commands.discard(shot.color, ImageUsage::Color, ImageUsage::Color);
    if let Some(depth) = shot.depth {
        commands.discard(depth, ImageUsage::Depth, ImageUsage::Depth);
    }
}

impl HeadsetPicture<'_> {
    /// Paints the menu over the scene that has been drawn, and makes the images ready for the OpenXR runtime.
    fn finish(self, commands: &mut CommandRecorder) -> Result<()> {
        let Self { shot, menu, overlay, world_from_tracking } = self;
        let clip_from_tracking = [0, 1].map(|eye| shot.views[eye].clip_from_world() * world_from_tracking.affine());
        // A drawing's positions are in points, which are egui's unit of length.
        for (drawing, tracking_from_points) in menu.drawings() {
            let clip_from_points = clip_from_tracking.map(|matrix| matrix * tracking_from_points);
            overlay.paint(commands, shot.color, shot.size, drawing, clip_from_points)?;
        }
        commands.end_timed_pass("menu");
        if let Some(depth) = shot.depth {
            // The runtime waits only for depth writes to this image, but Vulkan counts the multisample resolve that
            // filled it as a colour write. This barrier changes no layout, and extends that wait to the resolve.
            commands.transition(depth, ImageUsage::Depth, ImageUsage::Depth);
        }
        Ok(())
    }
}
