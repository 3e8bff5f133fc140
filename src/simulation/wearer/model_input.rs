//! The body model's estimate, as an input to the graph.

use glam::Vec3;

use super::Sensed;
use crate::animation::{BuiltinParameter, Channel};
use crate::body::{BodyModel, Observation, Stance};
use crate::humanoid::{Bone, Side, WorldPose};
use crate::math::{Rigid, rotation_between, smoothstep};
use crate::simulation::actor::Actor;

#[derive(Default)]
pub struct Estimator {
    pub model: BodyModel,
    world_pose: WorldPose,
}

impl Estimator {
    /// The model works in tracking space, so sticks and stairs are nothing to it.
    pub fn update(&mut self, actor: &mut Actor, sensed: &Sensed, stance: &Stance, dt: f32) {
        let Actor { skeleton, animator, .. } = actor;
        let seen = Observation { head: stance.head, wrists: sensed.wrists, trackers: sensed.trackers };
        let mut estimate = self.model.estimate(skeleton, &seen, dt);
        // The model guesses at every foot that might move or rock; the stance knows when none need to.
        let settled = stance.leaning.max(stance.still);
        for side in Side::BOTH {
            let foot = estimate.rotations[Bone::LeftFoot.on(side)];
            let flat = rotation_between(foot * Vec3::Y, Vec3::Y) * foot;
            let foot = foot.slerp(flat, settled * smoothstep(0.5, 0.3, foot.angle_between(flat)));
            (estimate.rotations[Bone::LeftFoot.on(side)], estimate.rotations[Bone::LeftToes.on(side)]) = (foot, foot);
        }
        let pose = &mut animator.inputs.model;
        for bone in Bone::all() {
            let position =
                bone.parent().map_or(estimate.hips, |parent| self.world_pose.get(parent) * skeleton.offsets[bone]);
            self.world_pose.set(bone, Rigid::new(position, estimate.rotations[bone]));
        }
        pose.read(skeleton, &self.world_pose, stance.root(), |bone| bone.phalanx().is_none());
        for side in Side::BOTH {
            pose[Channel::LeftSwing.on(side)] = (1.0 - estimate.contacts[side as usize]) * (1.0 - settled);
            pose[Channel::LeftArmModelled.on(side)] = 1.0;
        }
        [Channel::Stepping, Channel::TrunkModelled, Channel::LegsModelled]
            .into_iter()
            .for_each(|channel| pose[channel] = 1.0);
        // It has seen few squats held for long, and would slowly turn one into sitting.
        animator.set(
            BuiltinParameter::Familiarity,
            if stance.squatting && seen.trackers.iter().all(Option::is_none) { 0.0 } else { estimate.familiarity },
        );
    }
}
