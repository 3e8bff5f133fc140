//! Runs the body model, and turns its estimate into a pose that the graph can play like a clip, by the name `model`.
//!
//! The model works in tracking space, so it knows nothing of thumbsticks or stairs.

use glam::{Quat, Vec3};

use super::tracking_filter::TrackedJoints;
use crate::animation::{BuiltinParameter, PoseChannel};
use crate::body::{BodyModel, Observation, Stance};
use crate::humanoid::{Bone, Side, WorldPose};
use crate::math::{Rigid, rotation_between, smoothstep};
use crate::simulation::actor::Actor;

/// The body model of one wearer.
#[derive(Default)]
pub struct ModelInput {
    model: BodyModel,
    /// Working storage for the estimate as a whole pose, in tracking space.
    estimated_pose: WorldPose,
}

impl ModelInput {
    /// Moves the model's history by `jump`, so that a jump of tracking space is not taken for movement.
    pub fn rebase(&mut self, jump: Rigid) {
        self.model.rebase(jump);
    }

    /// Estimates this frame's pose, and gives it to the actor's graph along with the parameter `familiarity`, which
    /// says from 0 to 1 how closely the tracking resembles the model's training data.
    pub fn update(&mut self, actor: &mut Actor, joints: &TrackedJoints, stance: &Stance, dt: f32) {
        let skeleton = &actor.skeleton;
        let observation = Observation { head: stance.head, wrists: joints.wrists, trackers: joints.trackers };
        let mut estimate = self.model.estimate(skeleton, &observation, dt);

        // The model lifts or rocks a foot whenever one might be moving. The stance is better at telling when the wearer
        // only leans or stands still, and the feet are then kept flat and planted.
        let planted_weight = stance.leaning.max(stance.still);
        for side in Side::BOTH {
            let rotation = flatten_foot(estimate.rotations[Bone::LeftFoot.on(side)], planted_weight);
            estimate.rotations[Bone::LeftFoot.on(side)] = rotation;
            estimate.rotations[Bone::LeftToes.on(side)] = rotation;
        }

        // The estimate has a position only for the hips. Forward kinematics gives the other joints.
        for bone in Bone::all() {
            let position = match bone.parent() {
                Some(parent) => self.estimated_pose.get(parent) * skeleton.offsets[bone],
                None => estimate.hips,
            };
            self.estimated_pose.set(bone, Rigid::new(position, estimate.rotations[bone]));
        }

        let pose = &mut actor.animator.inputs.model;
        let is_not_finger = |bone: Bone| bone.phalanx().is_none();
        pose.read_world_pose(skeleton, &self.estimated_pose, stance.root(), is_not_finger);
        // The channels tell IK which feet are in the air, that this pose takes steps, and that all of it comes from the
        // model and not from clips.
        for side in Side::BOTH {
            let lifted = 1.0 - estimate.contacts[side as usize];
            pose[PoseChannel::LeftSwing.on(side)] = lifted * (1.0 - planted_weight);
            pose[PoseChannel::LeftArmModelled.on(side)] = 1.0;
        }
        pose[PoseChannel::Stepping] = 1.0;
        pose[PoseChannel::TrunkModelled] = 1.0;
        pose[PoseChannel::LegsModelled] = 1.0;

        // The model has seen few squats that are held for long, and would slowly turn one into sitting. Without a
        // tracker to correct the model, a squat is reported as unfamiliar, so that the graph falls back on clips.
        let has_trackers = joints.trackers.iter().any(Option::is_some);
        let familiarity = if stance.squatting && !has_trackers { 0.0 } else { estimate.familiarity };
        actor.animator.set(BuiltinParameter::Familiarity, familiarity);
    }
}

/// Turns a foot that is nearly flat towards lying flat, by `weight` from 0 to 1. A steeply tilted foot is left alone.
fn flatten_foot(rotation: Quat, weight: f32) -> Quat {
    /// The tilts, in radians, below which a foot is flattened in full, and above which it is not flattened at all.
    const NEARLY_FLAT: f32 = 0.3;
    const STEEP: f32 = 0.5;

    let flat = rotation_between(rotation * Vec3::Y, Vec3::Y) * rotation;
    let tilt = rotation.angle_between(flat);
    rotation.slerp(flat, weight * smoothstep(STEEP, NEARLY_FLAT, tilt))
}
