//! What `solve` writes, as the Khronos validator and Blender see it.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use inhabit::glam::Vec3;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{inhabit, installed, names_in, refuses, root, shared, skip, succeeds};

/// A folder with `take.csv`: the first `seconds` of the demo at 30 rows a second, spoken, and begun at 1000 s.
fn folder_with_take(seconds: usize) -> TempDir {
    let (folder, demo) = (TempDir::new().unwrap(), fs::read_to_string(root().join("assets/demo.csv")).unwrap());
    let (header, rows) = demo.split_once('\n').unwrap();
    let row = |(index, row): (usize, &str)| {
        format!("{},{},{}\n", 1000.0 + index as f64 / 30.0, row.split_once(',').unwrap().1, (index % 20) as f32 / 20.0)
    };
    let rows: String = rows.lines().step_by(2).take(seconds * 30 + 1).enumerate().map(row).collect();
    fs::write(folder.path().join("take.csv"), format!("{header},mouth_aa\n{rows}")).unwrap();
    folder
}

fn solve(folder: &Path, avatar: Option<&Path>, options: &str) -> Command {
    let mut command = inhabit(folder);
    command.args(["solve", "take.csv"]);
    command.args(avatar.iter().flat_map(|avatar| ["--avatar".as_ref(), avatar.as_os_str()]));
    command.args(options.split(' '));
    command
}

fn text(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(name)).unwrap()
}

/// The joints in each row of a solved body.
fn joints(csv: &str) -> Vec<HashMap<&str, Vec3>> {
    let (header, rows) = csv.split_once('\n').unwrap();
    let bones = || header.split(',').filter_map(|column| column.strip_suffix("_x"));
    let row = |row: &str| {
        let numbers: Vec<f32> = row.split(',').skip(1).map(|cell| cell.parse().unwrap()).collect();
        bones().zip(numbers.chunks(7).map(Vec3::from_slice)).collect()
    };
    rows.lines().map(row).collect()
}

fn gltf_json(path: &Path) -> Value {
    let bytes = fs::read(path).unwrap();
    serde_json::from_slice(&bytes[20..][..u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize]).unwrap()
}

#[test]
fn trimming_keeps_the_body_that_the_whole_take_gives() {
    let folder = folder_with_take(3);
    let solved = |options: &str, name: &str| {
        succeeds(solve(folder.path(), None, options).args(["--out", name]));
        text(folder.path(), name)
    };
    let (whole, part) = (solved("--from 0", "whole.csv"), solved("--from 1 --to 2", "part.csv"));
    assert!(part.lines().skip(1).eq(whole.lines().skip(31).take(31)) && part.contains("\n1001,"));

    let bvh = solved("--from 1 --to 2 --fps 10", "part.bvh");
    let (hierarchy, frames) = bvh.split_once("Frames: 11\nFrame Time: 0.100000000\n").unwrap();
    assert_eq!(hierarchy.matches("Xposition").count(), 1);
    assert_eq!(frames.lines().count(), 11);
    for (frame, joints) in frames.lines().zip(joints(&part).iter().step_by(3)) {
        let numbers: Vec<f32> = frame.split(' ').map(|number| number.parse().unwrap()).collect();
        assert!(Vec3::from_slice(&numbers).abs_diff_eq(joints["hips"], 1e-4));
    }
    assert!(solved("--to 99", "whole.bvh").contains("Frames: 181\n"));
}

#[test]
fn a_character_is_written_in_every_format() {
    let folder = folder_with_take(1);
    fs::write(folder.path().join("scene.toml"), "[[characters]]\nname = 'a'\nposition = [4, 1, 0]\nstart = 'ragdoll'")
        .unwrap();
    for ending in ["csv", "bvh", "glb", "vrma"] {
        succeeds(&mut solve(folder.path(), None, &format!("--scene scene.toml --character a --out a.{ending}")));
    }
    let hips = joints(&text(folder.path(), "a.csv")).last().unwrap()["hips"];
    assert!((hips.x - 4.0).abs() < 1.0 && hips.y < 0.8);
    let last = text(folder.path(), "a.bvh").lines().last().unwrap().split(' ').next().unwrap().parse::<f32>();
    assert!((last.unwrap() - hips.x).abs() < 1e-4);
    for name in ["a.glb", "a.vrma"] {
        let bytes = fs::read(folder.path().join(name)).unwrap();
        let mut numbers = bytes.as_chunks().0.iter().map(|&number| f32::from_le_bytes(number));
        assert!(numbers.any(|number| (number - hips.x).abs() < 1e-5), "{name}");
    }
}

#[test]
fn what_cannot_be_written_is_refused_and_leaves_nothing() {
    let folder = folder_with_take(1);
    fs::copy(root().join("assets/android.glb"), folder.path().join("me.glb")).unwrap();
    fs::write(folder.path().join("scene.toml"), "avatar.path = 'me.glb'").unwrap();
    let before = names_in(folder.path());
    for (options, expected) in [
        ("--out body.fbx", ".bvh, .glb or .vrma"),
        ("--out ./take.csv", "being read"),
        ("--avatar me.glb --out me.glb", "being read"),
        ("--scene scene.toml --out me.glb", "being read"),
        ("--from 2 --out body.glb", "ends at 1.000 s"),
        ("--from 2 --to 1 --out body.bvh", "swap them"),
        ("--rigid --out body.glb", "is for BVH"),
        ("--character nobody --out body.vrma", "nobody"),
        ("--out gone/body.glb", "cannot write gone/body.glb"),
    ] {
        let message = refuses(&mut solve(folder.path(), None, options));
        assert!(message.contains(expected), "{options}: {message}");
    }
    let take = text(folder.path(), "take.csv").replace("\n1001,", "\n1700000000,");
    fs::write(folder.path().join("take.csv"), take).unwrap();
    assert!(refuses(&mut solve(folder.path(), None, "--out body.bvh")).contains("are in seconds"));
    assert_eq!(names_in(folder.path()), before);
}

