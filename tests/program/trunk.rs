//! Tests of how the wearer's body stands, turns and rests under the head. Frames are numbered at 90 a second, unless a
//! test gives another rate.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use inhabit::glam::{Quat, Vec3};
use inhabit::{Bone, Rigid, Simulation, TrackingFrame};

use crate::motion::*;

const LEFT_LEG: [Bone; 3] = [Bone::LeftUpperLeg, Bone::LeftLowerLeg, Bone::LeftFoot];

/// The furthest that the toes of either foot ever get from where they were in the first frame.
fn furthest_foot_move(bodies: &[SolvedBody]) -> f32 {
    max_of(bodies.iter().flat_map(|body| TOES.map(|toes| body.position(toes).distance(bodies[0].position(toes)))))
}

#[test]
fn the_avatar_stands_at_the_origin_until_there_is_a_head_and_then_snaps() {
    let place = Rigid::new(Vec3::new(3.0, 0.0, 2.0), Quat::from_rotation_y(FRAC_PI_2));
    let bodies = solve(&scene(""), 1.0, |time, frame| {
        move_person(frame, place);
        frame.head = frame.head.filter(|_| time > 0.5);
    });
    // The head is first tracked in frame 46.
    let before = &bodies[45];
    let after = &bodies[46];
    let facing = before.transform(Bone::Hips).rotation * Vec3::Z;
    assert!(before.position(Bone::Hips).with_y(0.0).length() < 0.05 && facing.z < -0.99);
    assert!(
        after.position(Bone::LeftEye).midpoint(after.position(Bone::RightEye)).distance(place * (Vec3::Y * EYE_HEIGHT))
            < 1e-3
    );
    assert!(FEET.iter().all(|&foot| after.position(foot).distance(place.position) < 0.3));
}

#[test]
fn nodding_and_looking_about_move_no_foot() {
    for source in BODY_SOURCES {
        for about_the_neck in [true, false] {
            let bodies = solve(&unscaled_scene(source, ""), 12.0, |time, frame| {
                let turn =
                    Quat::from_rotation_y(1.3 * (time * 1.3).sin()) * Quat::from_rotation_x(-0.8 * (time * 3.0).sin());
                if about_the_neck {
                    turn_head(frame, turn)
                } else {
                    frame.head = Some(Rigid::new(Vec3::Y * EYE_HEIGHT, turn))
                }
            });
            assert!(furthest_foot_move(&bodies) < 0.01, "{source} {about_the_neck}: {}", furthest_foot_move(&bodies));
        }
    }
}

#[test]
fn looking_straight_down_and_past_it_does_not_turn_the_body() {
    for source in BODY_SOURCES {
        for hands_are_tracked in [true, false] {
            // The head pitches down by 120°. A slight roll makes its yaw swing round as it passes straight down.
            let bodies = solve(&unscaled_scene(source, ""), 5.0, |time, frame| {
                turn_head(frame, Quat::from_rotation_z(0.03) * Quat::from_rotation_x(-2.1 * ease(0.5, 3.0, time)));
                for hand in &mut frame.hands {
                    hand.grip = hand.grip.filter(|_| hands_are_tracked);
                }
            });
            let hips_turn =
                |body: &SolvedBody| (body.transform(Bone::Hips).rotation * Vec3::X).angle_between(Vec3::NEG_X);
            let turn = max_of(bodies.iter().map(hips_turn));
            assert!(turn < 0.25, "{source}: {turn}");
        }
    }
}

#[test]
fn leaning_is_not_walking() {
    let hips = Vec3::new(0.0, 0.95, 0.09);
    let shoulders = Vec3::new(0.0, 1.38, 0.09);
    for source in BODY_SOURCES {
        // The person leans forwards, or to the left, and then straightens up.
        for rotation_vector in [Vec3::NEG_X * 0.7, Vec3::Z * 0.35] {
            let bodies = solve(&unscaled_scene(source, ""), 5.0, |time, frame| {
                let amount = ease(0.5, 1.5, time) - ease(3.5, 4.5, time);
                let lean = rotation_about(hips, Quat::from_scaled_axis(rotation_vector * amount));
                // The head turns with the trunk, while the hands hang from the shoulders.
                let head = frame.head.map(|head| lean * head);
                move_person(frame, translation(lean * shoulders - shoulders));
                frame.head = head;
            });
            assert!(furthest_foot_move(&bodies) < 0.02, "{source} {rotation_vector}: {}", furthest_foot_move(&bodies));
        }
    }
}

