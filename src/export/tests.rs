//! Exports each format, reads it back with our own importer, and compares it with the simulation that it came from.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use glam::{Affine3A, Quat, Vec3};

use super::*;
use crate::humanoid::{Bone, Description, RetargetedAnimation, WorldPose};
use crate::import::{Model, Part, Property};
use crate::math::{rotation_of, rotation_vector};
use crate::scene::Scene;
use crate::settings::Document;
use crate::simulation::Simulation;
use crate::take::TakeReader;
use crate::tracking::TrackingFrame;

/// The rows of the test's take come at this rate too, so each frame is exactly one row.
const FPS: f64 = 30.0;
const FRAMES: usize = 61;
const WHOLE_TAKE: ExportSpan = ExportSpan { from: 0.0, to: f64::INFINITY, fps: FPS };
/// What key reduction promises for every joint in the world, in metres and radians.
const PROMISED_DISTANCE: f32 = 0.0005;
const PROMISED_ANGLE: f32 = 0.1_f32.to_radians();
/// What key reduction promises for every morph weight.
const PROMISED_WEIGHT: f32 = 0.01;

/// The simulation's state in one frame.
struct SolvedFrame {
    world_pose: WorldPose,
    nodes: Vec<Affine3A>,
    morphs: Vec<Vec<f32>>,
    gaze: Quat,
}

/// An exported file, and the frames that it should hold.
struct RoundTrip {
    bytes: Vec<u8>,
    /// The file as our importer reads it.
    model: Model,
    solved: Vec<SolvedFrame>,
}

/// The greatest errors over all bones and frames, in metres and radians.
#[derive(Debug, Default)]
struct WorstError {
    distance: f32,
    angle: f32,
}

/// Two seconds of the built-in demo take, by a wearer who opens their mouth steadily and rises by 10 cm, which
/// stretches the legs.
fn rows() -> impl Iterator<Item = TrackingFrame> {
    let rows = TakeReader::demo().map(Result::unwrap).skip(200).step_by(2).take(FRAMES);
    rows.enumerate().map(|(frame, mut row)| {
        row.time = 5000.0 + frame as f64 / FPS;
        row.vowels[0] = frame as f32 / FRAMES as f32;
        if let Some(head) = &mut row.head {
            head.position.y += (frame as f32 * 0.02).min(0.1);
        }
        row
    })
}

/// The scene `text`, with a fixed calibration added so that the avatar keeps one size.
fn scene(text: &str, avatar: Option<&Path>) -> Scene {
    let text = format!("calibration = {{ height = 1.7, arm_span = 1.7 }}\n{text}");
    Scene::from_document(&Document::new("scene.toml", &text), avatar).unwrap()
}

/// The built-in avatar, as `None`, and the real ones beside the repository. If there are no real ones the test says
/// that it is skipped, or fails in CI.
fn avatars() -> Vec<Option<PathBuf>> {
    let real_avatars = || -> Result<Vec<PathBuf>> {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/avatars"));
        let paths = folder.context("../shared/avatars is absent")?.map(|entry| entry.unwrap().path());
        let avatars: Vec<PathBuf> =
            paths.filter(|path| ["glb", "vrm"].contains(&&*files::lowercase_extension(path))).collect();
        ensure!(!avatars.is_empty(), "../shared/avatars has no avatars");
        Ok(avatars)
    };
    let real = crate::gpu::unless_skipped(real_avatars()).unwrap_or_default();
    std::iter::once(None).chain(real.into_iter().map(Some)).collect()
}

fn frame_time(frame: usize) -> f32 {
    (frame as f64 / FPS) as f32
}

/// The angle between two rotations. `Quat::angle_between` is too coarse for a tenth of a degree.
fn small_angle(a: Quat, b: Quat) -> f32 {
    rotation_vector(a.conjugate() * b).length()
}

impl RoundTrip {
    fn of_wearer(scene: &Scene, format: Format) -> Self {
        Self::of(scene, None, format)
    }