/// A limit on the size of files stands in for a full disk.
#[test]
#[cfg(unix)]
fn a_full_disk_leaves_the_earlier_file_and_no_scratch() {
    let folder = folder_with_take(10);
    for name in ["body.csv", "body.bvh", "body.glb", "body.vrma"] {
        fs::write(folder.path().join(name), "earlier").unwrap();
        let (before, mut shell) = (names_in(folder.path()), Command::new("sh"));
        shell
            .current_dir(folder.path())
            .args(["-c", "trap '' XFSZ; ulimit -f 100; exec \"$0\" solve take.csv --out $1"]);
        let message = refuses(shell.args([env!("CARGO_BIN_EXE_inhabit"), name]));
        assert!(message.contains(&format!("cannot write {name}")), "{message}");
        assert_eq!((text(folder.path(), name).as_str(), names_in(folder.path())), ("earlier", before));
    }
}

#[test]
fn a_face_that_is_a_sliding_picture_is_animated() {
    let Some(avatar) = shared("avatars/vrm1_spec_uv_expressions.vrm") else { return };
    let folder = folder_with_take(8);
    succeeds(&mut solve(folder.path(), Some(&avatar), "--out body.glb"));
    let channels = gltf_json(&folder.path().join("body.glb"))["animations"][0]["channels"].to_string();
    assert!(channels.contains("baseColorTexture/extensions/KHR_texture_transform/offset"), "{channels}");
}

#[test]
fn every_avatar_passes_the_khronos_validator() {
    let validator = root().join("target/validator/node_modules/gltf-validator");
    if !validator.exists() {
        return skip("the glTF validator is not installed; ./test installs it");
    }
    let Some(avatars) = shared("avatars").filter(|_| installed(&["node"])) else { return };
    let avatars = fs::read_dir(avatars).unwrap().map(|entry| entry.unwrap().path());
    let avatars = avatars.filter(|path| path.extension().is_some_and(|ending| ending == "glb" || ending == "vrm"));
    let (folder, mut node) = (folder_with_take(1), Command::new("node"));
    node.current_dir(folder.path()).arg(root().join("tests/validator/validate.js")).arg(validator);
    for avatar in avatars.chain([root().join("assets/android.glb")]) {
        for name in ["glb", "vrma"].map(|ending| format!("{}.{ending}", avatar.file_stem().unwrap().display())) {
            succeeds(solve(folder.path(), Some(&avatar), "--out").arg(&name));
            node.arg(name);
        }
    }
    succeeds(&mut node);
}

/// Checks the joints in a BVH and a GLB, and returns the largest shape key in each frame of the GLB.
fn assert_blender_has_the_solved_joints(avatar: &Path) -> Vec<f64> {
    const STEP: usize = 7;
    let folder = folder_with_take(12);
    for name in ["body.csv", "body.bvh", "body.glb"] {
        succeeds(solve(folder.path(), Some(avatar), "--fps 30 --out").arg(name));
    }
    let mut blender = Command::new("blender");
    blender.args(["--background", "--factory-startup", "--python-exit-code", "1", "--python"]);
    blender.arg(root().join("tests/blender/read_back.py")).args(["--", "read.json", &STEP.to_string()]);
    // Blender looks for its Python on the path, and must find the system's.
    succeeds(blender.args(["body.bvh", "body.glb"]).current_dir(folder.path()).env("PATH", "/usr/bin:/bin"));

    let read: Value = serde_json::from_str(&text(folder.path(), "read.json")).unwrap();
    let report = succeeds(inhabit(folder.path()).arg("inspect").arg(avatar).arg("--json"));
    let (nodes, csv) = (&serde_json::from_str::<Value>(&report).unwrap()["bones"], text(folder.path(), "body.csv"));
    for (frame, solved) in joints(&csv).iter().step_by(STEP).enumerate() {
        for (&bone, &position) in solved {
            for (file, name, within) in [("body.bvh", bone, 0.01), ("body.glb", nodes[bone].as_str().unwrap(), 0.001)] {
                let found: Vec3 = serde_json::from_value(read[file][frame]["joints"][name].clone()).unwrap();
                assert!(
                    found.distance(position) < within,
                    "{file}, frame {frame}: {bone} is at {found}, not {position}"
                );
            }
        }
    }
    read["body.glb"].as_array().unwrap().iter().map(|pose| pose["shape"].as_f64().unwrap()).collect()
}

#[test]
fn blender_has_the_solved_joints_and_face() {
    if !installed(&["blender"]) {
        return;
    }
    let real =
        ["rpm_draco_webp.glb", "vrm0_godette_lookat_blendshape.vrm"].map(|name| shared(&format!("avatars/{name}")));
    let avatars: Vec<PathBuf> = real.into_iter().flatten().chain([root().join("assets/android.glb")]).collect();
    for avatar in avatars {
        let shapes = assert_blender_has_the_solved_joints(&avatar);
        assert!(
            shapes.iter().any(|&shape| shape > 0.8) && shapes.iter().any(|&shape| shape < 0.6),
            "{avatar:?}: {shapes:?}"
        );
    }
}
