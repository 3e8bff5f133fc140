//! Poses an arm that follows a controller, from the wrist's pose alone. A clip's elbow says nothing about such an arm.

use glam::{Quat, Vec3};

use super::parameters::PROCEDURAL;
use crate::body::ik::{ArmDirections, LimbGive, TwoBoneSolution};
use crate::humanoid::{Bone, Limb, ScaledSkeleton, Side, WorldPose};
use crate::math::{Rigid, smoothstep};

/// The state that one arm's rules keep between frames.
#[derive(Clone, Copy, Debug, Default)]
pub struct ProceduralArm {
    /// The last frame's result, in the chest's space.
    last: Option<ArmDirections>,
}

impl ProceduralArm {
    /// Blends the arm on `side` of `world_pose`, by `weight`, towards a natural pose that reaches `wrist`.
    pub fn pose(
        &mut self,
        skeleton: &ScaledSkeleton,
        world_pose: &mut WorldPose,
        side: Side,
        wrist: Rigid,
        weight: f32,
    ) {
        if weight <= 0.0 {
            self.last = None;
            return;
        }
        let limb = Limb::Arm(side);
        let bones = limb.bones();
        let [upper_arm, _, hand] = bones;
        let animated = bones.map(|bone| world_pose.local(bone));
        let animated_hand = world_pose.get(hand);
        let chest = world_pose.rotations[Bone::UpperChest];

        let shoulder = world_pose.positions[upper_arm];
        let solution = TwoBoneSolution::for_limb(skeleton, limb, shoulder, wrist.position, LimbGive::NONE);
        let pole = self.choose_pole(&solution, side, chest, wrist.rotation);
        solution.apply(skeleton, world_pose, limb, pole, wrist.rotation);

        let reaching = bones.map(|bone| world_pose.local(bone).rotation);
        for ((bone, animated), reaching) in bones.into_iter().zip(animated).zip(reaching) {
            world_pose.set_local(bone, Rigid::new(animated.position, animated.rotation.slerp(reaching, weight)));
        }
        world_pose.carry_fingers(side, animated_hand);
    }

    /// The direction of the elbow, as a vote among a relaxed arm, an unbent wrist and the last frame.
    fn choose_pole(&mut self, solution: &TwoBoneSolution, side: Side, chest: Quat, hand: Quat) -> Vec3 {
        let relaxed = ArmDirections { arm: PROCEDURAL.relaxed_arm, pole: PROCEDURAL.relaxed_pole };
        let relaxed = relaxed.map(|direction| chest * side.mirror(direction)).swung_pole(solution);
        // The wrist is least bent when the elbow lies straight behind the hand.
        let behind_hand = hand * -Limb::Arm(side).axis();
        let bend_weight = smoothstep(0.0, PROCEDURAL.full_bend_radius, solution.radius);
        let straight_wrist = behind_hand.reject_from_normalized(solution.direction) * bend_weight;
        let last = self.last.map_or(Vec3::ZERO, |last| last.map(|direction| chest * direction).swung_pole(solution));

        let pole = solution.perpendicular(
            relaxed * PROCEDURAL.relaxed_vote
                + straight_wrist * PROCEDURAL.straight_wrist_vote
                + last * PROCEDURAL.last_frame_vote,
        );
        self.last =
            Some(ArmDirections { arm: solution.direction, pole }.map(|direction| chest.conjugate() * direction));
        pole
    }
}
