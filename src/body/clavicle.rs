//! Turns the clavicle, which moves the shoulder joint before the arm's two-bone IK runs.
//!
//! The clavicle is the bone `LeftShoulder` or `RightShoulder`, and the shoulder joint is at the top of the upper arm.
//! Turns are rotation vectors. The small turn that best moves the end of a lever by a vector is
//! lever × vector / |lever|².

use glam::{Quat, Vec3};

use super::arm::ArmGoal;
use super::torso::TorsoCapsule;
use crate::humanoid::{Bone, Limb, ScaledSkeleton, WorldPose};
use crate::math::{Rigid, soft_positive};

/// The clavicle's turn, in world space, that carries an arm out of the torso when the arm is too straight for its elbow
/// to bend round the torso.
pub fn turn_around_torso(
    skeleton: &ScaledSkeleton,
    world_pose: &WorldPose,
    goal: &ArmGoal,
    torso: &TorsoCapsule,
) -> Vec3 {
    /// The share of the elbow's distance from the arm's line that counts towards clearing the torso.
    const ELBOW_SHARE: f32 = 0.7;
    /// The width over which the turn eases in, in radii of the torso.
    const EASE_WIDTH: f32 = 0.1;
    /// In radians.
    const MAX_TURN: f32 = 0.7;

    let shoulder = world_pose.positions[Bone::LeftUpperArm.on(goal.side)];
    let wrist = goal.wrist.position;
    let arm_length = skeleton.limb_length(Limb::Arm(goal.side));
    // How far the elbow stands out from the line between shoulder and wrist, if the two bones are equally long. It is
    // taken to be at least a twentieth of the arm.
    let slack_squared = arm_length * arm_length - shoulder.distance_squared(wrist);
    let elbow_radius = slack_squared.max(0.01 * arm_length * arm_length).sqrt() / 2.0;
    let outwards = torso.offset_from_axis(shoulder.midpoint(wrist));
    let depth = soft_positive(torso.radius - outwards.length() - ELBOW_SHARE * elbow_radius, EASE_WIDTH * torso.radius);

    // The wrist is fixed, so the shoulder must move twice as far as the middle of the arm.
    let lever = shoulder - world_pose.positions[Bone::LeftShoulder.on(goal.side)];
    let turn = lever.cross(outwards.normalize_or_zero()) * 2.0 * depth / lever.length_squared().max(1e-6);
    turn.clamp_length_max(MAX_TURN)
}

/// Turns the clavicle in `world_pose`, within its joint limits, and moves the shoulder joint with it.
///
/// The turn is the sum of the natural turn for the wrist's position, `torso_turn` (in the chest's space), and whatever
/// more the arm needs to reach the wrist. A rig with no clavicle is left as it is.
pub fn solve(skeleton: &ScaledSkeleton, world_pose: &mut WorldPose, goal: &ArmGoal, torso_turn: Vec3) {
    const ITERATIONS: usize = 4;
    /// In arm lengths: how far the arm reaches unaided, and the width over which the clavicle's help eases in.
    const UNAIDED_REACH: f32 = 1.02;
    const EASE_WIDTH: f32 = 0.02;
    /// In radians.
    const MAX_TURN: f32 = 0.8;

    let side = goal.side;
    let clavicle = Bone::LeftShoulder.on(side);
    if !skeleton.present[clavicle] {
        return;
    }
    let upper_arm = Bone::LeftUpperArm.on(side);
    let arm_length = skeleton.limb_length(Limb::Arm(side));
    let chest = world_pose.rotations[Bone::UpperChest];
    let Rigid { position: pivot, rotation } = world_pose.get(clavicle);
    let to_shoulder = world_pose.positions[upper_arm] - pivot;
    let to_wrist = goal.wrist.position - pivot;

    // `natural_turn` is for a left arm, so a right wrist is mirrored on the way in and `sign` mirrors the turn back.
    // The turn fades as `input_pose_weight` rises, because the incoming pose then has a natural clavicle already.
    let wrist_as_left = side.mirror(chest.conjugate() * (to_wrist - to_shoulder)) / arm_length;
    let natural = natural_turn(wrist_as_left) * side.sign() * (1.0 - goal.input_pose_weight);
    let mut turn = chest * (natural + torso_turn);

    for _ in 0..ITERATIONS {
        let lever = Quat::from_scaled_axis(turn) * to_shoulder;
        let shoulder_to_wrist = to_wrist - lever;
        let shortfall = soft_positive(shoulder_to_wrist.length() - UNAIDED_REACH * arm_length, EASE_WIDTH * arm_length);
        // Each step is kept to half the clavicle's length, so that the turn stays small.
        let step = shoulder_to_wrist.normalize_or_zero() * shortfall.min(lever.length() / 2.0);
        turn = (turn + lever.cross(step) / lever.length_squared().max(1e-6)).clamp_length_max(MAX_TURN);
    }

    let local = chest.conjugate() * Quat::from_scaled_axis(turn) * rotation;
    let turned = chest * skeleton.limits[clavicle].clamp(local);
    world_pose.rotations[clavicle] = turned;
    world_pose.positions[upper_arm] = pivot + turned * rotation.conjugate() * to_shoulder;
}

/// The natural turn of a left clavicle, in the chest's space: it rises with a raised hand, and comes forward with a
/// hand that is held out or across the body. `wrist` is relative to the shoulder, in the chest's space and in arm
/// lengths.
fn natural_turn(wrist: Vec3) -> Vec3 {
    /// In radians for each arm length of the wrist's travel.
    const FORWARD_GAIN: f32 = 0.2;
    const RAISE_GAIN: f32 = 0.35;
    /// In radians.
    const MAX_TURN: f32 = 0.4;

    // The turn forward starts around 0.4 arm lengths out, and the rise around 0.1 below the shoulder. Both ease in.
    let held_out = soft_positive(wrist.z - wrist.x.min(0.0) - 0.4, 0.3);
    let raised = soft_positive(wrist.y + 0.1, 0.4);
    // A left clavicle points along +X, so a turn about -Y brings it forward and a turn about +Z raises it.
    Vec3::new(0.0, -FORWARD_GAIN * held_out, RAISE_GAIN * raised).clamp_length_max(MAX_TURN)
}
