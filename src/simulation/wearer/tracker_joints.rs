//! Says where the joints that can wear a tracker are, at the moment when the wearer stands upright to calibrate.
//!
//! The headset and VMC code compare these joints with the trackers' poses, to find which tracker is on which joint and
//! at what offset.

use glam::Vec3;
use strum::{EnumCount, VariantArray};

use crate::humanoid::Bone;
use crate::math::{Rigid, facing, horizontal, yaw_of};
use crate::simulation::Simulation;
use crate::tracking::{TURN_AROUND, Tracker};

impl Simulation {
    /// The pose of the joint of each [`Tracker`], or `None` unless the last frame asked to calibrate. The poses are as
    /// a `TrackingFrame` has them: in tracking space, and facing along -Z.
    ///
    /// The trunk and legs are taken to be in their rest pose under the head, because the solved ones may be following
    /// trackers whose offsets are wrong. The elbows are where the solved arms have them.
    pub(crate) fn standing_joints(&self) -> Option<[Rigid; Tracker::COUNT]> {
        if !self.wearer.calibration_requested {
            return None;
        }
        let actor = &self.wearer.actor;
        // Standing space has its origin on the ground under the head, and faces as the head does.
        let head = actor.world_pose.get(Bone::Head);
        let under_head = head.position.with_y(actor.root.position.y);
        let world_from_standing = Rigid::upright(under_head, yaw_of(facing(head.rotation)));
        let tracking_from_standing = self.world_from_tracking().inverse() * world_from_standing;

        let at_rest = |bone: Bone| actor.skeleton.rest[bone] - horizontal(actor.skeleton.rest[Bone::Head]);
        let as_solved = |bone: Bone| world_from_standing.inverse() * actor.world_pose.positions[bone];
        Some(std::array::from_fn(|index| {
            let position: Vec3 = match Tracker::VARIANTS[index] {
                Tracker::Hips => at_rest(Bone::Hips),
                Tracker::Chest => at_rest(Bone::Chest),
                Tracker::LeftFoot => at_rest(Bone::LeftFoot),
                Tracker::RightFoot => at_rest(Bone::RightFoot),
                Tracker::LeftKnee => at_rest(Bone::LeftLowerLeg),
                Tracker::RightKnee => at_rest(Bone::RightLowerLeg),
                Tracker::LeftElbow => as_solved(Bone::LeftLowerArm),
                Tracker::RightElbow => as_solved(Bone::RightLowerArm),
            };
            tracking_from_standing * Rigid::new(position, TURN_AROUND.rotation)
        }))
    }
}
