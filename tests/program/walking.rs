//! Sticks, terrain and feet.

use std::fmt::Write;

use inhabit::glam::{Quat, Vec2, Vec3};
use inhabit::{Bone, Rigid, TrackingFrame};

use crate::motion::*;

fn block(size: [f32; 3], position: [f32; 3]) -> String {
    format!("[[objects]]\nshape = 'box'\nsize = {size:?}\nposition = {position:?}\n")
}

fn last(bodies: &[Body]) -> &Body {
    &bodies[bodies.len() - 1]
}

#[test]
fn the_left_stick_walks_where_the_head_faces_and_the_right_one_snaps() {
    let bodies = solve(&scene(""), 4.0, |time, frame| {
        frame.hands[1].stick.x = f32::from(time < 0.4 || (0.5..0.9).contains(&time));
        frame.hands[0].stick.y = f32::from(time >= 1.0);
    });
    let world = last(&bodies).world_from_tracking;
    assert!((world.rotation * Vec3::NEG_Z).abs_diff_eq(Vec3::X, 1e-4));
    assert!(world.position.abs_diff_eq(Vec3::X * 5.9, 0.05), "{}", world.position);
    // In every frame of a jog that has a foot down, that foot is still.
    let toes = [Bone::LeftToes, Bone::RightToes];
    let down = |toes: Bone, body: &Body| body.at(toes).y < bodies[0].at(toes).y + 0.002;
    let slips: Vec<f32> = bodies[150..]
        .windows(2)
        .flat_map(|pair| toes.map(|toes| (toes, pair)))
        .filter(|(toes, pair)| pair.iter().all(|body| down(*toes, body)))
        .map(|(toes, pair)| pair[0].at(toes).distance(pair[1].at(toes)) * 90.0)
        .collect();
    assert!(slips.len() > 40 && slips.iter().sum::<f32>() / (slips.len() as f32) < 0.12, "{slips:?}");
}

#[test]
fn steering_by_hand_and_smooth_turning_are_settings() {
    let scene = scene("locomotion = { relative_to = 'left_hand', turn = 'smooth', turn_degrees_per_second = 90 }");
    let pointing_left = Quat::from_rotation_y(1.57) * Quat::from_rotation_x(1.05);
    let walked = solve(&scene, 1.0, |_, frame| {
        (frame.hands[0].grip, frame.hands[0].stick.y) =
            (Some(Rigid::new(Vec3::new(-0.4, 1.2, 0.0), pointing_left)), 1.0);
    });
    assert!(last(&walked).world_from_tracking.position.abs_diff_eq(Vec3::NEG_X * 1.9, 0.1));
    let turned = solve(&scene, 1.0, |_, frame| frame.hands[1].stick.x = -1.0);
    assert!((last(&turned).world_from_tracking.rotation * Vec3::NEG_Z).abs_diff_eq(Vec3::NEG_X, 1e-3));
}

#[test]
fn a_teleport_lands_on_a_platform_and_never_in_a_wall() {
    let jump = |object: String| {
        let bodies = solve(&scene(&object), 1.0, |time, frame| {
            frame.hands[1].grip = Some(Rigid::new(Vec3::new(0.2, 1.3, -0.3), Quat::from_rotation_x(1.05)));
            frame.hands[1].stick.y = f32::from(time < 0.5);
        });
        assert_eq!(bodies[40].world_from_tracking, Rigid::IDENTITY);
        (last(&bodies).world_from_tracking.position, bodies[46].at(Bone::LeftFoot))
    };
    let (landing, foot) = jump(block([4.0, 0.5, 4.0], [0.0, 0.25, -4.0]));
    assert!((landing.y - 0.5).abs() < 1e-3 && landing.z < -3.0 && foot.distance(landing) < 0.3);
    assert_eq!(jump(block([4.0, 4.0, 0.2], [0.0, 2.0, -2.0])).0, Vec3::ZERO);
}

#[test]
fn walls_stop_the_stick_but_never_real_movement() {
    let scene = scene(&block([4.0, 3.0, 0.2], [0.0, 1.5, -1.1]));
    let by_stick = solve(&scene, 3.0, |_, frame| frame.hands[0].stick.y = 1.0);
    assert!((-0.95..-0.7).contains(&last(&by_stick).at(Bone::Hips).z));
    let on_foot = solve(&scene, 4.0, |time, frame| carry(frame, shift(Vec3::NEG_Z * 2.0 * ease(0.5, 3.5, time))));
    assert!(on_foot.iter().all(|body| body.world_from_tracking.position.length() < 1e-3));
}

