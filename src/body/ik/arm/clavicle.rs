//! Turns the clavicle, which moves the shoulder joint before the arm's two-bone IK runs.
//!
//! The clavicle is the bone `LeftShoulder` or `RightShoulder`, and the shoulder joint is at the top of the upper arm.
//! Turns are rotation vectors.

use glam::{Quat, Vec3};

use super::parameters::ARM;
use crate::humanoid::{Bone, Limb, ScaledSkeleton, Side, WorldPose};
use crate::math::{Rigid, soft_positive};

/// The clavicle's turn, in world space, that keeps the shoulder an upper arm's length from a tracked `elbow`. Without
/// one, the shoulder takes a share of the posed wrist's miss, so that the arm keeps more of its posed direction.
pub fn turn_for_pose(
    skeleton: &ScaledSkeleton,
    posed: &WorldPose,
    side: Side,
    elbow: Option<Vec3>,
    wrist: Vec3,
) -> Vec3 {
    let [shoulder, _, posed_wrist] = Limb::Arm(side).bones().map(|bone| posed.positions[bone]);
    let [upper_length, _] = skeleton.segment_lengths(Limb::Arm(side));
    let movement = match elbow {
        Some(elbow) => elbow + (shoulder - elbow).normalize_or_zero() * upper_length - shoulder,
        None => (wrist - posed_wrist) * ARM.shoulder_share,
    };
    let lever = shoulder - posed.positions[Bone::LeftShoulder.on(side)];
    turn_that_moves(lever, movement).clamp_length_max(ARM.max_shoulder_turn)
}

/// Turns the clavicle in `world_pose`, within its joint limits, and moves the shoulder joint with it.
///
/// The turn is `turn`, in world space, and whatever more the arm needs to reach `wrist` and to keep the
/// shoulder above the world height `min_height`. A rig with no clavicle is left as it is.
pub fn solve(
    skeleton: &ScaledSkeleton,
    world_pose: &mut WorldPose,
    side: Side,
    wrist: Vec3,
    min_height: f32,
    mut turn: Vec3,
) {
    const ITERATIONS: usize = 4;

    let clavicle = Bone::LeftShoulder.on(side);
    if !skeleton.present[clavicle] {
        return;
    }
    let upper_arm = Bone::LeftUpperArm.on(side);
    let arm_length = skeleton.limb_length(Limb::Arm(side));
    let chest = world_pose.rotations[Bone::UpperChest];
    let Rigid { position: pivot, rotation } = world_pose.get(clavicle);
    let to_shoulder = world_pose.positions[upper_arm] - pivot;

    for _ in 0..ITERATIONS {
        let lever = Quat::from_scaled_axis(turn) * to_shoulder;
        let shoulder_to_wrist = wrist - pivot - lever;
        let beyond_reach = shoulder_to_wrist.length() / arm_length - ARM.unaided_reach;
        let shortfall = soft_positive(beyond_reach, ARM.reach_ease_width) * arm_length;
        let depth = (min_height - pivot.y - lever.y).max(0.0);
        // Each step is kept to half the clavicle's length, so that the turn stays small.
        let step = (shoulder_to_wrist.normalize_or_zero() * shortfall + Vec3::Y * depth)
            .clamp_length_max(lever.length() / 2.0);
        turn = (turn + turn_that_moves(lever, step)).clamp_length_max(ARM.max_clavicle_turn);
    }

    let local = chest.conjugate() * Quat::from_scaled_axis(turn) * rotation;
    let turned = chest * skeleton.limits[clavicle].clamp(local);
    world_pose.rotations[clavicle] = turned;
    world_pose.positions[upper_arm] = pivot + turned * rotation.conjugate() * to_shoulder;
}

/// The small turn that best moves the end of `lever` by `movement`.
fn turn_that_moves(lever: Vec3, movement: Vec3) -> Vec3 {
    lever.cross(movement) / lever.length_squared().max(1e-6)
}
