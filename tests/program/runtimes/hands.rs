//! Bare hands, and the fingers that a controller senses.

use std::f32::consts::{FRAC_PI_2, PI};

use image::RgbImage;
use inhabit::Bone;
use inhabit::glam::{Quat, Vec3};
use scripted_runtime::{HandScript, Pose, Profile, Script};

use super::{BALL, at_ball, play, script, shot, standing, step};
use crate::graphics::{Sandbox, pixels_where};
use crate::motion::{LEFT, RIGHT};

const THUMB_TIP: usize = 5;
const INDEX_TIP: usize = 10;

/// OpenXR's 26 joints for a hand whose fingers bend by `bend` radians at each joint. The fingers leave the `wrist` along
/// its -Z, and its +Y is out of the back of the hand.
fn joints(wrist: Pose, side: usize, bend: f32) -> Vec<Pose> {
    let towards_thumb = if side == LEFT { 1.0 } else { -1.0 };
    let mut joints = vec![wrist * Pose::at(0.0, 0.0, -0.05), wrist];
    for finger in 0..5_u8 {
        let sideways = towards_thumb * if finger == 0 { 0.08 } else { 0.05 - 0.02 * f32::from(finger) };
        if finger != 0 {
            joints.push(wrist * Pose::at(sideways, 0.0, -0.02));
        }
        let mut joint = wrist * Pose::at(sideways, 0.0, if finger == 0 { -0.02 } else { -0.09 });
        for _ in 0..4 {
            joint = joint * Pose::new(Vec3::ZERO, Quat::from_rotation_x(if finger == 0 { 0.0 } else { -bend }));
            joints.push(joint);
            joint = joint * Pose::at(0.0, 0.0, -0.03);
        }
    }
    joints
}

/// A bare hand that also has a grip pose, as on WiVRn.
fn bare_hand(wrist: Pose, side: usize, bend: f32) -> HandScript {
    HandScript { is_bare: true, grip: Some(wrist), joints: joints(wrist, side, bend), ..HandScript::default() }
}

/// Whether the menu's dark grey covers much of `picture`.
fn shows_menu(picture: &RgbImage) -> bool {
    pixels_where(picture, |color| color == [27; 3]).len() > (picture.width() * picture.height() / 20) as usize
}

#[test]
fn a_bare_hand_grabs_and_opens_the_menu_with_or_without_the_hand_interaction_profile() {
    let Some(sandbox) = Sandbox::new() else { return };
    let beside_ball = |raised: f32, bend| {
        step(6, |world| {
            let thumb_up = Quat::from_rotation_z(-FRAC_PI_2);
            world.hands[RIGHT] = bare_hand(Pose::new(Vec3::new(0.33, 1.07 + raised, -0.27), thumb_up), RIGHT, bend);
        })
    };
    let pinching = |ticks, roll| {
        step(ticks, |world| {
            let fingers_up = Quat::from_rotation_x(FRAC_PI_2) * Quat::from_rotation_z(roll);
            let mut hand = bare_hand(Pose::new(Vec3::new(-0.3, 1.4, -0.35), fingers_up), LEFT, 0.0);
            hand.joints[THUMB_TIP] = hand.joints[INDEX_TIP];
            world.hands[LEFT] = hand;
        })
    };
    let steps = [
        standing(8),
        beside_ball(0.0, 0.0),
        beside_ball(0.0, 1.3),
        beside_ball(0.3, 1.3),
        shot("palm-away.png", pinching(12, 0.0)),
        shot("palm-to-face.png", pinching(12, PI)),
    ];
    for without_extensions in [vec![], vec!["XR_EXT_hand_interaction".to_owned()]] {
        let script = Script { without_extensions, eye_size: Some(96), ..script(Profile::WiVRn, steps.clone()) };
        let Some(outcome) = play(&sandbox, &script, BALL) else { return };
        assert!(outcome.is_ball_lifted(3));
        assert_eq!(["palm-away.png", "palm-to-face.png"].map(|name| shows_menu(&sandbox.picture(name))), [false, true]);
    }
}

#[test]
fn a_bare_hand_with_no_joints_grabs_by_the_runtimes_own_gesture() {
    let Some(sandbox) = Sandbox::new() else { return };
    let mut steps = super::lift_ball("grasp_ext/value");
    for step in &mut steps {
        step.world.hands[RIGHT].is_bare = true;
    }
    let Some(outcome) = play(&sandbox, &script(Profile::SteamVrIndex, [standing(8)].into_iter().chain(steps)), BALL)
    else {
        return;
    };
    assert!(outcome.is_ball_lifted(3));
}

#[test]
fn joints_from_a_held_controller_move_the_fingers_but_neither_move_the_wrist_nor_grab() {
    let Some(sandbox) = Sandbox::new() else { return };
    let holding = |raised, bend: Option<f32>| {
        step(8, |world| {
            world.hands[RIGHT].grip = at_ball(raised);
            // The inferred wrist is well away from where the controller puts it.
            world.hands[RIGHT].joints = bend.map_or(Vec::new(), |bend| joints(Pose::at(0.4, 0.9, -0.2), RIGHT, bend));
        })
    };
    let steps =
        [standing(8), holding(0.0, None), holding(0.0, Some(0.0)), holding(0.0, Some(1.3)), holding(0.3, Some(1.3))];
    for without_extensions in [vec![], vec!["XR_EXT_hand_tracking_data_source".to_owned()]] {
        let script = Script { without_extensions, ..script(Profile::SteamVrIndex, steps.clone()) };
        let Some(outcome) = play(&sandbox, &script, BALL) else { return };
        let [plain, open, closed] = [1, 2, 3].map(|step| outcome.simulation(step));
        let wrist = |simulation: &inhabit::Simulation| simulation.bone(Bone::RightHand).unwrap().position;
        let reach = |simulation: &inhabit::Simulation| {
            simulation.bone(Bone::RightMiddleDistal).unwrap().position.distance(wrist(simulation))
        };
        assert!(wrist(&plain).distance(wrist(&closed)) < 0.005);
        assert!(reach(&closed) < 0.75 * reach(&open), "{} {}", reach(&closed), reach(&open));
        assert!(!outcome.is_ball_lifted(4));
    }
}
