//! Every limit is met quickly and in little memory.
#![cfg(target_os = "linux")]

use std::process::Command;

use serde_json::{Value, json};

use super::{Folder, TAKE_HEADER, bvh, data_uri, gltf, png, textured};
use crate::support::{refuses, succeeds, warnings};

const MB: u64 = 1 << 20;

/// Runs under a 2 GB cap, and is killed after a second of processor time: the clock would measure other tests too.
fn capped(folder: &Folder, arguments: &[&str]) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", r#"ulimit -v 2097152 && ulimit -t 1 && exec "$@""#, "sh", env!("CARGO_BIN_EXE_inhabit")]);
    // A backtrace is slow to take, and each thread reserves address space.
    command.args(arguments).current_dir(folder.path(".")).env("RUST_BACKTRACE", "0").env("RAYON_NUM_THREADS", "4");
    command
}

#[track_caller]
fn is_over(folder: &Folder, arguments: &[&str], limit: &str) {
    let message = refuses(&mut capped(folder, arguments));
    assert!(message.contains(&format!("over the limit of {limit}")), "{limit}: {message}");
}

#[track_caller]
fn model_is_over(limit: &str, content: impl AsRef<[u8]>) {
    let folder = Folder::new();
    folder.write("model", content);
    is_over(&folder, &["inspect", "model"], limit);
}

#[track_caller]
fn scene_is_over(folder: &Folder, limit: &str, text: &str) {
    folder.write("scene.toml", text);
    is_over(folder, &["check", "scene.toml"], limit);
}

/// Starts with `start`, and goes on with zeros that take no room on the disk.
fn hollow(folder: &Folder, name: &str, start: impl AsRef<[u8]>, size: u64) {
    std::fs::File::options().write(true).open(folder.write(name, start)).unwrap().set_len(size).unwrap();
}

fn many(count: usize, value: Value) -> Value {
    vec![value; count].into()
}

fn zeros(count: u64) -> Value {
    json!({ "componentType": 5126, "type": "VEC3", "count": count })
}

#[test]
fn the_cap_leaves_room_for_a_real_avatar() {
    let Some(avatar) = crate::support::shared("avatars/rpm_female_apose_72morphs.glb") else { return };
    succeeds(&mut capped(&Folder::new(), &["inspect", avatar.to_str().unwrap()]));
}

#[test]
fn size_of_files() {
    let folder = Folder::new();
    for start in ["glTF", "{", "HIERARCHY", "Kaydara FBX Binary"] {
        hollow(&folder, "huge", start, 8000 * MB);
        is_over(&folder, &["inspect", "huge"], "256 MB of data");
    }
    is_over(&folder, &["check", "huge"], "2 MB of text");
    scene_is_over(&folder, "2 MB of text", "graph.path = 'huge'");
    scene_is_over(&folder, "256 MB of data", "light.environment = 'huge'");

    hollow(&folder, "big", "", 100 * MB);
    folder.write("buffers.gltf", gltf(json!({ "buffers": many(500, json!({ "uri": "big", "byteLength": 1 })) })));
    is_over(&folder, &["inspect", "buffers.gltf"], "256 MB of data");
    folder.write("images.gltf", textured(json!({}), vec![json!({ "uri": "big" }); 500]));
    is_over(&folder, &["inspect", "images.gltf"], "256 MB of data");
    model_is_over("2000000 JSON values", format!("{{\"extras\":[{}0]}}", "0,".repeat(30_000_000)));
}

