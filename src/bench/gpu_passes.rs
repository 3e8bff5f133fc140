//! Measures the GPU's time for each render pass, by drawing a scene offscreen as a headset would see it.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use anyhow::Result;
use glam::{UVec2, Vec3};
use serde_json::{Value, json};

use super::{EYE_HEIGHT, FRAME_RATE};
use crate::camera::{Camera, CameraOperator};
use crate::gpu::Timings;
use crate::math::Rigid;
use crate::render::OffscreenRenderer;
use crate::scene::Scene;
use crate::simulation::Simulation;
use crate::tracking::TrackingFrame;

/// The pixels of one of a Quest 3's displays.
pub(crate) const EYE_SIZE: UVec2 = UVec2::new(2064, 2208);
/// The first frames upload the scene and compile its shaders, so they are not measured.
const WARM_UP_FRAMES: u16 = 2;
const MEASURED_FRAMES: u16 = 9;

/// Draws `scene` for both eyes, with the wearer facing the studio's mirror and facing away from it. Returns a JSON
/// object with the GPU's name, the size of an eye's image, and the median milliseconds of each pass in each direction.
pub(crate) fn time_gpu_passes(scene: &Scene) -> Result<Value> {
    let mut renderer = OffscreenRenderer::new(scene.settings.view.msaa)?;
    let gpu_name = renderer.gpu().adapter.name();
    // A software renderer would take too long at full size.
    let size = if renderer.gpu().adapter.is_software() { EYE_SIZE / 4 } else { EYE_SIZE };

    let mut facing_mirror = GpuTrial::new(scene, 0.0);
    let mut facing_away = GpuTrial::new(scene, PI);
    for frame_number in 0..WARM_UP_FRAMES + MEASURED_FRAMES {
        // The trials alternate, so that any other load on the computer affects both alike.
        for trial in [&mut facing_mirror, &mut facing_away] {
            trial.frame.time = f64::from(frame_number) / FRAME_RATE;
            trial.simulation.step(&trial.frame);
            let (views, viewer) = Camera::Stereo.aim(&trial.simulation, &CameraOperator::default(), size);
            let timings = renderer.time(trial.simulation.render_scene(), &views, viewer, size)?;
            if frame_number >= WARM_UP_FRAMES {
                trial.record(timings);
            }
        }
    }
    Ok(json!({
        "name": gpu_name,
        "eye": size,
        "facing_mirror_ms": facing_mirror.into_medians(),
        "facing_away_ms": facing_away.into_medians(),
    }))
}

/// A wearer who stands still facing one way, and the times that drawing their view has taken.
struct GpuTrial {
    simulation: Simulation,
    frame: TrackingFrame,
    /// For each pass by name, its milliseconds in each measured frame.
    pass_times: BTreeMap<&'static str, Vec<f32>>,
}

impl GpuTrial {
    /// `yaw` is the wearer's turn from facing -Z, in radians.
    fn new(scene: &Scene, yaw: f32) -> Self {
        let turn = Rigid::upright(Vec3::ZERO, yaw);
        let mut frame = TrackingFrame::standing(EYE_HEIGHT);
        frame.head = frame.head.map(|head| turn * head);
        for hand in &mut frame.hands {
            hand.grip = hand.grip.map(|grip| turn * grip);
        }
        Self { simulation: Simulation::new(scene), frame, pass_times: BTreeMap::new() }
    }

    fn record(&mut self, timings: &Timings) {
        for pass in &timings.passes {
            self.pass_times.entry(pass.name).or_default().push(pass.milliseconds);
        }
    }

    /// A JSON object with the median milliseconds of each pass.
    fn into_medians(self) -> Value {
        self.pass_times.into_iter().map(|(pass, times)| (pass, rounded_median(times))).collect()
    }
}

/// The median of `times`, to three decimals.
fn rounded_median(mut times: Vec<f32>) -> f64 {
    times.sort_by(f32::total_cmp);
    let median = f64::from(times[times.len() / 2]);
    (median * 1e3).round() / 1e3
}
