//! Says where the joints that can wear a tracker are expected, while the wearer is upright, and when to compare them.
//!
//! The headset and VMC code compare these joints with the trackers' poses, to find which tracker is on which joint and
//! at what offset. The joints are those of a typical person of the wearer's height and not the avatar's, so that the
//! offsets hold for every avatar.

use glam::Vec3;
use strum::{EnumCount, VariantArray};

use crate::humanoid::{Bone, Side};
use crate::math::{Rigid, facing, yaw_of};
use crate::simulation::Simulation;
use crate::tracking::{TURN_AROUND, Tracker};

// The joints of a typical person, in eye heights. They are measured from the top of the neck for the trunk, and from
// the floor under it for the left leg.
const NECK_TO_EYES: Vec3 = Vec3::new(0.0, 0.042, 0.054);
const NECK_TO_HIPS: Vec3 = Vec3::new(0.0, -0.387, 0.0);
const NECK_TO_CHEST: Vec3 = Vec3::new(0.0, -0.252, 0.0);
const FLOOR_TO_KNEE: Vec3 = Vec3::new(0.055, 0.307, 0.0);
const FLOOR_TO_ANKLE: Vec3 = Vec3::new(0.055, 0.049, -0.02);

impl Simulation {
    /// Whether the last frame asked to calibrate.
    pub(crate) fn was_calibration_requested(&self) -> bool {
        self.wearer.calibration_requested
    }

    /// The pose of the joint of each [`Tracker`], or `None` until a headset is tracked. The poses are as a
    /// `TrackingFrame` has them: in tracking space, and facing along -Z.
    ///
    /// The trunk and legs are not the solved ones, which may be following trackers whose offsets are wrong. The elbows
    /// are where the solved arms have them.
    pub(crate) fn standing_joints(&self) -> Option<[Rigid; Tracker::COUNT]> {
        let filter = &self.wearer.tracking_filter;
        // Devices face -Z and bones face +Z, so the pose is turned around here and again in the result.
        let eyes = filter.headset? * TURN_AROUND;
        let eye_height = filter.size_estimator.size().eye_height;
        let neck = Rigid::upright(eyes * (-NECK_TO_EYES * eye_height), yaw_of(facing(eyes.rotation)));
        let floor = Rigid::new(neck.position.with_y(filter.floor_height(&self.scene)), neck.rotation);

        let tracking_from_world = self.world_from_tracking().inverse();
        let elbow =
            |side: Side| tracking_from_world * self.wearer.actor.world_pose.positions[Bone::LeftLowerArm.on(side)];
        let on_leg = |side: Side, from_floor: Vec3| floor * (side.mirror(from_floor) * eye_height);
        Some(std::array::from_fn(|index| {
            let position = match Tracker::VARIANTS[index] {
                Tracker::Hips => neck * (NECK_TO_HIPS * eye_height),
                Tracker::Chest => neck * (NECK_TO_CHEST * eye_height),
                Tracker::LeftFoot => on_leg(Side::Left, FLOOR_TO_ANKLE),
                Tracker::RightFoot => on_leg(Side::Right, FLOOR_TO_ANKLE),
                Tracker::LeftKnee => on_leg(Side::Left, FLOOR_TO_KNEE),
                Tracker::RightKnee => on_leg(Side::Right, FLOOR_TO_KNEE),
                Tracker::LeftElbow => elbow(Side::Left),
                Tracker::RightElbow => elbow(Side::Right),
            };
            Rigid::new(position, neck.rotation * TURN_AROUND.rotation)
        }))
    }
}
