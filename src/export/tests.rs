//! Each format, read back by our own importer and compared with the simulation that it came from.

use std::path::PathBuf;

use glam::{Affine3A, Quat, Vec3};

use super::*;
use crate::humanoid::{Bone, Description, Performance, WorldPose};
use crate::import::Model;
use crate::scene::Scene;
use crate::settings::Document;
use crate::simulation::Simulation;
use crate::tracking::{TakeReader, TrackingFrame};

const FPS: f64 = 30.0;
const FRAMES: usize = 61;

/// What one frame should hold.
struct Truth {
    world_pose: WorldPose,
    nodes: Vec<Affine3A>,
    morphs: Vec<Vec<f32>>,
    gaze: Quat,
}

/// Two seconds of the demo, by a wearer who is speaking and is found to be 6% taller than was first thought.
fn rows() -> impl Iterator<Item = TrackingFrame> {
    let rows = TakeReader::demo().map(Result::unwrap).skip(200).step_by(2).take(FRAMES);
    rows.enumerate().map(|(frame, mut row)| {
        row.time = 5000.0 + frame as f64 / FPS;
        row.vowels[0] = frame as f32 / FRAMES as f32;
        row.head.iter_mut().for_each(|head| head.position.y += (frame as f32 * 0.02).min(0.1));
        row
    })
}

fn scene(text: &str, avatar: Option<&Path>) -> Scene {
    Scene::from_document(&Document::new("scene.toml", text), avatar).unwrap()
}

fn export(scene: &Scene, format: Format) -> (Model, Vec<Truth>) {
    let (mut simulation, mut bytes, mut truths) = (Simulation::new(scene), Vec::new(), Vec::new());
    let span = Span { from: 0.0, to: f64::INFINITY, fps: FPS };
    let mut export = Export::new(format, span, simulation.subject(None), &std::env::temp_dir(), &mut bytes).unwrap();
    for (frame, row) in rows().enumerate() {
        simulation.step(&row);
        let subject @ Subject { world_pose, instance, face, .. } = simulation.subject(None);
        export.add(Moment { time: row.time, seconds: span.seconds(frame) }, subject).unwrap();
        let (nodes, morphs) = (instance.nodes.clone(), instance.morphs.clone());
        truths.push(Truth { world_pose: world_pose.clone(), nodes, morphs, gaze: face.gaze() });
    }
    export.finish(simulation.subject(None)).unwrap();
    let model = Model::parse(&bytes, None).unwrap();
    assert!(model.animations[0].channels.iter().all(|channel| channel.times.len() == FRAMES));
    (model, truths)
}

fn time(frame: usize) -> f32 {
    (frame as f64 / FPS) as f32
}

fn world(model: &Model, frame: usize) -> Vec<Affine3A> {
    let mut locals = model.skeleton.rest();
    model.animations[0].pose(time(frame), &mut locals);
    model.skeleton.compose(&locals)
}

fn named(model: &Model, name: &str) -> Option<usize> {
    model.skeleton.nodes().iter().position(|node| node.name == name)
}

/// The greatest distance and angle between a solved bone and the node that has its name.
fn worst(model: &Model, truths: &[Truth]) -> (f32, f32) {
    let (mut distance, mut angle) = (0.0_f32, 0.0_f32);
    for (frame, truth) in truths.iter().enumerate() {
        let world = world(model, frame);
        for (bone, node) in Bone::all().filter_map(|bone| Some((bone, named(model, bone.into())?))) {
            let (_, rotation, position) = world[node].to_scale_rotation_translation();
            distance = distance.max(position.distance(truth.world_pose.positions[bone]));
            angle = angle.max(rotation.angle_between(truth.world_pose.rotations[bone]));
        }
    }
    (distance, angle)
}

/// The built-in avatar, and the real ones if they are beside the repository.
fn avatars() -> impl Iterator<Item = Option<PathBuf>> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/avatars"));
    let paths = folder.into_iter().flatten().map(|entry| entry.unwrap().path());
    [None].into_iter().chain(paths.filter(|path| ["glb", "vrm"].contains(&&*files::ending(path))).map(Some))
}

#[test]
fn a_bvh_keeps_every_joint_in_place_though_the_body_grows_and_stretches() {
    let scene = scene("", None);
    let (model, truths) = export(&scene, Format::Bvh { rigid: false });
    let (distance, angle) = worst(&model, &truths);
    assert!(distance < 0.01 && angle < 0.005, "{distance} m, {angle} radians");

    let (plain, truths) = export(&scene, Format::Bvh { rigid: true });
    let (distance, angle) = worst(&plain, &truths);
    assert!(distance > 0.02 && angle < 0.005, "{distance} m, {angle} radians");
    assert!(named(&model, "slide1a").is_some() && named(&plain, "slide1a").is_none());
}

