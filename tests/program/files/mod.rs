//! Tests of reading files: the odd but valid ones that people really have, and broken or hostile ones.
//!
//! This module builds the small glTF, PNG and BVH files that its tests start from.
#![cfg_attr(not(unix), allow(dead_code))]

mod confinement;
mod finds;
mod limits;
mod mistakes;
mod variants;

use base64::Engine;
use serde_json::{Value, json};

use crate::folder::Folder;
use crate::support::root;

/// The built-in avatar's JSON and its one buffer.
fn android() -> (Value, Vec<u8>) {
    let bytes = std::fs::read(root().join("assets/android.glb")).unwrap();
    let glb = gltf::Glb::from_slice(&bytes).unwrap();
    (serde_json::from_slice(&glb.json).unwrap(), glb.bin.unwrap().into_owned())
}

/// A URI that holds `bytes` itself, so that a glTF file needs no other file.
fn data_uri(bytes: &[u8]) -> String {
    format!("data:;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes))
}

/// The text of a glTF file: `content`, with the `asset` that every such file needs.
fn gltf(mut content: Value) -> String {
    content["asset"] = json!({ "version": "2.0" });
    content.to_string()
}

/// The text of a glTF file: `content`, with a texture and a material for each of `images`.
fn textured(mut content: Value, images: Vec<Value>) -> String {
    content["textures"] = (0..images.len()).map(|image| json!({ "source": image })).collect();
    content["materials"] = (0..images.len()).map(|index| json!({ "emissiveTexture": { "index": index } })).collect();
    content["images"] = images.into();
    gltf(content)
}

/// A black PNG.
fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::GrayImage::new(width, height).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// The first line of a take that tracks only the head.
const TAKE_HEADER: &str = "time,head_x,head_y,head_z,head_qx,head_qy,head_qz,head_qw\n";

/// A BVH clip of three frames, in centimetres. It starts in a T-pose, and every joint turns `degrees` further about Z
/// in each frame.
fn bvh(degrees: f32) -> String {
    const JOINT_COUNT: usize = 15;

    // This nests each joint, given by its name and its offset, in the one before, and puts `children` in the last.
    let chain = |joints: &[(String, [f32; 3])], children: &str| {
        let open = |(name, [x, y, z]): &(String, [f32; 3])| {
            format!("JOINT {name}\n{{\nOFFSET {x} {y} {z}\nCHANNELS 1 Zrotation\n")
        };
        joints.iter().map(open).collect::<String>() + children + &"}\n".repeat(joints.len())
    };
    let both_sides = |limb: [(&str, [f32; 3]); 3]| {
        let on_side = |side: &str, sign: f32| limb.map(|(name, [x, y, z])| (format!("{side}{name}"), [sign * x, y, z]));
        chain(&on_side("Left", 1.0), "") + &chain(&on_side("Right", -1.0), "")
    };
    let legs = both_sides([("UpLeg", [9.0, -5.0, 0.0]), ("Leg", [0.0, -42.0, 0.0]), ("Foot", [0.0, -42.0, 0.0])]);
    let arms = both_sides([("Arm", [18.0, 35.0, 0.0]), ("ForeArm", [28.0, 0.0, 0.0]), ("Hand", [25.0, 0.0, 0.0])]);
    let head = chain(&[("Head".into(), [0.0, 50.0, 0.0])], "");
    let trunk = chain(&[("Spine".into(), [0.0, 10.0, 0.0])], &(arms + &head));
    let hips = chain(&[("Hips".into(), [0.0, 96.0, 0.0])], &(legs + &trunk)).replacen("JOINT", "ROOT", 1);
    let frames = [0.0, 1.0, 2.0].map(|frame| format!("{} ", frame * degrees).repeat(JOINT_COUNT)).join("\n");
    format!("HIERARCHY\n{hips}MOTION\nFrames: 3\nFrame Time: 0.1\n{frames}\n")
}