#[test]
fn decoded_size() {
    const DECODED: &str = "512 MB of decoded";
    let primitive = json!({ "attributes": { "POSITION": 0, "NORMAL": 0 } });
    let mesh = |count: u64, primitives: Value| json!({ "accessors": [zeros(count)], "meshes": [{ "primitives": primitives }] });
    model_is_over(DECODED, gltf(mesh(u64::MAX, json!([primitive]))));
    model_is_over(DECODED, gltf(mesh(100_000, many(5000, primitive.clone()))));
    let mut placed = mesh(100_000, json!([primitive]));
    placed["nodes"] = many(5000, json!({ "mesh": 0 }));
    model_is_over(DECODED, gltf(placed));

    let mut sparse = mesh(1 << 30, json!([primitive]));
    let indices = json!({ "bufferView": 0, "componentType": 5121 });
    sparse["accessors"][0]["sparse"] = json!({ "count": 1, "indices": indices, "values": { "bufferView": 0 } });
    model_is_over(DECODED, gltf(sparse));

    let packed = json!({ "buffer": 0, "byteLength": 4, "count": 100 * MB, "byteStride": 4, "mode": "ATTRIBUTES" });
    let view = json!({ "buffer": 0, "byteLength": 4, "extensions": { "EXT_meshopt_compression": packed } });
    model_is_over(DECODED, gltf(json!({ "bufferViews": many(8, view) })));

    let channels = many(5000, json!({ "sampler": 0, "target": { "node": 0, "path": "scale" } }));
    let animation = json!({ "channels": channels, "samplers": [{ "input": 0, "output": 0 }] });
    model_is_over(DECODED, gltf(json!({ "nodes": [{}], "accessors": [zeros(100_000)], "animations": [animation] })));

    model_is_over(DECODED, bvh(0.0).replace("Frames: 3", "Frames: 2000000"));
}

#[test]
fn draco_that_holds_more_than_its_accessors_say() {
    // Version 2.2 of an Edgebreaker mesh, with 2^26 vertices, faces and symbols.
    let stream =
        [b"DRACO\x02\x02\x01\x01\0\0\0".as_slice(), b"\x80\x80\x80\x20\x80\x80\x80\x20\0\x80\x80\x80\x20\0"].concat();
    let draco = json!({ "KHR_draco_mesh_compression": { "bufferView": 0, "attributes": { "POSITION": 0 } } });
    let content = json!({
        "buffers": [{ "uri": data_uri(&stream), "byteLength": stream.len() }],
        "bufferViews": [{ "buffer": 0, "byteLength": stream.len() }],
        "accessors": [zeros(3)],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "extensions": draco }] }],
    });
    model_is_over("512 MB of decoded", gltf(content));
}

#[test]
fn morph_targets() {
    let morphed = |targets: usize| {
        let ones = vec![1; 300_000];
        let targets = many(targets, json!({ "POSITION": 0 }));
        gltf(json!({
            "buffers": [{ "uri": data_uri(&ones), "byteLength": ones.len() }],
            "bufferViews": [{ "buffer": 0, "byteLength": ones.len() }],
            "accessors": [{ "bufferView": 0, "componentType": 5121, "type": "VEC3", "count": 100_000 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "NORMAL": 0 }, "targets": targets }] }],
        }))
    };
    model_is_over("500000000 vertices times morph targets", morphed(6000));
    model_is_over("512 MB of decoded", morphed(4000));
}

#[test]
fn an_fbx_array_that_unpacks_to_gigabytes() {
    // Records within records, all ending together. The last has one property, a deflated array of 2^29 floats.
    let (end, packed) = (9 * MB as u32, 8 * MB as u32);
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let mut start = [b"Kaydara FBX Binary  \0\x1a\0".as_slice(), &words(&[7400])].concat();
    for (name, properties) in [("Objects", 0), ("AnimationCurve", 0), ("KeyValueFloat", 1)] {
        start.extend(
            [words(&[end, properties, properties * (packed + 13)]), vec![name.len() as u8], name.into()].concat(),
        );
    }
    start.extend([vec![b'f'], words(&[1 << 29, 1, packed])].concat());
    let folder = Folder::new();
    hollow(&folder, "clip.fbx", start, 9 * MB);
    is_over(&folder, &["inspect", "clip.fbx"], "512 MB of decoded");
}

#[test]
fn pictures() {
    let embedded = |bytes: &[u8]| json!({ "uri": data_uri(bytes) });
    model_is_over("16384 pixels on a side", textured(json!({}), vec![embedded(&png(20_000, 1))]));
    model_is_over("67108864 pixels", textured(json!({}), vec![embedded(&png(9000, 9000))]));
    let large = png(4096, 4096);
    let one_view = json!({
        "buffers": [{ "uri": data_uri(&large), "byteLength": large.len() }],
        "bufferViews": [{ "buffer": 0, "byteLength": large.len() }],
    });
    model_is_over("1024 MB of decoded textures", textured(one_view, vec![json!({ "bufferView": 0 }); 100]));

    let folder = Folder::new();
    folder.write("sky.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16000 +X 16000\n");
    scene_is_over(&folder, "67108864 pixels", "light.environment = 'sky.hdr'");
}

