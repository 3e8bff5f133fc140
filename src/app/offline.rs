//! Pictures of a simulation, with no window or headset.

use anyhow::{Result, ensure};
use glam::{UVec2, Vec4};
use image::{RgbaImage, imageops};

use super::Playback;
use crate::camera::Camera;
use crate::render::{Offscreen, Viewer};
use crate::scene::Scene;
use crate::simulation::Simulation;
use crate::tracking::TrackingFrame;
use crate::voice::Voice;

const STANDING_RATE: f64 = 60.0;
const LONGEST_STAND_SECONDS: f64 = 3600.0;
const MOST_PIXELS: u64 = 1 << 28;

/// A simulation in front of a camera.
pub struct OfflineRenderer {
    offscreen: Offscreen,
    simulation: Simulation,
    voice: Voice,
    /// Without one the wearer stands still.
    take: Option<Playback>,
    /// That stance, and for how many steps it has been held.
    standing: (TrackingFrame, u32),
    camera: Camera,
    size: UVec2,
    transparent: bool,
}

impl OfflineRenderer {
    pub fn new(scene: &Scene, take: Option<Playback>, camera: Camera, size: UVec2, transparent: bool) -> Result<Self> {
        let outside = !matches!(camera, Camera::Eyes | Camera::Stereo);
        ensure!(outside || !transparent, "the wearer's own view cannot be transparent; choose another --camera");
        let simulation = Simulation::with_calibration(scene, take.as_ref().and_then(Playback::calibration));
        let (standing, voice) = ((TrackingFrame::standing(simulation.eye_height()), 0), Voice::recorded(&scene.voice));
        Ok(Self { offscreen: Offscreen::new()?, simulation, voice, take, standing, camera, size, transparent })
    }

    /// Simulates on to `seconds` from the start. `reached` hears of the way there, and can stop it.
    pub fn play_to(&mut self, seconds: f64, mut reached: impl FnMut(f64) -> Result<()>) -> Result<()> {
        let Self { simulation, voice, take, standing: (standing, steps), .. } = self;
        let mut step = |row: &TrackingFrame| {
            simulation.step(&voice.dub(row));
            Ok(())
        };
        if let Some(take) = take {
            while let Some(due) = take.due().filter(|&due| due <= seconds) {
                take.play_to(due, &mut step)?;
                reached(due)?;
            }
            return Ok(());
        }
        ensure!(
            seconds.floor() <= LONGEST_STAND_SECONDS,
            "without a take, the latest time is {LONGEST_STAND_SECONDS} s"
        );
        while standing.time <= seconds {
            step(standing)?;
            reached(standing.time)?;
            *steps += 1;
            standing.time = f64::from(*steps) / STANDING_RATE;
        }
        Ok(())
    }

    pub fn picture(&mut self) -> Result<RgbaImage> {
        let Self { simulation, camera, size, .. } = self;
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
