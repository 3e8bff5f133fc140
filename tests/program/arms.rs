//! Tests of the wearer's arms: elbows, wrists, and controllers that lose tracking or are put down.

use std::f32::consts::{PI, TAU};

use inhabit::glam::{Quat, Vec3};
use inhabit::{Bone, Rigid};

use crate::motion::*;

const RIGHT_SHOULDER: Vec3 = Vec3::new(0.17, 1.4, 0.09);
/// The setting that puts the wrist at the controller's grip, so that a script places the wrist directly.
const NO_WRIST_OFFSET: &str = "tracking.wrist_offset = [0, 0, 0]";

/// Takes two seconds to move the right wrist from the person's side to `path(0.0)`, and then follows `path` for
/// `seconds` more.
fn reach(source: &str, seconds: f32, path: impl Fn(f32) -> Rigid) -> Vec<SolvedBody> {
    solve(&unscaled_scene(source, NO_WRIST_OFFSET), seconds + 2.0, |time, frame| {
        let from = frame.hands[RIGHT].grip.unwrap();
        let to = path((time - 2.0).max(0.0));
        let progress = ease(0.0, 2.0, time);
        // On its way the wrist curves round the torso: behind it for a target behind it, and otherwise in front.
        let detour = Vec3::new(0.05, 0.0, 0.15 * (to.position.z - 0.1).signum()) * (PI * progress).sin();
        let position = from.position.lerp(to.position, progress) + detour;
        frame.hands[RIGHT].grip = Some(Rigid::new(position, from.rotation.slerp(to.rotation, progress)));
    })
}

#[test]
fn an_arm_swept_through_every_direction_never_flips_its_elbow() {
    for source in BODY_SOURCES {
        for distance in [0.3, 0.48] {
            // The wrist spirals round the shoulder once every four seconds, from straight down to straight up.
            let bodies = reach(source, 40.0, |time| {
                let raised = Quat::from_rotation_x(time * PI / 40.0);
                let direction = Quat::from_rotation_y(time * TAU / 4.0) * raised;
                Rigid::new(RIGHT_SHOULDER + direction * Vec3::NEG_Y * distance, raised)
            });
            let elbow = |body: &SolvedBody| body.position(Bone::RightLowerArm);
            let longest_jump = max_of(bodies.windows(2).map(|pair| elbow(&pair[0]).distance(elbow(&pair[1]))));
            assert!(longest_jump < 0.035, "{source} at {distance}: {longest_jump}");
        }
    }
}

#[test]
fn a_clavicle_lengthens_towards_a_far_wrist_by_5_per_cent_at_most_and_only_if_arms_may_stretch() {
    let clavicle_length = |settings: &str, wrist_distance: f32| {
        let scene = unscaled_scene("model", &format!("{NO_WRIST_OFFSET}\n{settings}"));
        let bodies = solve(&scene, 2.0, |_, frame| {
            for (hand, x) in [(LEFT, -wrist_distance), (RIGHT, wrist_distance)] {
                frame.hands[hand].grip = Some(translation(RIGHT_SHOULDER.with_x(x)));
            }
        });
        let body = bodies.last().unwrap();
        body.position(Bone::RightShoulder).distance(body.position(Bone::RightUpperArm))
    };
    let [near, far] = [0.6, 0.8].map(|distance| clavicle_length("avatar.rig.arm_stretch = 0", distance));
    assert!((far - near).abs() < 1e-5, "{near} {far}");
    let growth = clavicle_length("", 0.8) / far;
    assert!((1.03..1.0501).contains(&growth), "{growth}");
}

#[test]
fn the_shoulder_rises_with_a_raised_hand() {
    for source in BODY_SOURCES {
        let bodies = reach(source, 0.5, |_| Rigid::new(Vec3::new(0.25, 1.82, 0.0), Quat::from_rotation_x(2.0)));
        let in_chest = |body: &SolvedBody| body.transform(Bone::Chest).inverse() * body.position(Bone::RightUpperArm);
        assert_within("the rise", in_chest(last(&bodies)).y - in_chest(&bodies[0]).y, 0.02..);
    }
}

/// The distance of the right elbow from the line segment between the hips and the neck.
fn elbow_to_spine(body: &SolvedBody) -> f32 {
    let [hips, neck, elbow] = [Bone::Hips, Bone::Neck, Bone::RightLowerArm].map(|bone| body.position(bone));
    let along_spine = ((elbow - hips).dot(neck - hips) / hips.distance_squared(neck)).clamp(0.0, 1.0);
    elbow.distance(hips.lerp(neck, along_spine))
}

