//! Where body trackers are expected, when the wearer stands to calibrate.

use glam::Vec3;
use strum::{EnumCount, VariantArray};

use crate::humanoid::Bone;
use crate::math::{Rigid, facing, horizontal, yaw_of};
use crate::simulation::Simulation;
use crate::tracking::{TURN_AROUND, Tracker};

impl Simulation {
    /// If the last frame asked to calibrate: each tracker's joint, in tracking space, as a take would have it.
    ///
    /// Trunk and legs are taken to be upright under the head, whatever trackers with their old offsets say.
    pub(crate) fn standing_joints(&self) -> Option<[Rigid; Tracker::COUNT]> {
        let (skeleton, world_pose) = (&self.wearer.actor.skeleton, &self.wearer.actor.world_pose);
        let head = world_pose.get(Bone::Head);
        let under_head =
            Rigid::upright(head.position.with_y(self.wearer.actor.root.position.y), yaw_of(facing(head.rotation)));
        let upright = |bone: Bone| skeleton.rest[bone] - horizontal(skeleton.rest[Bone::Head]);
        let joint = |index: usize| {
            let position: Vec3 = match Tracker::VARIANTS[index] {
                Tracker::Hips => upright(Bone::Hips),
                Tracker::Chest => upright(Bone::Chest),
                Tracker::LeftFoot => upright(Bone::LeftFoot),
                Tracker::RightFoot => upright(Bone::RightFoot),
                Tracker::LeftKnee => upright(Bone::LeftLowerLeg),
                Tracker::RightKnee => upright(Bone::RightLowerLeg),
                Tracker::LeftElbow => under_head.inverse() * world_pose.positions[Bone::LeftLowerArm],
                Tracker::RightElbow => under_head.inverse() * world_pose.positions[Bone::RightLowerArm],
            };
            self.world_from_tracking().inverse() * under_head * Rigid::new(position, TURN_AROUND.rotation)
        };
        self.wearer.calibrating.then(|| std::array::from_fn(joint))
    }
}
