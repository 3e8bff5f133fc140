//! VRM 0.x and 1.0, on the small dolls in `tests/fixtures/avatars`. These tests need no sample data and no GPU.
//!
//! The two dolls have one skeleton and are given the same expressions and hair, each in its own version's terms. Both
//! must therefore give the same results. The wearer faces -Z, so their left is -X and behind them is +Z.

use std::fs;
use std::path::Path;

use inhabit::glam::{Affine3A, Quat, Vec3};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{inhabit, root, succeeds};

const EYE_HEIGHT: f32 = 1.63;
const HAIR_LENGTH: f32 = 0.2;
/// The frame rate of the takes, which is also that of an exported animation.
const FPS: usize = 60;

#[derive(Clone, Copy, Debug)]
enum Version {
    Vrm0,
    Vrm1,
}

const VERSIONS: [Version; 2] = [Version::Vrm0, Version::Vrm1];

/// A binary glTF file, split into its JSON and its buffer.
struct Glb {
    json: Value,
    buffer: Vec<u8>,
}

impl Glb {
    fn read(path: &Path) -> Self {
        let bytes = fs::read(path).unwrap();
        let json_length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        let (json, buffer_chunk) = bytes[20..].split_at(json_length);
        Self { json: serde_json::from_slice(json).unwrap(), buffer: buffer_chunk[8..].to_vec() }
    }

    fn write(&self, path: &Path) {
        let chunk = |kind: &[u8], data: &[u8]| [&(data.len() as u32).to_le_bytes()[..], kind, data].concat();
        let mut json = serde_json::to_vec(&self.json).unwrap();
        json.resize(json.len().next_multiple_of(4), b' ');
        let chunks = [chunk(b"JSON", &json), chunk(b"BIN\0", &self.buffer)].concat();
        let length = 12 + chunks.len() as u32;
        fs::write(path, [&b"glTF"[..], &2_u32.to_le_bytes(), &length.to_le_bytes(), &chunks].concat()).unwrap();
    }

    fn nodes(&self) -> &[Value] {
        self.json["nodes"].as_array().unwrap()
    }

    fn node(&self, name: &str) -> usize {
        self.nodes().iter().position(|node| node["name"] == name).unwrap()
    }

    /// The `width` numbers that the first animation gives a node's property in one frame, if it animates that property.
    fn keyframe(&self, node: usize, property: &str, width: usize, frame: usize) -> Option<Vec<f32>> {
        let index = |value: &Value| value.as_u64().unwrap_or(0) as usize;
        let animation = &self.json["animations"][0];
        let target = json!({ "node": node, "path": property });
        let channel = animation["channels"].as_array()?.iter().find(|channel| channel["target"] == target)?;
        let sampler = &animation["samplers"][index(&channel["sampler"])];
        let floats = |accessor: &Value, per_key: usize, keys: usize| -> Vec<f32> {
            let view = &self.json["bufferViews"][index(&accessor["bufferView"])];
            let (floats, _) = self.buffer[index(&view["byteOffset"]) + index(&accessor["byteOffset"])..].as_chunks();
            floats[..per_key * keys].iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
        };
        let input = &self.json["accessors"][index(&sampler["input"])];
        let times = floats(input, 1, index(&input["count"]));
        let values = floats(&self.json["accessors"][index(&sampler["output"])], width, times.len());

        // An export leaves out the keys that interpolation reproduces.
        let time = frame as f32 / FPS as f32;
        let after = times.partition_point(|&key| key < time).min(times.len() - 1);
        let before = after.saturating_sub(1);
        let amount =
            if before == after { 0.0 } else { ((time - times[before]) / (times[after] - times[before])).min(1.0) };
        let key = |key: usize| &values[key * width..][..width];
        Some(if property == "rotation" {
            Quat::from_slice(key(before)).slerp(Quat::from_slice(key(after)), amount).to_array().to_vec()
        } else {
            key(before).iter().zip(key(after)).map(|(from, to)| from + (to - from) * amount).collect()
        })
    }

    fn world_from_node(&self, node: usize, frame: usize) -> Affine3A {
        let property = |name: &str, default: &[f32]| {
            let at_rest = serde_json::from_value(self.nodes()[node][name].clone()).unwrap_or(default.to_vec());
            self.keyframe(node, name, default.len(), frame).unwrap_or(at_rest)
        };
        let local = Affine3A::from_scale_rotation_translation(
            Vec3::from_slice(&property("scale", &[1.0; 3])),
            Quat::from_slice(&property("rotation", &[0.0, 0.0, 0.0, 1.0])),
            Vec3::from_slice(&property("translation", &[0.0; 3])),
        );
        let is_parent = |other: &Value| other["children"].as_array().is_some_and(|list| list.contains(&json!(node)));
        match self.nodes().iter().position(is_parent) {
            Some(parent) => self.world_from_node(parent, frame) * local,
            None => local,
        }
    }

