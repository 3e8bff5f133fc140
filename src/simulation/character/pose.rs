//! Turns a character's animation into its final pose: feet on the ground, back bent by a push, and head turned to look.

use glam::{Quat, Vec3};

use super::Character;
use crate::animation::PoseChannel;
use crate::body::{FootworkHints, footwork, keep_above_ground};
use crate::face::LookTarget;
use crate::humanoid::Bone;
use crate::physics::Terrain;

impl Character {
    /// Writes the animation to the actor's `world_pose`, with the body lowered and the legs bent so that both feet are
    /// on the ground. The back leans with any push.
    pub(super) fn solve_legs(&mut self, terrain: &Terrain, dt: f32) {
        /// The furthest that the hips sink for a low foot, in leg lengths, and the half-life with which they do.
        const MAX_SINK: f32 = 0.35;
        const SINK_HALF_LIFE: f32 = 0.06;
        /// The bend of the spine in radians, for each metre a second of recoil.
        const BEND_PER_RECOIL: f32 = 0.35;
        /// A recoil below this speed is ignored.
        const MIN_RECOIL: f32 = 1e-4;

        // A clip from the scene keeps its own footwork, so it plays without foot locking.
        let lock_feet = self.performance.is_none();
        let (body, world_pose) = self.actor.split_for_ik(terrain, lock_feet);
        let footwork = footwork(&body, body.animated, FootworkHints::NONE);
        self.legs.plant(body.for_ik(), &footwork, dt);

        let lowest_offset = -MAX_SINK * body.skeleton.leg_length();
        let ground_offset = match self.legs.lowest_ground_height() {
            Some(ground_height) => (ground_height - body.root.position.y).clamp(lowest_offset, 0.0),
            None => 0.0,
        };
        // The left foot's IK weight stands for both feet here.
        let hips_offset =
            self.hips_offset.update(ground_offset * body.pose[PoseChannel::LeftFootIk], SINK_HALF_LIFE, dt);
        world_pose.clone_from(body.animated);
        world_pose.translate(Vec3::Y * hips_offset);

        let recoil = self.recoil.value;
        if recoil.length() > MIN_RECOIL {
            world_pose.rotate_subtree(Bone::Spine, Quat::from_scaled_axis(Vec3::Y.cross(recoil) * BEND_PER_RECOIL));
        }
        self.legs.solve(body.for_ik(), &footwork, world_pose, dt);
    }

    /// Turns the head and chest to follow the eyes. A character that plays a clip from the scene keeps the clip's head
    /// motion, unless it has been told where to look.
    pub(super) fn turn_head(&mut self, dt: f32) {
        let has_gaze_target = self.actor.face.target != LookTarget::Free;
        let may_turn = self.is_standing() && (self.performance.is_none() || has_gaze_target);
        let turn_weight = if may_turn { 1.0 } else { 0.0 };
        let actor = &mut self.actor;
        let weight = actor.animator.pose()[PoseChannel::Look] * turn_weight;
        // Feedback: faces are stepped later, so the head turns to where the eyes looked in the previous frame.
        actor.face.turn_head(&actor.skeleton, &mut actor.world_pose, weight, dt);
    }

    /// Lifts the body out of the ground while its clip lies, rolls or crawls. Such a clip was made for a body of
    /// another shape, so parts of this body may sink in.
    pub(super) fn keep_low_pose_above_ground(&mut self, terrain: &Terrain) {
        /// The pose is low when the hips or the head are below this share of their standing height.
        const LOW_SHARE: f32 = 0.55;
        /// How far above each joint the rays that find the ground start.
        const RAY_OFFSET: f32 = 0.35;

        let actor = &mut self.actor;
        let is_low = |bone: Bone| {
            let height = actor.world_pose.positions[bone].y - actor.root.position.y;
            height < LOW_SHARE * actor.skeleton.rest[bone].y
        };
        if is_low(Bone::Hips) || is_low(Bone::Head) {
            keep_above_ground(&actor.skeleton, &mut actor.world_pose, terrain, RAY_OFFSET);
        }
    }
}
