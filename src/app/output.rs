//! One submission a frame, for the headset, the window or both.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;

use super::session::LiveSession;
use super::window_presenter::WindowPresenter;
use crate::gpu::{Frames, Gpu, Usage};
use crate::math::Rigid;
use crate::render::{Overlay, Renderer, Shot};
use crate::ui::{Menu, Meter};

/// The headset's picture, and the menu that stands in it.
pub struct Eyes<'a> {
    pub shot: Shot<'a>,
    pub menu: &'a Menu,
    pub overlay: &'a mut Overlay,
    pub world_from_tracking: Rigid,
}

pub struct Output {
    pub renderer: Renderer,
    pub meter: Meter,
    frames: Frames,
    /// Frames since then, for the title.
    counted: (u32, Instant),
}

impl Output {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let (renderer, frames) = (Renderer::new(gpu)?, Frames::new(gpu)?);
        Ok(Self { renderer, meter: Meter::default(), frames, counted: (0, Instant::now()) })
    }

    /// Says whether anything was drawn. A picture for the window must then be [presented](Self::present).
    pub fn draw(
        &mut self,
        session: &LiveSession,
        eyes: Option<Eyes>,
        presenter: Option<&mut WindowPresenter>,
    ) -> Result<bool> {
        let mut presenter = presenter
            .map(|presenter| presenter.begin(session).map(|ready| ready.then_some(presenter)))
            .transpose()?
            .flatten();
        if eyes.is_none() && presenter.is_none() {
            return Ok(false);
        }
        self.counted.0 += 1;
        self.meter.count(session.step_time, self.frames.timings());
        let shot = eyes.as_ref().map(|eyes| eyes.shot);
        self.frames.submit(|commands| {
            if let Some(Shot { color, depth, .. }) = shot {
                commands.discard(color, Usage::Color, Usage::Color);
                depth.into_iter().for_each(|depth| commands.discard(depth, Usage::Depth, Usage::Depth));
            }
            let own =
                presenter.as_mut().map(|presenter| presenter.shot(commands, shot.is_some())).transpose()?.flatten();
            self.renderer.draw(commands, session.simulation.content(), shot.into_iter().chain(own))?;
            if let Some(Eyes { shot, menu, overlay, world_from_tracking }) = eyes {
                let clip_from_tracking =
                    [0, 1].map(|eye| shot.views[eye].clip_from_world() * world_from_tracking.affine());
                for (drawing, tracking_from_points) in menu.sheets() {
                    let matrices = clip_from_tracking.map(|eye| eye * tracking_from_points);
                    overlay.paint(commands, (shot.color, shot.size), drawing, matrices)?;
                }
                commands.end_of("menu");
                // A runtime waits for depth writes, and does not count on a resolve, which is a colour write.
                shot.depth.into_iter().for_each(|depth| commands.transition(depth, Usage::Depth, Usage::Depth));
            }
            presenter.map_or(Ok(()), |presenter| presenter.finish(commands, shot))
        })?;
        Ok(true)
    }

    /// Shows the window's picture, and once a second the frame rate and the GPU's times in its title.
    pub fn present(&mut self, presenter: &mut WindowPresenter) -> Result<()> {
        let (frames, seconds) = (self.counted.0 as f32, self.counted.1.elapsed().as_secs_f32());
        if seconds >= 1.0 {
            presenter.set_status(format!("{:.0} frames/s; {}", frames / seconds, self.frames.timings()));
            self.counted = (0, Instant::now());
        }
        presenter.present(&mut self.frames)
    }
}
