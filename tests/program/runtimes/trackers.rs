//! Body trackers from each of their three sources, and the eye tracker.

use inhabit::Bone;
use inhabit::glam::{Quat, Vec3};
use scripted_runtime::{Pose, Profile, Script, Step, World};

use super::{Outcome, play, press, script, standing, step};
use crate::graphics::Sandbox;
use crate::motion::LEFT;

/// Where the devices on the hips and the two feet are, with the left foot `raised` by some metres.
fn device_poses(raised: f32) -> [Pose; 3] {
    [Pose::at(0.0, 0.95, 0.0), Pose::at(-0.1, 0.1 + raised, 0.05 - raised), Pose::at(0.1, 0.1, 0.05)]
}

/// Steps in which the wearer calibrates and then raises a foot. `place` puts the devices in the world.
fn calibrate_and_raise_foot(place: impl Fn(&mut World, [Pose; 3])) -> [Step; 4] {
    let calibrating = step(12, |world| {
        place(world, device_poses(0.0));
        press(world, LEFT, "thumbstick/click", 1.0);
    });
    // The devices are switched on after the program has started.
    [
        standing(10),
        calibrating,
        step(5, |world| place(world, device_poses(0.0))),
        step(10, |world| place(world, device_poses(0.3))),
    ]
}

fn named(names: [&str; 3]) -> impl Fn(&mut World, [Pose; 3]) {
    move |world, poses| world.trackers.extend(names.map(String::from).into_iter().zip(poses))
}

fn as_estimated_joints(world: &mut World, poses: [Pose; 3]) {
    const HIPS_AND_ANKLES: [usize; 3] = [1, 73, 80];
    world.body.extend(HIPS_AND_ANKLES.into_iter().zip(poses));
}

fn is_foot_raised(outcome: &Outcome, step: usize) -> bool {
    outcome.simulation(step).bone(Bone::LeftFoot).unwrap().position.y > 0.33
}

#[test]
fn trackers_with_the_ankle_roles_are_followed_and_remembered() {
    let Some(sandbox) = Sandbox::new() else { return };
    let steps = calibrate_and_raise_foot(named(["waist", "left_ankle", "right_ankle"]));
    let Some(outcome) = play(&sandbox, &script(Profile::SteamVrIndex, steps.clone()), "") else { return };
    assert_eq!(outcome.count("Body trackers: hips, left_foot, right_foot."), 1, "{}", outcome.printed);
    assert!(is_foot_raised(&outcome, 3));

    let [_, _, worn, raised] = steps;
    let next_run = play(&sandbox, &script(Profile::SteamVrIndex, [worn.clone(), worn, raised]), "").unwrap();
    assert!(is_foot_raised(&next_run, 2));
}

#[test]
fn a_runtime_that_knows_only_the_older_roles_still_gives_trackers() {
    let Some(sandbox) = Sandbox::new() else { return };
    let steps = calibrate_and_raise_foot(named(["waist", "left_foot", "right_foot"]));
    let script = Script { has_older_tracker_roles: true, ..script(Profile::VirtualDesktop, steps) };
    let Some(outcome) = play(&sandbox, &script, "") else { return };
    assert!(is_foot_raised(&outcome, 3), "{}", outcome.printed);
}

#[test]
fn trackers_with_no_roles_are_found_on_wivrn() {
    let Some(sandbox) = Sandbox::new() else { return };
    let steps = calibrate_and_raise_foot(named(["serial-c", "serial-a", "serial-b"]));
    let Some(outcome) = play(&sandbox, &script(Profile::WiVRn, steps), "") else { return };
    assert!(is_foot_raised(&outcome, 3), "{}", outcome.printed);
}

#[test]
fn the_headsets_estimate_of_the_body_serves_as_trackers_behind_the_same_switches() {
    let Some(sandbox) = Sandbox::new() else { return };
    let script = script(Profile::MetaLink, calibrate_and_raise_foot(as_estimated_joints));
    for (scene, is_followed) in [("", true), ("tracking.trackers.left_foot = false", false)] {
        let Some(outcome) = play(&sandbox, &script, scene) else { return };
        assert_eq!(is_foot_raised(&outcome, 3), is_followed, "{}", outcome.printed);
    }
}

#[test]
fn the_eyes_follow_the_eye_tracker() {
    let Some(sandbox) = Sandbox::new() else { return };
    let looking = |yaw: f32| step(8, |world| world.gaze = Some(Quat::from_rotation_y(yaw)));
    let steps = [looking(0.3), looking(-0.3), standing(3)];
    let Some(outcome) = play(&sandbox, &script(Profile::SteamVrIndex, steps), "") else { return };
    let [left, right] = [0, 1].map(|step| (outcome.simulation(step).bone(Bone::LeftEye).unwrap().rotation * Vec3::Z).x);
    assert!(left < -0.1 && right > 0.1, "{left} {right}");
    assert!((outcome.row(0).number("gaze_x") + 0.3_f32.sin()).abs() < 1e-3 && outcome.row(2).number("gaze_x").is_nan());
}
