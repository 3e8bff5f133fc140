//! Arm IK: moves the shoulder, chooses where the elbow points, and puts the hand at its target.
//!
//! Two-bone IK leaves the elbow free to swivel on a circle around the line from the shoulder to the wrist. The *pole
//! vector* is the unit direction from that line to the elbow. A tracker on the elbow decides it. Without one, it is the
//! pose's, unless that would put the elbow in the torso or the floor.

mod clavicle;
mod parameters;
mod pole;
mod torso;

use glam::Vec3;

pub use pole::ArmDirections;

use super::two_bone::{BendCompliance, LimbGive, TwoBoneSolution, reach_of};
use super::{IkBody, LimbSource};
use crate::humanoid::{Bone, Limb, Side, WorldPose};
use crate::math::{Inertializer, Rigid, rotation_between};
use clavicle::{Clavicle, ClavicleGoal};
use parameters::ARM;
use torso::TorsoCapsule;

/// How far beyond the elbow the drawn pole target is, in metres.
const POLE_TARGET_DISTANCE: f32 = 0.2;

/// What one arm must fit, in world space. `None` means not tracked.
#[derive(Clone, Copy, Debug)]
pub struct ArmGoal {
    /// The hand bone.
    pub wrist: Option<Rigid>,
    pub elbow: Option<Vec3>,
}

/// The state that one arm's IK keeps between frames.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arm {
    /// The last frame's result, in the chest's space.
    last: Option<ArmDirections>,
    clavicle: Clavicle,
    /// Hides the jump of the elbow, in the chest's space, when its tracker is lost or found.
    elbow_inertializer: Inertializer,
    /// These hide the jump of each bone from the clavicle to the hand when the wrist is lost or found.
    bone_inertializers: [Inertializer; 4],
    /// For debug drawing: the wrist's target and the point that the elbow aims at, in world space.
    pub wrist_target: Rigid,
    pub pole_target: Vec3,
}

impl Arm {
    /// Bends the arm on `side` of `world_pose` to fit `goal`. The fingers keep their pose.
    pub fn solve(&mut self, body: IkBody, side: Side, goal: &ArmGoal, world_pose: &mut WorldPose, dt: f32) {
        let [upper_arm, lower_arm, hand] = Limb::Arm(side).bones();
        if let Some(elbow) = goal.elbow.filter(|_| goal.wrist.is_none()) {
            // With no controller, the forearm goes wherever the upper arm takes it.
            let shoulder = world_pose.positions[upper_arm];
            let swing = rotation_between(world_pose.positions[lower_arm] - shoulder, elbow - shoulder);
            world_pose.rotate_subtree(upper_arm, swing);
        }
        let posed_hand = world_pose.get(hand);
        self.bend(body, side, goal, world_pose, dt);

        let source = LimbSource::new(goal.wrist.is_some(), goal.elbow.is_some());
        let half_life = if source == LimbSource::Pose { ARM.lost_half_life } else { ARM.found_half_life };
        let bones = [Bone::LeftShoulder.on(side), upper_arm, lower_arm, hand];
        let locals = bones.map(|bone| world_pose.local(bone));
        for ((bone, local), inertializer) in bones.into_iter().zip(locals).zip(&mut self.bone_inertializers) {
            world_pose.set_local(bone, inertializer.update(local, source as u32, half_life, dt));
        }
        world_pose.carry_fingers(side, posed_hand);
    }

    /// Writes the bones from the clavicle to the hand.
    fn bend(&mut self, body: IkBody, side: Side, goal: &ArmGoal, world_pose: &mut WorldPose, dt: f32) {
        let skeleton = body.skeleton;
        let limb = Limb::Arm(side);
        let [upper_arm, lower_arm, hand] = limb.bones();
        let chest = world_pose.get(Bone::UpperChest);
        let posed = ArmDirections::from_pose(world_pose, side);
        let posed_reach = reach_of(skeleton, world_pose, limb);
        let torso = TorsoCapsule::new(skeleton, world_pose);
        let min_height = body.root.position.y + ARM.floor_clearance * torso.radius;

        let mut wrist = goal.wrist.unwrap_or(world_pose.get(hand));
        if goal.wrist.is_none() {
            let lowest = finger_bones(side).map(|bone| world_pose.positions[bone].y).fold(wrist.position.y, f32::min);
            wrist.position.y += (min_height - lowest).max(0.0);
        }
        self.wrist_target = wrist;

        let clavicle_goal = ClavicleGoal { wrist: wrist.position, elbow: goal.elbow, min_height };
        self.clavicle.solve(skeleton, side, clavicle_goal, world_pose, dt);

        let shoulder = world_pose.positions[upper_arm];
        let reach = shoulder.distance(wrist.position) / skeleton.limb_length(limb);
        let compliance = BendCompliance { bend: ARM.bend_deviation, length: ARM.length_deviation };
        let length_scale = compliance.length_scale(posed_reach, reach, skeleton.arm_stretch.min(ARM.max_shortening));
        let give = LimbGive { length_scale, softness: ARM.softness };
        let solution = TwoBoneSolution::for_limb(skeleton, limb, shoulder, wrist.position, give);

        let last = self.last.map(|last| last.map(|direction| chest.rotation * direction));
        let depth = |elbow: Vec3| torso.depth(elbow).max((min_height - elbow.y) / torso.radius);
        let bias = elbow_bias(body, limb, &solution, goal, chest, torso.depth(wrist.position), reach);
        let free_pole = pole::choose(&solution, posed, last, bias, depth, dt);
        let directions = ArmDirections { arm: solution.direction, pole: free_pole };
        self.last = Some(directions.map(|direction| chest.rotation.conjugate() * direction));

        let elbow = chest.inverse() * goal.elbow.unwrap_or(solution.middle(free_pole));
        let elbow =
            self.elbow_inertializer.update_position(elbow, goal.elbow.is_some().into(), ARM.found_half_life, dt);
        let pole = solution.pole_towards(chest * elbow, free_pole);

        solution.apply(skeleton, world_pose, limb, pole, wrist.rotation);
        self.pole_target = world_pose.positions[lower_arm] + pole * POLE_TARGET_DISTANCE;
        if skeleton.half_body {
            // A half-body avatar has hands but no arms, so its hands go to their targets however far away those are.
            world_pose.positions[hand] = wrist.position;
        }
    }
}

/// The votes for the elbow's direction apart from the pose's: outwards for a hand that rests on the body, and behind a
/// tracked hand that is close to its shoulder. `wrist_depth` is in the torso, and `reach` is in arm lengths.
fn elbow_bias(
    body: IkBody,
    limb: Limb,
    solution: &TwoBoneSolution,
    goal: &ArmGoal,
    chest: Rigid,
    wrist_depth: f32,
    reach: f32,
) -> Vec3 {
    let akimbo = ARM.resting_on_body.at(wrist_depth) * ARM.bent.at(solution.radius / body.skeleton.limb_length(limb));
    let outwards = chest.rotation * limb.axis() * ARM.akimbo_vote * akimbo;
    let behind_hand = goal.wrist.map_or(Vec3::ZERO, |tracked| tracked.rotation * -limb.axis());
    outwards + behind_hand * (ARM.straight_wrist_vote * ARM.folded.at(reach))
}

fn finger_bones(side: Side) -> impl Iterator<Item = Bone> {
    (0..5).flat_map(move |finger| Bone::finger(side, finger))
}
