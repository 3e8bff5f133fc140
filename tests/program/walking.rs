//! Tests of locomotion by stick and on foot. Frames are numbered at 90 a second.

use inhabit::glam::{Quat, Vec2, Vec3};
use inhabit::{Bone, Rigid};

use crate::motion::*;

#[test]
fn the_left_stick_walks_where_the_head_faces_and_the_right_one_snaps() {
    // Two snap turns to the right make a quarter turn. The wearer then jogs for three seconds, at up to 2 m/s.
    let bodies = solve(&scene(""), 4.0, |time, frame| {
        frame.hands[RIGHT].stick.x = pushed_if(time < 0.4 || (0.5..0.9).contains(&time));
        frame.hands[LEFT].stick.y = pushed_if(time >= 1.0);
    });
    let world_from_tracking = last(&bodies).world_from_tracking;
    assert!((world_from_tracking.rotation * Vec3::NEG_Z).abs_diff_eq(Vec3::X, 1e-4));
    assert!(world_from_tracking.position.abs_diff_eq(Vec3::X * 5.9, 0.05), "{}", world_from_tracking.position);

    // While a foot is on the ground during the jog, it must hardly move.
    let mut slip_speeds = Vec::new();
    for pair in bodies[150..].windows(2) {
        for toes in TOES {
            let is_down = |body: &SolvedBody| body.position(toes).y < bodies[0].position(toes).y + 0.002;
            if pair.iter().all(is_down) {
                slip_speeds.push(pair[0].position(toes).distance(pair[1].position(toes)) * 90.0);
            }
        }
    }
    let mean_speed = slip_speeds.iter().sum::<f32>() / slip_speeds.len() as f32;
    assert!(slip_speeds.len() > 40 && mean_speed < 0.12, "{slip_speeds:?}");
}

#[test]
fn steering_by_hand_and_smooth_turning_are_settings() {
    let scene = scene("locomotion = { relative_to = 'left_hand', turn = 'smooth', turn_degrees_per_second = 90 }");
    let pointing_left = Quat::from_rotation_y(1.57) * Quat::from_rotation_x(1.05);
    let walked = solve(&scene, 1.0, |_, frame| {
        frame.hands[LEFT].grip = Some(Rigid::new(Vec3::new(-0.4, 1.2, 0.0), pointing_left));
        frame.hands[LEFT].stick.y = 1.0;
    });
    assert!(last(&walked).world_from_tracking.position.abs_diff_eq(Vec3::NEG_X * 1.9, 0.1));
    let turned = solve(&scene, 1.0, |_, frame| frame.hands[RIGHT].stick.x = -1.0);
    assert!((last(&turned).world_from_tracking.rotation * Vec3::NEG_Z).abs_diff_eq(Vec3::NEG_X, 1e-3));
}

#[test]
fn a_teleport_lands_on_a_platform_and_never_in_a_wall() {
    // The wearer aims straight ahead with the right stick pushed forward, and jumps by letting go in frame 45.
    let teleport_towards = |object: String| {
        let bodies = solve(&scene(&object), 1.0, |time, frame| {
            frame.hands[RIGHT].grip = Some(Rigid::new(Vec3::new(0.2, 1.3, -0.3), Quat::from_rotation_x(1.05)));
            frame.hands[RIGHT].stick.y = pushed_if(time < 0.5);
        });
        assert_eq!(bodies[40].world_from_tracking, Rigid::IDENTITY);
        bodies
    };
    let at_platform = teleport_towards(block([4.0, 0.5, 4.0], [0.0, 0.25, -4.0]));
    let landing = last(&at_platform).world_from_tracking.position;
    let foot_just_after = at_platform[46].position(Bone::LeftFoot);
    assert!((landing.y - 0.5).abs() < 1e-3 && landing.z < -3.0 && foot_just_after.distance(landing) < 0.3);
    let at_wall = teleport_towards(block([4.0, 4.0, 0.2], [0.0, 2.0, -2.0]));
    assert_eq!(last(&at_wall).world_from_tracking.position, Vec3::ZERO);
}

#[test]
fn walls_stop_the_stick_but_never_real_movement() {
    let scene = scene(&block([4.0, 3.0, 0.2], [0.0, 1.5, -1.1]));
    let by_stick = solve(&scene, 3.0, |_, frame| frame.hands[LEFT].stick.y = 1.0);
    assert!((-0.95..-0.7).contains(&last(&by_stick).position(Bone::Hips).z));
    let on_foot =
        solve(&scene, 4.0, |time, frame| move_person(frame, translation(Vec3::NEG_Z * 2.0 * ease(0.5, 3.5, time))));
    assert!(on_foot.iter().all(|body| body.world_from_tracking.position.length() < 1e-3));
}

