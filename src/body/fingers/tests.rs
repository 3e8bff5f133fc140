//! Tests of the built-in avatar's fingers: posed by buttons, posed by tracked joints, and closed onto a ball.

use glam::{Quat, Vec3};

use crate::animation::LocalPose;
use crate::body::close_fingers;
use crate::humanoid::{Bone, ScaledSkeleton, Side, WorldPose};
use crate::math::Rigid;
use crate::settings::Document;
use crate::tracking::{HAND_JOINTS, Hand, TouchSensors};
use crate::{Scene, Simulation, TrackingFrame};

/// Frames a second.
const RATE: f64 = 90.0;

/// The solved right hand in one frame.
#[derive(Clone, Copy)]
struct SolvedHand {
    wrist: Rigid,
    /// For each finger, the sum of the bends of its three joints, in degrees.
    bends: [f32; 5],
}

fn scene() -> Scene {
    Scene::from_document(&Document::new("scene.toml", "avatar.fit = 'none'"), None).unwrap()
}

/// A hand that holds a controller, with nothing pressed.
fn with_controller() -> Hand {
    let grip = Some(Rigid::new(Vec3::new(0.2, 1.2, -0.3), Quat::IDENTITY));
    Hand { grip, controller: crate::tracking::Controller::Touch, ..Hand::default() }
}

/// A hand tracked by camera, palm down and pointing ahead. Every joint of a finger bends by that finger's angle in
/// `bends`, in radians.
fn bare(bends: [f32; 5]) -> Hand {
    let wrist = Vec3::new(0.25, 1.2, -0.25);
    let mut joints = [Rigid::new(wrist, Quat::IDENTITY); HAND_JOINTS];
    for (finger, bend) in bends.into_iter().enumerate() {
        // The knuckles are 2 cm apart and 9 cm ahead of the wrist, or 2 cm for the thumb. Each bone is 3 cm long.
        let knuckle_z = if finger == 0 { -0.02 } else { -0.09 };
        let mut position = wrist + Vec3::new(0.02 * finger as f32 - 0.05, 0.0, knuckle_z);
        for joint in 0..4 {
            // In OpenXR's order, the thumb starts at joint 2 and each further knuckle is five joints on.
            joints[2 + 5 * finger + joint].position = position;
            position += Quat::from_rotation_x(-bend * (joint + 1) as f32) * Vec3::NEG_Z * 0.03;
        }
    }
    Hand { joints: Some(joints), ..Hand::default() }
}

/// Gives the simulation each of `hands` as its right hand for a second, and returns every frame's result.
fn perform(hands: &[Hand]) -> Vec<SolvedHand> {
    let mut simulation = Simulation::new(&scene());
    let step = |index: usize| {
        let mut frame = TrackingFrame { time: index as f64 / RATE, ..TrackingFrame::standing(1.62) };
        frame.hands[1] = hands[index / RATE as usize].clone();
        simulation.step(&frame);
        let rotation = |bone: Bone| simulation.bone(bone).unwrap().rotation;
        let bend = |bone: Bone| rotation(bone).angle_between(rotation(bone.parent().unwrap())).to_degrees();
        let bends = std::array::from_fn(|finger| Bone::finger(Side::Right, finger).map(bend).iter().sum());
        SolvedHand { wrist: simulation.bone(Bone::RightHand).unwrap(), bends }
    };
    (0..hands.len() * RATE as usize).map(step).collect()
}

/// Asserts that the wrist never jumps between frames, and that no finger's bend changes by `max_degrees`.
fn assert_smooth(frames: &[SolvedHand], max_degrees: f32) {
    for [before, after] in frames.array_windows() {
        assert!(before.wrist.position.distance(after.wrist.position) < 0.012);
        assert!(before.wrist.rotation.angle_between(after.wrist.rotation) < 0.2);
        let is_smooth = |finger: usize| (after.bends[finger] - before.bends[finger]).abs() < max_degrees;
        assert!((0..5).all(is_smooth), "{:?} {:?}", before.bends, after.bends);
    }
}