#[test]
fn leaning_over_furniture_never_pushes_or_lifts_the_view() {
    for height in [0.25, 0.75] {
        let bodies =
            solve(&scene_with("model", &block([1.0, height, 0.8], [0.0, height / 2.0, -0.65])), 4.0, |time, frame| {
                carry(
                    frame,
                    turn_about(Vec3::new(0.0, 0.95, 0.09), Quat::from_rotation_x(-0.9 * ease(0.5, 2.0, time))),
                );
                frame.hands = Default::default();
            });
        assert!(bodies.iter().all(|body| body.world_from_tracking.position.length() < 1e-3), "{height}");
    }
}

#[test]
fn walking_off_a_ledge_falls_to_the_floor() {
    let scene = scene(&format!("spawn.position = [0, 2, 0]\n{}", block([2.0, 2.0, 2.0], [0.0, 1.0, 0.0])));
    let bodies = solve(&scene, 3.0, |time, frame| frame.hands[0].stick.y = f32::from(time < 1.0));
    assert!((bodies[30].world_from_tracking.position.y - 2.0).abs() < 1e-3);
    assert!(last(&bodies).world_from_tracking.position.y.abs() < 1e-3 && last(&bodies).at(Bone::LeftToes).y < 0.05);
}

#[test]
fn side_steps_never_cross_the_feet() {
    for (source, speed) in SOURCES.into_iter().flat_map(|source| [0.3, 0.7, 1.3].map(|speed| (source, speed))) {
        for by_stick in [false, true] {
            let bodies = solve(&scene_with(source, ""), 9.0, |time, frame| match by_stick {
                true => frame.hands[0].stick.x = speed / 1.3 * (time * 1.5).sin().signum(),
                false => carry(frame, shift(Vec3::X * speed * 2.0 * (ease(0.5, 3.5, time) - ease(4.0, 7.0, time)))),
            });
            let gap = least(bodies.iter().map(|body| body.at(Bone::RightFoot).x - body.at(Bone::LeftFoot).x));
            assert!(gap > 0.03, "{source} at {speed}, stick {by_stick}: {gap}");
        }
    }
}

#[test]
fn through_snaps_reversals_recentres_and_stalls_the_feet_stay_under_the_body() {
    for source in SOURCES {
        let bodies = solve(&scene_with(source, ""), 12.0, |time, frame| {
            frame.hands[0].stick = Vec2::from_angle((time * 2.0).floor() * 2.9);
            frame.hands[1].stick.x = f32::from(time % 0.7 < 0.1);
            frame.time += f64::from((time / 2.3).floor() * 1.5);
            frame.recentre = (time - 6.0).abs() < 0.005;
            carry(frame, shift(Vec3::X * 0.3 * f32::from(time > 5.995)));
        });
        for body in &bodies {
            for [hip, knee, foot] in [
                [Bone::LeftUpperLeg, Bone::LeftLowerLeg, Bone::LeftFoot],
                [Bone::RightUpperLeg, Bone::RightLowerLeg, Bone::RightFoot],
            ] {
                let away = (body.at(foot) - body.at(hip)).with_y(0.0).length();
                assert!(away < 0.7 && body.at(foot).y < 0.5, "{source} at {}: {away}", body.time);
                let hinge = (body.at(knee) - body.at(hip)).cross(body.at(foot) - body.at(knee));
                assert!(
                    hinge.dot(body.get(Bone::Hips).rotation * Vec3::X) > -1e-4,
                    "{source} at {}: a knee bends backwards",
                    body.time
                );
            }
        }
    }
}

/// Up a slope that starts at z = -1, and back down, by stick or on foot.
fn there_and_back(speed: f32, by_stick: bool) -> impl Fn(f32, &mut TrackingFrame) {
    move |time, frame| {
        let (leg, time) = (4.0 / speed, time - 0.5);
        let along = time.clamp(0.0, leg) - (time - leg - 1.0).clamp(0.0, leg);
        if by_stick {
            frame.hands[0].stick.y =
                speed / 2.0 * f32::from((0.0..leg).contains(&time) || (leg + 1.0..2.0 * leg + 1.0).contains(&time));
        }
        let place = if by_stick { Vec3::ZERO } else { Vec3::NEG_Z * along * speed };
        carry(frame, Rigid::new(place, Quat::from_rotation_y(std::f32::consts::PI * ease(leg, leg + 1.0, time))));
    }
}

