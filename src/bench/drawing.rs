//! The GPU's time for each pass of the studio.

use std::f32::consts::PI;

use anyhow::Result;
use glam::UVec2;
use serde_json::{Map, Value, json};

use crate::app::Camera;
use crate::math::Rigid;
use crate::render::Offscreen;
use crate::scene::Scene;
use crate::simulation::Simulation;
use crate::tracking::TrackingFrame;

/// A Quest 3's panels. A CPU draws a quarter of the width, so as to finish in time.
const EYE: UVec2 = UVec2::new(2064, 2208);
const FRAMES: u16 = 6;

/// The mean milliseconds of each pass for both eyes, facing the mirror and facing away.
pub(crate) fn drawing(scene: &Scene) -> Result<Value> {
    let mut offscreen = Offscreen::new()?;
    let (name, size) =
        (offscreen.gpu().adapter.name(), if offscreen.gpu().adapter.is_software() { EYE / 4 } else { EYE });
    let mut passes = |yaw: f32| {
        let (mut simulation, mut frame) = (Simulation::new(scene), TrackingFrame::standing(1.62));
        let turn = Rigid::upright(glam::Vec3::ZERO, yaw);
        frame.head = frame.head.map(|head| turn * head);
        frame.hands.iter_mut().for_each(|hand| hand.grip = hand.grip.map(|grip| turn * grip));
        let mut means = Map::new();
        // The first frames upload the scene, and are not counted.
        for count in 0..FRAMES + 2 {
            frame.time = f64::from(count) / super::RATE;
            simulation.step(&frame);
            let (views, viewer) = Camera::Stereo.aim(&simulation, size);
            for &(pass, milliseconds) in
                offscreen.time(simulation.content(), &views, viewer, size)?.0.iter().filter(|_| count >= 2)
            {
                let mean = means.get(pass).and_then(Value::as_f64).unwrap_or(0.0)
                    + f64::from(milliseconds / f32::from(FRAMES));
                means.insert(pass.into(), json!((mean * 1e3).round() / 1e3));
            }
        }
        anyhow::Ok(means)
    };
    Ok(json!({ "name": name, "eye": size, "facing_mirror_ms": passes(0.0)?, "facing_away_ms": passes(PI)? }))
}