#[test]
fn buttons_make_each_shape_and_blend_between_them() {
    let press = |trigger, squeeze, touches| Hand { trigger, squeeze, touches, ..with_controller() };
    // Each shape has a name, its input, and which fingers it closes, from the thumb on.
    let shapes = [
        ("open", press(0.0, 0.0, Some(TouchSensors { trigger: false, thumb: false })), [false; 5]),
        ("fist", press(1.0, 1.0, None), [true; 5]),
        ("point", press(0.0, 1.0, None), [true, false, true, true, true]),
        (
            "thumbs up",
            press(1.0, 1.0, Some(TouchSensors { trigger: true, thumb: false })),
            [false, true, true, true, true],
        ),
        ("fist on a resting trigger", press(0.0, 1.0, Some(TouchSensors { trigger: true, thumb: true })), [true; 5]),
    ];
    let frames = perform(&shapes.clone().map(|(_, hand, _)| hand));
    for ((name, _, closed), shape_frames) in shapes.iter().zip(frames.chunks(RATE as usize)) {
        let bends = shape_frames.last().unwrap().bends;
        let as_expected = |finger: usize| if closed[finger] { bends[finger] > 120.0 } else { bends[finger] < 50.0 };
        assert!((0..5).all(as_expected), "{name}: {bends:?}");
    }
    assert_smooth(&frames, 60.0);
}

#[test]
fn tracked_joints_bend_the_fingers_and_take_over_from_a_controller_without_a_pop() {
    let fist = Hand { trigger: 1.0, squeeze: 1.0, ..with_controller() };
    let frames = perform(&[fist.clone(), bare([0.0, 0.0, 0.5, 1.0, 0.25]), fist]);
    // This is the last frame of the bare hand.
    let SolvedHand { wrist, bends } = frames[2 * RATE as usize - 1];
    assert!(wrist.position.distance(Vec3::new(0.25, 1.2, -0.25)) < 0.005, "{wrist:?}");
    for (bend, joint_bend) in bends[1..].iter().zip([0.0_f32, 0.5, 1.0, 0.25]) {
        assert!((bend - 3.0 * joint_bend.to_degrees()).abs() < 2.0, "{bends:?}");
    }
    assert_smooth(&frames, 40.0);
}

#[test]
fn a_pinch_or_fist_grasps_unless_a_controller_is_held() {
    let open = bare([0.0; 5]);
    let fist = bare([0.0, 1.3, 1.3, 1.3, 1.3]);
    let mut pinch = open.clone();
    // Joint 5 is the tip of the thumb, and joint 10 is the tip of the index finger.
    let joints = pinch.joints.as_mut().unwrap();
    joints[5].position = joints[10].position + Vec3::Y * 0.012;
    assert_eq!([&open, &fist, &pinch].map(Hand::grasp), [0.0, 1.0, 1.0]);
    assert_eq!(Hand { joints: fist.joints, squeeze: 0.25, ..with_controller() }.grasp(), 0.25);
    let collapsed = Hand { joints: Some([Rigid::IDENTITY; HAND_JOINTS]), ..Hand::default() };
    assert!(collapsed.grasp().is_finite());
}

#[test]
fn fingers_close_onto_a_ball_and_stop_at_its_surface() {
    let scene = scene();
    let skeleton = ScaledSkeleton::new(&scene.avatar.humanoid, &scene.settings.proportions, 1.0);
    for (side, radius) in [(Side::Left, 0.03), (Side::Right, 0.05), (Side::Left, 0.15)] {
        let mut world_pose = WorldPose::default();
        LocalPose::humanoid().write_world_pose(&skeleton, Rigid::IDENTITY, &mut world_pose);
        // The ball's surface is 1.5 cm under the middle knuckle.
        let centre = world_pose.positions[Bone::LeftMiddleProximal.on(side)] - Vec3::Y * (radius + 0.015);
        let distance = |point: Vec3| point.distance(centre) - radius;
        close_fingers(&skeleton, &mut world_pose, side, &distance, 1.0);
        // Only the index, middle and ring fingers are checked. The fingertip is 2.4 cm beyond the last joint.
        for finger in 1..4 {
            let [_, middle, last] = Bone::finger(side, finger).map(|bone| world_pose.get(bone));
            let tip = last * side.mirror(Vec3::X * 0.024);
            let gaps = [middle.position, last.position, tip].map(distance);
            assert!(
                gaps.iter().all(|&gap| gap > 0.005) && distance(tip) < 0.015,
                "{radius} m, finger {finger}: {gaps:?}"
            );
        }
    }
}
