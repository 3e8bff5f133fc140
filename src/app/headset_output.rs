//! Draws each frame in a headset. The eyes are submitted first, and the window's picture only after the runtime has them.

use std::sync::Arc;

use anyhow::Result;

use super::frame_output::FrameOutput;
use super::session::LiveSession;
use super::window_interface::WindowInterface;
use super::window_painter::{ShotOrder, WindowPainter};
use super::window_relay::{CANVAS_FORMAT, WindowRelay};
use crate::gpu::{CommandRecorder, Gpu, ImageShape, ImageUsage};
use crate::math::Rigid;
use crate::render::{Shot, UiOverlay};
use crate::scene::WindowView;
use crate::ui::Menu;

/// What to draw for the headset in one frame: the scene as both eyes see it, and the menu on top.
pub struct HeadsetPicture<'a> {
    pub shot: Shot<'a>,
    pub menu: &'a Menu,
    /// Places the menu, which stands in tracking space, in the world that the shot looks at.
    pub world_from_tracking: Rigid,
}

pub struct HeadsetOutput {
    /// `None` if there is no window.
    window: Option<RelayedWindow>,
    menu_overlay: UiOverlay,
    pub output: FrameOutput,
}

struct RelayedWindow {
    painter: WindowPainter,
    relay: WindowRelay,
}

impl HeadsetOutput {
    /// `eye_shape` is that of the headset's images, and `samples` is the multisampling of the window's own shots.
    pub fn new(gpu: &Arc<Gpu>, eye_shape: ImageShape, window: Option<&WindowInterface>, samples: u32) -> Result<Self> {
        let output = FrameOutput::new(gpu)?;
        let open_window = |window: &WindowInterface| -> Result<_> {
            let painter = WindowPainter::new(gpu, &output.renderer, CANVAS_FORMAT, samples)?;
            Ok(RelayedWindow { painter, relay: WindowRelay::start(window.handle().clone())? })
        };
        let window = window.map(open_window).transpose()?;
        Ok(Self { window, menu_overlay: UiOverlay::new(gpu, eye_shape.format, eye_shape.layers)?, output })
    }

    /// Whether `window` gets a picture in this frame. Call this once in each frame.
    pub fn is_window_due(&mut self, window: &WindowInterface) -> bool {
        self.window.as_mut().is_some_and(|relayed| relayed.relay.wants_picture(&self.output.frames))
            && window.is_visible()
    }

    /// Submits the eyes. A `due_window` that shows the wearer's view gets a copy of the left eye, which can be made only
    /// while this program has the image.
    pub fn draw_eyes(
        &mut self,
        session: &LiveSession,
        picture: &HeadsetPicture,
        due_window: Option<&mut WindowInterface>,
    ) -> Result<()> {
        self.output.record_times(session);
        let shot = picture.shot;
        self.output.frames.submit(|commands| {
            // The images still hold an earlier frame, which need not be kept.
            commands.discard(shot.color, ImageUsage::Color, ImageUsage::Color);
            if let Some(depth) = shot.depth {
                commands.discard(depth, ImageUsage::Depth, ImageUsage::Depth);
            }
            self.output.renderer.draw(commands, session.simulation.render_scene(), shot)?;
            picture.finish(commands, &mut self.menu_overlay)?;
            if let Some((relayed, window)) = self.window.as_mut().zip(due_window)
                && window.camera == WindowView::Eye
            {
                let canvas = relayed.relay.begin_picture(commands, window.controls.size)?;
                WindowPainter::copy_eye(commands, shot, window, canvas);
            }
            Ok(())
        })
    }

    /// Submits the window's picture: as a follow-up if the eyes were drawn in this frame, and otherwise as the frame.
    pub fn draw_window(
        &mut self,
        session: &LiveSession,
        window: &WindowInterface,
        were_eyes_drawn: bool,
    ) -> Result<()> {
        let Some(RelayedWindow { painter, relay }) = &mut self.window else { return Ok(()) };
        let FrameOutput { renderer, frames, .. } = &mut self.output;
        let frame = frames.latest_frame() + u64::from(!were_eyes_drawn);
        let paint = |commands: &mut CommandRecorder| {
            if !were_eyes_drawn || window.camera != WindowView::Eye {
                let order = if were_eyes_drawn { ShotOrder::Later } else { ShotOrder::First };
                painter.draw_scene(commands, renderer, session.simulation.render_scene(), window, order)?;
                let canvas = relay.begin_picture(commands, window.controls.size)?;
                painter.copy_scene(commands, window, canvas);
            }
            if let Some(canvas) = relay.canvas() {
                painter.paint_panel(commands, window, canvas)?;
            }
            relay.end_picture(commands, frame)
        };
        if were_eyes_drawn { frames.follow_up(paint) } else { frames.submit(paint) }
    }
}

impl HeadsetPicture<'_> {
    /// Paints the menu over the scene that has been drawn, and makes the images ready for the OpenXR runtime.
    fn finish(&self, commands: &mut CommandRecorder, overlay: &mut UiOverlay) -> Result<()> {
        let &Self { shot, menu, world_from_tracking } = self;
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
