//! Hangs the animated trunk under the tracked head, then twists it, leans it and turns its neck.

use glam::{Quat, Vec3};

use super::lean::Lean;
use super::parameters::PROCEDURAL;
use crate::animation::PoseChannel;
use crate::body::spine::{HEAD, HIPS, NECK, Spine, UPPER_CHEST};
use crate::body::{AnimatedBody, Support};
use crate::humanoid::WorldPose;
use crate::math::{Rigid, rotation_vector, twist_angle};

/// What is known of the wearer's trunk, in world space.
pub struct TrunkPosture {
    /// The head joint.
    pub head: Rigid,
    /// The root that the animation stands at.
    pub root: Rigid,
    /// The chest's yaw minus the root's yaw, in radians.
    pub chest_twist: f32,
    /// How far the head is below standing height, in metres.
    pub head_drop: f32,
    /// The horizontal offset from the hips to the head that bending over accounts for, in metres.
    pub stoop: Vec3,
    pub support: Support,
}

/// The state that the trunk's rules keep between frames.
#[derive(Clone, Copy, Debug, Default)]
pub struct ProceduralTrunk {
    lean: Lean,
}

impl ProceduralTrunk {
    /// Writes every bone of `world_pose`: the trunk as `posture` has it, and the animated limbs attached to that trunk.
    pub fn pose(&mut self, body: &AnimatedBody, posture: &TrunkPosture, world_pose: &mut WorldPose, dt: f32) {
        let weight = (1.0 - body.pose[PoseChannel::TrunkModelled]) * body.pose[PoseChannel::HeadIk];
        let mut spine = Spine::new(body.animated, posture.head.position);
        spine.turn(Vec3::Y * posture.chest_twist * weight, PROCEDURAL.twist_shares);

        let trunk_length = spine.position(HIPS).distance(spine.head_position);
        let towards_hips = self.lean.update(body.skeleton, body.animated, posture, trunk_length, dt);
        if weight > 0.0 {
            self.lean_and_follow_head(&mut spine, posture.head.rotation, towards_hips, weight);
        }
        spine.rotations[HEAD] = posture.head.rotation;
        world_pose.clone_from(body.animated);
        spine.write(world_pose);
    }

    /// Leans the trunk, and turns the upper back and the neck part of the way with the head. Each of those two turns
    /// swings the hips, so the hips are aimed afresh after each, and a nod leaves them where they were.
    fn lean_and_follow_head(&self, spine: &mut Spine, head: Quat, towards_hips: Vec3, weight: f32) {
        // A lying body tips as one piece: its shares all go to 1, and its back does not follow the head.
        let lying_weight = self.lean.lying_weight;
        let lean_shares = PROCEDURAL.lean_shares.map(|share| share + (1.0 - share) * lying_weight);

        let head_turn = rotation_vector(head * spine.rotations[HEAD].conjugate());
        spine.turn(head_turn * weight * (1.0 - lying_weight), PROCEDURAL.upper_back_shares);
        spine.aim_hips(towards_hips, lean_shares, weight);

        // A lying body rolls onto its side with the head.
        let roll = twist_angle(head * spine.rotations[UPPER_CHEST].conjugate(), towards_hips);
        spine.turn(towards_hips * roll * weight * lying_weight, [1.0; 5]);

        let neck_turn = rotation_vector(head * spine.rotations[NECK].conjugate());
        spine.turn(neck_turn * weight, PROCEDURAL.neck_shares);
        spine.aim_hips(towards_hips, lean_shares, weight);
    }
}
