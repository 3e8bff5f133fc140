//! The takes about arms.

use super::*;

/// The wrist in the space of the right controller's grip pose.
const GRIP_TO_RIGHT_WRIST: Vec3 = Vec3::new(0.025, 0.06, 0.035);

#[test]
fn hands_on_hips() {
    let Some(take) = solve_case("hands-on-hips") else { return };
    for elbow in [Bone::LeftLowerArm, Bone::RightLowerArm] {
        assert_within("distance from the midline", take.last().position(elbow).x.abs(), 0.29..0.45);
    }
}

#[test]
fn reach_over_shoulder() {
    let Some(take) = solve_case("reach-over-shoulder") else { return };
    let body = take.last();
    let elbow = body.position(Bone::RightLowerArm);
    let from_shoulder = elbow - body.position(Bone::RightUpperArm);
    assert!(from_shoulder.x > 0.0 && from_shoulder.y > 0.0 && from_shoulder.z < 0.0, "{from_shoulder}");
    // The wearer's wrist is straight, so their elbow is a forearm's length behind the hand.
    let true_elbow = body.transform(Bone::RightHand) * (Vec3::X * 0.25);
    assert_within("distance from the true elbow", elbow.distance(true_elbow), ..0.12);
}

#[test]
fn longer_arms() {
    let Some(take) = solve_case("arms-5cm-longer") else { return };
    let body = take.last();
    for (device, hand, mirror) in [("left", Bone::LeftHand, -1.0), ("right", Bone::RightHand, 1.0)] {
        let wrist = take.device(device, body) * (GRIP_TO_RIGHT_WRIST * Vec3::new(mirror, 1.0, 1.0));
        assert_within("shortfall", body.position(hand).distance(wrist), ..0.02);
    }
}

#[test]
fn elbow_trackers() {
    let Some(take) = solve_case("elbow-trackers") else { return };
    for (elbow, device) in [(Bone::LeftLowerArm, "left_elbow"), (Bone::RightLowerArm, "right_elbow")] {
        let [before, after] = [take.at(0.5), take.last()];
        let tracker_move = take.device(device, before).position.distance(take.device(device, after).position);
        assert_within(
            "move of the elbow",
            before.position(elbow).distance(after.position(elbow)) - tracker_move,
            -0.03..0.03,
        );
        assert_within("miss", take.worst_miss(elbow, device, 0.0), ..0.05);
    }
}

#[test]
fn wrist_pinch() {
    let Some(take) = solve_case("wrist-pinch") else { return };
    let twist_degrees = |body: &SolvedBody| {
        let wrist = body.transform(Bone::RightLowerArm).rotation.conjugate() * body.transform(Bone::RightHand).rotation;
        2.0 * (wrist.x / wrist.w).atan().abs().to_degrees()
    };
    assert_within("twist at the wrist", max_of(take.bodies.iter().map(twist_degrees)), ..70.0);
}

#[test]
fn lost_controller() {
    let Some(take) = solve_case("lost-controller") else { return };
    assert_within(
        "height of the hand",
        max_of(take.from(4.0).iter().map(|body| body.position(Bone::RightHand).y)),
        ..1.0,
    );
}
