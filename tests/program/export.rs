//! Runs `inhabit solve`, and checks its files directly, with the Khronos validator and in Blender.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use inhabit::glam::Vec3;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{inhabit, installed, names_in, refuses, root, shared, skip, succeeds};

/// A folder with two files. `take.csv` is the first `seconds` of the demo at 30 rows a second, with a moving mouth and a
/// clock that starts at 1000 s. `one-size.toml` is a scene in which a CSV has the same body as the other formats,
/// because the avatar is never resized.
fn folder_with_take(seconds: usize) -> TempDir {
    let folder = TempDir::new().unwrap();
    let demo = fs::read_to_string(root().join("assets/demo.csv")).unwrap();
    let (header, rows) = demo.split_once('\n').unwrap();
    let row = |(index, row): (usize, &str)| {
        let (_demo_time, tracking) = row.split_once(',').unwrap();
        let time = 1000.0 + index as f64 / 30.0;
        let mouth = (index % 20) as f32 / 20.0;
        format!("{time},{tracking},{mouth}\n")
    };
    let rows: String = rows.lines().step_by(2).take(seconds * 30 + 1).enumerate().map(row).collect();
    fs::write(folder.path().join("take.csv"), format!("{header},mouth_aa\n{rows}")).unwrap();
    fs::write(folder.path().join("one-size.toml"), "avatar.fit = 'none'").unwrap();
    folder
}

/// The command that solves the folder's take. `options` are separated by spaces.
fn solve(folder: &Path, avatar: Option<&Path>, options: &str) -> Command {
    let mut command = inhabit(folder);
    command.args(["solve", "take.csv"]);
    if let Some(avatar) = avatar {
        command.arg("--avatar").arg(avatar);
    }
    command.args(options.split(' '));
    command
}

fn text(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(name)).unwrap()
}

/// For each row of a solved CSV, the position of each bone by name.
fn joints(csv: &str) -> Vec<HashMap<&str, Vec3>> {
    let (header, rows) = csv.split_once('\n').unwrap();
    let bones = || header.split(',').filter_map(|column| column.strip_suffix("_x"));
    let row = |row: &str| {
        let numbers: Vec<f32> = row.split(',').skip(1).map(|cell| cell.parse().unwrap()).collect();
        // A bone has seven columns, and the first three are its position.
        bones().zip(numbers.chunks(7).map(Vec3::from_slice)).collect()
    };
    rows.lines().map(row).collect()
}

/// The JSON of a binary glTF file.
fn gltf_json(path: &Path) -> Value {
    serde_json::from_slice(&gltf::Glb::from_slice(&fs::read(path).unwrap()).unwrap().json).unwrap()
}

