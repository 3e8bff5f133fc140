//! What the fuzzers in `fuzz/` run. Each takes any bytes, and may refuse them but must neither panic nor hang.

use std::io::Cursor;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use toml::Spanned;

use crate::animation::ClipText;
use crate::document::Document;
use crate::humanoid::{Bone, Description};
use crate::import::Model;
use crate::scene::{Avatar, Scene};
use crate::simulation::Simulation;
use crate::tracking::{TakeReader, TrackingFrame};

/// Enough for state to carry from one frame into the next.
const STEPS: usize = 6;

static EMPTY: LazyLock<Scene> =
    LazyLock::new(|| Scene::from_document(&Document::new("empty.toml", ""), None).expect("every key is optional"));

/// Wears a model, and uses it as a solid.
pub fn model(bytes: &[u8]) {
    let Ok(model) = Model::parse(bytes, None) else { return };
    drop([false, true].map(|convex| crate::physics::mesh_solid(&model, 1.0, convex)));
    let Ok(avatar) = Avatar::new(Arc::new(model), &Description::default()) else { return };
    let mut scene = EMPTY.clone();
    scene.avatar = Arc::new(avatar);
    let frames = [0.0, 0.1].map(|time| TrackingFrame { time, ..TrackingFrame::standing(1.7 - time as f32) });
    play(Simulation::new(&scene), frames.into_iter());
}

/// Retargets a file's first animation.
pub fn clip(bytes: &[u8]) {
    let Ok(model) = Model::parse(bytes, None) else { return };
    let text = ClipText { path: Spanned::new(0..0, String::new()), animation: None, looping: None, bones: [].into() };
    if let Ok(clip) = text.pick(&model, Path::new("clip")) {
        let ([before, after], between, _) = clip.sample(f64::from(clip.duration) / 3.0, 1.0);
        std::hint::black_box((before, after, between));
    }
}

/// Reads a take, and solves its first rows.
pub fn take(bytes: &[u8]) {
    let Ok(take) = TakeReader::new(Cursor::new(bytes.to_vec()), "take".into()) else { return };
    let calibration = take.calibration();
    let frames: Vec<_> = take.map_while(Result::ok).collect();
    if !frames.is_empty() {
        let mut simulation = Simulation::new(&EMPTY);
        calibration.into_iter().for_each(|calibration| simulation.set_calibration(calibration));
        play(simulation, frames.into_iter());
    }
}

fn play(mut simulation: Simulation, frames: impl Iterator<Item = TrackingFrame>) {
    for frame in frames.take(STEPS) {
        simulation.step(&frame);
        for (bone, place) in Bone::all().filter_map(|bone| Some((bone, simulation.bone(bone)?))) {
            assert!(place.position.is_finite() && place.rotation.is_finite(), "{bone} is at {place:?}");
        }
    }
}
