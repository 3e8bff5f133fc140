//! The GPU's time for each pass of the studio.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use anyhow::Result;
use glam::UVec2;
use serde_json::{Value, json};

use crate::camera::Camera;
use crate::math::Rigid;
use crate::render::Offscreen;
use crate::scene::Scene;
use crate::simulation::Simulation;
use crate::tracking::TrackingFrame;

/// A Quest 3's panels. A CPU draws a quarter of the width, so as to finish in time.
const EYE: UVec2 = UVec2::new(2064, 2208);
const FRAMES: u16 = 9;
/// The first frames upload the scene and compile its shaders, and are not counted.
const WARM_UP: u16 = 2;

/// The median milliseconds of each pass for both eyes, facing the mirror and facing away.
pub(crate) fn drawing(scene: &Scene) -> Result<Value> {
    let mut offscreen = Offscreen::new()?;
    let (name, size) =
        (offscreen.gpu().adapter.name(), if offscreen.gpu().adapter.is_software() { EYE / 4 } else { EYE });
    let mut facings = [0.0, PI].map(|yaw| {
        let (turn, mut frame) = (Rigid::upright(glam::Vec3::ZERO, yaw), TrackingFrame::standing(1.62));
        frame.head = frame.head.map(|head| turn * head);
        frame.hands.iter_mut().for_each(|hand| hand.grip = hand.grip.map(|grip| turn * grip));
        (Simulation::new(scene), frame, BTreeMap::<_, Vec<f32>>::new())
    });
    for count in 0..WARM_UP + FRAMES {
        // In turn, so that whatever else the computer does falls on both alike.
        for (simulation, frame, times) in &mut facings {
            frame.time = f64::from(count) / super::RATE;
            simulation.step(frame);
            let (views, viewer) = Camera::Stereo.aim(simulation, size);
            let timings = offscreen.time(simulation.content(), &views, viewer, size)?;
            for &(pass, milliseconds) in timings.0.iter().filter(|_| count >= WARM_UP) {
                times.entry(pass).or_default().push(milliseconds);
            }
        }
    }
    let [mirror, away] =
        facings.map(|(.., times)| Value::from_iter(times.into_iter().map(|(pass, times)| (pass, median(times)))));
    Ok(json!({ "name": name, "eye": size, "facing_mirror_ms": mirror, "facing_away_ms": away }))
}

fn median(mut times: Vec<f32>) -> f64 {
    times.sort_by(f32::total_cmp);
    (f64::from(times[times.len() / 2]) * 1e3).round() / 1e3
}