#[test]
fn turning_on_the_spot_takes_steps() {
    for source in BODY_SOURCES {
        let bodies = solve(&unscaled_scene(source, ""), 5.0, |time, frame| {
            move_person(frame, rotation_about(Vec3::Z * 0.09, Quat::from_rotation_y(PI * ease(0.5, 3.0, time))));
        });
        // Each foot must lift at some time, and must end up facing the other way.
        for foot in FEET {
            assert!(
                max_of(bodies.iter().map(|body| body.position(foot).y)) > bodies[0].position(foot).y + 0.02,
                "{source}"
            );
            assert!((bodies[bodies.len() - 1].transform(foot).rotation * Vec3::Z).z > 0.7, "{source}");
        }
    }
}

#[test]
fn in_a_fast_spin_no_foot_is_twisted_far_from_the_hips() {
    for source in BODY_SOURCES {
        let bodies = solve(&unscaled_scene(source, ""), 3.0, |time, frame| {
            move_person(frame, rotation_about(Vec3::Z * 0.09, Quat::from_rotation_y(2.0 * PI * ease(1.0, 2.0, time))));
        });
        let twist =
            |body: &SolvedBody, foot| body.facing(foot).with_y(0.0).angle_between(body.facing(Bone::Hips).with_y(0.0));
        let worst = max_of(bodies.iter().flat_map(|body| FEET.map(|foot| twist(body, foot))));
        assert!(worst.to_degrees() < 65.0, "{source}: {}", worst.to_degrees());
    }
}

/// The body some seconds after the head has moved to `head`, with the hands not tracked. Asserts that, once the body
/// has settled, no joint is under the floor.
fn after_moving_to(source: &str, head: Rigid) -> SolvedBody {
    /// The avatar has 54 joints, and has settled after 400 frames.
    const UNSETTLED_JOINTS: usize = 54 * 400;

    let mut bodies = solve(&unscaled_scene(source, ""), 7.0, |time, frame| {
        let progress = ease(1.0, 2.5, time);
        let position = (Vec3::Y * EYE_HEIGHT).lerp(head.position, progress);
        frame.head = Some(Rigid::new(position, Quat::IDENTITY.slerp(head.rotation, progress)));
        frame.hands = Default::default();
    });
    let joint_heights = bodies.iter().flat_map(|body| body.joints().map(|(_, joint)| joint.position.y));
    let lowest = min_of(joint_heights.skip(UNSETTLED_JOINTS));
    assert!(lowest > 0.0, "{source}: a joint is {lowest} into the floor, with the head at {head:?}");
    bodies.pop().unwrap()
}

#[test]
fn crouching_bends_the_knees_and_tiptoe_and_jumps_lift_the_feet() {
    for source in BODY_SOURCES {
        let crouched = after_moving_to(source, translation(Vec3::new(0.0, 1.05, -0.1)));
        assert!(crouched.bend_degrees(LEFT_LEG) > 80.0 && crouched.position(Bone::LeftToes).y < 0.05, "{source}");

        let standing = after_moving_to(source, translation(Vec3::Y * EYE_HEIGHT));
        let tiptoe = after_moving_to(source, translation(Vec3::Y * (EYE_HEIGHT + 0.09)));
        assert!(standing.bend_degrees(LEFT_LEG) < 20.0, "{source}: {}", standing.bend_degrees(LEFT_LEG));
        assert!(tiptoe.position(Bone::LeftFoot).y > standing.position(Bone::LeftFoot).y + 0.035, "{source}");
        assert!(tiptoe.position(Bone::LeftToes).y < standing.position(Bone::LeftToes).y + 0.02, "{source}");

        let jump = solve(&unscaled_scene(source, ""), 1.0, |time, frame| {
            move_person(frame, translation(Vec3::Y * 0.4 * ease(0.6, 1.0, time)))
        });
        assert!(jump[90].position(Bone::LeftToes).y > 0.2, "{source}");
    }
}

