use std::sync::LazyLock;

use glam::{Quat, Vec3};

use super::*;
use crate::humanoid::{Bone, Description, Humanoid, Proportions, Side};
use crate::import::Model;

/// The trainer's joints, in its order.
fn trained_joints() -> Vec<Bone> {
    use Bone::*;
    let arm = [LeftShoulder, LeftUpperArm, LeftLowerArm, LeftHand];
    let leg = [LeftUpperLeg, LeftLowerLeg, LeftFoot, LeftToes];
    let limbs = [arm, leg].into_iter().flat_map(|limb| Side::BOTH.map(|side| limb.map(|bone| bone.on(side))));
    [Hips, Spine, Chest, UpperChest, Neck, Head].into_iter().chain(limbs.flatten()).collect()
}

fn skeleton(scale: f32) -> ScaledSkeleton {
    static HUMANOID: LazyLock<Humanoid> = LazyLock::new(|| {
        let model = Model::parse(include_bytes!("../../../assets/clips.glb"), None).unwrap();
        Humanoid::build(&model.skeleton, &Description::default()).unwrap()
    });
    ScaledSkeleton::new(&HUMANOID, &Proportions::default(), scale)
}

fn joints(skeleton: &ScaledSkeleton, estimate: &Estimate) -> PerBone<Vec3> {
    let mut joints = PerBone::from_fn(|_| estimate.hips);
    for (bone, parent) in Bone::all().filter_map(|bone| Some((bone, bone.parent()?))) {
        joints[bone] = joints[parent] + estimate.rotations[parent] * skeleton.offsets[bone];
    }
    joints
}

fn gap(a: &PerBone<Vec3>, b: &PerBone<Vec3>) -> f32 {
    trained_joints().into_iter().map(|bone| a[bone].distance(b[bone])).fold(0.0, f32::max)
}

/// Someone of scale 1 with their hands hanging, who stands for `time` 0 and then sways, nods and swings them.
fn swaying(time: f32) -> Observation {
    let sway = Vec3::new(0.15 * (2.0 * time).sin(), -0.05 * time.sin().powi(2), 0.0);
    let wrists = Side::BOTH.map(|side| {
        let swing = Quat::from_rotation_x(0.6 * side.sign() * (3.0 * time).sin());
        let hand = side.mirror(Vec3::new(0.23, 1.4, 0.04)) + swing * Vec3::new(0.0, -0.51, 0.0);
        Some(Rigid::new(sway + hand, swing * Quat::from_rotation_z(-1.45 * side.sign())))
    });
    let head = Rigid::new(sway + Vec3::Y * 1.555, Quat::from_rotation_y(0.5 * time.sin()));
    Observation { head, wrists, ..Observation::default() }
}

fn moved(seen: Observation, change: impl Fn(Rigid) -> Rigid) -> Observation {
    Observation { head: change(seen.head), wrists: seen.wrists.map(|wrist| wrist.map(&change)), ..seen }
}

/// The joints at each of `times`.
fn play(
    skeleton: &ScaledSkeleton,
    times: impl Iterator<Item = f32>,
    see: impl Fn(f32) -> Observation,
) -> Vec<PerBone<Vec3>> {
    let (mut model, mut last) = (BodyModel::new(), 0.0);
    let frame =
        |time| joints(skeleton, &model.estimate(skeleton, &see(time), time - std::mem::replace(&mut last, time)));
    times.map(frame).collect()
}

fn steady(seconds: u16, rate: u16) -> impl Iterator<Item = f32> {
    (0..=seconds * rate).map(move |frame| f32::from(frame) / f32::from(rate))
}

#[test]
fn it_gives_the_trainers_answer() {
    const TICKS: usize = 30;
    let bytes = include_bytes!("../../../assets/body-model.check");
    let mut numbers = bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
    let mut take = |count: usize| numbers.by_ref().take(count).collect::<Vec<_>>();
    let mut skeleton = skeleton(1.0);
    for bone in trained_joints() {
        skeleton.offsets[bone] = Vec3::from_slice(&take(3));
        skeleton.rest[bone] = skeleton.offsets[bone] + bone.parent().map_or(Vec3::ZERO, |parent| skeleton.rest[parent]);
    }
    for worn in [3, history::DEVICES] {
        let mut model = BodyModel::new();
        for tick in 0..TICKS {
            let row = take(7 * worn);
            let mut devices = row.chunks(7).map(|row| Rigid::new(Vec3::from_slice(row), Quat::from_slice(&row[3..])));
            let seen = Observation {
                head: devices.next().unwrap(),
                wrists: std::array::from_fn(|_| devices.next()),
                trackers: std::array::from_fn(|_| devices.next()),
            };
            let estimate = model.estimate(&skeleton, &seen, TICK as f32);
            let joints = joints(&skeleton, &estimate);
            for bone in trained_joints() {
                let error = joints[bone].distance(Vec3::from_slice(&take(3)));
                assert!(error < 1e-4, "{worn} devices, tick {tick}: {bone} is {error} m off");
            }
            assert!(estimate.contacts.iter().zip(take(2)).all(|(own, wanted)| (own - wanted).abs() < 1e-3));
        }
    }
    assert!(take(1).is_empty());
}

