//! The takes in which the wearer is hard to measure.

use super::*;

#[test]
fn start_seated() {
    let Some(take) = solve_case("start-seated") else { return };
    assert_within("size", take.size(take.at(3.0)), 0.92..1.08);
    assert_within("knee bend", least_knee_bend(&take.bodies[..100]), 60.0..);
    assert_within("gap", max_of(take.bodies.iter().map(|body| take.floor_gap(body))), ..0.02);
    assert_within("final size", take.size(take.last()), 0.99..1.01);
}

#[test]
fn held_low_at_start() {
    let Some(take) = solve_case("held-low-at-start") else { return };
    for body in take.from(6.5) {
        assert_within("size", take.size(body), 0.99..1.01);
        assert_within("gap", take.floor_gap(body), ..0.005);
    }
    assert_within("gap while catching up", max_of(take.bodies.iter().map(|body| take.floor_gap(body))), ..0.02);
}

#[test]
fn shelf() {
    let Some(take) = solve_case("shelf-1.85") else { return };
    assert_within("largest size", max_of(take.bodies.iter().map(|body| take.size(body))), ..1.01);
    assert_within("size", take.size(take.last()), 0.99..1.01);
    assert_within("knee bend", most_knee_bend(take.from(8.5)), ..12.0);
}

#[test]
fn shorter_second_wearer() {
    let Some(take) = solve_case("shorter-second-wearer") else { return };
    assert_within("size", take.size(take.last()), 0.79..0.81);
    assert_within("knee bend", most_knee_bend(take.from(4.5)), ..12.0);
    // The feet that were placed for the adult's size have stepped back under the child.
    let [hip, _, ankle] = LEGS[0].map(|bone| take.last().position(bone));
    assert_within("lead of the hips", ankle.z - hip.z, -0.02..0.05);
}

#[test]
fn floor_low() {
    let Some(take) = solve_case("floor-15cm-low") else { return };
    assert_within("knee bend", most_knee_bend(&take.bodies), ..12.0);
    assert_within("size", take.size(take.last()), 0.99..1.01);
}

#[test]
fn relax() {
    let Some(take) = solve_case("relax-2cm") else { return };
    assert_within("knee bend", most_knee_bend(&take.bodies), ..12.0);
    let hips_drop = take.at(3.0).position(Bone::Hips).y - take.last().position(Bone::Hips).y;
    assert_within("drop of the hips", hips_drop, ..0.01);
}
