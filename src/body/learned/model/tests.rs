//! Tests of the body model on synthetic input, and against the answers of the Python trainer.

use std::sync::LazyLock;

use glam::{Quat, Vec3};

use super::*;
use crate::animation::LocalPose;
use crate::body::{LearnedPose, Stance};
use crate::humanoid::{Bone, Description, Humanoid, Limb, Proportions, ScaledSkeleton, Side};
use crate::import::Model;

/// The joints that the trainer knows, in its order.
fn trained_joints() -> Vec<Bone> {
    use Bone::*;
    let arm = [LeftShoulder, LeftUpperArm, LeftLowerArm, LeftHand];
    let leg = [LeftUpperLeg, LeftLowerLeg, LeftFoot, LeftToes];
    let mut joints = vec![Hips, Spine, Chest, UpperChest, Neck, Head];
    for limb in [arm, leg] {
        for side in Side::BOTH {
            joints.extend(limb.map(|bone| bone.on(side)));
        }
    }
    joints
}

/// The skeleton of the built-in clips, at `scale`.
fn skeleton(scale: f32) -> ScaledSkeleton {
    static HUMANOID: LazyLock<Humanoid> = LazyLock::new(|| {
        let model = Model::parse(include_bytes!("../../../../assets/clips.glb"), None).unwrap();
        Humanoid::build(&model.skeleton, &Description::default()).unwrap()
    });
    ScaledSkeleton::new(&HUMANOID, &Proportions::default(), scale)
}

/// A typical wearer whose head joint is `head_height` high.
fn wearer(head_height: f32) -> WearerShape {
    WearerShape { eye_height: head_height * 1.67 / 1.6, reach: Reach::TYPICAL }
}

/// The eyes of `wearer`, whose head joint is at `head`.
fn eyes(wearer: WearerShape, head: Rigid) -> Rigid {
    head * wearer.head_joint(Rigid::IDENTITY).inverse()
}

/// Runs `model` on `observation`, and returns the position of every joint of `skeleton` as it hangs from the head.
fn step(model: &mut BodyModel, skeleton: &ScaledSkeleton, observation: &Observation, dt: f32) -> PerBone<Vec3> {
    joints(skeleton, &model.estimate(observation, dt), observation)
}

/// The position of every joint of `estimate`, by forward kinematics from the observed head.
fn joints(skeleton: &ScaledSkeleton, estimate: &Estimate, observation: &Observation) -> PerBone<Vec3> {
    let mut joints = PerBone::from_fn(|_| Vec3::ZERO);
    for bone in Bone::all() {
        let Some(parent) = bone.parent() else { continue };
        joints[bone] = joints[parent] + estimate.rotations[parent] * skeleton.offsets[bone];
    }
    let shift = observation.wearer.head_joint(observation.eyes).position - joints[Bone::Head];
    PerBone::from_fn(|bone| joints[bone] + shift)
}

/// The largest distance between the same joint of two poses, in metres.
fn max_distance(a: &PerBone<Vec3>, b: &PerBone<Vec3>) -> f32 {
    trained_joints().into_iter().map(|bone| a[bone].distance(b[bone])).fold(0.0, f32::max)
}

/// A wearer of scale 1, at `time` seconds. At 0 they stand with their arms hanging. They then sway from side to side,
/// turn their head and swing their arms.
fn swaying(time: f32) -> Observation {
    let sway = Vec3::new(0.15 * (2.0 * time).sin(), -0.05 * time.sin().powi(2), 0.0);
    let wrists = Side::BOTH.map(|side| {
        let swing = Quat::from_rotation_x(0.6 * side.sign() * (3.0 * time).sin());
        let hand = side.mirror(Vec3::new(0.23, 1.4, 0.04)) + swing * Vec3::new(0.0, -0.51, 0.0);
        Some(Rigid::new(sway + hand, swing * Quat::from_rotation_z(-1.45 * side.sign())))
    });
    let head = Rigid::new(sway + Vec3::Y * 1.555, Quat::from_rotation_y(0.5 * time.sin()));
    let wearer = wearer(1.56);
    Observation { wearer, eyes: eyes(wearer, head), wrists, trackers: Default::default() }
}

/// Applies `change` to the head and the wrists.
fn moved(observation: Observation, change: impl Fn(Rigid) -> Rigid) -> Observation {
    Observation {
        eyes: change(observation.eyes),
        wrists: observation.wrists.map(|wrist| wrist.map(&change)),
        ..observation
    }
}

/// Runs a new model on what `observe` gives for each of `times`, in seconds, and returns each frame's joints.
fn play(
    skeleton: &ScaledSkeleton,
    times: impl Iterator<Item = f32>,
    observe: impl Fn(f32) -> Observation,
) -> Vec<PerBone<Vec3>> {
    let mut model = BodyModel::new();
    let mut last_time = 0.0;
    let mut frames = Vec::new();
    for time in times {
        frames.push(step(&mut model, skeleton, &observe(time), time - last_time));
        last_time = time;
    }
    frames
}

