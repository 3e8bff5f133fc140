//! Tests of body trackers, which reach the simulation through the columns of a take.

use std::fmt::Write;

use inhabit::glam::Vec3;
use inhabit::{Bone, Simulation, TakeReader};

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
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, take).unwrap();

    let mut simulation = Simulation::new(&unscaled_scene("model", settings));
    let mut positions = Vec::new();
    for frame in TakeReader::open(file.path()).unwrap() {
        simulation.step(&frame.unwrap());
        positions.push(simulation.bone(Bone::LeftFoot).unwrap().position);
    }
    positions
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
