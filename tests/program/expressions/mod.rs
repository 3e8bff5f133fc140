//! Tests of face tracking, and of the expressions that the wearer chooses.
//!
//! A test learns what a face showed by exporting its take as a GLB, and reading the morph targets' weights from that.

mod headset;
mod named;
mod tracked;
mod vmc;
mod wheel;

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

pub use wheel::choose_first_toggle;

use crate::graphics::{Row, pose_columns};
use crate::support::{fixture, inhabit, succeeds};

/// A Ready Player Me avatar in the sample data, which has a morph target for each of ARKit's shapes.
const ARKIT_AVATAR: &str = "avatars/rpm_male_apose_arkit.glb";

/// The ARKit shape that each weight of `XR_FB_face_tracking2` goes to, or `-` for none, in the order of the
/// specification's `XrFaceExpression2FB`. Each of ARKit's 52 shapes is here at least once.
const META_SHAPES: &str = "
    browDownLeft browDownRight cheekPuff cheekPuff cheekSquintLeft cheekSquintRight - - mouthShrugLower mouthShrugUpper
    mouthDimpleLeft mouthDimpleRight eyeBlinkLeft eyeBlinkRight eyeLookDownLeft eyeLookDownRight
    eyeLookOutLeft eyeLookInRight eyeLookInLeft eyeLookOutRight eyeLookUpLeft eyeLookUpRight browInnerUp browInnerUp
    jawOpen jawLeft jawRight jawForward eyeSquintLeft eyeSquintRight mouthFrownLeft mouthFrownRight
    mouthSmileLeft mouthSmileRight mouthFunnel mouthFunnel mouthFunnel mouthFunnel mouthPressLeft mouthPressRight
    mouthPucker mouthPucker mouthStretchLeft mouthStretchRight mouthRollLower mouthRollUpper mouthRollLower
    mouthRollUpper - - mouthClose mouthLowerDownLeft mouthLowerDownRight mouthLeft mouthRight
    noseSneerLeft noseSneerRight browOuterUpLeft browOuterUpRight eyeWideLeft eyeWideRight
    mouthUpperUpLeft mouthUpperUpRight - - - - - tongueOut -";

// The morph targets of the doll in `face.vrm`, by the expressions that they are bound to.
const DOLL_HAPPY: &str = "a";
const DOLL_AA: &str = "c";
const DOLL_BLINK_LEFT: &str = "d";
/// The morph target that [`write_doll_with_expression`] binds its custom expression to.
const DOLL_CUSTOM: &str = "e";

/// Weights by the names of their shapes or morph targets.
type NamedWeights = BTreeMap<String, f32>;

/// Up to 71 weights, no two of which are within 0.01 of each other, so that a weight which goes astray is noticed.
fn distinct_weights(count: usize) -> Vec<f32> {
    (0..count).map(|index| 0.1 + (index * 29 % 71) as f32 / 80.0).collect()
}

/// The mean of the `weights` that go to each shape. `shapes` is a list like [`META_SHAPES`].
fn mean_weights(shapes: &str, weights: &[f32]) -> NamedWeights {
    assert_eq!(shapes.split_whitespace().count(), weights.len());
    let mut groups = BTreeMap::<&str, Vec<f32>>::new();
    for (shape, &weight) in shapes.split_whitespace().zip(weights).filter(|&(shape, _)| shape != "-") {
        groups.entry(shape).or_default().push(weight);
    }
    groups.into_iter().map(|(shape, group)| (shape.into(), group.iter().sum::<f32>() / group.len() as f32)).collect()
}

/// The column of a take that holds `shape`: `face_jaw_open` for `jawOpen`.
fn shape_column(shape: &str) -> String {
    let mut column = String::from("face_");
    for letter in shape.chars() {
        if letter.is_uppercase() {
            column.push('_');
        }
        column.push(letter.to_ascii_lowercase());
    }
    column
}

#[track_caller]
fn assert_recorded(row: &Row, expected: &NamedWeights) {
    for (shape, weight) in expected {
        let recorded = row.number(&shape_column(shape));
        assert!((recorded - weight).abs() < 1e-3, "{shape} is recorded as {recorded}, not {weight}");
    }
}

/// A take of a still head, at `rate` rows a second. Each stage is a number of rows, and their cells under `columns`.
fn face_take(rate: u32, columns: &str, stages: &[(usize, &str)]) -> String {
    let mut take = format!("time,{},{columns}\n", pose_columns("head"));
    let rows = stages.iter().flat_map(|&(count, cells)| std::iter::repeat_n(cells, count));
    for (index, cells) in rows.enumerate() {
        take += &format!("{},0,1.62,0,0,0,0,1,{cells}\n", index as f64 / f64::from(rate));
    }
    take
}

