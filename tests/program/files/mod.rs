//! Files as people really have them, and as nobody should.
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

fn data_uri(bytes: &[u8]) -> String {
    format!("data:;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes))
}

fn gltf(mut content: Value) -> String {
    content["asset"] = json!({ "version": "2.0" });
    content.to_string()
}

/// A file whose materials each have one of `images`.
fn textured(mut content: Value, images: Vec<Value>) -> String {
    content["textures"] = (0..images.len()).map(|image| json!({ "source": image })).collect();
    content["materials"] = (0..images.len()).map(|index| json!({ "emissiveTexture": { "index": index } })).collect();
    content["images"] = images.into();
    gltf(content)
}

fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::GrayImage::new(width, height).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

const TAKE_HEADER: &str = "time,head_x,head_y,head_z,head_qx,head_qy,head_qz,head_qw\n";

/// A person in a T-pose, whose every joint turns `degrees` further about Z in each of three frames.
fn bvh(degrees: f32) -> String {
    let chain = |joints: &[(String, [f32; 3])], below: &str| {
        let open = |(name, [x, y, z]): &(String, [f32; 3])| {
            format!("JOINT {name}\n{{\nOFFSET {x} {y} {z}\nCHANNELS 1 Zrotation\n")
        };
        joints.iter().map(open).collect::<String>() + below + &"}\n".repeat(joints.len())
    };
    let pair = |limb: [(&str, [f32; 3]); 3]| {
        let on = |side: &str, sign: f32| limb.map(|(name, [x, y, z])| (format!("{side}{name}"), [sign * x, y, z]));
        chain(&on("Left", 1.0), "") + &chain(&on("Right", -1.0), "")
    };
    let legs = pair([("UpLeg", [9.0, -5.0, 0.0]), ("Leg", [0.0, -42.0, 0.0]), ("Foot", [0.0, -42.0, 0.0])]);
    let arms = pair([("Arm", [18.0, 35.0, 0.0]), ("ForeArm", [28.0, 0.0, 0.0]), ("Hand", [25.0, 0.0, 0.0])]);
    let head = chain(&[("Head".into(), [0.0, 50.0, 0.0])], "");
    let trunk = chain(&[("Spine".into(), [0.0, 10.0, 0.0])], &(arms + &head));
    let frames = [0.0, 1.0, 2.0].map(|frame| format!("{} ", frame * degrees).repeat(15)).join("\n");
    let hips = chain(&[("Hips".into(), [0.0, 96.0, 0.0])], &(legs + &trunk)).replacen("JOINT", "ROOT", 1);
    format!("HIERARCHY\n{hips}MOTION\nFrames: 3\nFrame Time: 0.1\n{frames}\n")
}
