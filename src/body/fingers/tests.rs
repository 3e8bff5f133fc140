//! The right hand of the built-in avatar.

use glam::{Quat, Vec3};

use crate::animation::LocalPose;
use crate::body::close_fingers;
use crate::humanoid::{Bone, ScaledSkeleton, Side, WorldPose};
use crate::math::Rigid;
use crate::settings::Document;
use crate::tracking::{HAND_JOINTS, Hand};
use crate::{Scene, Simulation, TrackingFrame};

const RATE: f64 = 90.0;

fn scene() -> Scene {
    Scene::from_document(&Document::new("scene.toml", "avatar.fit = 'none'"), None).unwrap()
}

fn holding() -> Hand {
    Hand { grip: Some(Rigid::new(Vec3::new(0.2, 1.2, -0.3), Quat::IDENTITY)), ..Hand::default() }
}

/// Palm down and pointing ahead, with each joint of each finger bent by that finger's angle.
fn bare(bends: [f32; 5]) -> Hand {
    let wrist = Vec3::new(0.25, 1.2, -0.25);
    let mut joints = [Rigid::new(wrist, Quat::IDENTITY); HAND_JOINTS];
    for (finger, bend) in bends.into_iter().enumerate() {
        let mut at = wrist + Vec3::new(0.02 * finger as f32 - 0.05, 0.0, if finger == 0 { -0.02 } else { -0.09 });
        for joint in 0..4 {
            joints[2 + 5 * finger + joint].position = at;
            at += Quat::from_rotation_x(-bend * (joint + 1) as f32) * Vec3::NEG_Z * 0.03;
        }
    }
    Hand { joints: Some(joints), ..Hand::default() }
}

/// Holds each hand for a second. Gives each frame's wrist, and how far each finger is bent in all, in degrees.
fn perform(hands: &[Hand]) -> Vec<(Rigid, [f32; 5])> {
    let mut simulation = Simulation::new(&scene());
    let step = |index: usize| {
        let mut frame = TrackingFrame { time: index as f64 / RATE, ..TrackingFrame::standing(1.62) };
        frame.hands[1] = hands[index / RATE as usize].clone();
        simulation.step(&frame);
        let turn = |bone: Bone| simulation.bone(bone).unwrap().rotation;
        let bend = |bone: Bone| turn(bone).angle_between(turn(bone.parent().unwrap())).to_degrees();
        let bends = std::array::from_fn(|finger| Bone::finger(Side::Right, finger).map(bend).iter().sum());
        (simulation.bone(Bone::RightHand).unwrap(), bends)
    };
    (0..hands.len() * RATE as usize).map(step).collect()
}

fn assert_smooth(frames: &[(Rigid, [f32; 5])], most_degrees: f32) {
    for pair in frames.windows(2) {
        let [(from, before), (to, after)] = [pair[0], pair[1]];
        assert!(from.position.distance(to.position) < 0.012 && from.rotation.angle_between(to.rotation) < 0.2);
        assert!((0..5).all(|finger| (after[finger] - before[finger]).abs() < most_degrees), "{before:?} {after:?}");
    }
}

#[test]
fn buttons_make_each_shape_and_blend_between_them() {
    let press = |trigger, squeeze, touches| Hand { trigger, squeeze, touches, ..holding() };
    let shapes = [
        ("open", press(0.0, 0.0, Some([false; 2])), [false; 5]),
        ("fist", press(1.0, 1.0, None), [true; 5]),
        ("point", press(0.0, 1.0, None), [true, false, true, true, true]),
        ("thumbs up", press(1.0, 1.0, Some([true, false])), [false, true, true, true, true]),
        ("fist on a resting trigger", press(0.0, 1.0, Some([true; 2])), [true; 5]),
    ];
    let frames = perform(&shapes.clone().map(|shape| shape.1));
    for ((name, _, closed), second) in shapes.iter().zip(frames.chunks(RATE as usize)) {
        let bends = second.last().unwrap().1;
        let right = |finger: usize| if closed[finger] { bends[finger] > 120.0 } else { bends[finger] < 50.0 };
        assert!((0..5).all(right), "{name}: {bends:?}");
    }
    assert_smooth(&frames, 60.0);
}

#[test]
fn tracked_joints_bend_the_fingers_and_take_over_from_a_controller_without_a_pop() {
    let fist = Hand { trigger: 1.0, squeeze: 1.0, ..holding() };
    let frames = perform(&[fist.clone(), bare([0.0, 0.0, 0.5, 1.0, 0.25]), fist]);
    let (wrist, bends) = frames[2 * RATE as usize - 1];
    assert!(wrist.position.distance(Vec3::new(0.25, 1.2, -0.25)) < 0.005, "{wrist:?}");
    for (bend, each) in bends[1..].iter().zip([0.0_f32, 0.5, 1.0, 0.25]) {
        assert!((bend - 3.0 * each.to_degrees()).abs() < 2.0, "{bends:?}");
    }
    assert_smooth(&frames, 40.0);
}

#[test]
fn a_pinch_or_fist_grasps_unless_a_controller_is_held() {
    let (open, fist) = (bare([0.0; 5]), bare([0.0, 1.3, 1.3, 1.3, 1.3]));
    let mut pinch = open.clone();
    pinch.joints.iter_mut().for_each(|joints| joints[5].position = joints[10].position + Vec3::Y * 0.012);
    assert_eq!([&open, &fist, &pinch].map(Hand::grasp), [0.0, 1.0, 1.0]);
    assert_eq!(Hand { joints: fist.joints, squeeze: 0.25, ..holding() }.grasp(), 0.25);
    let collapsed = Hand { joints: Some([Rigid::IDENTITY; HAND_JOINTS]), ..Hand::default() };
    assert!(collapsed.grasp().is_finite());
}

#[test]
fn fingers_close_onto_a_ball_and_stop_at_its_surface() {
    let scene = scene();
    let skeleton = ScaledSkeleton::new(&scene.avatar.humanoid, &scene.proportions, 1.0);
    for (side, radius) in [(Side::Left, 0.03), (Side::Right, 0.05), (Side::Left, 0.15)] {
        let mut world_pose = WorldPose::default();
        LocalPose::humanoid().stand(&skeleton, Rigid::IDENTITY, &mut world_pose);
        let centre = world_pose.positions[Bone::LeftMiddleProximal.on(side)] - Vec3::Y * (radius + 0.015);
        let distance = |point: Vec3| point.distance(centre) - radius;
        close_fingers(&skeleton, &mut world_pose, side, &distance, 1.0);
        for finger in 1..4 {
            let [_, middle, last] = Bone::finger(side, finger).map(|bone| world_pose.get(bone));
            let gaps = [middle.position, last.position, last * side.mirror(Vec3::X * 0.024)].map(distance);
            assert!(gaps.iter().all(|&gap| gap > 0.005) && gaps[2] < 0.015, "{radius} m, finger {finger}: {gaps:?}");
        }
    }
}
