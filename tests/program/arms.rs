//! Elbows, wrists, and controllers that come and go.

use std::f32::consts::{PI, TAU};

use inhabit::glam::{Quat, Vec3};
use inhabit::{Bone, Rigid};

use crate::motion::*;

const RIGHT_SHOULDER: Vec3 = Vec3::new(0.17, 1.4, 0.09);
/// So that the grip is the wrist.
const BARE: &str = "tracking.wrist_offset = [0, 0, 0]";

/// Moves the right wrist from the side to `place`, and on as `place` changes with the time since it got there.
fn reach(source: &str, seconds: f32, place: impl Fn(f32) -> Rigid) -> Vec<Body> {
    solve(&scene_with(source, BARE), seconds + 2.0, |time, frame| {
        let (from, to, along) = (frame.hands[1].grip.unwrap(), place((time - 2.0).max(0.0)), ease(0.0, 2.0, time));
        // The way there curves round the body.
        let position = from.position.lerp(to.position, along)
            + Vec3::new(0.05, 0.0, 0.15 * (to.position.z - 0.1).signum()) * (PI * along).sin();
        frame.hands[1].grip = Some(Rigid::new(position, from.rotation.slerp(to.rotation, along)));
    })
}

#[test]
fn an_arm_swept_through_every_direction_never_flips_its_elbow() {
    for (source, distance) in SOURCES.into_iter().flat_map(|source| [(source, 0.3), (source, 0.48)]) {
        let bodies = reach(source, 40.0, |time| {
            let direction = Quat::from_rotation_y(time * TAU / 4.0) * Quat::from_rotation_x(time * PI / 40.0);
            Rigid::new(RIGHT_SHOULDER + direction * Vec3::NEG_Y * distance, Quat::from_rotation_x(time * PI / 40.0))
        });
        let jump = most(
            bodies.windows(2).map(|pair| pair[0].at(Bone::RightLowerArm).distance(pair[1].at(Bone::RightLowerArm))),
        );
        assert!(jump < 0.035, "{source} at {distance}: {jump}");
    }
}

#[test]
fn crossed_behind_the_back_or_at_the_face_the_elbow_stays_outside_the_torso() {
    let places = [
        [-0.2, 1.35, -0.05],
        [-0.22, 1.1, -0.06],
        [-0.08, 1.0, 0.26],
        [0.0, 1.25, 0.27],
        [0.0, 1.5, -0.12],
        [0.0, 1.5, 0.25],
        [0.0, 1.2, -0.08],
    ];
    for (source, place) in SOURCES.into_iter().flat_map(|source| places.map(|place| (source, Vec3::from(place)))) {
        for rotation in
            [Quat::IDENTITY, Quat::from_rotation_x(2.0), Quat::from_rotation_z(-1.5), Quat::from_rotation_z(1.5)]
        {
            let body = reach(source, 0.5, |_| Rigid::new(place, rotation)).pop().unwrap();
            let (hips, neck, elbow) = (body.at(Bone::Hips), body.at(Bone::Neck), body.at(Bone::RightLowerArm));
            let nearest =
                hips.lerp(neck, ((elbow - hips).dot(neck - hips) / hips.distance_squared(neck)).clamp(0.0, 1.0));
            assert!(elbow.distance(nearest) > 0.14, "{source} {place} {rotation}: {}", elbow.distance(nearest));
            assert!(body.at(Bone::RightHand).distance(place) < 1e-3, "{source} {place}");
        }
    }
}

#[test]
fn no_wrist_pose_flips_a_joint() {
    for (source, axis) in SOURCES.into_iter().flat_map(|source| Vec3::AXES.map(|axis| (source, axis))) {
        let bodies = reach(source, 8.0, |time| {
            Rigid::new(
                Vec3::new(0.2, 1.15, -0.3),
                Quat::from_rotation_x(1.2) * Quat::from_axis_angle(axis, time * TAU / 4.0),
            )
        });
        let sharpest = sharpest_turn(&bodies, |_| Quat::IDENTITY);
        assert!(sharpest.0 < 10.0, "{source} about {axis}: {sharpest:?}");
    }
}

#[test]
fn a_lost_controller_eases_to_the_side_and_back() {
    let held_out = Vec3::new(0.2, 1.4, -0.35);
    for source in SOURCES {
        let bodies = solve(&scene_with(source, BARE), 6.0, |time, frame| {
            frame.hands[1].grip =
                Some(Rigid::new(held_out, Quat::from_rotation_x(1.3))).filter(|_| !(1.0..4.0).contains(&time));
        });
        let hand = |frame: usize| bodies[frame].at(Bone::RightHand);
        assert!(most((1..bodies.len()).map(|frame| hand(frame).distance(hand(frame - 1)))) < 0.06, "{source}");
        assert!(hand(350).y < 1.0 && (0.12..0.35).contains(&hand(350).x), "{source}: {}", hand(350));
        assert!(hand(460).distance(held_out) < 1e-3, "{source}");
    }
}

#[test]
fn a_controller_left_on_the_floor_does_not_drag_the_body() {
    for source in SOURCES {
        let walk_away = |dropped: Option<Rigid>| {
            solve(&scene_with(source, ""), 7.0, |time, frame| {
                carry(frame, shift(Vec3::NEG_Z * 2.0 * ease(2.0, 5.0, time)));
                frame.hands[1].grip = if time < 0.5 { frame.hands[1].grip } else { dropped };
            })
        };
        let (lost, dropped) = (walk_away(None), walk_away(Some(shift(Vec3::new(0.5, 0.03, -0.2)))));
        for bone in [Bone::Hips, Bone::Chest, Bone::RightHand] {
            assert!(
                most(lost.iter().zip(&dropped).skip(180).map(|(a, b)| a.at(bone).distance(b.at(bone)))) < 0.03,
                "{source} {bone}"
            );
        }
    }
}

#[test]
fn the_wave_takes_over_the_arm_and_gives_it_back() {
    let bodies = solve(&scene("input.wave = ['left_primary']"), 4.0, |time, frame| frame.hands[0].primary = time > 0.5);
    let height = |frame: usize| bodies[frame].at(Bone::RightHand).y;
    assert!(height(140) > height(0) + 0.5 && (height(360) - height(0)).abs() < 1e-3);
    assert!(bodies[140].at(Bone::LeftHand).distance(bodies[0].at(Bone::LeftHand)) < 1e-3);
}