#[test]
fn kneeling_sitting_and_lying_look_like_that() {
    for source in BODY_SOURCES {
        let kneeling = after_moving_to(source, translation(Vec3::new(0.0, 1.2, -0.4)));
        let knee = kneeling.position(Bone::LeftLowerLeg);
        let foot = kneeling.position(Bone::LeftFoot);
        assert!(
            knee.y < 0.12 && foot.z > knee.z + 0.25 && kneeling.position(Bone::Hips).y > 0.4,
            "{source}: {knee} {foot}"
        );

        let sitting = after_moving_to(source, translation(Vec3::new(0.0, 0.78, 0.3)));
        let hips = sitting.position(Bone::Hips);
        let foot = sitting.position(Bone::LeftFoot);
        assert!(hips.y < 0.2 && foot.z < hips.z - 0.35 && foot.y < 0.15, "{source}: {hips} {foot}");

        // A head that looks up is lying on its back, with the feet towards -Z. One that looks down is the reverse.
        for (pitch, feet_towards) in [(FRAC_PI_2, -1.0), (-FRAC_PI_2, 1.0)] {
            let lying = after_moving_to(
                source,
                Rigid::new(Vec3::new(0.0, 0.15 + 0.04 * pitch, 0.0), Quat::from_rotation_x(pitch)),
            );
            assert!(max_of(lying.joints().map(|(_, joint)| joint.position.y)) < 0.4, "{source}");
            assert!(
                lying.position(Bone::LeftFoot).z * feet_towards > 1.2,
                "{source}: {}",
                lying.position(Bone::LeftFoot)
            );
            // The chest faces up or down as the head does.
            let chest_facing = lying.transform(Bone::Chest).rotation * Vec3::Z;
            assert!(chest_facing.y * pitch > 1.3, "{source}");
        }
    }
}

#[test]
fn sitting_at_a_desk_looks_like_sitting() {
    for source in BODY_SOURCES {
        let bodies = solve(&unscaled_scene(source, ""), 8.0, |time, frame| {
            // The person bows forwards on the way down, as people do, and puts their hands on the desk.
            let down = ease(1.0, 2.4, time);
            let bowing = ease(1.0, 1.8, time) - ease(1.8, 2.8, time);
            frame.head = Some(Rigid::new(
                Vec3::new(0.0, EYE_HEIGHT - 0.43 * down, 0.3 * down - 0.25 * bowing),
                Quat::from_rotation_x(-0.2 * down),
            ));
            for hand in &mut frame.hands {
                hand.grip = hand.grip.map(|grip| {
                    let on_desk = Vec3::new(grip.position.x, 0.78, -0.1);
                    Rigid::new(grip.position.lerp(on_desk, down), Quat::from_rotation_x(1.2 * down) * grip.rotation)
                });
            }
        });
        // The thigh must be about level, with the foot in front of the hip.
        let [hip, knee, foot] = LEFT_LEG.map(|bone| bodies[bodies.len() - 1].position(bone));
        assert!(
            (hip.y - knee.y).abs() < 0.16 && knee.y > 0.35 && foot.z < hip.z - 0.2,
            "{source}: {hip} {knee} {foot}"
        );
    }
}

#[test]
fn a_long_stand_gives_no_drift_sway_or_shuffle() {
    // The person stands for ten minutes, with 0.3 mm of tracking noise.
    let bodies = solve_at(24.0, &unscaled_scene("model", ""), 600.0, |time, frame| {
        move_person(
            frame,
            translation(Vec3::new((time * 97.0).sin(), (time * 61.0).sin(), (time * 43.0).sin()) * 0.0003),
        );
    });
    assert!(furthest_foot_move(&bodies) < 0.002);
    assert!(
        max_of(bodies[120..].iter().map(|body| body.position(Bone::Hips).distance(bodies[120].position(Bone::Hips))))
            < 0.01
    );
}