#[test]
fn crossed_behind_the_back_or_at_the_face_the_elbow_stays_outside_the_torso() {
    let wrist_positions = [
        [-0.2, 1.35, -0.05], // At the other shoulder.
        [-0.22, 1.1, -0.06], // Across the belly.
        [-0.08, 1.0, 0.26],  // In the small of the back.
        [0.0, 1.25, 0.27],   // Between the shoulder blades.
        [0.0, 1.5, -0.12],   // At the mouth.
        [0.0, 1.5, 0.25],    // Behind the neck.
        [0.0, 1.2, -0.08],   // At the chest.
    ];
    let wrist_rotations =
        [Quat::IDENTITY, Quat::from_rotation_x(2.0), Quat::from_rotation_z(-1.5), Quat::from_rotation_z(1.5)];
    for source in BODY_SOURCES {
        for position in wrist_positions.map(Vec3::from) {
            for rotation in wrist_rotations {
                let body = reach(source, 0.5, |_| Rigid::new(position, rotation)).pop().unwrap();
                let clearance = elbow_to_spine(&body);
                assert!(clearance > 0.14, "{source} {position} {rotation}: {clearance}");
                assert!(body.position(Bone::RightHand).distance(position) < 1e-3, "{source} {position}");
            }
        }
    }
}

#[test]
fn no_wrist_pose_flips_a_joint() {
    for source in BODY_SOURCES {
        for axis in Vec3::AXES {
            // The wrist stays in front of the body, and makes two whole turns about `axis`.
            let bodies = reach(source, 8.0, |time| {
                let rotation = Quat::from_rotation_x(1.2) * Quat::from_axis_angle(axis, time * TAU / 4.0);
                Rigid::new(Vec3::new(0.2, 1.15, -0.3), rotation)
            });
            for pair in bodies.windows(2) {
                for (bone, before) in pair[0].joints() {
                    let degrees = before.rotation.angle_between(pair[1].transform(bone).rotation).to_degrees();
                    assert!(degrees < 10.0, "{source} about {axis}: {bone} turns {degrees}° at {} s", pair[1].time);
                }
            }
        }
    }
}

#[test]
fn a_lost_controller_eases_to_the_side_and_back() {
    let held_out = Vec3::new(0.2, 1.4, -0.35);
    for source in BODY_SOURCES {
        let bodies = solve(&unscaled_scene(source, NO_WRIST_OFFSET), 6.0, |time, frame| {
            let is_tracked = !(1.0..4.0).contains(&time);
            frame.hands[RIGHT].grip = is_tracked.then_some(Rigid::new(held_out, Quat::from_rotation_x(1.3)));
        });
        let hand = |frame: usize| bodies[frame].position(Bone::RightHand);
        for frame in 1..bodies.len() {
            let jump = hand(frame).distance(hand(frame - 1));
            assert!(jump < 0.06, "{source}: {jump} in frame {frame}");
        }
        // Tracking comes back in frame 360.
        let while_lost = hand(350);
        assert!(while_lost.y < 1.0 && (0.12..0.35).contains(&while_lost.x), "{source}: {while_lost}");
        assert!(hand(460).distance(held_out) < 1e-3, "{source}");
    }
}

#[test]
fn a_controller_left_on_the_floor_does_not_drag_the_body() {
    for source in BODY_SOURCES {
        // After half a second the right controller reports `right_grip`. From frame 180 the person walks away.
        let walk_away = |right_grip: Option<Rigid>| {
            solve(&unscaled_scene(source, ""), 7.0, |time, frame| {
                move_person(frame, translation(Vec3::NEG_Z * 2.0 * ease(2.0, 5.0, time)));
                if time >= 0.5 {
                    frame.hands[RIGHT].grip = right_grip;
                }
            })
        };
        let untracked = walk_away(None);
        let on_floor = walk_away(Some(translation(Vec3::new(0.5, 0.03, -0.2))));
        for bone in [Bone::Hips, Bone::Chest, Bone::RightHand] {
            let gaps =
                untracked.iter().zip(&on_floor).skip(180).map(|(a, b)| a.position(bone).distance(b.position(bone)));
            assert!(max_of(gaps) < 0.03, "{source} {bone}");
        }
    }
}

#[test]
fn the_wave_takes_over_the_arm_and_gives_it_back() {
    let scene = scene("input.wave = ['left_primary']");
    let bodies = solve(&scene, 4.0, |time, frame| frame.hands[LEFT].primary = time > 0.5);
    let [before, waving, after] = [0, 140, 360].map(|frame| &bodies[frame]);
    let height = |body: &SolvedBody| body.position(Bone::RightHand).y;
    assert!(height(waving) > height(before) + 0.5 && (height(after) - height(before)).abs() < 1e-3);
    assert!(waving.position(Bone::LeftHand).distance(before.position(Bone::LeftHand)) < 1e-3);
}