    /// Where the animation puts the named node, in the world.
    fn position(&self, name: &str, frame: usize) -> Vec3 {
        self.world_from_node(self.node(name), frame).translation.into()
    }
}

/// A doll on which `happy` is its first morph target, `blink` its second and `aa` its third.
fn doll(version: Version) -> Glb {
    let fixtures = root().join("tests/fixtures/avatars");
    match version {
        Version::Vrm1 => Glb::read(&fixtures.join("face.vrm")),
        Version::Vrm0 => {
            let mut doll = Glb::read(&fixtures.join("vrm0-unlit-shader.vrm"));
            // Only the weights are tested, so the mesh's own positions serve as each morph target.
            let primitive = &mut doll.json["meshes"][0]["primitives"][0];
            let target = json!({ "POSITION": primitive["attributes"]["POSITION"] });
            primitive["targets"] = json!([target, target, target]);
            // VRM 0.x has other names for the presets, and gives weights in per cent.
            let group = |preset: &str, target: usize| {
                let bind = json!({ "mesh": 0, "index": target, "weight": 100 });
                json!({ "presetName": preset, "binds": [bind] })
            };
            doll.json["extensions"]["VRM"]["blendShapeMaster"] =
                json!({ "blendShapeGroups": [group("joy", 0), group("blink", 1), group("a", 2)] });
            doll
        }
    }
}

/// A spring bone that starts 10 cm behind the head joint, and at rest points straight back.
#[derive(Clone, Copy)]
struct Hair {
    stiffness: f32,
    gravity: f32,
    /// The radius of a sphere collider that is centred 30 cm behind the head joint and 20 cm below it.
    collider_radius: Option<f32>,
}

/// The doll with two more nodes, `hair` and `hair tip`.
fn doll_with_hair(version: Version, Hair { stiffness, gravity, collider_radius }: Hair) -> Glb {
    let mut doll = doll(version);
    let head = doll.node("head");
    let hair = doll.nodes().len();
    let tip = hair + 1;
    let behind = match version {
        Version::Vrm0 => 1.0,
        Version::Vrm1 => -1.0,
    };
    let nodes = doll.json["nodes"].as_array_mut().unwrap();
    nodes[head]["children"].as_array_mut().unwrap().push(json!(hair));
    nodes.push(json!({ "name": "hair", "translation": [0, 0, 0.1 * behind], "children": [tip] }));
    nodes.push(json!({ "name": "hair tip", "translation": [0, 0, HAIR_LENGTH * behind] }));

    let groups = if collider_radius.is_some() { json!([0]) } else { json!([]) };
    let radius = collider_radius.unwrap_or(0.0);
    match version {
        // These vectors are in Unity's space, whose Z is the reverse of the file's. "stiffiness" is the format's word.
        Version::Vrm0 => {
            let sphere = json!({ "offset": { "x": 0, "y": -0.2, "z": -0.3 }, "radius": radius });
            doll.json["extensions"]["VRM"]["secondaryAnimation"] = json!({
                "colliderGroups": [{ "node": head, "colliders": [sphere] }],
                "boneGroups": [{
                    "bones": [hair],
                    "stiffiness": stiffness,
                    "gravityPower": gravity,
                    "gravityDir": { "x": 0, "y": -1, "z": 0 },
                    "dragForce": 0.4,
                    "colliderGroups": groups,
                }],
            });
        }
        Version::Vrm1 => {
            let joint = json!({ "node": hair, "stiffness": stiffness, "gravityPower": gravity, "dragForce": 0.4 });
            doll.json["extensionsUsed"].as_array_mut().unwrap().push(json!("VRMC_springBone"));
            doll.json["extensions"]["VRMC_springBone"] = json!({
                "specVersion": "1.0",
                "colliders": [{ "node": head, "shape": { "sphere": { "offset": [0, -0.2, -0.3], "radius": radius } } }],
                "colliderGroups": [{ "colliders": [0] }],
                "springs": [{ "joints": [joint, { "node": tip }], "colliderGroups": groups }],
            });
        }
    }
    doll
}

