//! Arm IK: turns the clavicle, chooses where the elbow points, and puts the hand at its target.
//!
//! Two-bone IK leaves the elbow free to swivel on a circle around the line from the shoulder to the wrist. The *pole
//! vector* is the unit direction from that line to the elbow, and most of this file is about choosing it.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use super::clavicle;
use super::torso::TorsoCapsule;
use super::two_bone::{self, TwoBoneSolution};
use crate::humanoid::{Bone, Limb, ScaledSkeleton, Side, WorldPose};
use crate::math::{Rigid, SpringDamper, damp_factor, rotation_between, smoothstep};

/// A relaxed left arm, in the chest's space: held forward and a little out, with the elbow down and out.
const RELAXED: ArmDirections = ArmDirections { arm: Vec3::new(0.35, 0.0, 0.94), pole: Vec3::new(0.42, -0.89, -0.16) };

/// The width of the elbow's soft IK zone, as a share of the arm's length.
const SOFTNESS: f32 = 0.03;
/// The half-life of the clavicle's turn around the torso.
const TORSO_TURN_HALF_LIFE: f32 = 0.08;
/// How far the elbow is kept above the floor, in radii of the torso.
const FLOOR_CLEARANCE: f32 = 0.3;
/// How far beyond the elbow the drawn pole target is, in metres.
const POLE_TARGET_DISTANCE: f32 = 0.2;

/// What one arm must fit, in world space.
#[derive(Clone, Copy, Debug)]
pub struct ArmGoal {
    pub side: Side,
    /// The target of the hand bone.
    pub wrist: Rigid,
    /// How much the incoming pose's elbow and clavicle are believed, from 0 to 1. It is 1 if the body model made them
    /// or no controller is followed. At 0 they are placed procedurally, from the wrist's pose.
    pub input_pose_weight: f32,
    /// The world height of the floor, which the elbow stays above.
    pub floor_height: f32,
}

/// The state that one arm's IK keeps between frames.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arm {
    /// The last frame's result, in the chest's space.
    last: Option<ArmDirections>,
    /// The clavicle's turn that gets the arm around the torso, as a rotation vector in the chest's space.
    torso_turn: SpringDamper<Vec3>,
    /// For debug drawing: the point that the elbow aims at, in world space.
    pub pole_target: Vec3,
}

/// Where an arm and its elbow point.
#[derive(Clone, Copy, Debug)]
struct ArmDirections {
    /// From the shoulder towards the wrist.
    arm: Vec3,
    pole: Vec3,
}

impl ArmDirections {
    /// The directions of the arm on `side` of `world_pose`, in world space.
    fn from_pose(world_pose: &WorldPose, side: Side) -> Self {
        let limb = Limb::Arm(side);
        let [upper_arm, _, hand] = limb.bones();
        let arm = (world_pose.positions[hand] - world_pose.positions[upper_arm]).normalize_or(limb.axis());
        // The pole comes from the elbow's hinge axis, which is defined even when the arm is straight.
        let hinge = world_pose.rotations[upper_arm] * two_bone::rest_hinge(limb);
        Self { arm, pole: arm.cross(hinge) }
    }

    fn map(self, change: impl Fn(Vec3) -> Vec3) -> Self {
        Self { arm: change(self.arm), pole: change(self.pole) }
    }

    /// The pole vector once the arm has swung, by the shortest turn and with no twist, to point as `solution` does.
    /// This is continuous except where the arm swings to its exact opposite: for `RELAXED`, behind the shoulder.
    fn swung_pole(self, solution: &TwoBoneSolution) -> Vec3 {
        solution.perpendicular(rotation_between(self.arm, solution.direction) * self.pole)
    }
}

impl Arm {
    /// Bends the arm so that the hand is at `goal.wrist`. On entry, `world_pose` holds the animated arm attached to the
    /// solved chest.
    pub fn solve(&mut self, skeleton: &ScaledSkeleton, world_pose: &mut WorldPose, goal: &ArmGoal, dt: f32) {
        let limb = Limb::Arm(goal.side);
        let chest = world_pose.rotations[Bone::UpperChest];
        let input = ArmDirections::from_pose(world_pose, goal.side);
        let torso = TorsoCapsule::new(skeleton, world_pose);

        let torso_turn = chest.conjugate() * clavicle::turn_around_torso(skeleton, world_pose, goal, &torso);
        let torso_turn = self.torso_turn.update(torso_turn, TORSO_TURN_HALF_LIFE, dt);
        clavicle::solve(skeleton, world_pose, goal, torso_turn);

        let shoulder = world_pose.positions[Bone::LeftUpperArm.on(goal.side)];
        let solution = TwoBoneSolution::for_limb(skeleton, limb, shoulder, goal.wrist.position, SOFTNESS);
        let last_pole = self.last.map(|last| last.map(|direction| chest * direction).swung_pole(&solution));
        let preference = pole_preference(&solution, goal, chest, input, last_pole);
        let best_pole = choose_pole(&solution, preference, |elbow| {
            let floor_depth = (goal.floor_height - elbow.y) / torso.radius + FLOOR_CLEARANCE;
            torso.depth(elbow).max(floor_depth)
        });
        let pole = last_pole.map_or(best_pole, |last_pole| swivel_towards(&solution, last_pole, best_pole, dt));
        self.last =
            Some(ArmDirections { arm: solution.direction, pole }.map(|direction| chest.conjugate() * direction));

        let elbow = solution.middle(pole);
        self.pole_target = elbow + pole * POLE_TARGET_DISTANCE;
        // A half-body avatar has hands but no arms, so its hands go to their targets however far away those are.
        let hand_position = if skeleton.half_body { goal.wrist.position } else { solution.end() };
        let hand = Rigid::new(hand_position, goal.wrist.rotation);
        two_bone::apply(skeleton, world_pose, limb, elbow, hand, pole.cross(solution.direction));
    }
}