/// A script that stands for a second, and then walks in loops while turning, crouching and raising the right hand.
fn wander(time: f32, frame: &mut TrackingFrame) {
    let clock = (time - 1.0).max(0.0) * ease(1.0, 3.0, time);
    let raise = translation(Vec3::new(0.0, 0.5, -0.3) * (clock * 0.8).sin().powi(2));
    frame.hands[RIGHT].grip = frame.hands[RIGHT].grip.map(|grip| raise * grip);
    let crouch = -0.35 * (clock * 0.3).sin().powi(8);
    let position = Vec3::new((clock * 0.5).sin() * 1.5, crouch, (clock * 0.7).cos() - 1.0);
    move_person(frame, Rigid::new(position, Quat::from_rotation_y((clock * 0.4).sin() * 1.5)));
}

#[test]
fn frame_rate_and_distance_from_the_origin_change_nothing() {
    let far = Vec3::new(40.0, 0.0, -40.0);
    for source in BODY_SOURCES {
        let scene = unscaled_scene(source, "");
        let reference = solve(&scene, 16.0, wander);
        for (rate, origin) in [(72.0, Vec3::ZERO), (144.0, Vec3::ZERO), (90.0, far)] {
            let other = solve_at(rate, &scene, 16.0, |time, frame| {
                wander(time, frame);
                move_person(frame, translation(origin));
            });
            // All three rates have a frame each eighteenth of a second.
            let pairs = reference.iter().step_by(5).zip(other.iter().step_by(rate as usize / 18));
            let mut errors = Vec::new();
            for (expected, solved) in pairs {
                for bone in Bone::all().filter(|&bone| bone <= Bone::LeftHand && bone != Bone::Jaw) {
                    errors.push(expected.position(bone).distance(solved.position(bone) - origin));
                }
            }
            let mean = errors.iter().sum::<f32>() / errors.len() as f32;
            assert!(mean < 0.02, "{source} at {rate} Hz, {origin}: {mean}");
        }
    }
}

#[test]
fn any_frame_gives_a_finite_body() {
    const AWKWARD: [f32; 9] = [0.0, 1.0, -1.0, 1e-9, 0.3, 9000.0, f32::NAN, f32::INFINITY, 1.6];

    let mut simulation = Simulation::new(&scene(""));
    for index in 0..4000_usize {
        // A multiplicative hash of the frame's index picks an awkward number for each `salt`.
        let hash = index.wrapping_mul(2_654_435_761);
        let number = |salt: usize| AWKWARD[hash.rotate_right(salt as u32 * 3) % AWKWARD.len()];
        let pose = |salt: usize| {
            let rotation = Quat::from_scaled_axis(Vec3::new(number(salt), number(salt + 1), 0.0) * TAU / 4.0);
            Some(Rigid::new(Vec3::new(number(salt + 2), number(salt + 3), number(salt + 4)), rotation))
        };
        let mut frame = TrackingFrame::default();
        frame.time = index as f64 / 90.0 + f64::from(number(9));
        frame.head = pose(0);
        frame.recentre = index % 7 == 0;
        frame.hands[LEFT].grip = pose(3);
        frame.hands[RIGHT].grip = pose(0);
        frame.hands[LEFT].stick.y = number(8);
        simulation.step(&frame);
        for joint in Bone::all().filter_map(|bone| simulation.bone(bone)) {
            assert!(joint.position.is_finite() && (joint.rotation.length() - 1.0).abs() < 1e-3, "{index}: {frame:?}");
        }
    }
}

#[test]
fn a_wrong_floor_a_chair_and_calibrating_again_all_give_the_same_upright_body() {
    // The devices report heights that are `raised` too high. The person sways a little, and calibrates half-way
    // through.
    let stand = |settings: &str, raised: f32| {
        let mut bodies = solve(&scene(&format!("calibration = {{ height = 1.75{settings} }}")), 9.0, |time, frame| {
            move_person(frame, translation(Vec3::new(0.004 * (time * 5.0).sin(), raised, 0.0)));
            frame.calibrate = (time - 4.5).abs() < 0.005;
        });
        bodies.pop().unwrap()
    };
    let usual = stand("", 0.0);
    assert!(usual.bend_degrees(LEFT_LEG) < 20.0 && usual.position(Bone::LeftToes).y < 0.04);
    for (settings, raised) in [("", 0.15), ("", -0.15), (", seated = true", -0.45)] {
        let body = stand(settings, raised);
        assert!(
            max_of(body.joints().map(|(bone, joint)| joint.position.distance(usual.position(bone)))) < 0.01,
            "{raised}"
        );
    }
}
