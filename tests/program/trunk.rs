//! How the body stands, turns and rests under the head.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use inhabit::glam::{Quat, Vec3};
use inhabit::{Bone, Rigid, Simulation, TrackingFrame};

use crate::motion::*;

const LEFT_LEG: [Bone; 3] = [Bone::LeftUpperLeg, Bone::LeftLowerLeg, Bone::LeftFoot];

fn furthest_foot_move(bodies: &[Body]) -> f32 {
    let toes = [Bone::LeftToes, Bone::RightToes];
    most(bodies.iter().flat_map(|body| toes.map(|toes| body.at(toes).distance(bodies[0].at(toes)))))
}

#[test]
fn the_avatar_stands_at_the_origin_until_there_is_a_head_and_then_snaps() {
    let place = Rigid::new(Vec3::new(3.0, 0.0, 2.0), Quat::from_rotation_y(FRAC_PI_2));
    let bodies = solve(&scene(""), 1.0, |time, frame| {
        carry(frame, place);
        frame.head = frame.head.filter(|_| time > 0.5);
    });
    let (before, after) = (&bodies[45], &bodies[46]);
    assert!(before.at(Bone::Hips).with_y(0.0).length() < 0.05 && (before.get(Bone::Hips).rotation * Vec3::Z).z < -0.99);
    assert!(after.at(Bone::LeftEye).midpoint(after.at(Bone::RightEye)).distance(place * (Vec3::Y * EYES)) < 1e-3);
    assert!(FEET.iter().all(|&foot| after.at(foot).distance(place.position) < 0.3));
}

#[test]
fn nodding_and_looking_about_move_no_foot() {
    for source in SOURCES {
        for about_the_neck in [true, false] {
            let bodies = solve(&scene_with(source, ""), 12.0, |time, frame| {
                let turn =
                    Quat::from_rotation_y(1.3 * (time * 1.3).sin()) * Quat::from_rotation_x(-0.8 * (time * 3.0).sin());
                if about_the_neck { look(frame, turn) } else { frame.head = Some(Rigid::new(Vec3::Y * EYES, turn)) }
            });
            assert!(furthest_foot_move(&bodies) < 0.01, "{source} {about_the_neck}: {}", furthest_foot_move(&bodies));
        }
    }
}

#[test]
fn looking_straight_down_and_past_it_does_not_turn_the_body() {
    for (source, hands) in SOURCES.into_iter().flat_map(|source| [(source, true), (source, false)]) {
        let bodies = solve(&scene_with(source, ""), 5.0, |time, frame| {
            look(frame, Quat::from_rotation_z(0.03) * Quat::from_rotation_x(-2.1 * ease(0.5, 3.0, time)));
            frame.hands.iter_mut().for_each(|hand| hand.grip = hand.grip.filter(|_| hands));
        });
        let turn = most(bodies.iter().map(|body| (body.get(Bone::Hips).rotation * Vec3::X).angle_between(Vec3::NEG_X)));
        assert!(turn < 0.25, "{source}: {turn}");
    }
}

#[test]
fn leaning_is_not_walking() {
    for (source, axis) in SOURCES.into_iter().flat_map(|source| [(source, Vec3::NEG_X * 0.7), (source, Vec3::Z * 0.35)])
    {
        let bodies = solve(&scene_with(source, ""), 5.0, |time, frame| {
            let lean = turn_about(
                Vec3::new(0.0, 0.95, 0.09),
                Quat::from_scaled_axis(axis * (ease(0.5, 1.5, time) - ease(3.5, 4.5, time))),
            );
            let shoulders = Vec3::new(0.0, 1.38, 0.09);
            let head = frame.head.map(|head| lean * head);
            carry(frame, shift(lean * shoulders - shoulders));
            frame.head = head;
        });
        assert!(furthest_foot_move(&bodies) < 0.02, "{source} {axis}: {}", furthest_foot_move(&bodies));
    }
}

#[test]
fn turning_on_the_spot_takes_steps() {
    for source in SOURCES {
        let bodies = solve(&scene_with(source, ""), 5.0, |time, frame| {
            carry(frame, turn_about(Vec3::Z * 0.09, Quat::from_rotation_y(PI * ease(0.5, 3.0, time))));
        });
        for foot in FEET {
            assert!(most(bodies.iter().map(|body| body.at(foot).y)) > bodies[0].at(foot).y + 0.02, "{source}");
            assert!((bodies[bodies.len() - 1].get(foot).rotation * Vec3::Z).z > 0.7, "{source}");
        }
    }
}