/// The weighted sum of the pole vectors that each cue asks for, in world space. The longer the sum, the surer the
/// choice. `input` is the incoming pose's arm, and `last_pole` is the last frame's pole.
fn pole_preference(
    solution: &TwoBoneSolution,
    goal: &ArmGoal,
    chest: Quat,
    input: ArmDirections,
    last_pole: Option<Vec3>,
) -> Vec3 {
    // The weight of each cue: a relaxed arm, an unbent wrist, the incoming pose and the last frame.
    const RELAXED_VOTE: f32 = 4.0;
    const STRAIGHT_WRIST_VOTE: f32 = 4.0;
    const INPUT_POSE_VOTE: f32 = 9.0;
    const LAST_FRAME_VOTE: f32 = 1.5;
    /// The radius of the elbow's circle, in metres, from which the wrist's vote counts in full. In a straighter arm,
    /// swivelling the elbow hardly changes the bend of the wrist.
    const FULL_BEND_RADIUS: f32 = 0.12;

    let relaxed = RELAXED.map(|direction| chest * goal.side.mirror(direction)).swung_pole(solution);
    // The wrist is least bent when the elbow lies straight behind the hand.
    let behind_hand = goal.wrist.rotation * -Limb::Arm(goal.side).axis();
    let straight_wrist =
        behind_hand.reject_from_normalized(solution.direction) * smoothstep(0.0, FULL_BEND_RADIUS, solution.radius);

    let from_rules = (relaxed * RELAXED_VOTE + straight_wrist * STRAIGHT_WRIST_VOTE) * (1.0 - goal.input_pose_weight);
    let from_input = input.swung_pole(solution) * INPUT_POSE_VOTE * goal.input_pose_weight;
    from_rules + from_input + last_pole.unwrap_or_default() * LAST_FRAME_VOTE
}

/// Scores evenly spaced pole vectors around the arm, and returns their softmax-weighted mean. Unlike the single best
/// candidate, the mean moves smoothly as the scores change.
///
/// A candidate gains by agreeing with `preference`, and loses by `depth`, which says how deep an elbow at a given point
/// is in anything solid, in radii of the torso.
fn choose_pole(solution: &TwoBoneSolution, preference: Vec3, depth: impl Fn(Vec3) -> f32) -> Vec3 {
    const CANDIDATES: usize = 24;
    /// The score that is lost for each unit of squared depth.
    const DEPTH_PENALTY: f32 = 120.0;

    let preferred = solution.perpendicular(preference);
    let step = Quat::from_axis_angle(solution.direction, TAU / CANDIDATES as f32);
    let mut poles = [preferred; CANDIDATES];
    for index in 1..CANDIDATES {
        poles[index] = step * poles[index - 1];
    }
    let scores = poles.map(|pole| pole.dot(preference) - DEPTH_PENALTY * depth(solution.middle(pole)).max(0.0).powi(2));

    // Subtracting the best score keeps `exp` in range.
    let best_score = scores.into_iter().fold(f32::MIN, f32::max);
    let weighted_sum: Vec3 = poles.into_iter().zip(scores).map(|(pole, score)| pole * (score - best_score).exp()).sum();
    weighted_sum.normalize_or(preferred)
}

/// Swivels the pole vector `from` about the arm towards `to`, smoothly and at a limited speed.
fn swivel_towards(solution: &TwoBoneSolution, from: Vec3, to: Vec3, dt: f32) -> Vec3 {
    const HALF_LIFE: f32 = 0.012;
    /// In radians a second.
    const MAX_SPEED: f32 = 8.0;

    let signed_angle = from.cross(to).dot(solution.direction).atan2(from.dot(to));
    let step = (signed_angle * damp_factor(HALF_LIFE, dt)).clamp(-MAX_SPEED * dt, MAX_SPEED * dt);
    Quat::from_axis_angle(solution.direction, step) * from
}