/// The report of `inhabit inspect --json`.
fn inspect(avatar: &Glb) -> Value {
    let folder = TempDir::new().unwrap();
    avatar.write(&folder.path().join("doll.vrm"));
    serde_json::from_str(&succeeds(inhabit(folder.path()).args(["inspect", "doll.vrm", "--json"]))).unwrap()
}

/// Solves two seconds of a wearer who stands at the doll's own height, and returns the exported GLB.
/// `head_x` gives the head's sideways position in each frame, and each of `columns` holds its value throughout.
fn solve(avatar: &Glb, head_x: impl Fn(usize) -> f32, columns: &[(&str, f32)]) -> Glb {
    let names: String = columns.iter().map(|(name, _)| format!(",{name}")).collect();
    let values: String = columns.iter().map(|(_, value)| format!(",{value}")).collect();
    let mut take = format!("time,head_x,head_y,head_z,head_qx,head_qy,head_qz,head_qw{names}\n");
    for frame in 0..=2 * FPS {
        let time = frame as f64 / FPS as f64;
        take += &format!("{time},{},{EYE_HEIGHT},0,0,0,0,1{values}\n", head_x(frame));
    }
    let folder = TempDir::new().unwrap();
    avatar.write(&folder.path().join("doll.vrm"));
    fs::write(folder.path().join("take.csv"), take).unwrap();
    fs::write(folder.path().join("scene.toml"), "avatar = { path = 'doll.vrm', fit = 'none' }").unwrap();
    succeeds(inhabit(folder.path()).args(["solve", "take.csv", "--scene", "scene.toml", "--out", "body.glb"]));
    Glb::read(&folder.path().join("body.glb"))
}

fn hair_direction(body: &Glb, frame: usize) -> Vec3 {
    (body.position("hair tip", frame) - body.position("hair", frame)) / HAIR_LENGTH
}

#[test]
fn inspect_reports_the_eyes_expressions_and_spring_joints() {
    // VRM 0.x swings the last node of a chain too, while 1.0 uses that node only as a tail.
    for (version, spring_joints, expressions) in [
        (Version::Vrm0, 2, json!(["aa", "happy", "blink"])),
        (Version::Vrm1, 1, json!(["aa", "happy", "blink", "blinkLeft", "blinkRight"])),
    ] {
        let report = inspect(&doll_with_hair(version, Hair { stiffness: 1.0, gravity: 0.0, collider_radius: None }));
        assert!((report["eye_height"].as_f64().unwrap() as f32 - EYE_HEIGHT).abs() < 1e-3, "{version:?}: {report}");
        assert_eq!(report["eyes"], "bones", "{version:?}");
        assert_eq!(report["expressions"], expressions, "{version:?}");
        assert_eq!(report["spring_joints"], spring_joints, "{version:?}");
        assert_eq!(report["warnings"], json!([]), "{version:?}");
    }
}

#[test]
fn bones_come_from_the_humanoid_map_alone() {
    for version in VERSIONS {
        let mut doll = doll(version);
        // The toes leave the map, though their nodes stay. A search by name or by shape would still find them.
        match version {
            Version::Vrm0 => {
                let map = doll.json["extensions"]["VRM"]["humanoid"]["humanBones"].as_array_mut().unwrap();
                map.retain(|entry| !entry["bone"].as_str().unwrap().ends_with("Toes"));
            }
            Version::Vrm1 => {
                let map = doll.json["extensions"]["VRMC_vrm"]["humanoid"]["humanBones"].as_object_mut().unwrap();
                map.retain(|bone, _| !bone.ends_with("Toes"));
            }
        }
        // Each node is named after its bone until now. Every node that is still in the map gets a meaningless name.
        let mut expected = serde_json::Map::new();
        for (index, node) in doll.json["nodes"].as_array_mut().unwrap().iter_mut().enumerate() {
            let bone = node["name"].as_str().unwrap().to_owned();
            if node.get("mesh").is_none() && !bone.ends_with("Toes") {
                node["name"] = json!(format!("node {index}"));
                expected.insert(bone, node["name"].clone());
            }
        }
        assert_eq!(expected.len(), 21);
        assert_eq!(inspect(&doll)["bones"], Value::Object(expected), "{version:?}");
    }
}

