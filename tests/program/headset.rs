//! Tests of the program against a real OpenXR runtime: Monado, through `tools/virtual_headset.py`.
//!
//! Each test gives the virtual headset a take, which it plays as its tracking. `--scale` is the resolution of its eyes,
//! in per cent of 960x1080.

use std::process::Command;

use image::RgbImage;
use inhabit::glam::{Quat, UVec2, Vec3};

use crate::graphics::{
    Sandbox, assert_both_validation_layers_were_silent, enable_both_validation_layers, pixels_where, pose_cells,
    pose_columns, tile, transcript,
};
use crate::support::{shared, succeeds};

/// The position of the headset in these tests' takes.
pub const HEADSET_POSITION: Vec3 = Vec3::new(0.0, 1.6, 0.0);
/// A scene with only a mirror, in front of the wearer. Nothing in it is dark, so any dark pixels are the avatar.
const MIRROR_ALONE: &str = "[[mirrors]]\nsize = [3, 2.2]\nposition = [0, 1.1, -1.2]\n";

/// The cells of a take for the head and both grips. The left grip is the mirror image of the right one.
fn head_and_grip_cells(right_grip: Vec3) -> String {
    [HEADSET_POSITION, right_grip.with_x(-right_grip.x), right_grip]
        .map(|position| pose_cells(position, Quat::IDENTITY))
        .join(",")
}

/// The names of a take's columns for the head and both grips.
pub fn head_and_grip_columns() -> String {
    ["head", "left", "right"].map(pose_columns).join(",")
}

/// Runs `program` under Vulkan's and OpenXR's validation layers, and returns all that it printed. Asserts that it exits
/// with `status`, and that both layers were on and found nothing.
#[track_caller]
pub fn run_validated(program: &mut Command, status: i32) -> String {
    let output = enable_both_validation_layers(program).output().unwrap();
    let printed = transcript(&output);
    assert_eq!(output.status.code(), Some(status), "{printed}");
    assert_both_validation_layers_were_silent(&printed);
    assert!(!printed.contains("refuses the binding") && !printed.contains("going on without depth"), "{printed}");
    printed
}

/// The share of the picture's width that an avatar in black spans. The picture's edges are left out, as the runtime may
/// draw them black.
#[track_caller]
fn dark_span(picture: &RgbImage) -> f32 {
    let size = UVec2::from(picture.dimensions()).as_vec2();
    let mut left = 1.0_f32;
    let mut right = 0.0_f32;
    for pixel in pixels_where(picture, |color| color.iter().all(|&channel| channel < 70)) {
        let uv = pixel / size;
        if uv.min_element() > 0.1 && uv.max_element() < 0.9 {
            left = left.min(uv.x);
            right = right.max(uv.x);
        }
    }
    assert!((0.02..0.6).contains(&(right - left)), "no avatar shows: dark from {left} to {right}");
    right - left
}

#[test]
fn a_take_moves_the_body_in_both_eyes_and_the_window_until_the_runtime_dies() {
    let Some((sandbox, avatar)) = Sandbox::new().zip(shared("avatars/rpm_female_apose_72morphs.glb")) else { return };
    // The wearer's arms hang down, and then stretch out sideways, which makes their reflection much wider. Screenshots
    // are taken at 12 s and 20 s, which is so late because the first frames compile shaders for the CPU.
    let shots = "--shot 12:down.png --window-shot 12:window-down.png --shot 20:out.png --window-shot 20:window-out.png";
    let Some(mut program) = sandbox.in_headset(&format!("--take take.csv --scale 25 {shots} --kill-runtime 20.5"))
    else {
        return;
    };
    let down = head_and_grip_cells(Vec3::new(0.22, 0.85, 0.05));
    let out = head_and_grip_cells(Vec3::new(0.72, 1.35, 0.08));
    sandbox.write("take.csv", format!("time,{}\n0,{down}\n12.5,{out}\n", head_and_grip_columns()));
    sandbox.write("scene.toml", MIRROR_ALONE);

    let printed =
        run_validated(program.arg(&avatar).args(["--vr", "--scene", "scene.toml", "--record", "live.csv"]), 1);
    assert!(printed.contains("error: the OpenXR runtime has stopped"), "{printed}");
    for eye in 0..2 {
        let [down, out] = ["down.png", "out.png"].map(|name| dark_span(&tile(&sandbox.picture(name), eye, 2)));
        assert!(out > 2.0 * down, "eye {eye} sees a span of {down} and then {out}");
    }
    let [down, out] = ["window-down.png", "window-out.png"].map(|name| dark_span(&sandbox.picture(name)));
    assert!(out > 2.0 * down, "the window shows a span of {down} and then {out}");

    // The recording must have survived the runtime's death, and must show the same.
    let mut replay = sandbox.inhabit();
    replay.arg("render").arg(&avatar).args("--scene scene.toml --take live.csv --at 6,30 --camera eyes".split(' '));
    succeeds(replay.args(["--size", "200x200", "--out", "replay.png"]));
    let [down, out] = [0, 1].map(|moment| dark_span(&tile(&sandbox.picture("replay.png"), moment, 2)));
    assert!(out > 2.0 * down, "the replay shows a span of {down} and then {out}");
}