/// The body some seconds after the head has moved to `head`, with the hands lost.
fn after_moving_to(source: &str, head: Rigid) -> Body {
    let mut bodies = solve(&scene_with(source, ""), 7.0, |time, frame| {
        let along = ease(1.0, 2.5, time);
        frame.head =
            Some(Rigid::new((Vec3::Y * EYES).lerp(head.position, along), Quat::IDENTITY.slerp(head.rotation, along)));
        frame.hands = Default::default();
    });
    let lowest = least(bodies.iter().flat_map(|body| body.joints().map(|joint| joint.1.position.y)).skip(54 * 400));
    assert!(lowest > 0.0, "{source}: a joint is {lowest} into the floor");
    bodies.pop().unwrap()
}

#[test]
fn crouching_bends_the_knees_and_tiptoe_and_jumps_lift_the_feet() {
    for source in SOURCES {
        let crouched = after_moving_to(source, shift(Vec3::new(0.0, 1.05, -0.1)));
        assert!(crouched.bend(LEFT_LEG) > 80.0 && crouched.at(Bone::LeftToes).y < 0.05, "{source}");
        let (standing, tiptoe) =
            (after_moving_to(source, shift(Vec3::Y * EYES)), after_moving_to(source, shift(Vec3::Y * (EYES + 0.09))));
        assert!(standing.bend(LEFT_LEG) < 20.0, "{source}: {}", standing.bend(LEFT_LEG));
        assert!(tiptoe.at(Bone::LeftFoot).y > standing.at(Bone::LeftFoot).y + 0.035, "{source}");
        assert!(tiptoe.at(Bone::LeftToes).y < standing.at(Bone::LeftToes).y + 0.02, "{source}");
        let jump = solve(&scene_with(source, ""), 1.0, |time, frame| {
            carry(frame, shift(Vec3::Y * 0.4 * ease(0.6, 1.0, time)))
        });
        assert!(jump[90].at(Bone::LeftToes).y > 0.2, "{source}");
    }
}

#[test]
fn kneeling_sitting_and_lying_look_like_that() {
    for source in SOURCES {
        let kneeling = after_moving_to(source, shift(Vec3::new(0.0, 1.2, -0.4)));
        let (knee, foot) = (kneeling.at(Bone::LeftLowerLeg), kneeling.at(Bone::LeftFoot));
        assert!(knee.y < 0.12 && foot.z > knee.z + 0.25 && kneeling.at(Bone::Hips).y > 0.4, "{source}: {knee} {foot}");

        let sitting = after_moving_to(source, shift(Vec3::new(0.0, 0.78, 0.3)));
        let (hips, foot) = (sitting.at(Bone::Hips), sitting.at(Bone::LeftFoot));
        assert!(hips.y < 0.2 && foot.z < hips.z - 0.35 && foot.y < 0.15, "{source}: {hips} {foot}");

        for (pitch, feet_towards) in [(FRAC_PI_2, -1.0), (-FRAC_PI_2, 1.0)] {
            let lying = after_moving_to(
                source,
                Rigid::new(Vec3::new(0.0, 0.15 + 0.04 * pitch, 0.0), Quat::from_rotation_x(pitch)),
            );
            assert!(most(lying.joints().map(|joint| joint.1.position.y)) < 0.4, "{source}");
            assert!(lying.at(Bone::LeftFoot).z * feet_towards > 1.2, "{source}: {}", lying.at(Bone::LeftFoot));
            assert!((lying.get(Bone::Chest).rotation * Vec3::Z).y * pitch > 1.3, "{source}");
        }
    }
}

#[test]
fn sitting_at_a_desk_looks_like_sitting() {
    for source in SOURCES {
        let bodies = solve(&scene_with(source, ""), 8.0, |time, frame| {
            let (down, bowing) = (ease(1.0, 2.4, time), ease(1.0, 1.8, time) - ease(1.8, 2.8, time));
            frame.head = Some(Rigid::new(
                Vec3::new(0.0, EYES - 0.43 * down, 0.3 * down - 0.25 * bowing),
                Quat::from_rotation_x(-0.2 * down),
            ));
            for hand in &mut frame.hands {
                hand.grip = hand.grip.map(|grip| {
                    let on_desk = Vec3::new(grip.position.x, 0.78, -0.1);
                    Rigid::new(grip.position.lerp(on_desk, down), Quat::from_rotation_x(1.2 * down) * grip.rotation)
                });
            }
        });
        let [hip, knee, foot] = LEFT_LEG.map(|bone| bodies[bodies.len() - 1].at(bone));
        assert!(
            (hip.y - knee.y).abs() < 0.16 && knee.y > 0.35 && foot.z < hip.z - 0.2,
            "{source}: {hip} {knee} {foot}"
        );
    }
}

