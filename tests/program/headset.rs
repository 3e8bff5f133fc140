//! The real program against a real OpenXR runtime: Monado, through `tools/virtual_headset.py`.

use std::process::Command;

use image::RgbImage;
use inhabit::glam::{Quat, UVec2, Vec3};

use crate::graphics::{Bench, assert_valid, panel, pixels_where, pose_cells, pose_columns, transcript, validate};
use crate::support::{shared, succeeds};

pub const EYES: Vec3 = Vec3::new(0.0, 1.6, 0.0);
/// Nothing in it is dark.
const MIRROR_ALONE: &str = "[[mirrors]]\nsize = [3, 2.2]\nposition = [0, 1.1, -1.2]\n";

/// The head and both grips, given the right grip's position.
fn poses(right: Vec3) -> String {
    [EYES, right.with_x(-right.x), right].map(|position| pose_cells(position, Quat::IDENTITY)).join(",")
}

pub fn pose_header() -> String {
    ["head", "left", "right"].map(pose_columns).join(",")
}

/// Runs under both validation layers, proves that they were on and found nothing, and gives all that was printed.
#[track_caller]
pub fn run_validated(program: &mut Command, status: i32) -> String {
    validate(program).env("XR_ENABLE_API_LAYERS", "XR_APILAYER_LUNARG_core_validation");
    let output = program.env("XR_CORE_VALIDATION_EXPORT_TYPE", "text").output().unwrap();
    let said = transcript(&output);
    assert_eq!(output.status.code(), Some(status), "{said}");
    assert!(said.contains("Current Enables: VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"), "{said}");
    assert!(said.contains("Core Validation Layer is initialized"), "{said}");
    assert_valid(&said);
    assert!(!said.contains("refuses the binding") && !said.contains("no depth layer"), "{said}");
    said
}

/// How much of the picture's width an avatar in black spans. The edges are left out, as the runtime's may be black.
#[track_caller]
fn dark_span(picture: &RgbImage) -> f32 {
    let size = UVec2::from(picture.dimensions()).as_vec2();
    let dark = pixels_where(picture, |color| color.iter().all(|&channel| channel < 70));
    let inside =
        dark.into_iter().map(|pixel| pixel / size).filter(|at| at.min_element() > 0.1 && at.max_element() < 0.9);
    let (least, most) = inside.fold((1.0_f32, 0.0_f32), |(least, most), at| (least.min(at.x), most.max(at.x)));
    assert!((0.02..0.6).contains(&(most - least)), "no avatar shows: dark from {least} to {most}");
    most - least
}

#[test]
fn a_take_moves_the_body_in_both_eyes_and_the_window_until_the_runtime_dies() {
    let Some((bench, avatar)) = Bench::new().zip(shared("avatars/rpm_female_apose_72morphs.glb")) else { return };
    // The waits are long because the first frames compile shaders for the CPU.
    let shots = "--shot 12:down.png --window-shot 12:window-down.png --shot 20:out.png --window-shot 20:window-out.png";
    let Some(mut program) = bench.in_headset(&format!("--take take.csv --scale 25 {shots} --kill-runtime 20.5")) else {
        return;
    };
    let (down, out) = (poses(Vec3::new(0.22, 0.85, 0.05)), poses(Vec3::new(0.72, 1.35, 0.08)));
    bench.write("take.csv", format!("time,{}\n0,{down}\n12.5,{out}\n", pose_header()));
    bench.write("scene.toml", MIRROR_ALONE);

    let said = run_validated(program.arg(&avatar).args(["--vr", "--scene", "scene.toml", "--record", "live.csv"]), 1);
    assert!(said.contains("error: the OpenXR runtime has stopped"), "{said}");
    for eye in 0..2 {
        let [down, out] = ["down.png", "out.png"].map(|name| dark_span(&panel(&bench.picture(name), eye, 2)));
        assert!(out > 2.0 * down, "eye {eye} sees a span of {down} and then {out}");
    }
    let [down, out] = ["window-down.png", "window-out.png"].map(|name| dark_span(&bench.picture(name)));
    assert!(out > 2.0 * down, "the window shows a span of {down} and then {out}");

    let mut replay = bench.inhabit();
    replay.arg("render").arg(&avatar).args("--scene scene.toml --take live.csv --at 6,30 --camera eyes".split(' '));
    succeeds(replay.args(["--size", "200x200", "--out", "replay.png"]));
    let [down, out] = [0, 1].map(|moment| dark_span(&panel(&bench.picture("replay.png"), moment, 2)));
    assert!(out > 2.0 * down, "the replay shows a span of {down} and then {out}");
}

