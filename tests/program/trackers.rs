//! Tests of body trackers, which reach the simulation through the columns of a take.

use std::fmt::Write;

use inhabit::glam::{Quat, Vec3};
use inhabit::{Bone, Rigid, Simulation, TakeReader};

use crate::graphics::pose_columns;
use crate::motion::*;

/// A place for the left foot that is well off the floor.
const RAISED: Vec3 = Vec3::new(-0.15, 0.35, -0.2);

/// Solves five seconds, at 90 frames a second, of a standing person with a tracker on their left foot. `tracker` gives
/// its position at each time, or `None` while it is lost. Returns the position of the solved foot in each frame.
fn solve_left_foot(settings: &str, tracker: impl Fn(f32) -> Option<Vec3>) -> Vec<Vec3> {
    let mut take = format!("time,{},{}\n", pose_columns("head"), pose_columns("left_foot"));
    for frame in 0..450_u16 {
        let time = f32::from(frame) / 90.0;
        let tracker_cells = match tracker(time) {
            Some(Vec3 { x, y, z }) => format!("{x},{y},{z},0,0,0,1"),
            None => ",,,,,,".into(),
        };
        writeln!(take, "{time},0,1.6,0,0,0,0,1,{tracker_cells}").unwrap();
    }
    left_foot_in(&take, settings)
}

/// The position of the left foot in each row of `take`.
fn left_foot_in(take: &str, settings: &str) -> Vec<Vec3> {
    solve_take(take, "model", settings).iter().map(|body| body.position(Bone::LeftFoot)).collect()
}

fn solve_take(take: &str, source: &str, settings: &str) -> Vec<SolvedBody> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, take).unwrap();

    let mut simulation = Simulation::new(&unscaled_scene(source, settings));
    let mut bodies = Vec::new();
    for frame in TakeReader::open(file.path()).unwrap().map(Result::unwrap) {
        simulation.step(&frame);
        bodies.push(SolvedBody::of_wearer(frame.time as f32, &simulation));
    }
    bodies
}

/// The body after three seconds with the eyes at `eye_height`, and one tracker on `joint` at `pose`.
fn held_pose(source: &str, eye_height: f32, joint: &str, pose: Rigid) -> SolvedBody {
    let mut take = format!("time,{},{}\n", pose_columns("head"), pose_columns(joint));
    let [x, y, z] = pose.position.to_array();
    let [qx, qy, qz, qw] = pose.rotation.to_array();
    for time in (0..180_u8).map(|frame| f32::from(frame) / 60.0) {
        let eyes = EYE_HEIGHT + (eye_height - EYE_HEIGHT) * ease(0.5, 1.5, time);
        writeln!(take, "{time},0,{eyes},0,0,0,0,1,{x},{y},{z},{qx},{qy},{qz},{qw}").unwrap();
    }
    solve_take(&take, source, "").pop().unwrap()
}

#[test]
fn a_knee_turns_out_with_its_tracked_foot() {
    for source in BODY_SOURCES {
        let turned_out = Rigid::new(Vec3::new(-0.12, 0.09, 0.1), Quat::from_rotation_y(1.0));
        let body = held_pose(source, 1.45, "left_foot", turned_out);
        let [hip, knee, ankle] =
            [Bone::LeftUpperLeg, Bone::LeftLowerLeg, Bone::LeftFoot].map(|bone| body.position(bone));
        let pointing = (knee - hip).reject_from(ankle - hip).with_y(0.0);
        assert_within("the knee's yaw", pointing.angle_between(body.facing(Bone::LeftFoot)).to_degrees(), ..25.0);
    }
}

#[test]
fn a_raised_knee_is_followed_though_its_foot_has_no_tracker() {
    let raised = Vec3::new(-0.1, 0.9, -0.33);
    for source in BODY_SOURCES {
        let body = held_pose(source, EYE_HEIGHT, "left_knee", translation(raised));
        assert_within("the knee's miss", body.position(Bone::LeftLowerLeg).distance(raised), ..0.1);
    }
}

#[test]
fn the_ankle_of_a_foot_on_its_side_stays_out_of_the_floor() {
    let on_side = Rigid::new(Vec3::new(-0.2, 0.0, 0.0), Quat::from_rotation_z(1.57));
    let body = held_pose("model", 1.3, "left_foot", on_side);
    assert_within("the ankle's height", body.position(Bone::LeftFoot).y, 0.03..0.06);
}

#[test]
fn a_hip_tracker_that_has_slipped_round_does_not_wring_the_spine() {
    let slipped = Rigid::new(Vec3::new(0.0, 0.95, 0.09), Quat::from_rotation_y(2.8));
    let body = held_pose("clips", EYE_HEIGHT, "hips", slipped);
    for [lower, upper] in [[Bone::Hips, Bone::Spine], [Bone::Spine, Bone::Chest]] {
        let twist = body.transform(lower).rotation.angle_between(body.transform(upper).rotation).to_degrees();
        assert_within("the twist", twist, ..50.0);
    }
}

#[test]
fn a_tracked_foot_is_followed_and_hands_over_without_a_pop() {
    // The tracker is lost from frame 135 to frame 315.
    let foot = solve_left_foot("", |time| if (1.5..3.5).contains(&time) { None } else { Some(RAISED) });
    assert!(foot[130].distance(RAISED) < 0.01 && foot[449].distance(RAISED) < 0.01, "{} {}", foot[130], foot[449]);
    assert!(foot[310].y < 0.15, "{}", foot[310]);
    // A pop would show as a large acceleration, which is measured here in metres per frame squared.
    let acceleration = max_of(foot[45..].windows(3).map(|three| (three[0] - three[1] * 2.0 + three[2]).length()));
    assert!(acceleration < 0.025, "{acceleration}");
}

#[test]
fn a_tracked_foot_stays_out_of_the_floor_and_can_be_switched_off() {
    let tracked_under_floor = solve_left_foot("", |_| Some(Vec3::new(-0.1, -0.1, 0.1)));
    assert!(min_of(tracked_under_floor.iter().map(|foot| foot.y)) > 0.07);
    let switched_off = solve_left_foot("tracking.trackers.left_foot = false", |_| Some(RAISED));
    let untracked = solve_left_foot("", |_| None);
    assert_eq!(switched_off, untracked);
}

#[test]
fn tracked_feet_that_are_a_little_high_stand_on_the_floor_and_a_jump_leaves_it() {
    let rise_of_feet = |rise: f32| {
        let mut take = format!("time,{}\n", ["head", "left_foot", "right_foot"].map(pose_columns).join(","));
        for frame in 0..=100_u8 {
            let time = f32::from(frame) / 60.0;
            let [head, foot] = [1.6, 0.09].map(|height| height + rise * ease(1.3, 1.6, time));
            writeln!(take, "{time},0,{head},0,0,0,0,1,-0.1,{foot},0.1,0,0,0,1,0.1,{foot},0.1,0,0,0,1").unwrap();
        }
        let foot = left_foot_in(&take, "");
        foot[100].y - foot[70].y
    };
    assert!(rise_of_feet(0.03).abs() < 0.003, "{}", rise_of_feet(0.03));
    assert!((rise_of_feet(0.25) - 0.25).abs() < 0.03, "{}", rise_of_feet(0.25));
}