/// Writes the doll in `face.vrm` to `path`, after `edit` has changed its JSON.
fn write_doll(path: &Path, edit: impl FnOnce(&mut Value)) {
    let bytes = std::fs::read(fixture("avatars/face.vrm")).unwrap();
    let mut glb = gltf::Glb::from_slice(&bytes).unwrap();
    let mut document = serde_json::from_slice(&glb.json).unwrap();
    edit(&mut document);
    glb.json = document.to_string().into_bytes().into();
    std::fs::write(path, glb.to_vec().unwrap()).unwrap();
}

/// Writes the doll to `path`, with a custom expression called `name` in place of its right wink.
pub fn write_doll_with_expression(path: &Path, name: &str) {
    write_doll(path, |document| {
        let expressions = &mut document["extensions"]["VRMC_vrm"]["expressions"];
        let wink = expressions["preset"].as_object_mut().unwrap().remove("blinkRight").unwrap();
        expressions["custom"] = json!({ name: wink });
    });
}

/// The animation of the morph targets of one mesh of an exported GLB.
struct MorphAnimation {
    names: Vec<String>,
    /// The time of each key, in seconds from the take's first row.
    times: Vec<f32>,
    /// For each key in turn, a weight for each of `names`.
    weights: Vec<f32>,
}

impl MorphAnimation {
    /// Runs `solve` in `folder` with `arguments`, and reads the animation of the face's mesh.
    #[track_caller]
    fn export(folder: &Path, arguments: &[&str]) -> Self {
        succeeds(inhabit(folder).args(["solve", "--out", "exported.glb"]).args(arguments));
        let bytes = std::fs::read(folder.join("exported.glb")).unwrap();
        let glb = gltf::Glb::from_slice(&bytes).unwrap();
        let document: Value = serde_json::from_slice(&glb.json).unwrap();
        let buffer = glb.bin.unwrap();
        let number = |value: &Value| value.as_u64().unwrap_or(0) as usize;
        let floats = |accessor: &Value| -> Vec<f32> {
            let accessor = &document["accessors"][number(accessor)];
            let view = &document["bufferViews"][number(&accessor["bufferView"])];
            let (words, _) = buffer[number(&view["byteOffset"]) + number(&accessor["byteOffset"])..].as_chunks();
            words[..number(&accessor["count"])].iter().map(|&word| f32::from_le_bytes(word)).collect()
        };
        let mesh_of = |node: &Value| &document["meshes"][number(&node["mesh"])];
        let is_head = |node: &Value| {
            node["mesh"].is_number() && matches!(mesh_of(node)["name"].as_str(), Some("Face" | "Wolf3D_Head"))
        };
        let node = document["nodes"].as_array().unwrap().iter().position(is_head).unwrap();
        let mesh = mesh_of(&document["nodes"][node]);
        let names = serde_json::from_value(mesh["extras"]["targetNames"].clone()).unwrap();

        let animation = &document["animations"][0];
        let target = json!({ "node": node, "path": "weights" });
        match animation["channels"].as_array().unwrap().iter().find(|channel| channel["target"] == target) {
            Some(channel) => {
                let sampler = &animation["samplers"][number(&channel["sampler"])];
                Self { names, times: floats(&sampler["input"]), weights: floats(&sampler["output"]) }
            }
            None => Self { names, times: vec![0.0], weights: serde_json::from_value(mesh["weights"].clone()).unwrap() },
        }
    }

    /// The weight of the morph target `name` at `time`. The last key holds for ever.
    fn weight(&self, name: &str, time: f32) -> f32 {
        let target = self.names.iter().position(|known| known == name).unwrap();
        let at_key = |key: usize| self.weights[key * self.names.len() + target];
        let next = self.times.partition_point(|&key_time| key_time <= time);
        let last = next.saturating_sub(1);
        if next == last || next == self.times.len() {
            return at_key(last);
        }
        let share = (time - self.times[last]) / (self.times[next] - self.times[last]);
        at_key(last) + (at_key(next) - at_key(last)) * share
    }

    /// The weight of the morph target `name` at each key.
    fn keys(&self, name: &str) -> impl Iterator<Item = f32> {
        self.times.iter().map(move |&time| self.weight(name, time))
    }

    /// Fails unless each named morph target has its `expected` weight at `time`.
    #[track_caller]
    fn assert_shows(&self, time: f32, expected: impl IntoIterator<Item = (impl AsRef<str>, f32)>) {
        for (name, weight) in expected {
            let name = name.as_ref();
            let shown = self.weight(name, time);
            assert!((shown - weight).abs() < 0.005, "{name} is {shown} at {time} s, not {weight}");
        }
    }
}

/// A time after the end of any take.
const END: f32 = f32::INFINITY;

/// The time of `row` in an export of the take whose rows are `rows`.
fn time_in_export(rows: &[Row], row: &Row) -> f32 {
    row.number("time") - rows[0].number("time")
}