/// The times from 0 to `seconds` inclusive, at `rate` frames a second.
fn frame_times(seconds: u16, rate: u16) -> impl Iterator<Item = f32> {
    (0..=seconds * rate).map(move |frame| f32::from(frame) / f32::from(rate))
}

/// The check file is a stream of `f32`. It starts with each trained joint's offset from its parent. Two runs follow,
/// one with three devices and one with all. Each tick of a run holds every device's position and quaternion, and then
/// the trainer's answer: every joint's position and the two foot contacts.
#[test]
fn the_model_gives_the_trainers_answer() {
    const TICKS: usize = 30;
    let bytes = include_bytes!("../../../../assets/body-model.check");
    let (words, _) = bytes.as_chunks();
    let mut numbers = words.iter().map(|&bytes| f32::from_le_bytes(bytes));
    let mut take = |count: usize| numbers.by_ref().take(count).collect::<Vec<_>>();
    let mut skeleton = skeleton(1.0);
    for bone in trained_joints() {
        skeleton.offsets[bone] = Vec3::from_slice(&take(3));
        skeleton.rest[bone] = skeleton.offsets[bone] + bone.parent().map_or(Vec3::ZERO, |parent| skeleton.rest[parent]);
    }
    let wearer = wearer(1.6);
    let drop = wearer.eye_height - skeleton.rest[Bone::LeftUpperArm].y + skeleton.limb_length(Limb::Arm(Side::Left));
    let reach = Reach { span: skeleton.wrist_span() / wearer.eye_height, drop: drop / wearer.eye_height };
    let wearer = WearerShape { reach, ..wearer };
    for device_count in [3, sample::DEVICE_COUNT] {
        let mut model = BodyModel::new();
        for tick in 0..TICKS {
            let row = take(7 * device_count);
            let mut devices = row.chunks(7).map(|row| Rigid::new(Vec3::from_slice(row), Quat::from_slice(&row[3..])));
            let observation = Observation {
                wearer,
                eyes: eyes(wearer, devices.next().unwrap()),
                wrists: std::array::from_fn(|_| devices.next()),
                trackers: std::array::from_fn(|_| devices.next()),
            };
            let estimate = model.estimate(&observation, TICK_SECONDS as f32);
            let joints = joints(&skeleton, &estimate, &observation);
            for bone in trained_joints() {
                let error = joints[bone].distance(Vec3::from_slice(&take(3)));
                assert!(error < 1e-4, "{device_count} devices, tick {tick}: {bone} is {error} m off");
            }
            assert!(estimate.contacts.iter().zip(take(2)).all(|(own, wanted)| (own - wanted).abs() < 1e-3));
        }
    }
    assert!(take(1).is_empty());
}

#[test]
fn the_first_pose_stands_on_the_floor() {
    let skeleton = skeleton(1.0);
    let estimate = BodyModel::new().estimate(&swaying(0.0), 0.0);
    let joints = joints(&skeleton, &estimate, &swaying(0.0));
    for foot in [Bone::LeftFoot, Bone::RightFoot] {
        assert!((joints[foot].y - skeleton.rest[foot].y).abs() < 0.035, "{}", joints[foot]);
        assert!(joints[foot].distance(skeleton.rest[foot]) < 0.12, "{}", joints[foot]);
    }
    assert!(estimate.contacts.iter().all(|&contact| contact > 0.5));
    assert!(estimate.familiarity > 0.99);
}

#[test]
fn the_pose_is_the_same_at_any_frame_rate() {
    let skeleton = skeleton(1.0);
    let fast = play(&skeleton, frame_times(4, 144), swaying);
    let slow = play(&skeleton, frame_times(4, 24), swaying);
    assert!(slow.iter().zip(fast.iter().step_by(6)).all(|(slow, fast)| max_distance(slow, fast) < 0.01));

    // Uneven frames: steps of 1, 0, 2 and 4 of the fast run's frames, over and over.
    let frames = (0..82u16).flat_map(|group| [0, 1, 1, 3].map(|frame| 7 * group + frame));
    let uneven = play(&skeleton, frames.clone().map(|frame| f32::from(frame) / 144.0), swaying);
    assert!(uneven.iter().zip(frames).all(|(uneven, frame)| max_distance(uneven, &fast[usize::from(frame)]) < 0.01));
}

#[test]
fn ticks_do_not_show_between_frames() {
    let frames = play(&skeleton(1.0), frame_times(3, 144), swaying);
    // After the first half second, each frame must lie midway between its neighbours, with no kink.
    for [before, frame, after] in frames[72..].array_windows() {
        let midway = PerBone::from_fn(|bone| before[bone].midpoint(after[bone]));
        assert!(max_distance(&midway, frame) < 5e-4);
    }
}

