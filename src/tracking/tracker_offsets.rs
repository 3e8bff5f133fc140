//! Calibrates body trackers: works out which device is on which joint, and the offset at which it is strapped on.

use glam::Vec3;
use strum::{EnumCount, VariantArray};

use super::Tracker;
use crate::math::Rigid;

/// A device is not matched to a joint at this weighted distance, in metres, or beyond it.
const MAX_DISTANCE: f32 = 0.45;
/// The weight of each axis in the distance from a device to a joint. A strap slides round a limb far more easily than
/// along it, so height tells joints apart best.
const AXIS_WEIGHTS: Vec3 = Vec3::new(1.0, 2.0, 1.0);

/// A body tracker as the runtime or the network reports it, before it is known which joint it is on.
#[derive(Clone, Copy, Debug)]
pub struct RawTracker {
    /// Any number that stays the same for one device.
    pub id: u64,
    /// The device's pose in tracking space.
    pub pose: Rigid,
}

/// The result of calibrating the body trackers. The default has no device on any joint.
#[derive(Clone, Copy, Debug, Default)]
pub struct TrackerOffsets {
    /// Indexed by [`Tracker`].
    mounts: [Option<TrackerMount>; Tracker::COUNT],
}

/// Which device is strapped to one joint, and how.
#[derive(Clone, Copy, Debug)]
struct TrackerMount {
    device_id: u64,
    device_from_joint: Rigid,
}

/// A device that might be on a joint.
struct CandidateMatch {
    device: RawTracker,
    joint: Tracker,
    distance: f32,
}

impl TrackerOffsets {
    /// Matches `devices` to joints greedily, the nearest pair first, and records each device's offset from its joint.
    ///
    /// `joint_poses` are where the wearer's joints are expected to be as they stand upright. The poses are indexed by
    /// [`Tracker`], are in tracking space, and face their own -Z.
    pub fn assign(devices: &[RawTracker], joint_poses: &[Rigid; Tracker::COUNT]) -> Self {
        let mut candidates = Vec::new();
        for (&joint, joint_pose) in Tracker::VARIANTS.iter().zip(joint_poses) {
            for &device in devices {
                let distance = ((device.pose.position - joint_pose.position) * AXIS_WEIGHTS).length();
                candidates.push(CandidateMatch { device, joint, distance });
            }
        }
        candidates.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let near_enough = candidates.into_iter().take_while(|candidate| candidate.distance < MAX_DISTANCE);

        let mut mounts: [Option<TrackerMount>; Tracker::COUNT] = Default::default();
        for CandidateMatch { device, joint, .. } in near_enough {
            let joint_is_taken = mounts[joint as usize].is_some();
            let device_is_taken = mounts.iter().flatten().any(|mount| mount.device_id == device.id);
            if !joint_is_taken && !device_is_taken {
                mounts[joint as usize] = Some(TrackerMount::new(device, joint, joint_poses[joint as usize]));
            }
        }
        Self { mounts }
    }

    /// The pose in tracking space of each joint whose device is among `devices`, indexed by [`Tracker`].
    pub fn joint_poses(&self, devices: &[RawTracker]) -> [Option<Rigid>; Tracker::COUNT] {
        self.mounts.map(|mount| {
            let mount = mount?;
            let device = devices.iter().find(|device| device.id == mount.device_id)?;
            Some(device.pose * mount.device_from_joint)
        })
    }

    /// The joints to which a device has been assigned.
    pub fn assigned_joints(&self) -> impl Iterator<Item = Tracker> {
        Tracker::VARIANTS.iter().copied().filter(|&joint| self.mounts[joint as usize].is_some())
    }
}

impl TrackerMount {
    /// Records the offset from `device` to `joint`, which is expected to be at `joint_pose` in tracking space.
    fn new(device: RawTracker, joint: Tracker, mut joint_pose: Rigid) -> Self {
        // People stand with their feet any distance apart, so a foot or knee is moved sideways to match its device.
        if matches!(joint, Tracker::LeftFoot | Tracker::RightFoot | Tracker::LeftKnee | Tracker::RightKnee) {
            let sideways = joint_pose.rotation * Vec3::X;
            joint_pose.position += (device.pose.position - joint_pose.position).project_onto(sideways);
        }
        Self { device_id: device.id, device_from_joint: device.pose.inverse() * joint_pose }
    }
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;

    /// The position of each joint of a standing person, in the order of [`Tracker`].
    const JOINT_POSITIONS: [Vec3; Tracker::COUNT] = [
        Vec3::new(0.0, 0.95, 0.0),
        Vec3::new(-0.1, 0.08, 0.0),
        Vec3::new(0.1, 0.08, 0.0),
        Vec3::new(0.0, 1.2, 0.0),
        Vec3::new(-0.22, 1.12, 0.0),
        Vec3::new(0.22, 1.12, 0.0),
        Vec3::new(-0.1, 0.5, 0.0),
        Vec3::new(0.1, 0.5, 0.0),
    ];
    /// Where each joint's device is strapped on, in the joint's space.
    const DEVICE_POSITIONS: [Vec3; Tracker::COUNT] = [
        Vec3::new(0.16, 0.02, 0.0),
        Vec3::new(0.0, 0.02, -0.1),
        Vec3::new(0.0, 0.08, 0.05),
        Vec3::new(0.0, 0.1, -0.13),
        Vec3::new(-0.05, 0.05, 0.0),
        Vec3::new(0.05, 0.05, 0.0),
        Vec3::new(0.0, 0.1, -0.08),
        Vec3::new(0.0, 0.1, -0.08),
    ];

    #[test]
    fn any_subset_is_assigned_however_it_is_strapped_on() {
        let tracking_from_body = Rigid::upright(Vec3::new(2.0, 0.0, -1.0), 1.0);
        let joint_poses = JOINT_POSITIONS.map(|position| tracking_from_body * Rigid::upright(position, 0.0));
        let device_on = |joint: usize| {
            let any_rotation = Quat::from_scaled_axis(Vec3::splat(joint as f32));
            let pose = joint_poses[joint] * Rigid::new(DEVICE_POSITIONS[joint], any_rotation);
            RawTracker { id: 100 - joint as u64, pose }
        };
        let left_on_a_table = RawTracker { id: 7, pose: Rigid::upright(Vec3::new(3.0, 0.8, -1.0), 0.0) };

        // Each bit of `subset` says whether one joint has a device.
        for subset in 0..1_usize << Tracker::COUNT {
            let has_device = |joint: usize| subset & (1 << joint) != 0;
            let mut devices: Vec<_> = (0..Tracker::COUNT).filter(|&joint| has_device(joint)).map(device_on).collect();
            devices.push(left_on_a_table);
            let offsets = TrackerOffsets::assign(&devices, &joint_poses);

            // When the devices move, the joints must move with them.
            let movement = Rigid::new(Vec3::ONE, Quat::from_rotation_x(0.7));
            for device in &mut devices {
                device.pose = movement * device.pose;
            }
            for (joint, found) in offsets.joint_poses(&devices).into_iter().enumerate() {
                assert_eq!(found.is_some(), has_device(joint), "{subset:b}");
                if let Some(found) = found {
                    let expected = movement * joint_poses[joint];
                    assert!(found.affine().abs_diff_eq(expected.affine(), 1e-4), "{subset:b}");
                }
            }
            assert_eq!(offsets.joint_poses(&[]), [None; Tracker::COUNT]);
        }
    }
}
