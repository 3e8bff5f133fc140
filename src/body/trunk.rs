//! Spine IK: hangs the trunk under the head, then twists it, leans it and turns it towards distant hands.

use glam::{Quat, Vec3};

use super::inertializer::RigidInertializer;
use super::lean::Lean;
use super::spine::{HEAD, HIPS, NECK, Spine, TurnShares, UPPER_CHEST};
use super::support::Support;
use crate::humanoid::{Bone, Limb, ScaledSkeleton, Side, WorldPose};
use crate::math::{Rigid, rotation_vector, smoothstep, soft_positive};

// The share of each kind of turn that the hips, spine, chest, upper chest and neck take. Each share is of the bone's
// rotation in world space, so the shares do not add up to 1.
/// The chest's yaw away from the feet.
const TWIST_SHARES: TurnShares = [0.45, 0.6, 0.8, 1.0, 1.0];
/// The lean of the whole trunk, which rounds the back a little.
const LEAN_SHARES: TurnShares = [0.8, 0.9, 1.0, 1.05, 1.0];
/// The upper back going a little way with the head's rotation.
const UPPER_BACK_SHARES: TurnShares = [0.0, 0.0, 0.03, 0.08, 0.08];
/// The neck going further with the head's rotation.
const NECK_SHARES: TurnShares = [0.0, 0.0, 0.0, 0.0, 0.4];
/// The chest turning towards a hand that is out of reach.
const REACH_SHARES: TurnShares = [0.1, 0.3, 0.65, 1.0, 0.6];
/// The pelvis turning to match a hip tracker's rotation.
const HIPS_ROTATION_SHARES: TurnShares = [1.0, 0.6, 0.25, 0.0, 0.0];
/// The back bending to bring the pelvis towards a hip tracker's position, without turning the pelvis.
const HIPS_POSITION_SHARES: TurnShares = [0.0, 0.8, 1.0, 1.0, 0.8];

/// The half-life of the blend when a hip tracker is found or lost.
const HIPS_TRACKER_HALF_LIFE: f32 = 0.12;

/// What the trunk must fit, in world space.
pub struct TrunkGoal {
    /// The head joint, which the solver meets exactly.
    pub head: Rigid,
    pub wrists: [Option<WristReach>; 2],
    /// The hips, if they are tracked.
    pub hips: Option<Rigid>,
    /// The root that the animation stands at.
    pub root: Rigid,
    /// The chest's yaw minus the root's yaw, in radians.
    pub chest_twist: f32,
    /// How far the head is below standing height, in metres.
    pub head_drop: f32,
    /// The horizontal offset from the hips to the head that bending over accounts for, in metres.
    pub stoop: Vec3,
    pub support: Support,
    /// How much the solver adds its own twist, lean and neck turn. It is 1 for a clip, which does not depend on the
    /// wearer, and 0 for the body model's pose, which already twists and leans as the wearer does.
    pub procedural_weight: f32,
}

/// A wrist that the chest may turn towards.
#[derive(Clone, Copy)]
pub struct WristReach {
    pub position: Vec3,
    /// How much the chest helps, from 0 to 1.
    pub weight: f32,
}

/// The state that spine IK keeps between frames.
#[derive(Clone, Copy, Debug, Default)]
pub struct Trunk {
    hips_inertializer: RigidInertializer,
    lean: Lean,
}

impl Trunk {
    /// Bends the spine of `animated` to fit `goal`, and writes the bones from the hips to the head into `world_pose`.
    pub fn solve(
        &mut self,
        skeleton: &ScaledSkeleton,
        animated: &WorldPose,
        goal: &TrunkGoal,
        world_pose: &mut WorldPose,
        dt: f32,
    ) {
        let mut spine = Spine::new(animated, goal.head.position);
        spine.turn(Vec3::Y * goal.chest_twist * goal.procedural_weight, TWIST_SHARES);
        self.lean_and_follow_head(skeleton, animated, goal, &mut spine, dt);
        turn_towards_wrists(skeleton, animated, goal, &mut spine);
        self.follow_hips_tracker(goal, &mut spine, dt);
        spine.apply_limits(skeleton);
        spine.rotations[HEAD] = goal.head.rotation;
        spine.write(world_pose);
    }

