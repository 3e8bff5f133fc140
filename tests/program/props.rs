//! Tests of pushing, holding and throwing props. Props are observed at 90 frames a second, and characters at 60.

use std::f32::consts::PI;

use inhabit::glam::{Quat, Vec3};
use inhabit::{Bone, Rigid, Scene, Simulation, TrackingFrame};

use crate::motion::*;
use crate::ragdolls::solve_character;

/// The start of a scene with a ball on a post, within reach of the right hand. The list is left open, so that a test
/// can add objects before its `]`.
const BALL: &str = "
objects = [
    { shape = 'box', size = [0.08, 1, 0.08], position = [0.2, 0.5, -0.35] },
    { name = 'it', shape = 'sphere', size = [0.14, 0.14, 0.14], position = [0.2, 1.07, -0.35], dynamic = true },
";
/// Where the right controller must be to grab the ball.
const AT_BALL: Vec3 = Vec3::new(0.3, 1.07, -0.33);

/// The transform of the object called `name` in each frame.
fn trajectory(scene: &Scene, name: &str, seconds: f32, script: impl Fn(f32, &mut TrackingFrame)) -> Vec<Rigid> {
    observe(90.0, scene, seconds, script, |_, simulation| simulation.object(name).unwrap())
}

fn place_right_hand(frame: &mut TrackingFrame, position: Vec3, squeezing: bool) {
    frame.hands[RIGHT].grip = Some(Rigid::new(position, Quat::from_rotation_x(1.0)));
    frame.hands[RIGHT].squeeze = pushed_if(squeezing);
}

/// A script that grabs the ball, draws it back, and throws it forward at about 7 m/s. The hand lets go at 1.6 s.
fn throw(time: f32, frame: &mut TrackingFrame) {
    let swing = Vec3::new(0.0, 0.3, 0.6) * ease(0.6, 1.4, time) + Vec3::new(0.0, 0.15, -0.9) * ease(1.5, 1.7, time);
    place_right_hand(frame, AT_BALL + swing, (0.3..1.6).contains(&time));
}

#[test]
fn a_throw_has_the_speed_of_the_hand_and_knocks_a_character_down_the_same_each_time() {
    let ball = trajectory(&scene(&format!("{BALL}]")), "it", 2.0, throw);
    let drawn_back = ball[130].position;
    assert!(drawn_back.distance(ball[0].position + Vec3::new(0.0, 0.3, 0.6)) < 0.02, "{drawn_back}");
    // Five frames are an eighteenth of a second.
    let velocity = (ball[155].position - ball[150].position) * 18.0;
    assert!((-7.2..-5.5).contains(&velocity.z) && velocity.x.abs() < 0.5, "{velocity}");

    let text = format!("{BALL}]\n[[characters]]\nname = 'a'\nposition = [0.2, 0, -2]");
    let head_trajectory =
        || solve_character(&text, 4.0, throw).iter().map(|body| body.transform(Bone::Head)).collect::<Vec<_>>();
    let first = head_trajectory();
    let second = head_trajectory();
    assert!(first[80].position.y > 1.4 && min_of(first.iter().map(|head| head.position.y)) < 0.4);
    assert_eq!(first, second);
}

#[test]
fn a_prop_that_is_let_go_inside_the_hand_only_falls() {
    // The hand lifts the ball off its post, and lets go in frame 180.
    let ball = trajectory(&scene(&format!("{BALL}]")), "it", 3.0, |time, frame| {
        place_right_hand(frame, AT_BALL + Vec3::new(0.1, 0.1, 0.2) * ease(0.6, 1.2, time), (0.3..2.0).contains(&time));
    });
    let fallen = ball[215].position - ball[175].position;
    assert!(fallen.y < -0.5 && fallen.with_y(0.0).length() < 0.02, "{fallen}");
}

#[test]
fn a_fast_swing_hits_and_a_prop_pressed_into_a_wall_stays_calm() {
    // An open hand sweeps through the ball at about 10 m/s, and must not tunnel through it.
    let swatted = trajectory(&scene(&format!("{BALL}]")), "it", 1.0, |time, frame| {
        place_right_hand(frame, Vec3::new(0.55 - 0.7 * ease(0.5, 0.57, time), 1.08, -0.33), false);
    });
    assert!(swatted[80].position.x < -0.8, "{}", swatted[80].position);

    // The hand presses the ball into a wall on its left. The ball must neither pass through nor shoot out.
    let walled = scene(&format!("{BALL}{{ shape = 'box', size = [0.05, 2, 2], position = [0.1, 1, -1.2] }},\n]"));
    for held in [false, true] {
        let ball = trajectory(&walled, "it", 3.0, |time, frame| {
            place_right_hand(frame, AT_BALL - Vec3::X * 0.25 * ease(0.5, 1.5, time), held && time > 0.3)
        });
        assert!(min_of(ball.iter().map(|ball| ball.position.x)) > 0.18, "held: {held}");
        let horizontal_speed = |pair: &[Rigid]| (pair[1].position - pair[0].position).with_y(0.0).length() * 90.0;
        assert!(max_of(ball.windows(2).map(horizontal_speed)) < 2.0, "held: {held}");
    }
}

#[test]
fn the_studio_table_is_flipped_with_both_hands_the_same_each_time() {
    // The wearer faces the table, stoops to grab its edge, and then walks forward while heaving the edge up and away.
    let flip = |time: f32, frame: &mut TrackingFrame| {
        let reaching = ease(3.2, 3.8, time);
        let heaving = ease(4.2, 5.0, time);
        let stooping = reaching - heaving;
        move_person(
            frame,
            Rigid::new(Vec3::new(-1.2, -0.15 * stooping, 2.45 + 0.75 * heaving), Quat::from_rotation_y(PI)),
        );
        for (side, x) in [(LEFT, -0.9), (RIGHT, -1.5)] {
            let edge =
                Vec3::new(x, 0.74, 2.74) + Vec3::new(0.0, 0.6 * ease(4.2, 4.7, time), 0.95 * ease(4.3, 5.0, time));
            let hand = &mut frame.hands[side];
            hand.grip = hand.grip.map(|grip| Rigid::new(grip.position.lerp(edge, reaching), grip.rotation));
            hand.squeeze = pushed_if((4.0..4.85).contains(&time));
        }
    };
    let first = trajectory(&Scene::studio(), "table", 8.0, flip);
    let second = trajectory(&Scene::studio(), "table", 8.0, flip);
    let uprightness = |table: Rigid| (table.rotation * Vec3::Y).y;
    assert!(uprightness(first[300]) > 0.999 && uprightness(first[720]) < 0.2, "{:?}", first[720]);
    assert_eq!(first, second);
}

#[test]
fn feet_kick_props_and_never_stand_on_them() {
    struct Positions {
        prop: Vec3,
        tracking_space: Vec3,
    }

    let scene = scene(
        "[[objects]]\nname = 'it'\nshape = 'box'\nsize = [0.5, 0.15, 0.2]\nposition = [0, 0.075, -1]\n\
         dynamic = true\nmass = 1",
    );
    let measure = |_, simulation: &Simulation| Positions {
        prop: simulation.object("it").unwrap().position,
        tracking_space: simulation.world_from_tracking().position,
    };
    let frames = observe(90.0, &scene, 2.0, |_, frame| frame.hands[LEFT].stick.y = 0.6, measure);
    assert!(frames[180].prop.distance(frames[0].prop) > 0.3);
    assert!(frames.iter().all(|frame| frame.tracking_space.y.abs() < 1e-3));
}

#[test]
fn a_limp_character_is_dragged_by_a_limb() {
    let text = "avatar.fit = 'none'\n[[characters]]\nname = 'a'\nstart = 'ragdoll'\n\
                position = [0, 0.15, -0.6]\nrotation_degrees = [-90, 0, 0]";
    // A first run finds where the character's foot comes to rest.
    let foot = solve_character(text, 0.4, stand_still)[24].position(Bone::LeftFoot);
    // The wearer squats, grabs the foot, and then rises while backing away by 2 m.
    let bodies = solve_character(text, 6.0, |time, frame| {
        move_person(frame, translation(Vec3::new(0.0, -0.8, -0.35)));
        place_right_hand(frame, foot + Vec3::Y * 0.12, time > 0.3);
        move_person(frame, translation(Vec3::new(0.0, 0.5, 2.0) * ease(0.5, 5.0, time)));
    });
    let dragged = bodies[360].position(Bone::Hips).z - bodies[20].position(Bone::Hips).z;
    let head_height = bodies[360].position(Bone::Head).y;
    assert!(dragged > 1.5 && head_height < 0.4, "{dragged} {head_height}");
}