    fn of(scene: &Scene, character: Option<usize>, format: Format) -> Self {
        let mut simulation = Simulation::new(scene);
        // The avatar takes its size in the first step, and an export needs that size from the start.
        simulation.step(&rows().next().unwrap());
        let mut bytes = Vec::new();
        let mut solved = Vec::new();
        let subject = simulation.subject(character);
        let mut export = Export::new(format, WHOLE_TAKE, subject, &std::env::temp_dir(), &mut bytes).unwrap();
        for (frame, row) in rows().enumerate() {
            simulation.step(&row);
            let subject = simulation.subject(character);
            export.add(RowTime { time: row.time, seconds: WHOLE_TAKE.frame_time(frame) }, subject).unwrap();
            solved.push(SolvedFrame {
                world_pose: subject.world_pose.clone(),
                nodes: subject.instance.nodes.clone(),
                morphs: subject.instance.morphs.clone(),
                gaze: subject.face.gaze_rotation(),
            });
        }
        export.finish(simulation.subject(character)).unwrap();

        let model = Model::parse(&bytes, None).unwrap();
        for channel in &model.animations[0].channels {
            let last_time = channel.times[channel.times.len() - 1];
            assert!(channel.times[0] == 0.0 && (last_time - frame_time(FRAMES - 1)).abs() < 1e-5);
        }
        Self { bytes, model, solved }
    }

    /// The world matrix of each of the file's nodes in `frame`.
    fn world(&self, frame: usize) -> Vec<Affine3A> {
        let mut locals = self.model.skeleton.rest();
        self.model.animations[0].sample_pose(frame_time(frame), &mut locals);
        self.model.skeleton.world_matrices(&locals)
    }

    fn node_named(&self, name: &str) -> Option<usize> {
        self.model.skeleton.nodes().iter().position(|node| node.name == name)
    }

    /// Compares each solved bone with the node that has the bone's name, as a BVH's and a VRMA's nodes do.
    fn worst_bone_error(&self) -> WorstError {
        let mut worst = WorstError::default();
        for (frame, solved) in self.solved.iter().enumerate() {
            let world = self.world(frame);
            for bone in Bone::all() {
                let Some(node) = self.node_named(bone.into()) else { continue };
                let (_, rotation, position) = world[node].to_scale_rotation_translation();
                worst.distance = worst.distance.max(position.distance(solved.world_pose.positions[bone]));
                worst.angle = worst.angle.max(small_angle(rotation, solved.world_pose.rotations[bone]));
            }
        }
        worst
    }

    /// The `HIERARCHY` section of a BVH.
    fn hierarchy(&self) -> &str {
        str::from_utf8(&self.bytes).unwrap().split_once("MOTION").unwrap().0
    }

    /// The names of a BVH's joints that have position channels.
    fn joints_with_position(&self) -> Vec<&str> {
        let joints = self.hierarchy().split("JOINT ").skip(1);
        joints.filter(|joint| joint.contains("Xposition")).map(|joint| joint.lines().next().unwrap()).collect()
    }

    /// The share of a glTF animation's frames that are keys, over all its channels.
    fn share_of_keys_kept(&self) -> f32 {
        let channels = &self.model.animations[0].channels;
        channels.iter().map(|channel| channel.times.len()).sum::<usize>() as f32 / (channels.len() * FRAMES) as f32
    }
}

const STRETCHING_BVH: Format = Format::Bvh { rigid: false };
const RIGID_BVH: Format = Format::Bvh { rigid: true };

#[test]
fn a_bvh_has_the_humanoid_joints_and_moves_only_those_that_stretch() {
    let scene = scene("", None);
    let stretching = RoundTrip::of_wearer(&scene, STRETCHING_BVH);
    let names = stretching.model.skeleton.nodes().iter().map(|node| node.name.trim_end_matches("_end"));
    assert!(names.map(str::parse::<Bone>).all(|bone| bone.is_ok()));
    let spine = ["spine", "chest", "upperChest", "neck", "head"];
    let arms = ["leftUpperArm", "leftLowerArm", "leftHand", "rightUpperArm", "rightLowerArm", "rightHand"];
    let legs = ["leftLowerLeg", "leftFoot", "rightLowerLeg", "rightFoot"];
    assert_eq!(stretching.joints_with_position(), [spine.as_slice(), &arms, &legs].concat());

    let rigid = RoundTrip::of_wearer(&scene, RIGID_BVH);
    let error = rigid.worst_bone_error();
    assert!(error.distance > 0.005 && error.angle < 0.001, "{error:?}");
    assert!(rigid.joints_with_position().is_empty());
    assert_eq!(rigid.model.skeleton.nodes().len(), stretching.model.skeleton.nodes().len());
}