    /// Leans the trunk, and turns the upper back and the neck part of the way with the head. Each of those two turns
    /// swings the hips, so the hips are aimed afresh after each, and a nod leaves them where they were.
    fn lean_and_follow_head(
        &mut self,
        skeleton: &ScaledSkeleton,
        animated: &WorldPose,
        goal: &TrunkGoal,
        spine: &mut Spine,
        dt: f32,
    ) {
        let trunk_length = spine.position(HIPS).distance(spine.head_position);
        let towards_hips = self.lean.update(skeleton, animated, goal, trunk_length, dt);
        // A lying body tips as one piece: its shares all go to 1, and its back does not follow the head.
        let lying_weight = self.lean.lying_weight;
        let lean_shares = LEAN_SHARES.map(|share| share + (1.0 - share) * lying_weight);
        let upper_back_weight = goal.procedural_weight * (1.0 - lying_weight);

        let head_turn = faded_turn(spine.rotations[HEAD], goal.head.rotation);
        spine.turn(head_turn * upper_back_weight, UPPER_BACK_SHARES);
        spine.aim_hips(towards_hips, lean_shares, goal.procedural_weight);

        let neck_turn = faded_turn(spine.rotations[NECK], goal.head.rotation);
        spine.turn(neck_turn * goal.procedural_weight, NECK_SHARES);
        spine.aim_hips(towards_hips, lean_shares, goal.procedural_weight);
    }

    /// Fits the pelvis to a hip tracker. With no tracker, and no blend from one under way, nothing changes.
    fn follow_hips_tracker(&mut self, goal: &TrunkGoal, spine: &mut Spine, dt: f32) {
        let untracked = spine.transform(HIPS);
        let hips = goal.hips.unwrap_or(untracked);
        let hips = self.hips_inertializer.update(hips, goal.hips.is_some(), goal.root, HIPS_TRACKER_HALF_LIFE, dt);
        spine.turn(rotation_vector(hips.rotation * untracked.rotation.conjugate()), HIPS_ROTATION_SHARES);
        spine.aim_hips(hips.position - spine.head_position, HIPS_POSITION_SHARES, 1.0);
    }
}

/// The rotation vector from `from` to `to`. It fades to zero between 2.2 and 3.1 radians, because at a half turn its
/// direction flips, which would show as a pop.
fn faded_turn(from: Quat, to: Quat) -> Vec3 {
    let turn = rotation_vector(to * from.conjugate());
    turn * smoothstep(3.1, 2.2, turn.length())
}

/// Turns the chest to bring each shoulder nearer to a wrist that the arm and the clavicle would not reach.
fn turn_towards_wrists(skeleton: &ScaledSkeleton, animated: &WorldPose, goal: &TrunkGoal, spine: &mut Spine) {
    const ITERATIONS: usize = 3;
    /// The share of the wanted turn that each iteration takes.
    const STEP: f32 = 0.6;
    /// The largest turn in all, in radians.
    const MAX_TURN: f32 = 0.6;

    let mut turned = Vec3::ZERO;
    for _ in 0..ITERATIONS {
        let mut wanted = Vec3::ZERO;
        for side in Side::BOTH {
            if let Some(wrist) = goal.wrists[side as usize] {
                wanted += turn_for_wrist(skeleton, animated, spine, side, wrist);
            }
        }
        let total = (turned + wanted * STEP).clamp_length_max(MAX_TURN);
        spine.turn(total - turned, REACH_SHARES);
        turned = total;
    }
}

/// The rotation vector, about the middle of the neck, that moves one shoulder towards `wrist` by the arm's shortfall.
fn turn_for_wrist(
    skeleton: &ScaledSkeleton,
    animated: &WorldPose,
    spine: &Spine,
    side: Side,
    wrist: WristReach,
) -> Vec3 {
    // In arm lengths: how far the arm and clavicle reach unaided, the width over which the chest's help eases in, and
    // the largest shortfall that the chest tries to make up.
    const UNAIDED_REACH: f32 = 1.08;
    const EASE_WIDTH: f32 = 0.05;
    const MAX_SHORTFALL: f32 = 0.3;

    let arm_length = skeleton.limb_length(Limb::Arm(side));
    let shoulder_in_chest = animated.get(Bone::UpperChest).inverse() * animated.positions[Bone::LeftUpperArm.on(side)];
    let shoulder = spine.transform(UPPER_CHEST) * shoulder_in_chest;
    let beyond_reach = shoulder.distance(wrist.position) - UNAIDED_REACH * arm_length;
    let shortfall = soft_positive(beyond_reach, EASE_WIDTH * arm_length).min(MAX_SHORTFALL * arm_length) * wrist.weight;

    // The small rotation that best moves the end of a lever by a vector is lever × vector / |lever|².
    let lever = shoulder - spine.position(NECK).midpoint(spine.head_position);
    let towards_wrist = (wrist.position - shoulder).normalize_or_zero();
    lever.cross(towards_wrist) * shortfall / lever.length_squared().max(1e-4)
}
