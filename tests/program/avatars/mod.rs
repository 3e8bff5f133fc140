//! Avatars of every family that people own. Most tests use the small dolls in `tests/fixtures/avatars`, whose README
//! says what is special about each. This file holds what the tests share.

#[cfg(feature = "fbx")]
mod exported_fbx;
mod formats;
mod rigs;
mod vrm;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use image::RgbImage;
use inhabit::Rigid;
use inhabit::glam::{Quat, Vec3};
use serde_json::{Value, json};

use crate::folder::Folder;
use crate::graphics::{Sandbox, difference, pixels_where};
use crate::support::{fixture, succeeds};

/// A file in `tests/fixtures/avatars`.
fn case(name: &str) -> PathBuf {
    fixture("avatars").join(name)
}

/// A scratch folder with copies of these files of `tests/fixtures/avatars`.
fn folder_with(names: &[&str]) -> Folder {
    let folder = Folder::new();
    for name in names {
        folder.write(name, std::fs::read(case(name)).unwrap());
    }
    folder
}

/// The report of `inhabit inspect --json`. Fails if the report has any warning.
#[track_caller]
fn inspect(file: &Path) -> Value {
    let printed = succeeds(Folder::new().run(&["inspect", "--json"]).arg(file));
    let report: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(report["warnings"], json!([]), "{}", file.display());
    report
}

/// A small picture of `avatar` alone, on black. `options` are further arguments of `inhabit render`.
#[track_caller]
fn portrait(sandbox: &Sandbox, avatar: &Path, options: &[&str]) -> RgbImage {
    let arguments = ["render", "--size", "180x240", "--transparent", "--out", "portrait.png"];
    succeeds(sandbox.inhabit().args(arguments).arg(avatar).args(options));
    sandbox.picture("portrait.png")
}

/// The share of a portrait, from 0 to 1, that the avatar covers. Fails if the avatar is missing or black.
#[track_caller]
fn coverage(portrait: &RgbImage) -> f32 {
    let covered = pixels_where(portrait, |colour| colour != [0; 3]).len();
    let share = covered as f32 / (portrait.width() * portrait.height()) as f32;
    assert!(share > 0.05, "the avatar covers only {share} of its portrait");
    share
}

/// The pixels that plainly differ between two portraits, as a share of those that the original avatar covers.
#[track_caller]
fn mismatch(original: &RgbImage, twin: &RgbImage) -> f32 {
    difference(original, twin) / coverage(original)
}

/// Each row of a CSV that `inhabit solve` wrote, as the joints by the names of their bones.
fn solved_poses(csv: &str) -> Vec<BTreeMap<String, Rigid>> {
    let mut lines = csv.lines().filter(|line| !line.starts_with('#'));
    let header: Vec<&str> = lines.next().unwrap().split(',').collect();
    let mut poses = Vec::new();
    for line in lines {
        let cells: Vec<&str> = line.split(',').collect();
        let mut joints = BTreeMap::new();
        // A joint has seven columns: x, y and z, and then qx, qy, qz and qw.
        for (last, column) in header.iter().enumerate() {
            let Some(bone) = column.strip_suffix("_qw") else { continue };
            let numbers: Vec<f32> = cells[last - 6..=last].iter().map(|cell| cell.parse().unwrap()).collect();
            let rotation = Quat::from_slice(&numbers[3..]).normalize();
            joints.insert(bone.to_owned(), Rigid::new(Vec3::from_slice(&numbers), rotation));
        }
        poses.push(joints);
    }
    poses
}

/// A GLB or VRMA file that `inhabit solve` wrote.
struct SolvedGltf {
    json: Value,
    buffer: Vec<u8>,
}

impl SolvedGltf {
    fn parse(bytes: &[u8]) -> Self {
        let json_length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        let (json, buffer_chunk) = bytes[20..].split_at(json_length);
        Self { json: serde_json::from_slice(json).unwrap(), buffer: buffer_chunk[8..].to_vec() }
    }

    fn node(&self, name: &str) -> usize {
        self.json["nodes"].as_array().unwrap().iter().position(|node| node["name"] == name).unwrap()
    }

    /// The numbers of the last key that the animation has for a node's property. Fails if that is not animated.
    #[track_caller]
    fn last_key(&self, node: usize, property: &str) -> Vec<f32> {
        let number = |value: &Value| value.as_u64().unwrap_or(0) as usize;
        let animation = &self.json["animations"][0];
        let target = json!({ "node": node, "path": property });
        let channel = animation["channels"].as_array().unwrap().iter().find(|channel| channel["target"] == target);
        let channel = channel.unwrap_or_else(|| panic!("{target} is not animated"));
        let sampler = &animation["samplers"][number(&channel["sampler"])];
        let [times, values] = ["input", "output"].map(|key| &self.json["accessors"][number(&sampler[key])]);
        let components = match property {
            "weights" => 1,
            "rotation" => 4,
            _ => 3,
        };
        let float_count = components * number(&values["count"]);
        let floats_per_key = float_count / number(&times["count"]);
        let view = &self.json["bufferViews"][number(&values["bufferView"])];
        let (floats, _) = self.buffer[number(&view["byteOffset"]) + number(&values["byteOffset"])..].as_chunks();
        floats[float_count - floats_per_key..float_count].iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
    }
}