#[test]
fn leaning_over_furniture_never_pushes_or_lifts_the_view() {
    let hips = Vec3::new(0.0, 0.95, 0.09);
    for height in [0.25, 0.75] {
        let furniture = block([1.0, height, 0.8], [0.0, height / 2.0, -0.65]);
        let bodies = solve(&unscaled_scene("model", &furniture), 4.0, |time, frame| {
            move_person(frame, rotation_about(hips, Quat::from_rotation_x(-0.9 * ease(0.5, 2.0, time))));
            frame.hands = Default::default();
        });
        assert!(bodies.iter().all(|body| body.world_from_tracking.position.length() < 1e-3), "{height}");
    }
}

#[test]
fn walking_off_a_ledge_falls_to_the_floor() {
    let scene = scene(&format!("spawn.position = [0, 2, 0]\n{}", block([2.0, 2.0, 2.0], [0.0, 1.0, 0.0])));
    let bodies = solve(&scene, 3.0, |time, frame| frame.hands[LEFT].stick.y = pushed_if(time < 1.0));
    assert!((bodies[30].world_from_tracking.position.y - 2.0).abs() < 1e-3);
    assert!(
        last(&bodies).world_from_tracking.position.y.abs() < 1e-3 && last(&bodies).position(Bone::LeftToes).y < 0.05
    );
}

#[test]
fn side_steps_never_cross_the_feet() {
    for source in BODY_SOURCES {
        for speed in [0.3, 0.7, 1.3] {
            for by_stick in [false, true] {
                // The wearer goes to the right and then back to the left.
                let bodies = solve(&unscaled_scene(source, ""), 9.0, |time, frame| {
                    if by_stick {
                        frame.hands[LEFT].stick.x = speed / 1.3 * (time * 1.5).sin().signum();
                    } else {
                        move_person(
                            frame,
                            translation(Vec3::X * speed * 2.0 * (ease(0.5, 3.5, time) - ease(4.0, 7.0, time))),
                        );
                    }
                });
                let offsets = bodies.iter().map(|body| body.position(Bone::RightFoot) - body.position(Bone::LeftFoot));
                if by_stick && speed > 0.3 {
                    // At speed the legs turn into the travel, so the feet pass each other, but they must not collide.
                    let distance = min_of(offsets.map(Vec3::length));
                    assert!(distance > 0.07, "{source} at {speed}: {distance}");
                } else {
                    let gap = min_of(offsets.map(|offset| offset.x));
                    assert!(gap > 0.03, "{source} at {speed}, stick {by_stick}: {gap}");
                }
            }
        }
    }
}

#[test]
fn through_snaps_reversals_recentres_and_stalls_the_feet_stay_under_the_body() {
    for source in BODY_SOURCES {
        let bodies = solve(&unscaled_scene(source, ""), 12.0, |time, frame| {
            // The walk nearly reverses twice a second, and there is a snap turn every 0.7 s.
            frame.hands[LEFT].stick = Vec2::from_angle((time * 2.0).floor() * 2.9);
            frame.hands[RIGHT].stick.x = pushed_if(time % 0.7 < 0.1);
            // Every 2.3 s the program stalls for 1.5 s.
            frame.time += f64::from((time / 2.3).floor() * 1.5);
            // At 6 s the runtime recentres, which makes every device jump by 30 cm.
            frame.recentre = (time - 6.0).abs() < 0.005;
            let jump = if time > 5.995 { 0.3 } else { 0.0 };
            move_person(frame, translation(Vec3::X * jump));
        });
        for body in &bodies {
            for [hip, knee, foot] in [
                [Bone::LeftUpperLeg, Bone::LeftLowerLeg, Bone::LeftFoot],
                [Bone::RightUpperLeg, Bone::RightLowerLeg, Bone::RightFoot],
            ] {
                let away = (body.position(foot) - body.position(hip)).with_y(0.0).length();
                assert!(away < 0.7 && body.position(foot).y < 0.5, "{source} at {}: {away}", body.time);
                let hinge = (body.position(knee) - body.position(hip)).cross(body.position(foot) - body.position(knee));
                assert!(
                    hinge.dot(body.transform(Bone::Hips).rotation * Vec3::X) > -1e-4,
                    "{source} at {}: a knee bends backwards",
                    body.time
                );
            }
        }
    }
}

#[test]
fn a_level_from_a_file_is_walked_on_and_walked_into() {
    // The level is a triangle strip, 4 m wide, that runs from the floor up a slope, along a landing and up a wall. Its
    // profile is given as Y and Z. In glTF, mode 5 is a triangle strip and component type 5126 is a float.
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
    let bodies = solve(&scene, 4.5, |_, frame| frame.hands[LEFT].stick.y = 1.0);
    let end = last(&bodies).world_from_tracking.position;
    let toes = last(&bodies).position(Bone::LeftToes);
    assert!(
        (end.y - 0.5).abs() < 0.01 && (-5.0..-4.7).contains(&end.z) && (0.5..0.55).contains(&toes.y),
        "{end} {toes}"
    );
}