#[test]
fn a_long_stand_gives_no_drift_sway_or_shuffle() {
    let bodies = solve_at(24.0, &scene_with("model", ""), 600.0, |time, frame| {
        carry(frame, shift(Vec3::new((time * 97.0).sin(), (time * 61.0).sin(), (time * 43.0).sin()) * 0.0003));
    });
    assert!(furthest_foot_move(&bodies) < 0.002);
    assert!(most(bodies[120..].iter().map(|body| body.at(Bone::Hips).distance(bodies[120].at(Bone::Hips)))) < 0.01);
}

/// Walks a figure of eight, turning, crouching and waving.
fn wander(time: f32, frame: &mut TrackingFrame) {
    let gone = (time - 1.0).max(0.0) * ease(1.0, 3.0, time);
    frame.hands[1].grip =
        frame.hands[1].grip.map(|grip| shift(Vec3::new(0.0, 0.5, -0.3) * (gone * 0.8).sin().powi(2)) * grip);
    let place = Vec3::new((gone * 0.5).sin() * 1.5, -0.35 * (gone * 0.3).sin().powi(8), (gone * 0.7).cos() - 1.0);
    carry(frame, Rigid::new(place, Quat::from_rotation_y((gone * 0.4).sin() * 1.5)));
}

#[test]
fn frame_rate_and_distance_from_the_origin_change_nothing() {
    let far = Vec3::new(40.0, 0.0, -40.0);
    for source in SOURCES {
        let scene = scene_with(source, "");
        let reference = solve(&scene, 16.0, wander);
        for (rate, origin) in [(72.0, Vec3::ZERO), (144.0, Vec3::ZERO), (90.0, far)] {
            let other = solve_at(rate, &scene, 16.0, |time, frame| {
                wander(time, frame);
                carry(frame, shift(origin));
            });
            // All three rates have a frame each eighteenth of a second.
            let pairs = reference.iter().step_by(5).zip(other.iter().step_by(rate as usize / 18));
            let joints = Bone::all().filter(|&bone| bone <= Bone::LeftHand && bone != Bone::Jaw);
            let errors: Vec<f32> = pairs
                .flat_map(|(a, b)| joints.clone().map(move |bone| a.at(bone).distance(b.at(bone) - origin)))
                .collect();
            let mean = errors.iter().sum::<f32>() / errors.len() as f32;
            assert!(mean < 0.02, "{source} at {rate} Hz, {origin}: {mean}");
        }
    }
}

#[test]
fn any_frame_gives_a_finite_body() {
    let mut simulation = Simulation::new(&scene(""));
    let odd = [0.0, 1.0, -1.0, 1e-9, 0.3, 9000.0, f32::NAN, f32::INFINITY, 1.6];
    for index in 0..4000_usize {
        let number = |salt: usize| odd[index.wrapping_mul(2_654_435_761).rotate_right(salt as u32 * 3) % odd.len()];
        let pose = |salt: usize| {
            let rotation = Quat::from_scaled_axis(Vec3::new(number(salt), number(salt + 1), 0.0) * TAU / 4.0);
            Some(Rigid::new(Vec3::new(number(salt + 2), number(salt + 3), number(salt + 4)), rotation))
        };
        let mut frame = TrackingFrame::default();
        (frame.time, frame.head, frame.recentre) =
            (index as f64 / 90.0 + f64::from(number(9)), pose(0), index % 7 == 0);
        (frame.hands[0].grip, frame.hands[1].grip, frame.hands[0].stick.y) = (pose(3), pose(0), number(8));
        simulation.step(&frame);
        for place in Bone::all().filter_map(|bone| simulation.bone(bone)) {
            assert!(place.position.is_finite() && (place.rotation.length() - 1.0).abs() < 1e-3, "{index}: {frame:?}");
        }
    }
}

#[test]
fn a_wrong_floor_a_chair_and_calibrating_again_all_give_the_same_upright_body() {
    let stand = |settings: &str, raised: f32| {
        let mut bodies = solve(&scene(&format!("calibration = {{ height = 1.75{settings} }}")), 9.0, |time, frame| {
            carry(frame, shift(Vec3::new(0.004 * (time * 5.0).sin(), raised, 0.0)));
            frame.calibrate = (time - 4.5).abs() < 0.005;
        });
        bodies.pop().unwrap()
    };
    let usual = stand("", 0.0);
    assert!(usual.bend(LEFT_LEG) < 20.0 && usual.at(Bone::LeftToes).y < 0.04);
    for (settings, raised) in [("", 0.15), ("", -0.15), (", seated = true", -0.45)] {
        let body = stand(settings, raised);
        assert!(most(body.joints().map(|(bone, place)| place.position.distance(usual.at(bone)))) < 0.01, "{raised}");
    }
}