#[test]
fn nodes_and_joints() {
    let chain: Vec<_> = (1..10_000).map(|child| json!({ "children": [child] })).chain([json!({})]).collect();
    model_is_over("256 levels", gltf(json!({ "nodes": chain })));
    let nested = format!("HIERARCHY {}{} MOTION", "JOINT a { ".repeat(10_000), "} ".repeat(10_000));
    model_is_over("256 levels", nested);
    let bones: String = (1..1000).map(|id| format!("Model: {id}, \"Model::a\", \"LimbNode\" {{\n}}\n")).collect();
    let links: String = (1..1000).map(|id| format!("C: \"OO\",{id},{}\n", id - 1)).collect();
    model_is_over(
        "256 levels",
        format!("; FBX 7.4.0 project file\nObjects: {{\n{bones}}}\nConnections: {{\n{links}}}\n"),
    );

    model_is_over("20000 nodes", gltf(json!({ "nodes": many(200_000, json!({})) })));
    model_is_over("20000 nodes", format!("HIERARCHY {}", "ROOT a { } ".repeat(200_000)));
    let joints: Vec<_> = (0..5000).collect();
    model_is_over("4096 joints", gltf(json!({ "nodes": many(5000, json!({})), "skins": [{ "joints": joints }] })));
    model_is_over("1024 bytes in a name", gltf(json!({ "nodes": [{ "name": "a".repeat(1_000_000) }] })));
}

#[test]
fn constraints_binds_and_colliders() {
    let follower = json!({ "extensions": { "VRMC_node_constraint": { "constraint": { "roll": { "source": 0 } } } } });
    model_is_over("1024 node constraints", gltf(json!({ "nodes": many(5000, follower) })));
    let happy = json!({ "morphTargetBinds": many(30_000, json!({})) });
    let vrm = json!({ "VRMC_vrm": { "expressions": { "preset": { "happy": happy } } } });
    model_is_over("20000 binds", gltf(json!({ "extensions": vrm })));
    let springs = json!({
        "colliders": [{ "node": 0, "shape": { "sphere": {} } }],
        "colliderGroups": [{ "colliders": many(50_000, json!(0)) }],
        "springs": [{ "colliderGroups": many(50_000, json!(0)) }],
    });
    model_is_over("1000000 pairs", gltf(json!({ "nodes": [{}], "extensions": { "VRMC_springBone": springs } })));
}

#[test]
fn clips_and_sounds() {
    let folder = Folder::new();
    folder.write("long.bvh", bvh(0.0).replace("Time: 0.1", "Time: 1e9"));
    scene_is_over(&folder, "1200 seconds", "graph.clips.long.path = 'long.bvh'");
    let crowded = bvh(0.0).replace("MOTION", &format!("{}MOTION", "ROOT a { }\n".repeat(5000)));
    folder.write("wide.bvh", crowded.replace("Time: 0.1", "Time: 500"));
    scene_is_over(&folder, "100000000 frames times nodes", "graph.clips.wide.path = 'wide.bvh'");

    // Eight bits a sample at 8 kHz, with as much data as the format allows.
    let header =
        b"RIFF\xff\xff\xff\xffWAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0data\xff\xff\xff\xff";
    hollow(&folder, "long.wav", header, 3000 * MB);
    scene_is_over(&folder, "268435456 samples", "voice.path = 'long.wav'");
}

#[test]
fn takes() {
    let folder = Folder::new();
    for endless in ["0,1,", "0,\"1\n", "# a comment"] {
        hollow(&folder, "take.csv", format!("{TAKE_HEADER}{endless}"), 8000 * MB);
        is_over(&folder, &["solve", "take.csv", "--out", "body.csv"], "1 MB of text in one row");
    }
    folder.write("take.csv", TAKE_HEADER.replace('\n', &",a".repeat(20_000)));
    is_over(&folder, &["solve", "take.csv", "--out", "body.csv"], "4096 columns");
    folder.write("take.csv", format!("# set: body{} = 1\n{TAKE_HEADER}", ".a".repeat(30_000)));
    is_over(&folder, &["solve", "take.csv", "--out", "body.csv"], "1024 bytes in a name");
    hollow(&folder, "take.csv", "time", 8000 * MB);
    assert!(refuses(&mut capped(&folder, &["solve", "take.csv", "--out", "body.csv"])).contains("no header row"));
}

