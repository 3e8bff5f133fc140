//! Tests of the feet: on terrain, in the air, and after turns. Frames are numbered at 90 a second.

use std::f32::consts::PI;

use inhabit::glam::{Quat, Vec3};
use inhabit::{Bone, Rigid, TrackingFrame};

use crate::motion::*;

/// A script that waits for half a second, goes 4 m along -Z at `speed`, takes a second to turn round, and comes back.
fn there_and_back(speed: f32, by_stick: bool) -> impl Fn(f32, &mut TrackingFrame) {
    /// In metres a second.
    const FULL_STICK_SPEED: f32 = 2.0;

    move |time, frame| {
        let time = time - 0.5;
        let one_way = 4.0 / speed;
        let position = if by_stick {
            let is_going = (0.0..one_way).contains(&time);
            let is_returning = (one_way + 1.0..2.0 * one_way + 1.0).contains(&time);
            frame.hands[LEFT].stick.y = speed / FULL_STICK_SPEED * pushed_if(is_going || is_returning);
            Vec3::ZERO
        } else {
            let seconds_from_start = time.clamp(0.0, one_way) - (time - one_way - 1.0).clamp(0.0, one_way);
            Vec3::NEG_Z * seconds_from_start * speed
        };
        move_person(frame, Rigid::new(position, Quat::from_rotation_y(PI * ease(one_way, one_way + 1.0, time))));
    }
}

/// Walks up and down the terrain in the scene `text`, which starts to rise at z = -1 and levels off at the height
/// `top`. `ground` gives its height at each z. Asserts that no sole sinks into it, and that the view follows it
/// smoothly.
fn check_terrain(text: &str, top: f32, ground: impl Fn(f32) -> f32) {
    let standing = solve(&unscaled_scene("clips", ""), 0.0, stand_still).remove(0);
    let ankle_height = standing.position(Bone::LeftFoot).y;
    let toes_height = standing.position(Bone::LeftToes).y;
    // The points are at the heel, under the ankle, under the ball of the foot, and at the tip.
    let sole_points = |foot: Rigid, toes: Rigid| {
        [
            foot * Vec3::new(0.0, -ankle_height, -0.04),
            foot * (Vec3::NEG_Y * ankle_height),
            toes * (Vec3::NEG_Y * toes_height),
            toes * Vec3::new(0.0, -toes_height, 0.04),
        ]
    };
    for (source, speed, by_stick) in
        [("model", 0.7, false), ("clips", 0.7, false), ("model", 1.0, true), ("model", 2.0, true)]
    {
        let bodies = solve(&unscaled_scene(source, text), 8.0 / speed + 3.0, there_and_back(speed, by_stick));
        let case = format!("{source} at {speed}, to {top}");
        for body in &bodies {
            for (foot, toes) in FEET.into_iter().zip(TOES) {
                let depth = max_of(
                    sole_points(body.transform(foot), body.transform(toes)).map(|point| ground(point.z) - point.y),
                );
                assert!(depth < 0.012, "{case}: {depth} deep at {} s", body.time);
            }
        }
        let view_height = |body: &SolvedBody| body.world_from_tracking.position.y;
        assert!((max_of(bodies.iter().map(view_height)) - top).abs() < 0.01, "{case}");
        assert!(view_height(last(&bodies)).abs() < 0.01, "{case}");
        let view_jumps = bodies.windows(2).map(|pair| (view_height(&pair[1]) - view_height(&pair[0])).abs());
        assert!(max_of(view_jumps) < 0.025, "{case}");
    }
}

/// The depth of a stair's tread.
const TREAD: f32 = 0.29;

/// The text of six stairs, which climb from z = -1 towards -Z. Each is a slab that is set back from the one under it.
fn stairs(rise: f32) -> String {
    let slab = |step: f32| block([3.0, rise, 6.0], [0.0, rise * (step + 0.5), -4.0 - TREAD * step]);
    (0..6_u8).map(f32::from).map(slab).collect()
}

fn stairs_height(rise: f32, z: f32) -> f32 {
    ((-1.0 - z) / TREAD).ceil().clamp(0.0, 6.0) * rise
}

#[test]
fn no_foot_enters_a_step_of_any_size() {
    for rise in [0.1, 0.14, 0.18, 0.22] {
        check_terrain(&stairs(rise), 6.0 * rise, |z| stairs_height(rise, z));
    }
}

#[test]
fn no_foot_enters_a_ramp_and_a_foot_on_one_tilts_with_it() {
    // The ramp is the top of a tilted box. It is 2 m long, rises at 20° from z = -1, and leads to a landing.
    let (sine, cosine) = 20_f32.to_radians().sin_cos();
    let ramp = block([3.0, 1.0, 2.0], [0.0, sine - 0.5 * cosine, -1.0 - cosine - 0.5 * sine]);
    let landing = block([3.0, 2.0 * sine, 4.0], [0.0, sine, -3.0 - 2.0 * cosine]);
    let text = format!("{ramp}rotation_degrees = [20, 0, 0]\n{landing}");
    check_terrain(&text, 2.0 * sine, |z| (-1.0 - z).clamp(0.0, 2.0 * cosine) * sine / cosine);

    // The wearer walks half-way up the ramp and stands there.
    let foot_tilt_degrees = |settings: &str| {
        let bodies = solve(&unscaled_scene("clips", &format!("{settings}\n{text}")), 5.0, |time, frame| {
            move_person(frame, translation(Vec3::NEG_Z * 2.0 * ease(0.0, 3.0, time)))
        });
        let foot_up = last(&bodies).transform(Bone::LeftFoot).rotation * Vec3::Y;
        foot_up.z.asin().to_degrees()
    };
    assert!((foot_tilt_degrees("") - 20.0).abs() < 3.0, "{}", foot_tilt_degrees(""));
    assert!(foot_tilt_degrees("feet.left.rotation_weight = 0").abs() < 8.0);
}

