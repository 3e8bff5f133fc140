//! `tools/score_body.py` and `tools/score_worn.py`, on a generated capture of someone standing.

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{own_folders, python_with, refuses, root, succeeds};

/// A joint of the capture, with its offset from its parent in centimetres.
type Joint = (&'static str, [f32; 3]);

const SPINE: [Joint; 3] = [("Spine", [0.0, 10.0, 0.0]), ("Spine1", [0.0, 12.0, 0.0]), ("Spine2", [0.0, 13.0, 0.0])];
const NECK: [Joint; 2] = [("Neck", [0.0, 17.0, 0.0]), ("Head", [0.0, 11.0, 0.0])];
const LEFT_ARM: [Joint; 4] = [
    ("Shoulder", [4.0, 12.0, 0.0]),
    ("Arm", [13.0, 0.0, 0.0]),
    ("ForeArm", [28.0, 0.0, 0.0]),
    ("Hand", [25.0, 0.0, 0.0]),
];
const LEFT_LEG: [Joint; 4] = [
    ("UpLeg", [9.0, 0.0, 0.0]),
    ("Leg", [0.0, -43.0, 0.0]),
    ("Foot", [0.0, -42.0, 0.0]),
    ("ToeBase", [0.0, -6.0, 13.0]),
];

/// The BVH text of a chain of joints, with `children` under the last. The side "Right" mirrors the offsets.
fn chain(side: &str, joints: &[Joint], children: &str) -> String {
    let mut text = children.to_owned();
    for (name, [x, y, z]) in joints.iter().rev() {
        let x = if side == "Right" { -x } else { *x };
        text =
            format!("JOINT {side}{name}\n{{\nOFFSET {x} {y} {z}\nCHANNELS 3 Zrotation Xrotation Yrotation\n{text}}}\n");
    }
    text
}

/// Two seconds of standing with the arms lowered by 70°, while the whole body drifts 1 cm sideways.
fn standing_capture() -> String {
    let both_sides = |limb: &[Joint]| chain("Left", limb, "") + &chain("Right", limb, "");
    let above_chest = chain("", &NECK, "") + &both_sides(&LEFT_ARM);
    let joints = chain("", &SPINE, &above_chest) + &both_sides(&LEFT_LEG);
    let angles: String = joints
        .lines()
        .filter_map(|line| line.strip_prefix("JOINT "))
        .map(|name| match name {
            "LeftArm" => " -70 0 0",
            "RightArm" => " 70 0 0",
            _ => " 0 0 0",
        })
        .collect();
    let frames: String =
        (0..60_u8).map(|frame| format!("{} 93 0 0 0 0{angles}\n", (f32::from(frame) / 40.0).sin())).collect();
    let channels = "CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation";
    let hierarchy = format!("HIERARCHY\nROOT Hips\n{{\nOFFSET 0 93 0\n{channels}\n{joints}}}\n");
    format!("{hierarchy}MOTION\nFrames: 60\nFrame Time: 0.0333333\n{frames}")
}

/// A script of `tools/`, set to score the built program on `folder`. `None`, and the test is skipped, without SciPy.
fn scorer(script: &str, folder: &TempDir) -> Option<Command> {
    let mut python = python_with("scipy")?;
    python.arg(root().join("tools").join(script)).arg(env!("CARGO_BIN_EXE_inhabit")).arg(folder.path()).arg("--json");
    python.envs(own_folders(folder.path()));
    Some(python)
}

#[test]
fn a_standing_capture_scores_well() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("stand-01_01.bvh"), standing_capture()).unwrap();
    // The solver never matches a capture exactly, so an error of 0 would mean that nothing was compared.
    for (script, expected) in [
        ("score_body.py", [("body", 0.1..8.0), ("hands", 0.0..0.5), ("head", 0.0..0.1), ("sink", 0.0..0.5)]),
        ("score_worn.py", [("legs", 0.1..15.0), ("trunk", 0.1..10.0), ("size", 0.0..1.0), ("sink", 0.0..0.5)]),
    ] {
        let Some(mut command) = scorer(script, &folder) else { return };
        let figures: Value = serde_json::from_str(&succeeds(&mut command)).unwrap();
        for (name, range) in expected {
            assert!(range.contains(&figures[name].as_f64().unwrap()), "{name} of {script}: {figures}");
        }
    }
}

#[test]
fn an_empty_folder_and_another_skeleton_are_refused() {
    let folder = TempDir::new().unwrap();
    let Some(mut command) = scorer("score_body.py", &folder) else { return };
    assert!(refuses(&mut command).contains("no .bvh or .bvh.gz files"));
    fs::write(folder.path().join("other.bvh"), standing_capture().replace("Spine2", "Chest")).unwrap();
    assert!(refuses(&mut command).contains("no joint named Spine2"));
}
