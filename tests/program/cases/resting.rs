//! The takes in which the wearer sits, kneels or lies.

use super::*;

const FOOT_TRACKERS: [(Bone, &str); 2] = [(Bone::LeftFoot, "left_foot"), (Bone::RightFoot, "right_foot")];

/// The least height of any joint of the trunk and the limbs. The face and the fingers go where the devices put them.
fn lowest_joint(take: &SolvedTake) -> f32 {
    let main_bones =
        || Bone::all().filter(|&bone| bone <= Bone::Head || (Bone::LeftUpperLeg..=Bone::LeftHand).contains(&bone));
    let bones = || main_bones().chain([Bone::RightUpperArm, Bone::RightLowerArm, Bone::RightHand]);
    min_of(take.bodies.iter().flat_map(|body| bones().map(|bone| body.position(bone).y)))
}

#[test]
fn seated_stick() {
    let Some(take) = solve_case("seated-stick") else { return };
    let seated = take.at(3.9);
    assert!(take.last().world_from_tracking.position.length() > 1.0);
    assert_within("knee bend", least_knee_bend(take.from(4.0)), 60.0..);
    let in_room = |body: &SolvedBody, foot| body.world_from_tracking.inverse() * body.position(foot);
    let moves =
        take.from(4.0).iter().flat_map(|body| FEET.map(|foot| in_room(body, foot).distance(in_room(seated, foot))));
    assert_within("move of a foot", max_of(moves), ..0.03);
}

#[test]
fn reclined_stick_with_trackers() {
    let Some(take) = solve_case("reclined-stick-trackers") else { return };
    assert!(take.last().world_from_tracking.position.length() > 1.0);
    for (foot, device) in FOOT_TRACKERS {
        assert_within("miss", take.worst_miss(foot, device, 3.5), ..0.05);
    }
}

#[test]
fn lying_with_a_leg_up() {
    let Some(take) = solve_case("lying-leg-up-trackers") else { return };
    for (bone, device) in [FOOT_TRACKERS[0], FOOT_TRACKERS[1], (Bone::Hips, "hips")] {
        assert_within(device, take.worst_miss(bone, device, 5.0), ..0.05);
    }
}

#[test]
fn lying_on_one_side() {
    let Some(take) = solve_case("lying-side") else { return };
    assert_within("chest from head", degrees_between(take.last(), Bone::UpperChest, Bone::Head), ..30.0);
    assert_within("height of the hips", take.last().position(Bone::Hips).y, 0.15..0.25);
}

#[test]
fn lying_on_one_side_with_trackers() {
    let Some(take) = solve_case("lying-side-trackers") else { return };
    let body = take.last();
    assert_within("twist", degrees_between(body, Bone::Chest, Bone::Hips), ..15.0);
    let tracker_facing = take.device("chest", body).rotation * Vec3::NEG_Z;
    assert_within(
        "chest from its tracker",
        body.facing(Bone::Chest).angle_between(tracker_facing).to_degrees(),
        ..15.0,
    );
    for (foot, device) in FOOT_TRACKERS {
        assert_within(device, take.worst_miss(foot, device, 7.0), ..0.05);
    }
}

#[test]
fn roll_to_front() {
    let Some(take) = solve_case("roll-to-front") else { return };
    let jumps = take
        .bodies
        .windows(2)
        .flat_map(|pair| pair[0].joints().map(|(bone, joint)| joint.position.distance(pair[1].position(bone))));
    assert_within("move in one frame", max_of(jumps), ..0.08);
    assert_within("lowest joint", lowest_joint(&take), 0.0..);
}

#[test]
fn go_prone() {
    let Some(take) = solve_case("go-prone") else { return };
    assert_within("lowest joint", lowest_joint(&take), 0.0..);
    // The knees pass under the hips, and do not swing round the side.
    let gaps = take.bodies.iter().map(|body| body.position(Bone::LeftFoot).distance(body.position(Bone::RightFoot)));
    assert_within("gap between the feet", max_of(gaps), ..0.5);
}

#[test]
fn cross_legged_with_trackers() {
    let Some(take) = solve_case("cross-legged-trackers") else { return };
    let body = take.last();
    assert_within(
        "gap between the knees",
        body.position(Bone::LeftLowerLeg).distance(body.position(Bone::RightLowerLeg)),
        0.47..0.63,
    );
    for (knee, device) in [(Bone::LeftLowerLeg, "left_knee"), (Bone::RightLowerLeg, "right_knee")] {
        assert_within(device, take.worst_miss(knee, device, 5.5), ..0.08);
    }
}