#[test]
fn a_vrma_has_the_rotations_the_hips_the_mouth_and_the_gaze() {
    let (model, truths) = export(&scene("gaze.target = [2, 2, -3]", None), Format::Vrma);
    assert!(worst(&model, &truths).1 < 0.005);
    let bones = &model.vrm.as_ref().unwrap().bones;
    assert!(bones.contains_key("rightLittleDistal") && !bones.contains_key("leftEye"));
    for (frame, truth) in truths.iter().enumerate() {
        let world = world(&model, frame);
        let [hips, mouth, gaze] = ["hips", "aa", "lookAt"].map(|name| world[named(&model, name).unwrap()]);
        assert!(Vec3::from(hips.translation).abs_diff_eq(truth.world_pose.positions[Bone::Hips], 1e-4));
        assert!((mouth.translation.x - frame as f32 / FRAMES as f32).abs() < 1e-4);
        assert!(gaze.transform_vector3(Vec3::Z).abs_diff_eq(truth.gaze * Vec3::Z, 1e-3));
    }
    assert!(truths[FRAMES - 1].gaze.angle_between(Quat::IDENTITY) > 0.2);
}

#[test]
fn every_format_plays_as_a_clip() {
    let scene = scene("", None);
    for format in [Format::Bvh { rigid: false }, Format::Bvh { rigid: true }, Format::Vrma, Format::Glb] {
        let (model, truths) = export(&scene, format);
        let played = Performance::new(&model, &model.animations[0], &Description::default()).unwrap();
        // A capture is turned to face +Z, so limbs are compared from the hips.
        let [read, solved] = [played.frames.last().unwrap(), &truths[FRAMES - 1].world_pose];
        for bone in [Bone::LeftHand, Bone::RightLowerArm, Bone::LeftFoot, Bone::Head, Bone::RightIndexDistal] {
            let [read, solved] =
                [read, solved].map(|world_pose| world_pose.get(Bone::Hips).inverse() * world_pose.positions[bone]);
            assert!(read.distance(solved) < 0.03, "{format:?}: {bone} is at {read}, not {solved}");
        }
    }
}

#[test]
fn a_glb_has_the_joints_vertices_and_morphs_of_every_avatar() {
    let vertices = |model: &Model, world: &[Affine3A]| {
        let mut all = Vec::new();
        model.visit_vertices(world, |vertex, _| all.push(vertex));
        all
    };
    // With no stretch, which glTF shows only at the joints, every vertex must be where it was.
    let text = "[avatar]\nproportions = { legs = 1.2, arms = 0.9 }\nrig = { arm_stretch = 0, leg_stretch = 0 }";
    for avatar in avatars() {
        let scene = scene(text, avatar.as_deref());
        let ((model, truths), source) = (export(&scene, Format::Glb), &scene.avatar.model);
        assert_eq!(model.parts.len(), source.parts.len(), "{avatar:?}");
        for (frame, truth) in truths.iter().enumerate().step_by(20) {
            let world = world(&model, frame);
            for node in Bone::all().filter_map(|bone| scene.avatar.humanoid.node(bone)) {
                let name = &source.skeleton.nodes()[node].name;
                let distance = world[named(&model, name).unwrap()].translation.distance(truth.nodes[node].translation);
                assert!(distance < 1e-4, "{avatar:?}: {name} is {distance} m out");
            }
            // Parts may come back in another order.
            let sorted = |vertices: Vec<Vec3>| {
                let mut along: Vec<f32> = vertices.iter().map(|vertex| vertex.dot(Vec3::new(0.6, 0.5, 0.62))).collect();
                along.sort_by(f32::total_cmp);
                along
            };
            let [read, solved] = [vertices(&model, &world), vertices(source, &truth.nodes)].map(sorted);
            let distance = read.iter().zip(&solved).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
            assert!(read.len() == solved.len() && distance < 1e-3, "{avatar:?}: a vertex is {distance} m out");

            let weights = |part: &crate::import::Part| {
                let mut weights = part.weights.clone();
                model.animations[0].morph(time(frame), part.node, &mut weights);
                weights
            };
            let read: Vec<Vec<f32>> = model.parts.iter().map(weights).collect();
            let alike = |a: &[f32], b: &[f32]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-3);
            assert!(truth.morphs.iter().all(|own| read.iter().any(|read| alike(own, read))), "{avatar:?}");
        }
    }
}
