//! Turns and stretches the clavicle, which moves the shoulder joint before the arm's two-bone IK runs.
//!
//! The clavicle is the bone `LeftShoulder` or `RightShoulder`, and the shoulder joint is at the top of the upper arm.
//! Turns are rotation vectors.

use glam::{Quat, Vec3};

use super::parameters::ARM;
use crate::humanoid::{Bone, Limb, ScaledSkeleton, Side, WorldPose};
use crate::math::{Rigid, SpringDamper, soft_limit, soft_positive};

/// The smoothed change of one clavicle from its pose.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clavicle {
    /// The turn, in the chest's space.
    turn: SpringDamper<Vec3>,
    /// The change of length, as a share of the length. It stands for the wearer's shoulders being wider or narrower
    /// than the avatar's, which no turn can make up for.
    stretch: SpringDamper<f32>,
}

/// What the shoulder joint's place must allow, in world space.
#[derive(Clone, Copy, Debug)]
pub struct ClavicleGoal {
    /// The wrist's target, which the arm must reach.
    pub wrist: Vec3,
    /// The elbow, if it is tracked.
    pub elbow: Option<Vec3>,
    /// The least height of the shoulder joint.
    pub min_height: f32,
}

impl Clavicle {
    /// Moves the shoulder joint on `side` of `world_pose` to suit `goal`. A rig with no clavicle is left as it is.
    pub fn solve(
        &mut self,
        skeleton: &ScaledSkeleton,
        side: Side,
        goal: ClavicleGoal,
        world_pose: &mut WorldPose,
        dt: f32,
    ) {
        let [clavicle, upper_arm] = [Bone::LeftShoulder, Bone::LeftUpperArm].map(|bone| bone.on(side));
        if !skeleton.present[clavicle] {
            return;
        }
        let movement = shoulder_movement(skeleton, side, goal, world_pose);
        let lever = world_pose.positions[upper_arm] - world_pose.positions[clavicle];

        let max_stretch = skeleton.arm_stretch.min(ARM.max_clavicle_stretch);
        let stretch = soft_limit(lever.dot(movement) / lever.length_squared().max(1e-6), max_stretch);
        world_pose.positions[upper_arm] += lever * self.stretch.update(stretch, ARM.clavicle_half_life, dt);

        let chest = world_pose.rotations[Bone::UpperChest];
        let turn = turn_that_moves(lever, movement).clamp_length_max(ARM.max_shoulder_turn);
        let turn = chest * self.turn.update(chest.conjugate() * turn, ARM.clavicle_half_life, dt);
        turn_and_reach(skeleton, side, goal, turn, world_pose);
    }
}

/// The movement of the shoulder joint that keeps it an upper arm's length from a tracked elbow. Without one, the
/// shoulder takes a share of the posed wrist's miss, so that the arm keeps more of its posed direction.
fn shoulder_movement(skeleton: &ScaledSkeleton, side: Side, goal: ClavicleGoal, posed: &WorldPose) -> Vec3 {
    let [shoulder, _, posed_wrist] = Limb::Arm(side).bones().map(|bone| posed.positions[bone]);
    let [upper_length, _] = skeleton.segment_lengths(Limb::Arm(side));
    match goal.elbow {
        Some(elbow) => elbow + (shoulder - elbow).normalize_or_zero() * upper_length - shoulder,
        None => (goal.wrist - posed_wrist) * ARM.shoulder_share,
    }
}

/// Turns the clavicle in `world_pose`, within its joint limits, and moves the shoulder joint with it.
///
/// The turn is `turn`, in world space, and whatever more the arm needs to reach the wrist and to keep the shoulder at
/// its least height.
fn turn_and_reach(
    skeleton: &ScaledSkeleton,
    side: Side,
    goal: ClavicleGoal,
    mut turn: Vec3,
    world_pose: &mut WorldPose,
) {
    const ITERATIONS: usize = 4;

    let clavicle = Bone::LeftShoulder.on(side);
    let upper_arm = Bone::LeftUpperArm.on(side);
    let arm_length = skeleton.limb_length(Limb::Arm(side));
    let chest = world_pose.rotations[Bone::UpperChest];
    let Rigid { position: pivot, rotation } = world_pose.get(clavicle);
    let to_shoulder = world_pose.positions[upper_arm] - pivot;

    for _ in 0..ITERATIONS {
        let lever = Quat::from_scaled_axis(turn) * to_shoulder;
        let shoulder_to_wrist = goal.wrist - pivot - lever;
        let beyond_reach = shoulder_to_wrist.length() / arm_length - ARM.unaided_reach;
        let shortfall = soft_positive(beyond_reach, ARM.reach_ease_width) * arm_length;
        let depth = (goal.min_height - pivot.y - lever.y).max(0.0);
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
