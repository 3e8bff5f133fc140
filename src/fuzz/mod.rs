//! The entry points of the fuzzers in the repository's `fuzz/` folder. They are here so that they can reach private
//! code, and so that tests can replay the inputs that fuzzing has found.
//!
//! **In:** any bytes, as a model, an animation, a take or a network packet. Whatever is accepted is then simulated.
//!
//! **Out:** nothing. An entry point may refuse its input, but a panic, a hang or a bone that is not finite is a bug.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use glam::Vec3;
use toml::Spanned;

use crate::animation::ClipText;
use crate::humanoid::{Bone, Description};
use crate::import::Model;
use crate::math::Rigid;
use crate::physics::mesh_collision_shape;
use crate::reload::Setup;
use crate::scene::{Avatar, Scene, is_carried_by_takes};
use crate::settings::Document;
use crate::simulation::Simulation;
use crate::take::TakeReader;
use crate::tracking::{TrackerSource, TrackingFrame};
use crate::vmc::VmcReceiver;

/// The most frames that are simulated for one input. It is enough for state to carry from one frame into the next.
const MAX_FRAMES: usize = 6;

// Each scene is loaded once and cloned for each input, because loading would otherwise take most of a fuzzer's time.
static EMPTY_SCENE: LazyLock<Scene> = LazyLock::new(|| load_scene(""));
/// A fixed object and a prop, whose boxes [`model`] replaces.
static SCENE_WITH_OBJECTS: LazyLock<Scene> = LazyLock::new(|| {
    load_scene("objects = [{ shape = 'box' }, { shape = 'box', dynamic = true, position = [1, 0, 0] }]")
});
/// One character, whose clip [`clip`] replaces.
static SCENE_WITH_CHARACTER: LazyLock<Scene> =
    LazyLock::new(|| load_scene("characters = [{ name = 'actor', clip = 'idle' }]"));

/// Imports `bytes` as a model, and simulates it as a fixed object and as a prop. If it is a humanoid, the wearer wears
/// it too.
pub fn model(bytes: &[u8]) {
    let Ok(model) = Model::parse(bytes, None).map(Arc::new) else { return };
    model.check_textures();
    if model.skeleton.nodes().is_empty() {
        return;
    }
    let mut scene = SCENE_WITH_OBJECTS.clone();
    for object in &mut Arc::make_mut(&mut scene.assets).objects {
        object.model = Arc::clone(&model);
        object.animations = (0..model.animations.len()).collect();
        object.collision_shape = mesh_collision_shape(&model, 1.0, object.dynamic);
        // An object with no collision shape cannot be a prop.
        if object.collision_shape.is_none() {
            object.dynamic = false;
        }
    }
    if let Ok(avatar) = Avatar::new(model, &Description::default()) {
        scene.avatar = Arc::new(avatar);
    }
    simulate(Simulation::new(&scene), &crouching_frames());
}

/// Imports `bytes` as a model, and has a character play its first animation.
pub fn clip(bytes: &[u8]) {
    let Ok(model) = Model::parse(bytes, None) else { return };
    let no_path = Spanned::new(0..0, String::new());
    let first_animation = ClipText { path: no_path, animation: None, looping: None, bones: BTreeMap::new() };
    let Ok(clip) = first_animation.bake(&model, Path::new("clip")) else { return };
    let mut scene = SCENE_WITH_CHARACTER.clone();
    if let Some(own_clip) = &mut Arc::make_mut(&mut scene.assets).characters[0].own_clip {
        own_clip.clip = clip;
    }
    simulate(Simulation::new(&scene), &crouching_frames());
}

/// Reads `bytes` as a take, and simulates its first frames with its last notes, which are the settings, calibration and
/// starting place that it stores. No file that the take names is opened.
pub fn take(bytes: &[u8]) {
    let Ok(reader) = TakeReader::from_bytes("take", bytes) else { return };
    // The check is run only to see that it does not panic, so its verdict is ignored.
    let _ = reader.check_wearer(0.0);
    let notes = match reader.changes().last() {
        Some(change) => change.notes.clone(),
        None => reader.notes().clone(),
    };
    let frames: Vec<_> = reader.map_while(Result::ok).collect();
    if frames.is_empty() {
        return;
    }
    let mut setup = Setup::default();
    setup.changes.extend(notes.settings.into_iter().filter(|(key, _)| is_carried_by_takes(key)));
    let scene = if setup.changes.is_empty() {
        EMPTY_SCENE.clone()
    } else {
        let Ok(loaded) = setup.load() else { return };
        loaded.scene().clone()
    };
    simulate(Simulation::starting_at(&scene, notes.start.unwrap_or_default(), notes.calibration), &frames);
}

/// Receives `packet` as VMC in each of two frames, and simulates the result. The trackers are assigned to joints after
/// each frame, so the first frame has them uncalibrated and the second calibrated.
pub fn osc(packet: &[u8]) {
    let mut receiver = VmcReceiver::default();
    // Any poses will do to calibrate against, so the joints are stacked 20 cm apart.
    let joint_poses = std::array::from_fn(|joint| Rigid::upright(Vec3::Y * 0.2 * joint as f32, 0.0));
    let mut frames = crouching_frames();
    for frame in &mut frames {
        receiver.receive_packet(packet, frame.time);
        receiver.apply(frame);
        receiver.trackers.assign_trackers(&joint_poses);
    }
    // A packet that changed nothing is not worth the time of a simulation.
    if frames != crouching_frames() {
        simulate(Simulation::new(&EMPTY_SCENE), &frames);
    }
}

fn load_scene(toml: &str) -> Scene {
    Scene::from_document(&Document::new("fuzz.toml", toml), None).expect("the scene is valid")
}

/// Two frames of a wearer who starts to crouch, so that the solvers have some movement to work on.
fn crouching_frames() -> [TrackingFrame; 2] {
    [
        TrackingFrame { time: 0.0, ..TrackingFrame::standing(1.7) },
        TrackingFrame { time: 0.04, ..TrackingFrame::standing(1.6) },
    ]
}

/// Steps `simulation` through up to [`MAX_FRAMES`] of `frames`. Panics if any bone of the wearer, or of the
/// character called "actor", stops being finite.
fn simulate(mut simulation: Simulation, frames: &[TrackingFrame]) {
    for frame in frames.iter().take(MAX_FRAMES) {
        simulation.step(frame);
        for bone in Bone::all() {
            let poses = [simulation.bone(bone), simulation.character_bone("actor", bone)];
            for pose in poses.into_iter().flatten() {
                assert!(pose.position.is_finite() && pose.rotation.is_finite(), "{bone} is at {pose:?}");
            }
        }
    }
}