#[test]
fn a_bvh_keeps_every_joint_in_place_for_every_avatar_and_for_a_ragdoll() {
    const RAGDOLL: &str = "[[characters]]\nposition = [4, 1, 0]\nstart = 'ragdoll'";
    for avatar in avatars() {
        let error = RoundTrip::of_wearer(&scene("", avatar.as_deref()), STRETCHING_BVH).worst_bone_error();
        assert!(error.distance < 2e-4 && error.angle < 0.001, "{avatar:?}: {error:?}");
    }
    let error = RoundTrip::of(&scene(RAGDOLL, None), Some(0), STRETCHING_BVH).worst_bone_error();
    assert!(error.distance < 2e-4 && error.angle < 0.001, "{error:?}");
}

#[test]
fn every_joint_of_a_bvh_has_a_position_when_clips_may_move_it() {
    let bvh = RoundTrip::of_wearer(&scene("avatar.rig.translation = true", None), STRETCHING_BVH);
    assert_eq!(bvh.joints_with_position().len(), bvh.hierarchy().matches("JOINT ").count());
    let error = bvh.worst_bone_error();
    assert!(error.distance < 2e-4, "{error:?}");
}

#[test]
fn a_vrma_has_the_rotations_the_hips_the_mouth_and_the_gaze() {
    let vrma = RoundTrip::of_wearer(&scene("gaze.target = [2, 2, -3]", None), Format::Vrma);
    assert!(vrma.worst_bone_error().angle < PROMISED_ANGLE);
    assert!(vrma.share_of_keys_kept() < 0.5, "{}", vrma.share_of_keys_kept());
    let bones = &vrma.model.vrm.as_ref().unwrap().bones;
    assert!(bones.contains_key("rightLittleDistal") && !bones.contains_key("leftEye"));
    for (frame, solved) in vrma.solved.iter().enumerate() {
        let world = vrma.world(frame);
        let [hips, mouth, gaze] = ["hips", "aa", "lookAt"].map(|name| world[vrma.node_named(name).unwrap()]);
        assert!(Vec3::from(hips.translation).abs_diff_eq(solved.world_pose.positions[Bone::Hips], 1e-4));
        assert!((mouth.translation.x - frame as f32 / FRAMES as f32).abs() < 1e-4);
        assert!(small_angle(rotation_of(&gaze), solved.gaze) < PROMISED_ANGLE);
    }
    assert!(vrma.solved[FRAMES - 1].gaze.angle_between(Quat::IDENTITY) > 0.2);
}

#[test]
fn every_format_plays_as_a_clip() {
    let scene = scene("", None);
    for format in [STRETCHING_BVH, RIGID_BVH, Format::Vrma, Format::Glb] {
        let RoundTrip { model, solved, .. } = RoundTrip::of_wearer(&scene, format);
        let played = RetargetedAnimation::new(&model, &model.animations[0], &Description::default()).unwrap();
        for bone in [Bone::LeftHand, Bone::RightLowerArm, Bone::LeftFoot, Bone::Head, Bone::RightIndexDistal] {
            // Retargeting turns a BVH to face +Z, so the bones are compared in the hips' space.
            let from_hips = |pose: &WorldPose| pose.get(Bone::Hips).inverse() * pose.positions[bone];
            let read = from_hips(played.frames.last().unwrap());
            let expected = from_hips(&solved[FRAMES - 1].world_pose);
            assert!(read.distance(expected) < 0.03, "{format:?}: {bone} is at {read}, not {expected}");
        }
    }
}