#[test]
fn both_versions_face_where_the_wearer_does_and_give_the_same_body() {
    let raised_left_hand = [
        ("left_x", -0.3),
        ("left_y", 1.4),
        ("left_z", -0.3),
        ("left_qx", 0.0),
        ("left_qy", 0.0),
        ("left_qz", 0.0),
        ("left_qw", 1.0),
    ];
    // The grip's position, plus the default `wrist_offset` with its x negated for the left hand.
    let wrist = Vec3::new(-0.3 - 0.025, 1.4 + 0.06, -0.3 + 0.035);
    let [old, new] = VERSIONS.map(|version| {
        let body = solve(&doll(version), |_| 0.0, &raised_left_hand);
        let at = |name: &str| body.position(name, FPS);
        assert!(at("leftEye").distance(Vec3::new(-0.035, EYE_HEIGHT, 0.0)) < 1e-3, "{version:?}: {}", at("leftEye"));
        assert!(at("head").distance(Vec3::new(0.0, EYE_HEIGHT - 0.1, 0.07)) < 1e-3, "{version:?}: {}", at("head"));
        assert!(at("leftHand").distance(wrist) < 1e-3, "{version:?}: {}", at("leftHand"));
        assert!(at("rightHand").x > 0.1, "{version:?}: {}", at("rightHand"));
        for (ankle, toes) in [("leftFoot", "leftToes"), ("rightFoot", "rightToes")] {
            assert!(at(toes).z < at(ankle).z - 0.1, "{version:?}: {toes} are not in front of {ankle}");
            assert!((at(toes).y - 0.02).abs() < 0.01, "{version:?}: {toes} at {}", at(toes));
        }
        body
    });
    for bone in ["hips", "chest", "leftLowerArm", "rightHand", "leftLowerLeg", "rightFoot"] {
        assert!(old.position(bone, FPS).distance(new.position(bone, FPS)) < 1e-3, "{bone}");
    }
}

#[test]
fn expressions_move_the_morph_targets_that_they_are_bound_to() {
    for (version, mesh_node, targets) in [(Version::Vrm0, "Body", 3), (Version::Vrm1, "Face", 5)] {
        let body = solve(&doll(version), |_| 0.0, &[("face_happy", 0.75), ("mouth_aa", 0.5)]);
        let weights = body.keyframe(body.node(mesh_node), "weights", targets, FPS).unwrap();
        assert!((weights[0] - 0.75).abs() < 0.01 && (weights[2] - 0.5).abs() < 0.01, "{version:?}: {weights:?}");
    }
}

#[test]
fn hair_hangs_where_stiffness_and_gravity_balance() {
    for version in VERSIONS {
        // Stiffness pulls straight back and gravity straight down, so the hair lies along the sum of the two.
        let doll = doll_with_hair(version, Hair { stiffness: 2.0, gravity: 1.0, collider_radius: None });
        let body = solve(&doll, |_| 0.0, &[]);
        for frame in [0, 2 * FPS] {
            let direction = hair_direction(&body, frame);
            assert!(direction.distance(Vec3::new(0.0, -1.0, 2.0).normalize()) < 0.01, "{version:?}: {direction}");
        }
    }
}

#[test]
fn hair_trails_a_sidestep_and_then_springs_back() {
    for version in VERSIONS {
        let doll = doll_with_hair(version, Hair { stiffness: 1.0, gravity: 0.0, collider_radius: None });
        // The head moves 20 cm to the right, between frames 30 and 40.
        let body = solve(&doll, |frame| 0.02 * (frame.clamp(30, 40) - 30) as f32, &[]);
        let [before, during, after] = [29, 40, 2 * FPS].map(|frame| hair_direction(&body, frame));
        assert!(during.x < -0.2, "{version:?}: {during}");
        assert!(before.distance(Vec3::Z) < 0.01 && after.distance(Vec3::Z) < 0.01, "{version:?}: {before}, {after}");
    }
}

#[test]
fn hair_rests_on_its_collider() {
    for version in VERSIONS {
        // Without the sphere, the tip would hang 14 cm below the head joint and 8 cm from the sphere's centre.
        let doll = doll_with_hair(version, Hair { stiffness: 1.0, gravity: 1.0, collider_radius: Some(0.15) });
        let body = solve(&doll, |_| 0.0, &[]);
        let centre = body.position("head", FPS) + Vec3::new(0.0, -0.2, 0.3);
        let from_centre = body.position("hair tip", FPS) - centre;
        assert!((from_centre.length() - 0.15).abs() < 0.005 && from_centre.y > 0.0, "{version:?}: {from_centre}");
    }
}