/// The standard error of a command that must succeed.
fn warnings_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn trimming_keeps_the_body_that_the_whole_take_gives() {
    let folder = folder_with_take(3);
    let solved = |options: &str, name: &str| {
        succeeds(solve(folder.path(), None, options).args(["--scene", "one-size.toml", "--out", name]));
        text(folder.path(), name)
    };
    let whole = solved("--from 0", "whole.csv");
    let part = solved("--from 1 --to 2", "part.csv");
    assert!(part.lines().skip(1).eq(whole.lines().skip(31).take(31)) && part.contains("\n1001,"));

    let bvh = solved("--from 1 --to 2 --fps 10", "part.bvh");
    let (hierarchy, frames) = bvh.split_once("Frames: 11\nFrame Time: 0.100000000\n").unwrap();
    assert_eq!(frames.lines().count(), 11);
    for (frame, joints) in frames.lines().zip(joints(&part).iter().step_by(3)) {
        let numbers: Vec<f32> = frame.split(' ').map(|number| number.parse().unwrap()).collect();
        assert!(Vec3::from_slice(&numbers).abs_diff_eq(joints["hips"], 1e-4));
    }
    // The hierarchy does not depend on the motion.
    assert!(solved("--to 99", "whole.bvh").starts_with(&format!("{hierarchy}Frames: 181\n")));
    assert_eq!(solved("--rigid", "rigid.bvh").matches("Xposition").count(), 1);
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
    let bvh = text(folder.path(), "a.bvh");
    let (last_hips_x, _) = bvh.lines().last().unwrap().split_once(' ').unwrap();
    assert!((last_hips_x.parse::<f32>().unwrap() - hips.x).abs() < 1e-4);
    for name in ["a.glb", "a.vrma"] {
        let bytes = fs::read(folder.path().join(name)).unwrap();
        let (words, _) = bytes.as_chunks();
        let mut numbers = words.iter().map(|&word| f32::from_le_bytes(word));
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
    // The clock jumps to the date for too many rows to be taken for strays.
    let late_rows: String = (0..9).map(|row| format!("1700000000.{row},0,1.6,0,0,0,0,1\n")).collect();
    fs::write(folder.path().join("take.csv"), text(folder.path(), "take.csv") + &late_rows).unwrap();
    assert!(refuses(&mut solve(folder.path(), None, "--out body.bvh")).contains("are in seconds"));
    assert_eq!(names_in(folder.path()), before);
}

/// A limit on the size of files stands in for a full disk.
#[test]
#[cfg(unix)]
fn a_full_disk_leaves_the_earlier_file_and_no_scratch() {
    let folder = folder_with_take(10);
    for name in ["body.csv", "body.bvh", "body.glb", "body.vrma"] {
        succeeds(solve(folder.path(), None, "--to 0 --out").arg(name));
        let earlier = fs::read(folder.path().join(name)).unwrap();
        let before = names_in(folder.path());
        let mut shell = Command::new("sh");
        shell
            .current_dir(folder.path())
            .args(["-c", "trap '' XFSZ; ulimit -f 100; exec \"$0\" solve take.csv --out $1"]);
        let message = refuses(shell.args([env!("CARGO_BIN_EXE_inhabit"), name]));
        assert!(message.contains(&format!("cannot write {name}")), "{message}");
        assert!(fs::read(folder.path().join(name)).unwrap() == earlier);
        assert_eq!(names_in(folder.path()), before);
    }
}

#[test]
fn a_glb_keeps_the_licence_and_warns_of_what_it_forbids() {
    let folder = folder_with_take(1);
    let avatar = root().join("tests/fixtures/avatars/no-redistribution.vrm");
    let warning = warnings_of(&mut solve(folder.path(), Some(&avatar), "--out copy.glb"));
    assert!(warning.contains("(https://vrm.dev/licenses/1.0/) forbids redistribution and modification"), "{warning}");
    let asset = &gltf_json(&folder.path().join("copy.glb"))["asset"];
    assert_eq!(asset["copyright"], "(c) test");
    assert_eq!(asset["extras"]["licence"]["authors"][0], "test");

    // The terms hold for a copy of the copy, and do not concern a file that has only the motion.
    let again = warnings_of(&mut solve(folder.path(), Some("copy.glb".as_ref()), "--out again.glb"));
    assert!(again.contains("forbids redistribution and modification"), "{again}");
    assert_eq!(&gltf_json(&folder.path().join("again.glb"))["asset"], asset);
    assert!(!warnings_of(&mut solve(folder.path(), Some(&avatar), "--out motion.vrma")).contains("forbids"));
    assert!(!warnings_of(&mut solve(folder.path(), None, "--out built-in.glb")).contains("forbids"));
}

#[test]
fn a_damaged_image_costs_a_glb_only_that_texture() {
    let folder = folder_with_take(1);
    // The PNG's header is whole, so the damage is found only when the pixels are decoded.
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbaImage::new(8, 8).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let mut png = png.into_inner();
    let pixels = png.windows(4).position(|bytes| bytes == b"IDAT").unwrap() + 4;
    png[pixels..].fill(0xff);
    fs::write(folder.path().join("skin.png"), png).unwrap();
    let avatar = edited_android(|json| {
        json["images"] = json!([{ "uri": "skin.png" }]);
        json["textures"] = json!([{ "source": 0 }]);
        let texture = json!({ "index": 0, "extensions": { "KHR_texture_transform": { "offset": [0.5, 0] } } });
        json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = texture;
    });
    fs::write(folder.path().join("me.glb"), avatar).unwrap();

    let warning = warnings_of(&mut solve(folder.path(), None, "--avatar me.glb --out body.glb"));
    assert!(warning.contains("image 0 is left out"), "{warning}");
    assert!(!gltf_json(&folder.path().join("body.glb")).to_string().contains("baseColorTexture"));
    assert!(!warnings_of(&mut solve(folder.path(), None, "--avatar me.glb --out body.bvh")).contains("left out"));
}

/// The built-in avatar's file, with its JSON changed by `edit`.
pub fn edited_android(edit: impl FnOnce(&mut Value)) -> Vec<u8> {
    let bytes = fs::read(root().join("assets/android.glb")).unwrap();
    let mut glb = gltf::Glb::from_slice(&bytes).unwrap();
    let mut json = serde_json::from_slice(&glb.json).unwrap();
    edit(&mut json);
    glb.json = json.to_string().into_bytes().into();
    glb.to_vec().unwrap()
}

#[test]
fn a_glb_drops_most_keys() {
    const FRAMES: u64 = 10 * 60 + 1;
    let folder = folder_with_take(10);
    succeeds(&mut solve(folder.path(), None, "--scene one-size.toml --out body.glb"));
    let json = gltf_json(&folder.path().join("body.glb"));
    let samplers = json["animations"][0]["samplers"].as_array().unwrap();
    let key_count = |sampler: &Value| {
        let times = sampler["input"].as_u64().unwrap() as usize;
        json["accessors"][times]["count"].as_u64().unwrap()
    };
    let keys: u64 = samplers.iter().map(key_count).sum();
    assert!(keys < samplers.len() as u64 * FRAMES / 2, "{keys} keys in {} channels", samplers.len());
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
    let folder = folder_with_take(1);
    let mut node = Command::new("node");
    node.current_dir(folder.path()).arg(root().join("tests/validator/validate.js")).arg(validator);
    for avatar in avatars.chain([root().join("assets/android.glb")]) {
        for name in ["glb", "vrma"].map(|ending| format!("{}.{ending}", avatar.file_stem().unwrap().display())) {
            succeeds(solve(folder.path(), Some(&avatar), "--out").arg(&name));
            node.arg(name);
        }
    }
    succeeds(&mut node);
}

/// Imports a BVH and a GLB of `avatar` into Blender, and checks their joints against the CSV. Returns the largest shape
/// key weight in each checked frame of the GLB.
fn assert_blender_has_the_solved_joints(avatar: &Path) -> Vec<f64> {
    /// Every seventh frame is checked.
    const STEP: usize = 7;
    let folder = folder_with_take(12);
    for name in ["body.csv", "body.bvh", "body.glb"] {
        succeeds(solve(folder.path(), Some(avatar), "--scene one-size.toml --fps 30 --out").arg(name));
    }
    let mut blender = Command::new("blender");
    blender.args(["--background", "--factory-startup", "--python-exit-code", "1", "--python"]);
    blender.arg(root().join("tests/blender/read_back.py")).args(["--", "read.json", &STEP.to_string()]);
    // Blender looks for its Python on the path, and must find the system's.
    succeeds(blender.args(["body.bvh", "body.glb"]).current_dir(folder.path()).env("PATH", "/usr/bin:/bin"));

    let read: Value = serde_json::from_str(&text(folder.path(), "read.json")).unwrap();
    let report = succeeds(inhabit(folder.path()).arg("inspect").arg(avatar).arg("--json"));
    let node_names = &serde_json::from_str::<Value>(&report).unwrap()["bones"];
    let csv = text(folder.path(), "body.csv");
    for (frame, solved) in joints(&csv).iter().step_by(STEP).enumerate() {
        for (&bone, &position) in solved {
            // A BVH's joints have the bones' names, and a GLB's keep the avatar's own.
            for (file, name) in [("body.bvh", bone), ("body.glb", node_names[bone].as_str().unwrap())] {
                let found: Vec3 = serde_json::from_value(read[file][frame]["joints"][name].clone()).unwrap();
                assert!(
                    found.distance(position) < 0.001,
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
