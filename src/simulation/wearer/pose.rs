//! Poses the wearer's body: tells the animation graph what the wearer is doing, runs the graph, and then runs IK.

use glam::Vec3;

use super::Wearer;
use super::tracking_filter::TrackedJoints;
use crate::animation::{BuiltinParameter, REFERENCE_LEG_LENGTH, StrideHint};
use crate::body::{BodyTargets, Stance, Support};
use crate::humanoid::Bone;
use crate::math::smoothstep;
use crate::physics::Terrain;
use crate::tracking::Tracker;

/// Above this speed of travel by thumbstick, in metres a second, the animation takes the legs from their trackers.
const STICK_WALK_SPEED: f32 = 0.2;
/// The trackers that such travel overrules, because joints that stand still in the room would skate through the world.
const LEG_TRACKERS: [Tracker; 5] =
    [Tracker::Hips, Tracker::LeftFoot, Tracker::RightFoot, Tracker::LeftKnee, Tracker::RightKnee];

impl Wearer {
    /// Runs the graph and IK for a while on the same tracking, so that a body that starts afresh is first seen with its
    /// blends and smoothing already at rest.
    pub(super) fn settle_pose(&mut self, joints: &TrackedJoints, stance: &Stance, terrain: &Terrain) {
        const STEP_COUNT: u32 = 12;
        const STEP_SECONDS: f32 = 0.1;

        for _ in 0..STEP_COUNT {
            self.solve_pose(joints, stance, terrain, STEP_SECONDS);
            // The feet are placed anew each time, so that they do not stay locked where an unsettled pose put them.
            self.solver.ik.legs.feet = None;
        }
    }

    /// Advances the graph and IK by `dt`, and writes the actor's root and poses.
    pub(super) fn solve_pose(&mut self, joints: &TrackedJoints, stance: &Stance, terrain: &Terrain, dt: f32) {
        self.actor.root = self.locomotion.world_from_tracking * stance.root();
        self.set_graph_inputs(stance);
        self.actor.animate(dt);

        let targets = self.ik_targets(joints, stance);
        let lock_feet = true;
        let (body, world_pose) = self.actor.split_for_ik(terrain, lock_feet);
        self.solver.solve(&body, &targets, world_pose, dt);
    }

    /// Describes the wearer's travel and posture to the graph.
    fn set_graph_inputs(&mut self, stance: &Stance) {
        /// A head this many leg lengths above its standing height is in a jump.
        const JUMP_HEIGHT: f32 = 0.2;

        // The body travels by the sum of the wearer's own movement in the room and of what the thumbsticks add.
        let locomotion = &self.locomotion;
        let velocity = locomotion.world_from_tracking.rotation * stance.velocity.value + self.stick_velocity;
        let horizontal_velocity = velocity.reject_from_normalized(Vec3::Y);
        let turn_rate = stance.heading.feet.velocity + locomotion.turn_rate;
        self.actor.set_travel(horizontal_velocity, turn_rate);

        let skeleton = &self.actor.skeleton;
        let leg_length = skeleton.leg_length();
        let is_jumping = stance.head.position.y > skeleton.rest[Bone::Head].y + JUMP_HEIGHT * leg_length;
        let is_falling = locomotion.footing.fall_speed.is_some();
        let support = stance.support_detector.support;

        let animator = &mut self.actor.animator;
        animator.inputs.stride_hint = stride_hint(stance, leg_length);
        animator.set(BuiltinParameter::StickSpeed, self.stick_velocity.length() * REFERENCE_LEG_LENGTH / leg_length);
        animator.set(BuiltinParameter::Grounded, !is_falling && !is_jumping);
        animator.set(BuiltinParameter::Kneeling, support == Support::Kneeling);
        animator.set(BuiltinParameter::Sitting, support == Support::SittingOnFloor);
        animator.set(BuiltinParameter::Lying, support == Support::Lying);
        // Feedback (crouch): how far IK had to lower the hips in the previous frame.
        animator.set(BuiltinParameter::Crouch, self.solver.feedback.crouch.value);
        // Feedback (stride scale): how much IK chose to shorten the clips' strides in the previous frame.
        animator.inputs.stride_scale = self.solver.feedback.stride_scale;
    }