fn check_terrain(text: &str, top: f32, ground: impl Fn(f32) -> f32) {
    let standing = solve(&scene_with("clips", ""), 0.0, |_, _| {}).remove(0);
    let (ankle, toes) = (standing.at(Bone::LeftFoot).y, standing.at(Bone::LeftToes).y);
    let sole = [
        (0, Vec3::new(0.0, -ankle, -0.04)),
        (0, Vec3::NEG_Y * ankle),
        (1, Vec3::NEG_Y * toes),
        (1, Vec3::new(0.0, -toes, 0.04)),
    ];
    for (source, speed, by_stick) in
        [("model", 0.7, false), ("clips", 0.7, false), ("model", 1.0, true), ("model", 2.0, true)]
    {
        let bodies = solve(&scene_with(source, text), 8.0 / speed + 3.0, there_and_back(speed, by_stick));
        let case = format!("{source} at {speed}, to {top}");
        for body in &bodies {
            for bones in [[Bone::LeftFoot, Bone::LeftToes], [Bone::RightFoot, Bone::RightToes]] {
                let depth = most(
                    sole.map(|(bone, point)| body.get(bones[bone]) * point).map(|point| ground(point.z) - point.y),
                );
                assert!(depth < 0.012, "{case}: {depth} deep at {} s", body.time);
            }
        }
        let view = |body: &Body| body.world_from_tracking.position.y;
        assert!((most(bodies.iter().map(view)) - top).abs() < 0.01 && view(last(&bodies)).abs() < 0.01, "{case}");
        assert!(most(bodies.windows(2).map(|pair| (view(&pair[1]) - view(&pair[0])).abs())) < 0.025, "{case}");
    }
}

#[test]
fn no_foot_enters_a_step_of_any_size() {
    for rise in [0.1, 0.14, 0.18, 0.22] {
        let mut text = String::new();
        for step in 0..6_u8 {
            let step = f32::from(step);
            write!(text, "{}", block([3.0, rise, 6.0], [0.0, rise * (step + 0.5), -4.0 - 0.29 * step])).unwrap();
        }
        check_terrain(&text, 6.0 * rise, |z| ((-1.0 - z) / 0.29).ceil().clamp(0.0, 6.0) * rise);
    }
}

#[test]
fn no_foot_enters_a_ramp_and_a_foot_on_one_tilts_with_it() {
    let (sine, cosine) = 20_f32.to_radians().sin_cos();
    let ramp = block([3.0, 1.0, 2.0], [0.0, sine - 0.5 * cosine, -1.0 - cosine - 0.5 * sine]);
    let text = format!(
        "{ramp}rotation_degrees = [20, 0, 0]\n{}",
        block([3.0, 2.0 * sine, 4.0], [0.0, sine, -3.0 - 2.0 * cosine])
    );
    check_terrain(&text, 2.0 * sine, |z| (-1.0 - z).clamp(0.0, 2.0 * cosine) * sine / cosine);

    let slope = |settings: &str| {
        let bodies = solve(&scene_with("clips", &format!("{settings}\n{text}")), 5.0, |time, frame| {
            carry(frame, shift(Vec3::NEG_Z * 2.0 * ease(0.0, 3.0, time)))
        });
        (last(&bodies).get(Bone::LeftFoot).rotation * Vec3::Y).z.asin().to_degrees()
    };
    assert!((slope("") - 20.0).abs() < 3.0, "{}", slope(""));
    assert!(slope("feet.left.rotation_weight = 0").abs() < 8.0);
}

#[test]
fn the_body_comes_down_for_the_lower_foot() {
    let bodies = solve(&scene_with("clips", &block([1.0, 0.2, 1.0], [0.48, 0.1, 0.0])), 2.0, |_, _| {});
    let [left, right] = [Bone::LeftToes, Bone::RightToes].map(|toes| last(&bodies).at(toes).y);
    assert!(left < 0.04 && (right - left - 0.2).abs() < 0.01, "{left} {right}");
}

#[test]
fn a_level_from_a_file_is_walked_on_and_walked_into() {
    // A strip from the floor up a slope, along a landing and up a wall.
    let profile = [[0.0, -1.0], [0.5, -3.0], [0.5, -5.0], [3.0, -5.0_f32]];
    let vertices: Vec<u8> =
        profile.iter().flat_map(|&[y, z]| [-2.0, y, z, 2.0, y, z]).flat_map(f32::to_le_bytes).collect();
    let level = serde_json::json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5 }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": vertices.len() }],
        "buffers": [{ "uri": "level.bin", "byteLength": vertices.len() }],
    });
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("level.bin"), vertices).unwrap();
    std::fs::write(folder.path().join("level.gltf"), level.to_string()).unwrap();
    let scene = scene(&format!("[[objects]]\npath = '{}'", folder.path().join("level.gltf").display()));
    let bodies = solve(&scene, 4.5, |_, frame| frame.hands[0].stick.y = 1.0);
    let (end, toes) = (last(&bodies).world_from_tracking.position, last(&bodies).at(Bone::LeftToes));
    assert!(
        (end.y - 0.5).abs() < 0.01 && (-5.0..-4.7).contains(&end.z) && (0.5..0.55).contains(&toes.y),
        "{end} {toes}"
    );
}