#[test]
fn the_first_pose_stands_on_the_floor() {
    let skeleton = skeleton(1.0);
    let estimate = BodyModel::new().estimate(&skeleton, &swaying(0.0), 0.0);
    let joints = joints(&skeleton, &estimate);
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
    let fast = play(&skeleton, steady(4, 144), swaying);
    let slow = play(&skeleton, steady(4, 24), swaying);
    assert!(slow.iter().zip(fast.iter().step_by(6)).all(|(slow, fast)| gap(slow, fast) < 0.01));

    // With a step of zero among them.
    let frames = (0..82u16).flat_map(|group| [0, 1, 1, 3].map(|frame| 7 * group + frame));
    let uneven = play(&skeleton, frames.clone().map(|frame| f32::from(frame) / 144.0), swaying);
    assert!(uneven.iter().zip(frames).all(|(uneven, frame)| gap(uneven, &fast[usize::from(frame)]) < 0.01));
}

#[test]
fn ticks_do_not_show_between_frames() {
    let frames = play(&skeleton(1.0), steady(3, 144), swaying);
    for three in frames[72..].windows(3) {
        let midway = PerBone::from_fn(|bone| three[0][bone].midpoint(three[2][bone]));
        assert!(gap(&midway, &three[1]) < 5e-4);
    }
}

#[test]
fn size_changes_nothing() {
    let small = |time| moved(swaying(time), |place| Rigid::new(0.7 * place.position, place.rotation));
    let (small, full) = (play(&skeleton(0.7), steady(1, 30), small), play(&skeleton(1.0), steady(1, 30), swaying));
    assert!(gap(&PerBone::from_fn(|bone| small[30][bone] / 0.7), &full[30]) < 1e-3);
}

#[test]
fn a_rebase_is_not_a_movement() {
    let (skeleton, by) = (skeleton(1.0), Rigid::upright(Vec3::new(3.0, 0.0, -5.0), 2.5));
    let mut plain = BodyModel::new();
    for time in steady(1, 30) {
        plain.estimate(&skeleton, &swaying(time), 1.0 / 30.0);
    }
    let mut rebased = plain.clone();
    rebased.rebase(by);
    for time in steady(2, 30).skip(31) {
        let wanted = joints(&skeleton, &plain.estimate(&skeleton, &swaying(time), 1.0 / 30.0));
        let got =
            joints(&skeleton, &rebased.estimate(&skeleton, &moved(swaying(time), |place| by * place), 1.0 / 30.0));
        assert!(gap(&got, &PerBone::from_fn(|bone| by * wanted[bone])) < 1e-3);
    }
}

#[test]
fn ten_minutes_of_standing_stay_still() {
    let trembling = |time: f32| {
        let tremor = 3e-4 * Vec3::new((917.0 * time).sin(), (613.0 * time).sin(), (331.0 * time).sin());
        moved(swaying(0.0), |place| Rigid::new(place.position + tremor, place.rotation))
    };
    let frames = play(&skeleton(1.0), steady(600, 24), trembling);
    let settled = &frames[5 * 24..];
    let drift = settled.iter().map(|frame| gap(frame, &settled[0])).fold(0.0, f32::max);
    assert!(drift < 0.005, "{drift}");
}

#[test]
fn trackers_come_and_go_without_a_pop() {
    let stride =
        Side::BOTH.map(|side| Rigid::new(Vec3::new(0.1, 0.0, 0.25) * side.sign() + Vec3::Y * 0.09, Quat::IDENTITY));
    let frames = play(&skeleton(1.0), steady(5, 90), |time| {
        let mut seen = swaying(0.0);
        [seen.trackers[Tracker::LeftFoot as usize], seen.trackers[Tracker::RightFoot as usize]] =
            stride.map(|foot| (1.0..3.0).contains(&time).then_some(foot));
        seen
    });
    let [before, tracked] = [80, 260].map(|frame| frames[frame][Bone::LeftFoot].distance(stride[0].position));
    assert!(before > 0.2 && tracked < 0.1, "{before} m from the tracker without it, {tracked} m with it");
    assert!(frames.windows(2).all(|pair| gap(&pair[0], &pair[1]) < 0.03));
}

#[test]
fn floating_upside_down_is_unfamiliar() {
    let (skeleton, mut model) = (skeleton(1.0), BodyModel::new());
    let flipped = moved(swaying(0.0), |place| Rigid::new(Vec3::Y * 3.8, Quat::from_rotation_z(3.0)) * place);
    let mut last = model.estimate(&skeleton, &swaying(0.0), 0.0).familiarity;
    for _ in steady(2, 60) {
        let familiarity = model.estimate(&skeleton, &flipped, 1.0 / 60.0).familiarity;
        assert!((familiarity - last).abs() < 0.06);
        last = familiarity;
    }
    assert!(last < 0.01);
}

#[test]
fn bad_numbers_and_long_gaps_leave_no_trace() {
    let (skeleton, mut model) = (skeleton(1.0), BodyModel::new());
    let bad = [f32::NAN, f32::INFINITY, -1e30, 0.0, 0.01];
    for (value, dt) in bad.into_iter().flat_map(|value| bad.map(|dt| (value, dt))) {
        let seen = moved(swaying(0.0), |place| Rigid::new(Vec3::splat(value), place.rotation));
        assert!(
            joints(&skeleton, &model.estimate(&skeleton, &seen, dt)).values().iter().all(|joint| joint.is_finite())
        );
    }
    assert_eq!(model.estimate(&skeleton, &swaying(0.0), 5.0), BodyModel::new().estimate(&skeleton, &swaying(0.0), 0.0));
}