#[test]
fn a_glb_has_the_joints_vertices_and_morphs_of_every_avatar() {
    // A GLB shows stretch only at the joints. With stretch turned off, every vertex must be where it was solved.
    let text = "[avatar]\nproportions = { legs = 1.2, arms = 0.9 }\nrig = { arm_stretch = 0, leg_stretch = 0 }";
    for avatar in avatars() {
        let scene = scene(text, avatar.as_deref());
        let glb = RoundTrip::of_wearer(&scene, Format::Glb);
        let label = format!("{avatar:?}");
        assert_eq!(glb.model.parts.len(), scene.avatar.model.parts.len(), "{label}");
        assert!(glb.model.animations[0].channels.iter().all(|channel| channel.property != Property::Scale));
        for frame in 0..FRAMES {
            assert_joints_match(&glb, &scene, frame, &label);
            assert_morphs_match(&glb, frame, &label);
        }
        for frame in (0..FRAMES).step_by(20) {
            assert_vertices_match(&glb, &scene, frame, &label);
        }
    }
}

fn assert_joints_match(glb: &RoundTrip, scene: &Scene, frame: usize, label: &str) {
    let world = glb.world(frame);
    let tpose = glb.model.skeleton.world_matrices(&glb.model.skeleton.rest());
    let solved = &glb.solved[frame];
    for bone in Bone::all() {
        let Some(source_node) = scene.avatar.humanoid.node(bone) else { continue };
        let node = glb.node_named(&scene.avatar.model.skeleton.nodes()[source_node].name).unwrap();
        let distance = world[node].translation.distance(solved.nodes[source_node].translation);
        assert!(distance < PROMISED_DISTANCE, "{label}: {bone} is {distance} m out");
        // A limb's node may share its roll with twist bones, so rotations are compared on the bones beyond the limbs.
        if bone == Bone::Head || bone.phalanx().is_some() || matches!(bone, Bone::LeftFoot | Bone::RightHand) {
            let turn_from_tpose = rotation_of(&world[node]) * rotation_of(&tpose[node]).conjugate();
            let angle = small_angle(turn_from_tpose, solved.world_pose.rotations[bone]);
            assert!(angle < PROMISED_ANGLE, "{label}: {bone} is {angle} radians out");
        }
    }
}

fn assert_vertices_match(glb: &RoundTrip, scene: &Scene, frame: usize, label: &str) {
    // Parts may come back in another order, so the vertices are projected on a slanting line and sorted along it.
    let sorted_projections = |model: &Model, world: &[Affine3A]| {
        let mut projections = Vec::new();
        model.visit_vertices(world, |vertex, _| projections.push(vertex.dot(Vec3::new(0.6, 0.5, 0.62))));
        projections.sort_by(f32::total_cmp);
        projections
    };
    let read = sorted_projections(&glb.model, &glb.world(frame));
    let solved = sorted_projections(&scene.avatar.model, &glb.solved[frame].nodes);
    let distance = read.iter().zip(&solved).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert!(read.len() == solved.len() && distance < 1e-3, "{label}: a vertex is {distance} m out");
}

fn assert_morphs_match(glb: &RoundTrip, frame: usize, label: &str) {
    let weights_of = |part: &Part| {
        let mut weights = part.weights.clone();
        glb.model.animations[0].sample_morph_weights(frame_time(frame), part.node, &mut weights);
        weights
    };
    let read: Vec<Vec<f32>> = glb.model.parts.iter().map(weights_of).collect();
    let alike =
        |a: &[f32], b: &[f32]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() <= PROMISED_WEIGHT);
    for solved in &glb.solved[frame].morphs {
        assert!(read.iter().any(|read| alike(solved, read)), "{label}");
    }
}

