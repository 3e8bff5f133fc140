//! Calibrates body trackers: works out which device is on which joint, and the offset at which it is strapped on.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use strum::{EnumCount, VariantArray};

use super::Tracker;
use crate::math::Rigid;

/// A device is not matched to a joint at this weighted distance, in metres, or beyond it.
const MAX_DISTANCE: f32 = 0.45;
/// The weight of each axis in the distance from a device to a joint. A strap slides round a limb far more easily than
/// along it, so height tells joints apart best.
const AXIS_WEIGHTS: Vec3 = Vec3::new(1.0, 2.0, 1.0);

/// A remembered device is believed to be on its joint again once it puts the joint within this of where it is expected:
/// sideways, in height and forwards, in metres. The last allows for sitting.
const RECOGNITION_TOLERANCE: Vec3 = Vec3::new(0.15, 0.15, 0.6);
/// The hips, the chest or a foot must then also be turned within this many radians of how it is expected.
const RECOGNITION_TURN: f32 = 0.8;

/// A body tracker as the runtime or the network reports it, before it is known which joint it is on.
#[derive(Clone, Copy, Debug)]
pub struct RawTracker {
    /// Any number that stays the same for one device, from run to run.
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

/// Somewhere that body trackers come from: the headset's runtime, or the network.
pub trait TrackerSource {
    /// The devices that are tracked now, and their offsets.
    fn trackers(&mut self) -> (&[RawTracker], &mut TrackerOffsets);

    /// Looks for devices that have been switched on since the start.
    fn find_new_trackers(&mut self) {}

    /// Assigns each device to the nearest of `joint_poses`, as [`TrackerOffsets::assign`] does, and returns the result.
    fn assign_trackers(&mut self, joint_poses: &[Rigid; Tracker::COUNT]) -> TrackerOffsets {
        self.find_new_trackers();
        let (devices, offsets) = self.trackers();
        *offsets = TrackerOffsets::assign(devices, joint_poses);
        *offsets
    }

    /// Whether a device is tracked that moves no joint.
    fn has_unused_tracker(&mut self) -> bool {
        let (devices, offsets) = self.trackers();
        offsets.has_unassigned(devices)
    }
}

/// Which device is strapped to one joint, and how.
#[derive(Clone, Copy, Debug)]
struct TrackerMount {
    device_id: u64,
    device_from_joint: Rigid,
    /// False for a mount from an earlier run, until the device is seen where it should be. Before that it may be lying on
    /// a table, or be on the other foot.
    is_confirmed: bool,
}

/// A mount as it is remembered between runs.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct StoredMount {
    /// The bits of the device's id. TOML's integers are signed.
    device: i64,
    /// The joint in the device's space.
    position: [f32; 3],
    rotation: [f32; 4],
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
        self.mounts.map(|mount| mount.filter(|mount| mount.is_confirmed)?.joint_pose(devices))
    }

    /// Starts to use each remembered device that is now where it should be. `joint_poses` are as for [`Self::assign`].
    pub fn recognise(&mut self, devices: &[RawTracker], joint_poses: &[Rigid; Tracker::COUNT]) {
        for ((mount, &joint), expected) in self.mounts.iter_mut().zip(Tracker::VARIANTS).zip(joint_poses) {
            let Some(mount) = mount else { continue };
            let Some(pose) = mount.joint_pose(devices) else { continue };
            let error = expected.inverse() * pose;
            let may_turn =
                matches!(joint, Tracker::LeftElbow | Tracker::RightElbow | Tracker::LeftKnee | Tracker::RightKnee);
            let is_turned_right = may_turn || error.rotation.angle_between(Quat::IDENTITY) < RECOGNITION_TURN;
            mount.is_confirmed |= is_turned_right && error.position.abs().cmplt(RECOGNITION_TOLERANCE).all();
        }
    }

    /// Whether any of `devices` is on no joint.
    pub fn has_unassigned(&self, devices: &[RawTracker]) -> bool {
        let is_assigned =
            |id: u64| self.mounts.iter().flatten().any(|mount| mount.is_confirmed && mount.device_id == id);
        devices.iter().any(|device| !is_assigned(device.id))
    }

    /// The offsets of an earlier run. None is used until [`Self::recognise`] has found its device.
    pub fn from_stored(stored: &BTreeMap<Tracker, StoredMount>) -> Self {
        let mounts = std::array::from_fn(|index| {
            let StoredMount { device, position, rotation } = *stored.get(&Tracker::VARIANTS[index])?;
            let device_from_joint = Rigid::new(position.into(), Quat::from_array(rotation).normalize());
            Some(TrackerMount { device_id: device.cast_unsigned(), device_from_joint, is_confirmed: false })
        });
        Self { mounts }
    }

    pub fn to_stored(self) -> BTreeMap<Tracker, StoredMount> {
        let stored = |(&joint, mount): (&Tracker, Option<TrackerMount>)| {
            let TrackerMount { device_id, device_from_joint: Rigid { position, rotation }, .. } = mount?;
            Some((
                joint,
                StoredMount { device: device_id.cast_signed(), position: position.into(), rotation: rotation.into() },
            ))
        };
        Tracker::VARIANTS.iter().zip(self.mounts).filter_map(stored).collect()
    }

    /// The joints to which a device has been assigned.
    pub fn assigned_joints(&self) -> impl Iterator<Item = Tracker> {
        Tracker::VARIANTS
            .iter()
            .copied()
            .filter(|&joint| self.mounts[joint as usize].is_some_and(|mount| mount.is_confirmed))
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
        Self { device_id: device.id, device_from_joint: device.pose.inverse() * joint_pose, is_confirmed: true }
    }

    /// The joint's pose in tracking space, if the device is among `devices`.
    fn joint_pose(&self, devices: &[RawTracker]) -> Option<Rigid> {
        let device = devices.iter().find(|device| device.id == self.device_id)?;
        Some(device.pose * self.device_from_joint)
    }
}

#[cfg(test)]
mod tests {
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

    #[test]
    fn a_remembered_tracker_is_used_only_once_it_is_on_its_joint_again() {
        let joint_poses = JOINT_POSITIONS.map(|position| Rigid::upright(position, 0.0));
        let [left, right] = [Tracker::LeftFoot as usize, Tracker::RightFoot as usize];
        let device_on = |joint: usize, id: u64| RawTracker {
            id,
            pose: joint_poses[joint] * Rigid::upright(DEVICE_POSITIONS[left], 2.0),
        };
        let worn = [device_on(left, u64::MAX), device_on(right, 1)];
        let calibrated = TrackerOffsets::assign(&worn, &joint_poses);
        let text = toml::to_string(&calibrated.to_stored()).unwrap();
        let mut recalled = TrackerOffsets::from_stored(&toml::from_str(&text).unwrap());

        let swapped = [device_on(right, u64::MAX), device_on(left, 1)];
        let on_a_table =
            worn.map(|device| RawTracker { pose: Rigid::upright(Vec3::Y * 0.7, 0.0) * device.pose, ..device });
        for devices in [swapped, on_a_table] {
            recalled.recognise(&devices, &joint_poses);
            assert!(recalled.has_unassigned(&devices));
            assert_eq!(recalled.joint_poses(&devices), [None; Tracker::COUNT]);
        }
        recalled.recognise(&worn, &joint_poses);
        assert!(!recalled.has_unassigned(&worn));
        for foot in [left, right] {
            assert!(recalled.joint_poses(&worn)[foot].unwrap().affine().abs_diff_eq(joint_poses[foot].affine(), 1e-5));
        }
    }
}
