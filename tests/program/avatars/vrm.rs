//! What the VRM specification asks of materials, the first-person view, constraints, clips and licences.

use image::RgbImage;
use inhabit::glam::{Quat, Vec3};
use serde_json::Value;

use super::{SolvedGltf, case, coverage, folder_with, inspect, portrait, solved_poses};
use crate::graphics::{Sandbox, pixels_where};
use crate::support::{succeeds, warnings};

/// The share of a picture, from 0 to 1, whose colours pass `test`.
fn share_where(picture: &RgbImage, test: impl Fn([i32; 3]) -> bool) -> f32 {
    pixels_where(picture, test).len() as f32 / (picture.width() * picture.height()) as f32
}

#[track_caller]
fn assert_orange(portrait: &RgbImage) {
    let orange = share_where(portrait, |[red, green, blue]| red > 120 && red > green + 20 && green > blue + 20);
    assert!(orange > 0.95 * coverage(portrait), "{orange} of {} is orange", coverage(portrait));
}

#[test]
fn mtoon_ignores_vertex_colours() {
    let Some(sandbox) = Sandbox::new() else { return };
    assert_orange(&portrait(&sandbox, &case("mtoon-vertex-colour.vrm"), &[]));
}

#[test]
fn a_black_rim_texture_removes_the_mtoon_rim() {
    let Some(sandbox) = Sandbox::new() else { return };
    assert_orange(&portrait(&sandbox, &case("mtoon-rim-mask.vrm"), &[]));
}

#[test]
fn a_vrm0_unlit_shader_gives_one_flat_colour() {
    const COLOUR: [i32; 3] = [255, 187, 124];

    let Some(sandbox) = Sandbox::new() else { return };
    let picture = portrait(&sandbox, &case("vrm0-unlit-shader.vrm"), &[]);
    let flat = share_where(&picture, |colour| (0..3).all(|channel| (colour[channel] - COLOUR[channel]).abs() <= 2));
    assert!(flat > 0.99 * coverage(&picture), "{flat} of {} is flat", coverage(&picture));
}

#[test]
fn a_third_person_mesh_is_hidden_from_the_wearer_but_shows_in_the_mirror() {
    let Some(sandbox) = Sandbox::new() else { return };
    let arguments = ["render", "--camera", "eyes", "--size", "160x160", "--out", "eyes.png"];
    succeeds(sandbox.inhabit().args(arguments).arg(case("third-person-only.vrm")));
    let is_red = |[red, green, blue]: [i32; 3]| red > 120 && red > 2 * green && (green - blue).abs() < 10;
    let red = share_where(&sandbox.picture("eyes.png"), is_red);
    // The panel itself would fill the view. Its reflection in the studio's mirror covers about a hundredth of it.
    assert!((0.005..0.03).contains(&red), "{red}");
}

#[test]
fn the_headset_is_at_the_offset_from_the_head_bone() {
    /// The headset of `still.csv`, which faces -Z.
    const HEADSET: Vec3 = Vec3::new(0.0, 1.64, 0.0);

    let folder = folder_with(&["still.csv", "viewpoint-offset.vrm"]);
    folder.write("scene.toml", "avatar = { path = 'viewpoint-offset.vrm', fit = 'none' }");
    let pose = solved_poses(&folder.solve(&["still.csv", "--scene", "scene.toml"])).pop().unwrap();
    let offset = HEADSET - pose["head"].position;
    assert!(offset.distance(Vec3::new(0.0, 0.02, -0.15)) < 1e-3, "{offset}");
}

#[test]
fn node_constraints_work_in_either_file_order() {
    let [parent_first, child_first] = ["constraint-parent-first.vrm", "constraint-child-first.vrm"].map(|name| {
        let folder = folder_with(&["still.csv", name]);
        succeeds(&mut folder.run(&["solve", "still.csv", "--avatar", name, "--out", "body.glb"]));
        let body = SolvedGltf::parse(&folder.bytes("body.glb"));
        let rotation = |node: &str| Quat::from_slice(&body.last_key(body.node(node), "rotation"));
        // The cuff's constraint copies the elbow's turn, which the take makes about 95°.
        let cuff = rotation("cuff");
        assert!(cuff.angle_between(rotation("leftLowerArm")).to_degrees() < 0.5, "{name}: {cuff}");
        assert!((cuff.angle_between(Quat::IDENTITY).to_degrees() - 95.0).abs() < 3.0, "{name}: {cuff}");
        cuff
    });
    assert!(child_first.abs_diff_eq(parent_first, 1e-4), "{child_first} and {parent_first}");
}

#[test]
fn a_character_plays_the_expressions_and_gaze_of_a_vrma() {
    let folder = folder_with(&["still.csv", "play-vrma.toml", "face.vrm", "smile.vrma"]);
    let arguments = ["solve", "still.csv", "--scene", "play-vrma.toml", "--character", "c", "--out", "played.vrma"];
    succeeds(&mut folder.run(&arguments));
    let played = SolvedGltf::parse(&folder.bytes("played.vrma"));
    let extension = &played.json["extensions"]["VRMC_vrm_animation"];
    let node_of = |entry: &Value| entry["node"].as_u64().unwrap() as usize;

    // A VRMA holds an expression's weight as the X of a node's translation.
    for (expression, expected) in [("happy", 1.0), ("aa", 0.8)] {
        let weight = played.last_key(node_of(&extension["expressions"]["preset"][expression]), "translation")[0];
        assert!((weight - expected).abs() < 0.01, "{expression}: {weight}");
    }
    let gaze = Quat::from_slice(&played.last_key(node_of(&extension["lookAt"]), "rotation"));
    assert!(gaze.angle_between(Quat::from_rotation_y(24_f32.to_radians())).to_degrees() < 0.5, "{gaze}");
}

#[test]
fn the_terms_of_a_licence_are_shown_and_carried_into_an_export() {
    let folder = folder_with(&["still.csv", "no-redistribution.vrm"]);
    let printed = succeeds(&mut folder.run(&["inspect", "no-redistribution.vrm"]));
    let words = printed.split_whitespace().collect::<Vec<_>>().join(" ");
    for term in ["copyright (c) test", "redistribution forbidden", "changing it forbidden"] {
        assert!(words.contains(term), "{printed}");
    }

    let arguments = ["solve", "still.csv", "--avatar", "no-redistribution.vrm", "--out", "copy.glb"];
    let notice = warnings(&mut folder.run(&arguments));
    assert!(notice.contains("forbids redistribution and modification"), "{notice}");

    let asset = &SolvedGltf::parse(&folder.bytes("copy.glb")).json["asset"];
    assert_eq!(asset["copyright"], "(c) test");
    assert_eq!(asset["extras"]["licence"]["allows_redistribution"], false);
    assert_eq!(asset["extras"]["licence"], inspect(&case("no-redistribution.vrm"))["licence"]);
}