#[test]
fn a_csv_keeps_its_columns_when_the_avatar_changes() {
    let small_avatar = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/avatars/no-redistribution.vrm"));
    let built_in = Simulation::new(&scene("", None));
    let with_fewer_bones = Simulation::new(&scene("", Some(small_avatar)));
    assert_ne!(built_in.subject(None).skeleton.present, with_fewer_bones.subject(None).skeleton.present);

    let mut bytes = Vec::new();
    let folder = std::env::temp_dir();
    let mut export = Export::new(Format::Csv, WHOLE_TAKE, built_in.subject(None), &folder, &mut bytes).unwrap();
    export.add(RowTime { time: 0.0, seconds: 0.0 }, built_in.subject(None)).unwrap();
    export.add(RowTime { time: 1.0, seconds: 1.0 }, with_fewer_bones.subject(None)).unwrap();
    export.finish(with_fewer_bones.subject(None)).unwrap();
    let widths: Vec<usize> = String::from_utf8(bytes).unwrap().lines().map(|line| line.split(',').count()).collect();
    assert_eq!(widths, [widths[0]; 3]);
}

/// Whether a file that holds `bytes` is taken for one of our outputs.
fn is_recognised(bytes: impl AsRef<[u8]>) -> bool {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let recognised = is_our_output(file.path());
    assert!(!files::is_input(file.path()));
    recognised
}

#[test]
fn our_own_bodies_are_recognised_and_no_others() {
    let scene = scene("", None);
    for format in [STRETCHING_BVH, RIGID_BVH, Format::Vrma, Format::Glb] {
        assert!(is_recognised(RoundTrip::of_wearer(&scene, format).bytes), "{format:?}");
    }
    let mut csv = Vec::new();
    SolvedCsv::start(Simulation::new(&scene).subject(None).skeleton, &mut csv).unwrap();
    let csv = String::from_utf8(csv).unwrap();
    assert!(is_recognised(&csv));

    assert!(!is_recognised(csv.replace('\n', ",notes\n")));
    assert!(!is_recognised("time,head_x,head_y,head_z,head_qx,head_qy,head_qz,head_qw\n0,0,1.6,0,0,0,0,1\n"));
    let bvh = String::from_utf8(RoundTrip::of_wearer(&scene, RIGID_BVH).bytes).unwrap();
    assert!(!is_recognised(bvh.replace("Frame Time: 0.033333333", "Frame Time: 0.033333")));
    for damaged in ["", "glTF", "glTF01234567890123456789{", "HIERARCHY\n"] {
        assert!(!is_recognised(damaged), "{damaged}");
    }
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets");
    for asset in std::fs::read_dir(&assets).unwrap().map(|entry| entry.unwrap().path()) {
        assert!(!is_our_output(&asset), "{asset:?}");
    }
    assert!(!is_our_output(&assets) && !is_our_output(&assets.join("missing.glb")));
}

#[test]
fn our_own_picture_is_recognised_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("picture.png");
    let picture = image::RgbaImage::from_fn(5, 3, |x, y| [x as u8, y as u8, 7, 128].into());
    save_picture(&picture, &path).unwrap();
    assert!(is_our_output(&path));
    assert_eq!(image::open(&path).unwrap().into_rgba8(), picture);
    picture.save(&path).unwrap();
    assert!(!is_our_output(&path));
}

#[test]
fn our_own_video_is_recognised_and_an_edited_copy_is_not() {
    let ffmpeg = || std::process::Command::new("ffmpeg");
    if crate::gpu::unless_skipped(ffmpeg().arg("-version").output().context("ffmpeg is not installed")).is_none() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let picture = image::RgbaImage::new(16, 16);
    for name in ["a.mp4", "a.mov", "a.mkv", "a.webm", "clear.mov", "clear.mkv", "clear.webm"] {
        let path = folder.path().join(name);
        let encoding = Encoding::of(&path, name.starts_with("clear")).unwrap().unwrap();
        let mut video = Video::new(&path, &encoding, picture.dimensions().into(), WHOLE_TAKE, 1, None).unwrap();
        video.add(&picture).unwrap();
        video.finish().unwrap();
        assert!(is_our_output(&path), "{name}");

        let edited = folder.path().join(format!("edited-{name}"));
        assert!(ffmpeg().arg("-i").arg(&path).arg(&edited).output().unwrap().status.success());
        assert!(!is_our_output(&edited), "{name}");
    }
}
