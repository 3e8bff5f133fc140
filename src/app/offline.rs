//! Pictures of a simulation, with no window or headset.

use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::{UVec2, Vec4};
use image::{RgbaImage, imageops};

use crate::camera::Camera;
use crate::playback::{TakePlayer, TakeSimulation};
use crate::render::{Offscreen, Viewer};
use crate::scene::SceneTimeline;
use crate::tracking::TrackingFrame;

/// Without a take, the simulation is stepped this many times a second.
const STANDING_RATE: f64 = 60.0;
const LONGEST_STAND_SECONDS: f64 = 3600.0;
const MOST_PIXELS: u64 = 1 << 28;

/// A simulation in front of a camera.
pub struct OfflineRenderer {
    offscreen: Offscreen,
    solver: TakeSimulation,
    /// The take that moves the wearer. Without one they stand still.
    take: Option<TakePlayer>,
    /// The next frame of a wearer who stands still.
    standing: TrackingFrame,
    /// How many such frames have been stepped.
    standing_steps: u32,
    camera: Camera,
    /// The pixels of each picture.
    size: UVec2,
    transparent: bool,
}

impl OfflineRenderer {
    pub fn new(
        timeline: Arc<SceneTimeline>,
        take: Option<TakePlayer>,
        camera: Camera,
        size: UVec2,
        transparent: bool,
    ) -> Result<Self> {
        let outside = !matches!(camera, Camera::Eyes | Camera::Stereo);
        ensure!(outside || !transparent, "the wearer's own view cannot be transparent; choose another --camera");
        let solver = TakeSimulation::new(timeline, take.as_ref().and_then(|player| player.take().calibration()));
        let standing = TrackingFrame::standing(solver.simulation.eye_height());
        Ok(Self { offscreen: Offscreen::new()?, solver, take, standing, standing_steps: 0, camera, size, transparent })
    }

    /// Simulates on to `seconds` from the start. `reached` hears the time after each step, and can stop the run.
    pub fn play_to(&mut self, seconds: f64, mut reached: impl FnMut(f64) -> Result<()>) -> Result<()> {
        if let Some(take) = &mut self.take {
            return take.play_to(seconds, |row| {
                self.solver.step(row);
                reached(row.seconds)
            });
        }
        ensure!(
            seconds.floor() <= LONGEST_STAND_SECONDS,
            "without a take, the latest time is {LONGEST_STAND_SECONDS} s"
        );
        while self.standing.time <= seconds {
            self.solver.step_frame(&self.standing);
            reached(self.standing.time)?;
            self.standing_steps += 1;
            self.standing.time = f64::from(self.standing_steps) / STANDING_RATE;
        }
        Ok(())
    }

    pub fn picture(&mut self) -> Result<RgbaImage> {
        let Self { solver: TakeSimulation { simulation, .. }, camera, size, .. } = self;
        let each = size.with_x(size.x.div_ceil(camera.views()));
        let (views, viewer) = camera.aim(simulation, each);
        let viewer = if self.transparent { Viewer::Cutout(Vec4::ZERO) } else { viewer };
        let picture = self.offscreen.picture(simulation.content(), &views, viewer, each)?;
        Ok(if picture.width() == size.x {
            picture
        } else {
            imageops::crop_imm(&picture, 0, 0, size.x, size.y).to_image()
        })
    }

    /// A picture for each of `times`, side by side in that order.
    pub fn strip(&mut self, times: &[f64], mut reached: impl FnMut(f64) -> Result<()>) -> Result<RgbaImage> {
        let pixels = self.size.as_u64vec2().element_product().saturating_mul(times.len() as u64);
        ensure!(pixels <= MOST_PIXELS, "the picture would have {pixels} pixels; ask for a smaller size or fewer times");
        let mut strip = RgbaImage::new(self.size.x * times.len() as u32, self.size.y);
        let mut in_order: Vec<(u32, f64)> = (0..).zip(times.iter().copied()).collect();
        in_order.sort_by(|a, b| a.1.total_cmp(&b.1));
        for (place, seconds) in in_order {
            self.play_to(seconds, &mut reached)?;
            if let Some(take) = self.take.as_ref().filter(|take| take.due().is_none() && seconds > take.played() + 0.1)
            {
                tracing::warn!("the take ends at {:.2} s, so that is shown for {seconds} s", take.played());
            }
            imageops::replace(&mut strip, &self.picture()?, (place * self.size.x).into(), 0);
        }
        Ok(strip)
    }
}
