//! One submission a frame, for the headset, the window or both.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;

use super::monitor::Monitor;
use super::world::World;
use crate::gpu::{Frames, Gpu, Usage};
use crate::render::{Renderer, Shot};

pub struct Output {
    pub renderer: Renderer,
    frames: Frames,
    /// Frames since then, for the title.
    counted: (u32, Instant),
}

impl Output {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Ok(Self { renderer: Renderer::new(gpu)?, frames: Frames::new(gpu)?, counted: (0, Instant::now()) })
    }

    /// Says whether anything was drawn. A picture for the window must then be [presented](Self::present).
    pub fn draw(&mut self, world: &World, eyes: Option<Shot>, monitor: Option<&mut Monitor>) -> Result<bool> {
        let monitor =
            monitor.map(|monitor| monitor.begin(world).map(|ready| ready.then_some(monitor))).transpose()?.flatten();
        if eyes.is_none() && monitor.is_none() {
            return Ok(false);
        }
        self.counted.0 += 1;
        self.frames.submit(|commands| {
            if let Some(Shot { color, depth, .. }) = eyes {
                commands.discard(color, Usage::Color, Usage::Color);
                depth.into_iter().for_each(|depth| commands.discard(depth, Usage::Depth, Usage::Depth));
            }
            match monitor {
                Some(monitor) => monitor.draw(commands, &mut self.renderer, world, eyes)?,
                None => self.renderer.draw(commands, world.simulation.content(), eyes.into_iter())?,
            }
            // A runtime waits for depth writes, and does not count on a resolve, which is a colour write.
            eyes.iter()
                .filter_map(|eyes| eyes.depth)
                .for_each(|depth| commands.transition(depth, Usage::Depth, Usage::Depth));
            Ok(())
        })?;
        Ok(true)
    }

    /// Shows the window's picture, and once a second the frame rate and the GPU's times in its title.
    pub fn present(&mut self, monitor: &mut Monitor) -> Result<()> {
        let (frames, seconds) = (self.counted.0 as f32, self.counted.1.elapsed().as_secs_f32());
        if seconds >= 1.0 {
            monitor.set_status(format!("{:.0} frames/s; {}", frames / seconds, self.frames.timings()));
            self.counted = (0, Instant::now());
        }
        monitor.present(&mut self.frames)
    }
}