#[test]
fn every_control_and_a_tracked_hand_reach_the_recording() {
    let Some(bench) = Bench::new() else { return };
    let Some(mut program) = bench.in_headset("--take take.csv --scale 8") else { return };
    let controls = [
        ("left_trigger", 0.75),
        ("left_squeeze", 0.25),
        ("left_stick_y", 0.5),
        ("left_primary", 1.0),
        ("right_stick_x", -0.125),
        ("right_stick_click", 1.0),
        ("right_secondary", 1.0),
    ];
    let (names, values) = (controls.map(|pair| pair.0).join(","), controls.map(|pair| pair.1.to_string()).join(","));
    let grip = Vec3::new(0.2, 1.2, -0.3);
    bench.write(
        "take.csv",
        format!("time,{},{names},right_hand_tracked\n0,{},{values},1\n", pose_header(), poses(grip)),
    );
    bench.write("scene.toml", "[view]\nwindow = 'third'\nrender_scale = 0.5\n");

    let said = run_validated(program.args(["--scene", "scene.toml", "--record", "live.csv", "--seconds", "8"]), 0);
    assert!(said.contains("Monado") && said.contains("at 38x43 an eye"), "{said}");
    let rows = bench.rows("live.csv");
    let last = rows.last().unwrap();
    assert!(
        last.position("head").abs_diff_eq(EYES, 1e-3) && last.position("right").abs_diff_eq(grip, 1e-3),
        "{last:?}"
    );
    for (name, value) in controls.into_iter().chain([("left_trigger_touch", 1.0), ("right_trigger_touch", 0.0)]) {
        assert_eq!(last.number(name), value, "{name} in {last:?}");
    }
    assert_eq!(
        [last.text("left_controller"), last.text("left_secondary"), last.text("left_thumb_touch")],
        ["index", "0", "1"]
    );
    assert!(last.position("right_joint25").distance(grip) < 0.3 && last.position("left_joint0").is_nan(), "{last:?}");
}

#[test]
fn a_spectator_watches_a_take_to_its_end() {
    let Some(bench) = Bench::new() else { return };
    let Some(mut program) = bench.in_headset("--scale 8") else { return };
    // With an hour's pause, which is not sat through.
    let rows = [0.0, 0.5, 3600.0].map(|time| format!("{time},{}\n", poses(Vec3::new(0.3, 0.9, 0.0))));
    bench.write("take.csv", format!("time,{}\n{}", pose_header(), rows.concat()));
    run_validated(program.args(["--replay", "take.csv", "--record", "copy.csv"]), 0);
    let copied: Vec<_> = bench.rows("copy.csv").iter().map(|row| (row.number("time"), row.number("right_x"))).collect();
    assert_eq!(copied, [(0.0, 0.3), (0.5, 0.3), (3600.0, 0.3)]);
    assert!(!bench.path("config/inhabit").exists(), "a replay must not measure the wearer");
}

#[test]
fn doctor_finds_the_headset() {
    let Some(bench) = Bench::new() else { return };
    let Some(mut program) = bench.in_headset("") else { return };
    let report = succeeds(program.arg("doctor"));
    assert!(["Monado", "depth layer: offered", "Ready for VR"].iter().all(|words| report.contains(words)), "{report}");
}

#[test]
fn resolution_that_gives_way_and_a_search_for_trackers_upset_no_runtime() {
    let Some(bench) = Bench::new() else { return };
    let Some(mut program) = bench.in_headset("--take take.csv --scale 25") else { return };
    let rows = [(0, 0), (1, 1)].map(|(time, click)| format!("{time},{},{click}\n", poses(Vec3::new(0.3, 0.9, 0.0))));
    bench.write("take.csv", format!("time,{},left_stick_click\n{}", pose_header(), rows.concat()));
    bench.write("scene.toml", "view.render_scale = 'auto'");
    let said = run_validated(program.args(["--vr", "--scene", "scene.toml", "--seconds", "5"]), 0);
    assert!(said.contains("Body trackers: none") && !said.contains("without body trackers"), "{said}");
}