#[test]
fn every_control_and_a_tracked_hand_reach_the_recording() {
    let Some(sandbox) = Sandbox::new() else { return };
    let Some(mut program) = sandbox.in_headset("--take take.csv --scale 8") else { return };
    let controls = [
        ("left_trigger", 0.75),
        ("left_squeeze", 0.25),
        ("left_stick_y", 0.5),
        ("left_primary", 1.0),
        ("right_stick_x", -0.125),
        ("right_stick_click", 1.0),
        ("right_secondary", 1.0),
    ];
    let names = controls.map(|(name, _)| name).join(",");
    let values = controls.map(|(_, value)| value.to_string()).join(",");
    let grip = Vec3::new(0.2, 1.2, -0.3);
    sandbox.write(
        "take.csv",
        format!(
            "time,{},{names},right_hand_tracked\n0,{},{values},1\n",
            head_and_grip_columns(),
            head_and_grip_cells(grip)
        ),
    );
    // The wheel would take the left stick for itself while its button is held.
    sandbox
        .write("scene.toml", "input.wheel = []\n[view]\nwindow = 'third'\nsubmit_depth = true\nrender_scale = 0.5\n");

    let printed = run_validated(program.args(["--scene", "scene.toml", "--record", "live.csv", "--seconds", "8"]), 0);
    // The eyes are 8% of 960x1080, halved again by `render_scale`.
    assert!(printed.contains("Monado") && printed.contains("at 38x43 an eye"), "{printed}");
    let rows = sandbox.rows("live.csv");
    let last = rows.last().unwrap();
    assert!(
        last.position("head").abs_diff_eq(HEADSET_POSITION, 1e-3) && last.position("right").abs_diff_eq(grip, 1e-3),
        "{last:?}"
    );
    for (name, value) in controls.into_iter().chain([("left_trigger_touch", 1.0), ("right_trigger_touch", 0.0)]) {
        assert_eq!(last.number(name), value, "{name} in {last:?}");
    }
    assert_eq!(
        [last.text("left_controller"), last.text("left_secondary"), last.text("left_thumb_touch")],
        ["index", "0", "1"]
    );
    // Only the right hand is tracked, so only it has finger joints, which are numbered from 0 to 25.
    assert!(last.position("right_joint25").distance(grip) < 0.3 && last.position("left_joint0").is_nan(), "{last:?}");
}

#[test]
fn a_spectator_watches_a_take_to_its_end() {
    let Some(sandbox) = Sandbox::new() else { return };
    let Some(mut program) = sandbox.in_headset("--scale 8") else { return };
    // The take has a gap of an hour, which the replay must skip.
    let rows = [0.0, 0.5, 3600.0].map(|time| format!("{time},{}\n", head_and_grip_cells(Vec3::new(0.3, 0.9, 0.0))));
    sandbox.write("take.csv", format!("time,{}\n{}", head_and_grip_columns(), rows.concat()));
    run_validated(program.args(["--replay", "take.csv", "--record", "copy.csv"]), 0);
    let copied: Vec<_> =
        sandbox.rows("copy.csv").iter().map(|row| (row.number("time"), row.number("right_x"))).collect();
    assert_eq!(copied, [(0.0, 0.3), (0.5, 0.3), (3600.0, 0.3)]);
    assert!(!sandbox.path("config/inhabit").exists(), "a replay must not measure the wearer");
}

#[test]
fn doctor_finds_the_headset() {
    let Some(sandbox) = Sandbox::new() else { return };
    let Some(mut program) = sandbox.in_headset("") else { return };
    let report = succeeds(program.arg("doctor"));
    assert!(["Monado", "depth layer: yes", "Ready for VR"].iter().all(|words| report.contains(words)), "{report}");
}

#[test]
fn dynamic_resolution_and_a_search_for_trackers_pass_validation() {
    let Some(sandbox) = Sandbox::new() else { return };
    let Some(mut program) = sandbox.in_headset("--take take.csv --scale 25") else { return };
    // The left stick is held in from the first second on, which calibrates.
    let rows = [(0, 0), (1, 1)]
        .map(|(time, click)| format!("{time},{},{click}\n", head_and_grip_cells(Vec3::new(0.3, 0.9, 0.0))));
    sandbox.write("take.csv", format!("time,{},left_stick_click\n{}", head_and_grip_columns(), rows.concat()));
    sandbox.write("scene.toml", "view.render_scale = 'auto'");
    let printed = run_validated(program.args(["--vr", "--scene", "scene.toml", "--seconds", "5"]), 0);
    assert!(printed.contains("Body trackers: none") && !printed.contains("without body trackers"), "{printed}");
}
