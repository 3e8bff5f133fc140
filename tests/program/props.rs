//! Pushing, holding and throwing.

use inhabit::glam::{Quat, Vec3};
use inhabit::{Bone, Rigid, Scene, TrackingFrame};

use crate::motion::*;
use crate::ragdolls::character;

/// A ball on a post, within reach of the right hand.
const BALL: &str = "
objects = [
    { shape = 'box', size = [0.08, 1, 0.08], position = [0.2, 0.5, -0.35] },
    { name = 'it', shape = 'sphere', size = [0.14, 0.14, 0.14], position = [0.2, 1.07, -0.35], dynamic = true },
";
const AT_BALL: Vec3 = Vec3::new(0.3, 1.07, -0.33);

fn path(scene: &Scene, name: &str, seconds: f32, act: impl Fn(f32, &mut TrackingFrame)) -> Vec<Rigid> {
    watch(90.0, scene, seconds, act, |_, run| run.object(name).unwrap())
}

fn put(frame: &mut TrackingFrame, hand: usize, position: Vec3, squeezing: bool) {
    frame.hands[hand].grip = Some(Rigid::new(position, Quat::from_rotation_x(1.0)));
    frame.hands[hand].squeeze = squeezing.into();
}

/// Takes the ball, draws it back, and throws it forward at about 7 m/s.
fn throw(time: f32, frame: &mut TrackingFrame) {
    let swing = Vec3::new(0.0, 0.3, 0.6) * ease(0.6, 1.4, time) + Vec3::new(0.0, 0.15, -0.9) * ease(1.5, 1.7, time);
    put(frame, 1, AT_BALL + swing, (0.3..1.6).contains(&time));
}

#[test]
fn a_throw_has_the_speed_of_the_hand_and_knocks_a_character_down_the_same_each_time() {
    let ball = path(&scene(&format!("{BALL}]")), "it", 2.0, throw);
    assert!(ball[130].position.distance(ball[0].position + Vec3::new(0.0, 0.3, 0.6)) < 0.02, "{}", ball[130].position);
    let velocity = (ball[155].position - ball[150].position) * 18.0;
    assert!((-7.2..-5.5).contains(&velocity.z) && velocity.x.abs() < 0.5, "{velocity}");

    let text = format!("{BALL}]\n[[characters]]\nname = 'a'\nposition = [0.2, 0, -2]");
    let [first, second] =
        [0; 2].map(|_| character(&text, 4.0, throw).iter().map(|body| body.get(Bone::Head)).collect::<Vec<_>>());
    assert!(first[80].position.y > 1.4 && least(first.iter().map(|head| head.position.y)) < 0.4);
    assert_eq!(first, second);
}

#[test]
fn a_prop_that_is_let_go_inside_the_hand_only_falls() {
    let ball = path(&scene(&format!("{BALL}]")), "it", 3.0, |time, frame| {
        put(frame, 1, AT_BALL + Vec3::new(0.1, 0.1, 0.2) * ease(0.6, 1.2, time), (0.3..2.0).contains(&time));
    });
    let fallen = ball[215].position - ball[175].position;
    assert!(fallen.y < -0.5 && fallen.with_y(0.0).length() < 0.02, "{fallen}");
}

#[test]
fn a_fast_swing_hits_and_a_prop_pressed_into_a_wall_stays_calm() {
    let swung = path(&scene(&format!("{BALL}]")), "it", 1.0, |time, frame| {
        put(frame, 1, Vec3::new(0.55 - 0.7 * ease(0.5, 0.57, time), 1.08, -0.33), false);
    });
    assert!(swung[80].position.x < -0.8, "{}", swung[80].position);

    let walled = scene(&format!("{BALL}{{ shape = 'box', size = [0.05, 2, 2], position = [0.1, 1, -1.2] }},\n]"));
    for held in [false, true] {
        let ball = path(&walled, "it", 3.0, |time, frame| {
            put(frame, 1, AT_BALL - Vec3::X * 0.25 * ease(0.5, 1.5, time), held && time > 0.3)
        });
        assert!(least(ball.iter().map(|ball| ball.position.x)) > 0.18, "held: {held}");
        let sideways = |pair: &[Rigid]| (pair[1].position - pair[0].position).with_y(0.0).length() * 90.0;
        assert!(most(ball.windows(2).map(sideways)) < 2.0, "held: {held}");
    }
}

#[test]
fn the_studio_table_is_flipped_with_both_hands_the_same_each_time() {
    let flip = |time: f32, frame: &mut TrackingFrame| {
        let (bend, lift) = (ease(3.2, 3.8, time) - ease(4.2, 5.0, time), ease(4.2, 5.0, time));
        carry(
            frame,
            Rigid::new(Vec3::new(-1.2, -0.15 * bend, 2.45 + 0.75 * lift), Quat::from_rotation_y(std::f32::consts::PI)),
        );
        for (hand, x) in [(0, -0.9), (1, -1.5)] {
            let edge =
                Vec3::new(x, 0.74, 2.74) + Vec3::new(0.0, 0.6 * ease(4.2, 4.7, time), 0.95 * ease(4.3, 5.0, time));
            frame.hands[hand].grip = frame.hands[hand]
                .grip
                .map(|grip| Rigid::new(grip.position.lerp(edge, ease(3.2, 3.8, time)), grip.rotation));
            frame.hands[hand].squeeze = f32::from((4.0..4.85).contains(&time));
        }
    };
    let [first, second] = [0; 2].map(|_| path(&Scene::studio(), "table", 8.0, flip));
    assert!((first[300].rotation * Vec3::Y).y > 0.999 && (first[720].rotation * Vec3::Y).y < 0.2, "{:?}", first[720]);
    assert_eq!(first, second);
}

#[test]
fn feet_kick_props_and_never_stand_on_them() {
    let scene = scene(
        "[[objects]]\nname = 'it'\nshape = 'box'\nsize = [0.5, 0.15, 0.2]\nposition = [0, 0.075, -1]\ndynamic = true\nmass = 1",
    );
    let look = |_, run: &inhabit::Simulation| (run.object("it").unwrap().position, run.world_from_tracking().position);
    let frames = watch(90.0, &scene, 2.0, |_, frame| frame.hands[0].stick.y = 0.6, look);
    assert!(frames[180].0.distance(frames[0].0) > 0.3 && frames.iter().all(|frame| frame.1.y.abs() < 1e-3));
}

#[test]
fn a_limp_character_is_dragged_by_a_limb() {
    let text = "avatar.fit = 'none'\n[[characters]]\nname = 'a'\nstart = 'ragdoll'\nposition = [0, 0.15, -0.6]\nrotation_degrees = [-90, 0, 0]";
    let foot = character(text, 0.4, |_, _| {})[24].at(Bone::LeftFoot);
    let bodies = character(text, 6.0, |time, frame| {
        carry(frame, shift(Vec3::new(0.0, -1.0, -0.35)));
        put(frame, 1, foot + Vec3::Y * 0.12, time > 0.3);
        carry(frame, shift(Vec3::new(0.0, 0.5, 2.0) * ease(0.5, 5.0, time)));
    });
    assert!(bodies[360].at(Bone::Hips).z > bodies[20].at(Bone::Hips).z + 1.5 && bodies[360].at(Bone::Head).y < 0.4);
}
