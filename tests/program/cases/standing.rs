//! The takes in which the wearer stays on their feet.

use super::*;

#[test]
fn frozen() {
    let Some(take) = solve_case("frozen") else { return };
    let track = |bone: Bone| take.from(2.0).iter().map(|body| body.position(bone)).collect::<Vec<_>>();
    let excursion = |track: &[Vec3]| max_of(track.iter().flat_map(|a| track.iter().map(|b| a.distance(*b))));
    assert_within("move of the shoulder", excursion(&track(Bone::LeftUpperArm)[60..]), 0.002..0.005);
    assert_within("move of the hips", excursion(&track(Bone::Hips)[60..]), ..0.003);
    // Eight seconds are two breaths.
    let depths: Vec<f32> = track(Bone::UpperChest).iter().map(|chest| chest.z).collect();
    let middle = min_of(depths[60..].iter().copied()).midpoint(max_of(depths[60..].iter().copied()));
    assert_eq!(depths.windows(2).filter(|pair| pair[0] < middle && pair[1] >= middle).count(), 2);
}

#[test]
fn strafe() {
    let Some(take) = solve_case("strafe") else { return };
    // In each step, one foot passes the other.
    let bodies = take.from(2.0);
    let left_is_ahead = |body: &SolvedBody| body.position(Bone::LeftFoot).x > body.position(Bone::RightFoot).x;
    let steps = bodies.windows(2).filter(|pair| left_is_ahead(&pair[0]) != left_is_ahead(&pair[1])).count();
    assert_within("steps a second", steps as f32 / 2.0, 3.0..=4.0);
    let travel = (take.last().position(Bone::Hips) - bodies[0].position(Bone::Hips)).normalize();
    let turn = min_of(bodies.iter().map(|body| body.facing(Bone::Hips).dot(travel).asin().to_degrees()));
    assert_within("turn of the hips", turn, 20.0..);
}

#[test]
fn look_down() {
    let Some(take) = solve_case("look-down") else { return };
    for body in [take.at(0.9), take.last()] {
        let [hips, ankles] = [0, 2].map(|joint| body.position(LEGS[0][joint]).midpoint(body.position(LEGS[1][joint])));
        assert_within("lead of the hips", ankles.z - hips.z, 0.0..0.05);
    }
}

#[test]
fn bow() {
    let Some(take) = solve_case("bow") else { return };
    assert_within("knee bend", most_knee_bend(take.from(3.0)), ..30.0);
}

#[test]
fn half_squat() {
    let Some(take) = solve_case("half-squat") else { return };
    let moves = take
        .bodies
        .iter()
        .flat_map(|body| TOES.map(|toes| body.position(toes).distance(take.bodies[0].position(toes))));
    assert_within("move of a foot", max_of(moves), ..0.03);
}

#[test]
fn turn() {
    let Some(take) = solve_case("turn-360") else { return };
    let yaw_from = |direction: Vec3, body: &SolvedBody| {
        max_of(FEET.map(|foot| body.facing(foot).with_y(0.0).angle_between(direction.with_y(0.0)).to_degrees()))
    };
    assert_within("yaw during", max_of(take.bodies.iter().map(|body| yaw_from(body.facing(Bone::Hips), body))), ..60.0);
    assert_within("yaw from the hips", yaw_from(take.last().facing(Bone::Hips), take.last()), ..15.0);
    assert_within("yaw from the head", yaw_from(Vec3::NEG_Z, take.last()), ..15.0);
}

#[test]
fn a_huge_head_looks_down_without_lifting_the_body() {
    let Some(take) = solve_case_on("look-down", "kaykit_knight.glb") else { return };
    assert_within("gap", max_of(take.bodies.iter().map(|body| take.floor_gap(body))), ..0.02);
}