#[test]
fn size_changes_nothing() {
    let shrunk = |time| Observation {
        wearer: wearer(0.7 * 1.56),
        ..moved(swaying(time), |device| Rigid::new(0.7 * device.position, device.rotation))
    };
    let small = play(&skeleton(0.7), frame_times(1, 30), shrunk);
    let full = play(&skeleton(1.0), frame_times(1, 30), swaying);
    assert!(max_distance(&PerBone::from_fn(|bone| small[30][bone] / 0.7), &full[30]) < 1e-3);
}

#[test]
fn a_rebase_is_not_a_movement() {
    let skeleton = skeleton(1.0);
    let by = Rigid::upright(Vec3::new(3.0, 0.0, -5.0), 2.5);
    let mut plain = BodyModel::new();
    for time in frame_times(1, 30) {
        plain.estimate(&swaying(time), 1.0 / 30.0);
    }
    let mut rebased = plain.clone();
    rebased.rebase(by);
    for time in frame_times(2, 30).skip(31) {
        let wanted = step(&mut plain, &skeleton, &swaying(time), 1.0 / 30.0);
        let got = step(&mut rebased, &skeleton, &moved(swaying(time), |device| by * device), 1.0 / 30.0);
        assert!(max_distance(&got, &PerBone::from_fn(|bone| by * wanted[bone])) < 1e-3);
    }
}

#[test]
fn ten_minutes_of_standing_stay_still() {
    let trembling = |time: f32| {
        // Sensor noise of 0.3 mm.
        let tremor = 3e-4 * Vec3::new((917.0 * time).sin(), (613.0 * time).sin(), (331.0 * time).sin());
        moved(swaying(0.0), |device| Rigid::new(device.position + tremor, device.rotation))
    };
    let frames = play(&skeleton(1.0), frame_times(600, 24), trembling);
    let settled = &frames[5 * 24..];
    let drift = settled.iter().map(|frame| max_distance(frame, &settled[0])).fold(0.0, f32::max);
    assert!(drift < 0.005, "{drift}");
}

#[test]
fn trackers_come_and_go_without_a_pop() {
    // The foot trackers show a stride, with the left foot ahead, from 1 s to 3 s.
    let stride =
        Side::BOTH.map(|side| Rigid::new(Vec3::new(0.1, 0.0, 0.25) * side.sign() + Vec3::Y * 0.09, Quat::IDENTITY));
    let frames = play(&skeleton(1.0), frame_times(5, 90), |time| {
        let mut observation = swaying(0.0);
        if (1.0..3.0).contains(&time) {
            observation.trackers[Tracker::LeftFoot as usize] = Some(stride[0]);
            observation.trackers[Tracker::RightFoot as usize] = Some(stride[1]);
        }
        observation
    });
    let distance_at = |frame: usize| frames[frame][Bone::LeftFoot].distance(stride[0].position);
    let before = distance_at(80);
    let tracked = distance_at(260);
    assert!(before > 0.2 && tracked < 0.1, "{before} m from the tracker without it, {tracked} m with it");
    assert!(frames.windows(2).all(|pair| max_distance(&pair[0], &pair[1]) < 0.03));
}

#[test]
fn floating_upside_down_is_unfamiliar() {
    let mut model = BodyModel::new();
    let flipped = moved(swaying(0.0), |device| Rigid::new(Vec3::Y * 3.8, Quat::from_rotation_z(3.0)) * device);
    let mut last = model.estimate(&swaying(0.0), 0.0).familiarity;
    for _ in frame_times(2, 60) {
        let familiarity = model.estimate(&flipped, 1.0 / 60.0).familiarity;
        assert!((familiarity - last).abs() < 0.06);
        last = familiarity;
    }
    assert!(last < 0.01);
}

#[test]
fn the_model_has_no_opinion_of_the_support_under_an_unfamiliar_pose() {
    let skeleton = skeleton(1.0);
    let support = |observation: Observation| {
        let stance = Stance::new(&skeleton, observation.eyes, [None; 2]);
        let mut pose = LocalPose::humanoid();
        let mut learned = LearnedPose::default();
        learned.update(&observation, &skeleton, &stance, &mut pose, 0.0);
        learned.support
    };
    assert_eq!(support(swaying(0.0)), Some(Support::Standing));
    let flipped = moved(swaying(0.0), |device| Rigid::new(Vec3::Y * 3.8, Quat::from_rotation_z(3.0)) * device);
    assert_eq!(support(flipped), None);
}

#[test]
fn bad_numbers_and_long_gaps_leave_no_trace() {
    let mut model = BodyModel::new();
    let bad = [f32::NAN, f32::INFINITY, -1e30, 0.0, 0.01];
    for value in bad {
        for dt in bad {
            let observation = moved(swaying(0.0), |device| Rigid::new(Vec3::splat(value), device.rotation));
            let estimate = model.estimate(&observation, dt);
            assert!(estimate.rotations.values().iter().all(|rotation| rotation.is_finite()));
        }
    }
    assert_eq!(model.estimate(&swaying(0.0), 5.0), BodyModel::new().estimate(&swaying(0.0), 0.0));
}
