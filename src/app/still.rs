//! Pictures of a simulation, with no window or headset.

use std::path::Path;

use anyhow::{Result, ensure};
use glam::UVec2;
use image::{ImageFormat, RgbaImage, imageops};

use super::{Camera, Playback};
use crate::render::Offscreen;
use crate::scene::Scene;
use crate::simulation::Simulation;
use crate::tracking::TrackingFrame;
use crate::voice::Voice;

const STANDING_RATE: f64 = 60.0;
const LONGEST_STAND_SECONDS: f64 = 3600.0;
const MOST_PIXELS: u64 = 1 << 28;

/// A picture of `size` for each of `times`, side by side in that order. Without a take the wearer stands still.
pub fn photograph(
    scene: &Scene,
    mut take: Option<Playback>,
    times: &[f64],
    camera: Camera,
    size: UVec2,
) -> Result<RgbaImage> {
    let pixels = size.as_u64vec2().element_product().saturating_mul(times.len() as u64);
    ensure!(pixels <= MOST_PIXELS, "the picture would have {pixels} pixels; ask for a smaller size or fewer times");
    let mut offscreen = Offscreen::new()?;
    let (mut simulation, mut voice) = (Simulation::new(scene), Voice::recorded(&scene.voice));
    take.iter().filter_map(Playback::calibration).for_each(|known| simulation.set_calibration(known));
    let (mut standing, mut steps) = (TrackingFrame::standing(simulation.eye_height()), 0_u32);

    let mut strip = RgbaImage::new(size.x * times.len() as u32, size.y);
    let mut in_order: Vec<(u32, f64)> = (0..).zip(times.iter().copied()).collect();
    in_order.sort_by(|a, b| a.1.total_cmp(&b.1));
    for (place, seconds) in in_order {
        if let Some(take) = &mut take {
            take.play_to(seconds, |row| {
                simulation.step(&voice.dub(row));
                Ok(())
            })?;
            if take.due().is_none() && seconds > take.played() + 0.1 {
                tracing::warn!("the take ends at {:.2} s, so that is shown for {seconds} s", take.played());
            }
        } else {
            ensure!(seconds <= LONGEST_STAND_SECONDS, "without a take, the latest time is {LONGEST_STAND_SECONDS} s");
            while standing.time <= seconds {
                simulation.step(&voice.dub(&standing));
                steps += 1;
                standing.time = f64::from(steps) / STANDING_RATE;
            }
        }
        let each = size.with_x(size.x.div_ceil(camera.views()));
        let (views, viewer) = camera.aim(&simulation, each);
        let picture = offscreen.picture(simulation.content(), &views, viewer, each)?;
        imageops::replace(&mut strip, &*imageops::crop_imm(&picture, 0, 0, size.x, size.y), (place * size.x).into(), 0);
    }
    Ok(strip)
}

pub fn save(picture: &RgbaImage, path: &Path) -> Result<()> {
    crate::files::write_whole(path, |file| Ok(picture.write_to(file, ImageFormat::Png)?))
}
