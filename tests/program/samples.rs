//! Tests on other people's avatars, clips and takes, and on a clip that Blender exports.

use std::path::{Path, PathBuf};
use std::process::Command;

use inhabit::glam::Vec3;
use inhabit::{Bone, Scene, Simulation, TakeReader};

use crate::motion::*;
use crate::support::{root, shared, skip, succeeds};

/// The files in `folder` that have one of these endings. Fails if there are fewer than `expected`, so that a test
/// cannot pass by looping over nothing.
#[track_caller]
fn files(folder: &Path, endings: &[&str], expected: usize) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let has_ending = |path: &PathBuf| endings.iter().any(|&ending| path.extension().is_some_and(|own| own == ending));
    let files: Vec<PathBuf> = paths.filter(has_ending).collect();
    assert!(files.len() >= expected, "{} has {} of its {expected} sample files", folder.display(), files.len());
    files
}

/// The body, at 30 frames a second, of a character whose table in the scene has the settings `keys`.
fn perform(keys: &str, seconds: f32) -> Vec<SolvedBody> {
    solve_character_at(30.0, &scene(&format!("[[characters]]\nname = 'a'\n{keys}")), seconds, stand_still)
}

#[test]
fn every_avatar_is_worn_with_no_overrides() {
    let Some(folder) = shared("avatars") else { return };
    for path in files(&folder, &["glb", "vrm"], 22) {
        let mut scene = scene("");
        scene.wear(&path).unwrap();
        let body = solve_at(30.0, &scene, 1.0, stand_still).pop().unwrap();
        let name = path.display();
        assert!(body.position(Bone::LeftHand).x < -0.1 && body.position(Bone::RightHand).x > 0.1, "{name}");
        for (bone, joint) in body.joints() {
            assert!((-0.02..1.8).contains(&joint.position.y), "{name}: {bone} at {}", joint.position);
            // With the hands at the sides, the thumbs are in front of the wrists.
            if bone == Bone::LeftThumbDistal {
                assert!(joint.position.z < body.position(Bone::LeftHand).z, "{name}");
            }
        }
    }
}

#[test]
fn every_clip_plays_upright_with_its_feet_on_the_floor() {
    let Some(folder) = shared("clips") else { return };
    for clip in files(&folder, &["bvh", "vrma"], 6) {
        let bodies = perform(&format!("clip = '{}'", clip.display()), 2.0);
        // The lower foot is never under the floor, and is near it in at least half of the frames.
        let lower_foot_height =
            |body: &SolvedBody| body.position(Bone::LeftToes).y.min(body.position(Bone::RightToes).y);
        let mut heights: Vec<f32> = bodies.iter().map(lower_foot_height).collect();
        heights.sort_by(f32::total_cmp);
        assert!(heights[0] > 0.0 && heights[heights.len() / 2] < 0.06, "{}: {heights:?}", clip.display());
        let spine = bodies[0].position(Bone::Head) - bodies[0].position(Bone::Hips);
        assert!(spine.angle_between(Vec3::Y) < 0.6, "{}", clip.display());
    }
}

#[test]
fn real_takes_keep_the_eyes_at_the_headset_and_the_feet_out_of_the_floor() {
    let Some(folder) = shared("takes") else { return };
    for take in files(&folder, &["csv"], 2) {
        let mut simulation = Simulation::new(&Scene::studio());
        let frames: Vec<_> = TakeReader::open(&take).unwrap().skip(1).map(Result::unwrap).collect();
        assert!(!frames.is_empty(), "{} has no rows", take.display());
        for frame in frames {
            simulation.step(&frame);
            let position = |bone| simulation.bone(bone).unwrap().position;
            let headset = simulation.world_from_tracking() * frame.head.unwrap().position;
            assert!(position(Bone::LeftEye).midpoint(position(Bone::RightEye)).distance(headset) < 1e-3);
            assert!(
                position(Bone::LeftToes).y > 0.0 && position(Bone::RightToes).y > 0.0,
                "{} at {}",
                take.display(),
                frame.time
            );
        }
    }
}

#[cfg(feature = "fbx")]
#[test]
fn a_clip_exported_as_mixamo_does_plays_like_its_source() {
    if Command::new("blender").arg("--version").output().is_err() {
        return skip("Blender is not installed");
    }
    let folder = tempfile::tempdir().unwrap();
    let fbx = folder.path().join("wave.fbx");
    let mut blender = Command::new("blender");
    blender
        .args(["--background", "--factory-startup", "--python-exit-code", "1", "--python"])
        .arg(root().join("tests/blender/make_fbx.py"));
    // Blender looks for its Python on the path, and must find the system's.
    succeeds(blender.arg("--").arg(&fbx).env("PATH", "/usr/bin:/bin"));
    let bodies = perform(&format!("clip = {{ path = '{}', loop = false }}", fbx.display()), 1.0);
    // Blender's script lowers the left arm, lifts the right knee and turns the head left, all by 60°.
    let direction = |body: &SolvedBody, from: Bone, to: Bone| (body.position(to) - body.position(from)).normalize();
    let sine = 60_f32.to_radians().sin();
    let end = &bodies[30];
    assert!(direction(&bodies[0], Bone::LeftUpperArm, Bone::LeftLowerArm).abs_diff_eq(Vec3::X, 0.05));
    assert!(direction(end, Bone::LeftUpperArm, Bone::LeftLowerArm).abs_diff_eq(Vec3::new(0.5, -sine, 0.0), 0.05));
    assert!(direction(end, Bone::RightUpperLeg, Bone::RightLowerLeg).abs_diff_eq(Vec3::new(0.0, -0.5, sine), 0.12));
    assert!((end.transform(Bone::Head).rotation * Vec3::Z).abs_diff_eq(Vec3::new(sine, 0.0, 0.5), 0.05));
    assert!(end.position(Bone::LeftToes).y < 0.04);
}