#[test]
fn the_body_comes_down_for_the_lower_foot() {
    // The block is 20 cm high, and is under the right foot only.
    let bodies = solve(&unscaled_scene("clips", &block([1.0, 0.2, 1.0], [0.48, 0.1, 0.0])), 2.0, stand_still);
    let [left, right] = TOES.map(|toes| last(&bodies).position(toes).y);
    assert!(left < 0.04 && (right - left - 0.2).abs() < 0.01, "{left} {right}");
}

#[test]
fn feet_climb_stairs_smoothly_and_land_well_on_the_treads() {
    const RISE: f32 = 0.18;
    const SPEEDS: [f32; 5] = [0.7, 1.0, 1.3, 1.6, 2.0];

    let mut largest_rise = 0.0_f32;
    let mut stalled_frames = 0.0;
    let mut planted_frames = 0.0;
    let mut perched_frames = 0.0;
    for speed in SPEEDS {
        let bodies = solve(&unscaled_scene("model", &stairs(RISE)), 8.0 / speed + 3.0, there_and_back(speed, true));
        for (foot, toes) in FEET.into_iter().zip(TOES) {
            let standing_height = bodies[0].position(toes).y;
            for [before, after] in bodies.array_windows() {
                let movement = after.position(toes) - before.position(toes);
                largest_rise = largest_rise.max(movement.y);
                // A stalled foot has stopped at the face of a stair, and rises straight up it.
                stalled_frames += f32::from(movement.y > 0.015 && movement.z.abs() < 0.002);
                // A perched foot has air under both its ball and its arch.
                let ball = after.position(toes);
                let arch = ball.midpoint(after.position(foot));
                let gap = ball.y - standing_height - stairs_height(RISE, ball.z).max(stairs_height(RISE, arch.z));
                if movement.length() < 0.001 && (0.1..5.5 * RISE).contains(&ball.y) {
                    planted_frames += 1.0;
                    perched_frames += f32::from(gap > 0.1);
                }
            }
        }
    }
    assert_within("the largest rise of a foot in a frame", largest_rise, ..0.06);
    assert_within("the frames of a stall, for each stair", stalled_frames / (6.0 * SPEEDS.len() as f32), ..4.0);
    assert_within("the share of perched feet", perched_frames / planted_frames, ..0.15);
}

#[test]
fn a_foot_whose_side_is_over_a_kerb_stands_on_it() {
    let toes = solve(&unscaled_scene("clips", ""), 1.0, stand_still).pop().unwrap().position(Bone::RightToes);
    let kerb = block([1.0, 0.1, 1.0], [toes.x + 0.52, 0.05, 0.0]);
    let on_kerb = solve(&unscaled_scene("clips", &kerb), 2.0, stand_still).pop().unwrap().position(Bone::RightToes);
    assert_within("the rise of the foot", on_kerb.y - toes.y, 0.09..0.11);
}

#[test]
fn feet_point_no_further_down_in_a_jump_than_on_tiptoe() {
    for source in BODY_SOURCES {
        let bodies = solve(&unscaled_scene(source, ""), 1.5, |time, frame| {
            move_person(frame, translation(Vec3::Y * 0.4 * ease(0.6, 1.0, time)))
        });
        let pitch = |body: &SolvedBody| body.facing(Bone::LeftFoot).angle_between(bodies[0].facing(Bone::LeftFoot));
        assert_within("the foot's pitch", max_of(bodies.iter().map(pitch)).to_degrees(), 30.0..70.0);
    }
}

#[test]
fn the_feet_finish_a_slow_turn() {
    for source in BODY_SOURCES {
        let bodies = solve(&unscaled_scene(source, ""), 9.0, |time, frame| {
            move_person(frame, rotation_about(Vec3::Z * 0.09, Quat::from_rotation_y(2.0 * ease(0.5, 6.0, time))));
        });
        let twist = |body: &SolvedBody| {
            let forward = body.facing(Bone::Hips).with_y(0.0);
            max_of(FEET.map(|foot| body.facing(foot).with_y(0.0).angle_between(forward).to_degrees()))
        };
        assert_within("the feet's twist", twist(last(&bodies)), ..25.0);
    }
}

#[test]
fn a_knee_stays_out_of_the_floor_in_a_sudden_drop() {
    for source in BODY_SOURCES {
        let bodies = solve(&unscaled_scene(source, ""), 3.0, |time, frame| {
            move_person(frame, translation(Vec3::new(0.0, -0.6, -0.4) * ease(1.0, 1.3, time)));
        });
        let lowest = min_of(bodies.iter().map(|body| body.position(Bone::LeftLowerLeg).y));
        assert_within("the height of the knee", lowest, 0.0..);
    }
}