#[test]
fn scenes() {
    let folder = Folder::new();
    scene_is_over(&folder, "2000 characters", &"[[characters]]\n".repeat(50_000));
    scene_is_over(&folder, "10000 objects", &"[[objects]]\nshape = 'sphere'\n".repeat(30_000));
    scene_is_over(&folder, "1024 bytes in a name", &format!("{} = 1", "a".repeat(1_000_000)));
    for nested in [format!("a = {}", "[".repeat(1_000_000)), format!("{}a = 1", "a.".repeat(500_000))] {
        folder.write("scene.toml", nested);
        assert!(refuses(&mut capped(&folder, &["check", "scene.toml"])).contains("recurs"));
    }
}

/// A model of 50,000 triangles, which lie in a strip.
fn terrain() -> String {
    const VERTICES: u32 = 50_002;
    let positions: Vec<[f32; 3]> = (0..VERTICES).map(|at| [(at / 2) as f32 * 1e-4, 0.0, (at % 2) as f32]).collect();
    let bytes: &[u8] = bytemuck::cast_slice(&positions);
    gltf(json!({
        "buffers": [{ "byteLength": bytes.len(), "uri": data_uri(bytes) }],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": VERTICES }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5 }] }],
        "nodes": [{ "mesh": 0 }],
    }))
}

#[test]
fn placements_share_their_mesh_and_collider() {
    let folder = Folder::new();
    folder.write("rock.gltf", terrain());
    folder.write("take.csv", format!("{TAKE_HEADER}0,0,1.6,0,0,0,0,1\n"));
    let placements = |scale: fn(u16) -> f32| {
        let place = |nth| {
            format!("[[objects]]\npath = 'rock.gltf'\nposition = [{}, 0, 5]\nscale = {:?}\n", 5 * nth, scale(nth))
        };
        (0..2000).map(place).collect::<String>()
    };
    folder.write("scene.toml", placements(|nth| f32::from(1 + nth % 2)));
    succeeds(&mut capped(&folder, &["solve", "take.csv", "--scene", "scene.toml", "--out", "body.csv"]));
    scene_is_over(&folder, "1024 MB of meshes, motion and colliders", &placements(|nth| 1.0 + f32::from(nth) / 1000.0));
}

#[test]
fn a_scene_has_one_budget_and_solve_decodes_no_texture() {
    let folder = Folder::new();
    // Only the header is sound, so decoding would bring a warning. It declares 256 MB of RGBA.
    let mut huge = png(8, 8);
    huge[16..24].copy_from_slice([8192_u32.to_be_bytes(); 2].as_flattened());
    let checksum = png_checksum(&huge[12..29]);
    huge[29..33].copy_from_slice(&checksum.to_be_bytes());
    let model = textured(json!({ "nodes": [{}] }), vec![json!({ "uri": data_uri(&huge) }); 4]);
    let scene = |count: usize| {
        let place = |nth| format!("[[objects]]\npath = {:?}\n", folder.write(&format!("{nth}.gltf"), &model));
        (0..count).map(place).collect::<String>()
    };
    folder.write("scene.toml", scene(5));
    let message = refuses(&mut capped(&folder, &["check", "scene.toml"]));
    assert!(message.contains("2.gltf to the scene: it is over the limit of 2048 MB of decoded textures"), "{message}");

    folder.write("scene.toml", scene(1));
    folder.write("take.csv", format!("{TAKE_HEADER}0,0,1.6,0,0,0,0,1\n"));
    assert_eq!(
        warnings(&mut capped(&folder, &["solve", "take.csv", "--scene", "scene.toml", "--out", "body.csv"])),
        ""
    );
    assert!(warnings(&mut folder.run(&["check", "scene.toml"])).contains("0.gltf: image 3 is left out"));

    scene_is_over(&folder, "16 mirrors", &"[[mirrors]]\nsize = [1, 1]\nposition = [0, 1, -2]\n".repeat(17));
}

/// The CRC-32 that ends each chunk of a PNG.
fn png_checksum(bytes: &[u8]) -> u32 {
    let mut crc = u32::MAX;
    for &byte in bytes {
        crc ^= u32::from(byte);
        for _ in 0..8 {
            crc = if crc & 1 == 1 { (crc >> 1) ^ 0xEDB8_8320 } else { crc >> 1 };
        }
    }
    !crc
}
