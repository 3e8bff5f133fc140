//! The bones and morph targets of rigs from MMD, Auto-Rig Pro, MakeHuman, Daz and VRoid, and an animal's legs.

use inhabit::glam::Vec3;
use serde_json::json;

use super::{SolvedGltf, case, folder_with, inspect, solved_poses};
use crate::support::succeeds;

/// Fails unless `inspect` gives each bone of `expected` the node that is paired with it, and has no warning.
#[track_caller]
fn assert_bones(avatar: &str, expected: &[(&str, &str)]) {
    let report = inspect(&case(avatar));
    for &(bone, node) in expected {
        assert_eq!(report["bones"][bone], node, "{avatar}: {bone}");
    }
}

#[test]
fn an_mmd_rig_has_its_arms_and_head_found_among_its_hair() {
    let expected = [
        ("head", "頭"),
        ("leftUpperArm", "左腕"),
        ("leftLowerArm", "左ひじ"),
        ("leftHand", "左手首"),
        ("rightUpperArm", "右腕"),
        ("rightLowerArm", "右ひじ"),
        ("rightHand", "右手首"),
    ];
    assert_bones("mmd-twin-tails.glb", &expected);
}

#[test]
fn an_auto_rig_pro_rig_has_the_same_bones_with_long_hair_as_without() {
    let expected = [("hips", "root.x"), ("head", "head.x"), ("leftUpperArm", "arm_stretch.l")];
    assert_bones("arp-long-hair.glb", &expected);
    assert_eq!(inspect(&case("arp-long-hair.glb"))["bones"], inspect(&case("arp-game.glb"))["bones"]);
}

#[test]
fn fingers_that_are_numbered_from_one_start_at_the_thumb() {
    let report = inspect(&case("fingers-from-1.glb"));
    for (side, suffix) in [("left", "L"), ("right", "R")] {
        for (finger_number, finger) in (1..).zip(["Thumb", "Index", "Middle", "Ring", "Little"]) {
            let segments = match finger {
                "Thumb" => ["Metacarpal", "Proximal", "Distal"],
                _ => ["Proximal", "Intermediate", "Distal"],
            };
            for (segment_number, segment) in (1..).zip(segments) {
                let bone = format!("{side}{finger}{segment}");
                assert_eq!(
                    report["bones"][&bone],
                    format!("finger{finger_number}-{segment_number}.{suffix}"),
                    "{bone}"
                );
            }
        }
    }
}

#[test]
fn of_two_jaws_the_lower_is_the_one_that_moves() {
    assert_bones("upper-jaw.glb", &[("jaw", "lowerJaw")]);
}

#[test]
fn digitigrade_legs_keep_their_shape_with_the_paws_flat_on_the_floor() {
    let folder = folder_with(&["still.csv", "digitigrade.glb"]);
    let pose = solved_poses(&folder.solve(&["still.csv", "--avatar", "digitigrade.glb", "--to", "1.9"])).pop().unwrap();
    for side in ["left", "right"] {
        let [knee, hock, paw] = ["LowerLeg", "Foot", "Toes"].map(|bone| pose[&format!("{side}{bone}")]);
        assert!((hock.position.y - 0.36).abs() < 0.02, "{side}: {hock:?}");
        assert!((paw.position.y - 0.03).abs() < 0.005, "{side}: {paw:?}");
        assert!((paw.rotation * Vec3::Y).angle_between(Vec3::Y).to_degrees() < 2.0, "{side}: {paw:?}");
        // In the file the hock is 0.36 m behind the knee and 0.14 m behind the paw. The wearer faces -Z.
        assert!((hock.position.z - knee.position.z - 0.36).abs() < 0.03, "{side}: {knee:?}, {hock:?}");
        assert!((hock.position.z - paw.position.z - 0.14).abs() < 0.03, "{side}: {hock:?}, {paw:?}");
    }
}

/// Fails unless each morph target of the avatar's face, and no other, is fully on when the take has 1 in the columns
/// that are listed for it. `columns_by_target` is in the order of the file's targets.
fn assert_columns_drive_targets(avatar: &str, columns_by_target: &[&[&str]]) {
    let folder = folder_with(&[avatar]);
    for (driven, columns) in columns_by_target.iter().enumerate() {
        let header = format!("time,head_x,head_y,head_z,head_qx,head_qy,head_qz,head_qw,{}\n", columns.join(","));
        let row = |frame: u8| format!("{},0,1.63,0,0,0,0,1{}\n", f32::from(frame) / 30.0, ",1".repeat(columns.len()));
        folder.write("take.csv", header + &(0..=30).map(row).collect::<String>());
        succeeds(&mut folder.run(&["solve", "take.csv", "--avatar", avatar, "--out", "body.glb"]));
        let body = SolvedGltf::parse(&folder.bytes("body.glb"));
        let weights = body.last_key(body.node("Face"), "weights");
        assert_eq!(weights.len(), columns_by_target.len());
        for (target, weight) in weights.iter().enumerate() {
            let expected = if target == driven { 1.0 } else { 0.0 };
            assert!((weight - expected).abs() < 0.01, "{columns:?}: {weights:?}");
        }
    }
}

const BLINK_COLUMNS: &[&str] = &["face_blink_left", "face_blink_right"];
const VOWEL_COLUMNS: [&[&str]; 5] = [&["mouth_aa"], &["mouth_ih"], &["mouth_ou"], &["mouth_ee"], &["mouth_oh"]];

#[test]
fn expressions_are_found_under_vroid_names() {
    // The vowel "oh" stands in for "surprised".
    let expected = json!(["aa", "ih", "ou", "ee", "oh", "happy", "surprised", "blink"]);
    assert_eq!(inspect(&case("morphs-vroid.glb"))["expressions"], expected);
    let [aa, ih, ou, ee, oh] = VOWEL_COLUMNS;
    assert_columns_drive_targets("morphs-vroid.glb", &[aa, ih, ou, ee, oh, BLINK_COLUMNS, &["face_happy"]]);
}

#[test]
fn expressions_are_found_under_plain_names() {
    let expected = json!(["aa", "ih", "ou", "ee", "oh", "surprised", "blink"]);
    assert_eq!(inspect(&case("morphs-plain.glb"))["expressions"], expected);
    let [aa, ih, ou, ee, oh] = VOWEL_COLUMNS;
    assert_columns_drive_targets("morphs-plain.glb", &[BLINK_COLUMNS, aa, ih, ou, ee, oh]);
}