    /// Takes the tracked joints and the stance from tracking space into the world.
    fn ik_targets(&self, joints: &TrackedJoints, stance: &Stance) -> BodyTargets {
        let world_from_tracking = self.locomotion.world_from_tracking;
        let mut trackers = joints.trackers;
        for (foot, ankle) in [Tracker::LeftFoot, Tracker::RightFoot].into_iter().zip(joints.fitted_ankles) {
            trackers[foot as usize] = ankle;
        }
        if self.stick_velocity.length() > STICK_WALK_SPEED {
            for tracker in LEG_TRACKERS {
                trackers[tracker as usize] = None;
            }
        }
        BodyTargets {
            head: world_from_tracking * stance.head,
            wrists: joints.wrists.map(|wrist| Some(world_from_tracking * wrist?)),
            trackers: trackers.map(|joint| Some(world_from_tracking * joint?)),
            chest_twist: stance.heading.chest.value - stance.heading.feet.value,
            head_drop: stance.head_drop,
            stoop: world_from_tracking.rotation * stance.stoop,
            feet_at_rest: stance.feet_at_rest(),
            support: stance.support_detector.support,
        }
    }
}

/// The phase of the stride that the wearer's arm swing suggests. Arms keep time with the legs only on a real walk
/// through the room, and the estimate is good only for a forward one, so the confidence grows with the forward speed.
fn stride_hint(stance: &Stance, leg_length: f32) -> StrideHint {
    /// The forward speeds, in leg lengths a second, at which the confidence starts to grow and is kept in full.
    const MIN_SPEED: f32 = 0.2;
    const FULL_SPEED: f32 = 0.6;

    let forward = stance.root().rotation * Vec3::Z;
    let forward_speed = stance.velocity.value.dot(forward) / leg_length;
    let mut hint = stance.arm_swing.phase(forward_speed.max(0.0));
    hint.confidence *= smoothstep(MIN_SPEED, FULL_SPEED, forward_speed);
    hint
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use anyhow::ensure;
    use glam::{Quat, Vec3};

    use crate::face::viewpoint;
    use crate::{Bone, Rigid, Scene, Simulation, TrackingFrame};

    #[test]
    fn the_eyes_of_a_wearer_who_looks_down_stay_out_of_a_bulky_chest() {
        for avatar in ["mixamo_soldier_scale001.glb", "kaykit_knight.glb"] {
            let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/avatars").join(avatar);
            let found = || {
                ensure!(path.exists(), "../shared/avatars/{avatar} is absent");
                Ok(())
            };
            let Some(()) = crate::gpu::unless_skipped(found()) else { return };
            let mut simulation = Simulation::new(&Scene::open(None, Some(&path)).unwrap());
            let neck = Vec3::new(0.0, 1.54, 0.09);
            // The head nods down by a degree in each frame, to 80°.
            for index in 0..120_u8 {
                let nod = Quat::from_rotation_x(-f32::from(index.min(80)).to_radians());
                let mut frame = TrackingFrame { time: f64::from(index) / 60.0, ..TrackingFrame::standing(1.62) };
                frame.head = frame.head.map(|head| Rigid::new(neck - nod * neck, nod) * head);
                simulation.step(&frame);

                let actor = &simulation.wearer.actor;
                let pose = &actor.world_pose;
                let eyes = viewpoint(&actor.skeleton, pose).position - pose.positions[Bone::Neck];
                let clearance =
                    actor.skeleton.chest_profile.clearance(pose.rotations[Bone::UpperChest].conjugate() * eyes);
                assert!(clearance > 0.0, "{avatar} in frame {index}: {clearance}");
            }
        }
    }
}
