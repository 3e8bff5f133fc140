//! What the fuzzers in `fuzz/` run. Each takes any bytes, and may refuse them but must neither panic nor hang.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use glam::Vec3;
use toml::Spanned;

use crate::animation::ClipText;
use crate::humanoid::{Bone, Description};
use crate::import::Model;
use crate::math::Rigid;
use crate::physics::mesh_solid;
use crate::reload::Setup;
use crate::scene::{Avatar, Scene, is_carried_by_takes};
use crate::settings::Document;
use crate::simulation::Simulation;
use crate::take::TakeReader;
use crate::tracking::TrackingFrame;
use crate::vmc::Heard;

/// Enough for state to carry from one frame into the next.
const STEPS: usize = 6;

static EMPTY: LazyLock<Scene> = LazyLock::new(|| scene(""));
/// These two have places for what is fuzzed.
static FURNISHED: LazyLock<Scene> =
    LazyLock::new(|| scene("objects = [{ shape = 'box' }, { shape = 'box', dynamic = true, position = [1, 0, 0] }]"));
static STAGE: LazyLock<Scene> = LazyLock::new(|| scene("characters = [{ name = 'actor', clip = 'idle' }]"));

fn scene(text: &str) -> Scene {
    Scene::from_document(&Document::new("fuzz.toml", text), None).expect("the scene is valid")
}

/// Stands a model in a scene as a fixed and as a loose object, and wears it if it is a humanoid.
pub fn model(bytes: &[u8]) {
    let Ok(model) = Model::parse(bytes, None).map(Arc::new) else { return };
    model.check_textures();
    if model.skeleton.nodes().is_empty() {
        return;
    }
    let mut scene = FURNISHED.clone();
    for object in &mut Arc::make_mut(&mut scene.assets).objects {
        (object.model, object.animations) = (Arc::clone(&model), (0..model.animations.len()).collect());
        object.solid = mesh_solid(&model, 1.0, object.dynamic);
        object.dynamic &= object.solid.is_some();
    }
    scene.avatar = Avatar::new(model, &Description::default()).map_or(scene.avatar, Arc::new);
    play(Simulation::new(&scene), crouching());
}

/// Has a character play a file's first animation.
pub fn clip(bytes: &[u8]) {
    let Ok(model) = Model::parse(bytes, None) else { return };
    let text = ClipText { path: Spanned::new(0..0, String::new()), animation: None, looping: None, bones: [].into() };
    let Ok(clip) = text.pick(&model, Path::new("clip")) else { return };
    let mut scene = STAGE.clone();
    if let Some(act) = &mut Arc::make_mut(&mut scene.assets).roles[0].act {
        act.clip = clip;
    }
    play(Simulation::new(&scene), crouching());
}

fn crouching() -> impl Iterator<Item = TrackingFrame> {
    [(0.0, 1.7), (0.04, 1.6)].into_iter().map(|(time, eyes)| TrackingFrame { time, ..TrackingFrame::standing(eyes) })
}

/// Reads a take, and solves its first rows with the settings that it notes. No file that it names is opened.
pub fn take(bytes: &[u8]) {
    let Ok(take) = TakeReader::from_bytes("take", bytes) else { return };
    let _ = take.check_wearer(0.0);
    let notes = take.changes().last().map_or(take.notes(), |change| &change.notes).clone();
    let frames: Vec<_> = take.map_while(Result::ok).collect();
    if frames.is_empty() {
        return;
    }
    let mut setup = Setup::default();
    setup.changes.extend(notes.settings.into_iter().filter(|(key, _)| is_carried_by_takes(key)));
    let scene = if setup.changes.is_empty() {
        EMPTY.clone()
    } else {
        let Ok(loaded) = setup.load() else { return };
        loaded.scene().clone()
    };
    play(Simulation::starting_at(&scene, notes.start.unwrap_or_default(), notes.calibration), frames.into_iter());
}

/// Hears a packet before and after calibration, and solves what it says.
pub fn osc(packet: &[u8]) {
    let mut heard = Heard::default();
    let joints = std::array::from_fn(|joint| Rigid::upright(Vec3::Y * 0.2 * joint as f32, 0.0));
    let hear = |mut frame: TrackingFrame| {
        heard.hear(packet, frame.time);
        heard.apply(&mut frame);
        heard.assign_trackers(&joints);
        frame
    };
    let frames: Vec<_> = crouching().map(hear).collect();
    if !crouching().eq(frames.iter().cloned()) {
        play(Simulation::new(&EMPTY), frames.into_iter());
    }
}

fn play(mut simulation: Simulation, frames: impl Iterator<Item = TrackingFrame>) {
    for frame in frames.take(STEPS) {
        simulation.step(&frame);
        for bone in Bone::all() {
            for place in [simulation.bone(bone), simulation.character_bone("actor", bone)].into_iter().flatten() {
                assert!(place.position.is_finite() && place.rotation.is_finite(), "{bone} is at {place:?}");
            }
        }
    }
}
