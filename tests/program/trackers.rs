//! Body trackers, as takes give them.

use std::fmt::Write;

use inhabit::glam::Vec3;
use inhabit::{Bone, Simulation, TakeReader};

use crate::motion::*;

/// A standing person whose left foot has a tracker wherever `foot` says.
fn solve_with_foot(settings: &str, foot: impl Fn(f32) -> Option<Vec3>) -> Vec<Vec3> {
    let pose = |device: &str| ["x", "y", "z", "qx", "qy", "qz", "qw"].map(|part| format!("{device}_{part}")).join(",");
    let mut text = format!("time,{},{}\n", pose("head"), pose("left_foot"));
    for time in (0..450_u16).map(|frame| f32::from(frame) / 90.0) {
        let cells = foot(time).map_or(",,,,,,".into(), |at| format!("{},{},{},0,0,0,1", at.x, at.y, at.z));
        writeln!(text, "{time},0,1.6,0,0,0,0,1,{cells}").unwrap();
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let mut simulation = Simulation::new(&scene_with("model", settings));
    let step = |frame| {
        simulation.step(&Result::unwrap(frame));
        simulation.bone(Bone::LeftFoot).unwrap().position
    };
    TakeReader::open(file.path()).unwrap().map(step).collect()
}

const RAISED: Vec3 = Vec3::new(-0.15, 0.35, -0.2);

#[test]
fn a_tracked_foot_is_followed_and_hands_over_without_a_pop() {
    let feet = solve_with_foot("", |time| Some(RAISED).filter(|_| !(1.5..3.5).contains(&time)));
    assert!(feet[130].distance(RAISED) < 0.01 && feet[449].distance(RAISED) < 0.01, "{} {}", feet[130], feet[449]);
    assert!(feet[310].y < 0.15, "{}", feet[310]);
    let swerve = most(feet[45..].windows(3).map(|three| (three[0] - three[1] * 2.0 + three[2]).length()));
    assert!(swerve < 0.025, "{swerve}");
}

#[test]
fn a_tracked_foot_stays_out_of_the_floor_and_can_be_switched_off() {
    assert!(least(solve_with_foot("", |_| Some(Vec3::new(-0.1, -0.1, 0.1))).iter().map(|foot| foot.y)) > 0.07);
    assert_eq!(solve_with_foot("tracking.trackers.left_foot = false", |_| Some(RAISED)), solve_with_foot("", |_| None));
}
