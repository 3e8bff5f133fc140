//! Chooses the pole vector of an elbow that has no tracker.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use super::parameters::ARM;
use crate::body::ik::two_bone::{TwoBoneSolution, rest_hinge};
use crate::humanoid::{Limb, Side, WorldPose};
use crate::math::{damp_factor, rotation_between};

/// Where an arm and its elbow point.
#[derive(Clone, Copy, Debug)]
pub struct ArmDirections {
    /// From the shoulder towards the wrist.
    pub arm: Vec3,
    pub pole: Vec3,
}

impl ArmDirections {
    /// The directions of the arm on `side` of `world_pose`, in world space.
    pub fn from_pose(world_pose: &WorldPose, side: Side) -> Self {
        let limb = Limb::Arm(side);
        let [upper_arm, _, hand] = limb.bones();
        let arm = (world_pose.positions[hand] - world_pose.positions[upper_arm]).normalize_or(limb.axis());
        // The pole comes from the elbow's hinge axis, which is defined even when the arm is straight.
        let hinge = world_pose.rotations[upper_arm] * rest_hinge(limb);
        Self { arm, pole: arm.cross(hinge) }
    }

    pub fn map(self, change: impl Fn(Vec3) -> Vec3) -> Self {
        Self { arm: change(self.arm), pole: change(self.pole) }
    }

    /// The pole vector once the arm has swung, by the shortest turn and with no twist, to point as `solution` does.
    /// This is continuous except where the arm swings to its exact opposite.
    pub fn swung_pole(self, solution: &TwoBoneSolution) -> Vec3 {
        solution.perpendicular(rotation_between(self.arm, solution.direction) * self.pole)
    }
}

/// The pole vector that is nearest to the `posed` arm's and keeps the elbow out of anything solid. It moves smoothly on
/// from the `last` frame's. `depth` says how deep an elbow at a given point would be, in radii of the torso.
///
/// `bias` is a further direction for the elbow, whose length is its vote.
pub fn choose(
    solution: &TwoBoneSolution,
    posed: ArmDirections,
    last: Option<ArmDirections>,
    bias: Vec3,
    depth: impl Fn(Vec3) -> f32,
    dt: f32,
) -> Vec3 {
    let preference = posed.swung_pole(solution) * ARM.pose_vote + bias.reject_from_normalized(solution.direction);
    let best = best_pole(solution, preference, depth);
    last.map_or(best, |last| swivel_towards(solution, last.swung_pole(solution), best, dt))
}

/// Scores evenly spaced pole vectors around the arm, and returns their softmax-weighted mean. Unlike the single best
/// candidate, the mean moves smoothly as the scores change.
///
/// A candidate gains by agreeing with `preference`, and loses by `depth`.
fn best_pole(solution: &TwoBoneSolution, preference: Vec3, depth: impl Fn(Vec3) -> f32) -> Vec3 {
    const CANDIDATES: usize = 24;

    let preferred = solution.perpendicular(preference);
    let step = Quat::from_axis_angle(solution.direction, TAU / CANDIDATES as f32);
    let mut poles = [preferred; CANDIDATES];
    for index in 1..CANDIDATES {
        poles[index] = step * poles[index - 1];
    }
    let scores =
        poles.map(|pole| pole.dot(preference) - ARM.depth_penalty * depth(solution.middle(pole)).max(0.0).powi(2));

    // Subtracting the best score keeps `exp` in range.
    let best_score = scores.into_iter().fold(f32::MIN, f32::max);
    let weighted_sum: Vec3 = poles.into_iter().zip(scores).map(|(pole, score)| pole * (score - best_score).exp()).sum();
    weighted_sum.normalize_or(preferred)
}

/// Swivels the pole vector `from` about the arm towards `to`, smoothly and at a limited speed.
fn swivel_towards(solution: &TwoBoneSolution, from: Vec3, to: Vec3, dt: f32) -> Vec3 {
    let signed_angle = from.cross(to).dot(solution.direction).atan2(from.dot(to));
    let step = (signed_angle * damp_factor(ARM.swivel_half_life, dt))
        .clamp(-ARM.max_swivel_speed * dt, ARM.max_swivel_speed * dt);
    Quat::from_axis_angle(solution.direction, step) * from
}
