//! Keeps the body trackers that have been received over VMC, and works out which joint each one is on.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use strum::EnumCount;

use super::conventions::joint_from_serial;
use crate::math::Rigid;
use crate::tracking::{RawTracker, Tracker, TrackerOffsets, TrackingFrame};

/// A tracker that is not received again within this many seconds is forgotten.
const TIMEOUT_SECONDS: f64 = 0.5;
/// Trackers beyond this many are ignored, so that a sender cannot use up memory.
const MAX_TRACKERS: usize = 64;

/// The trackers that have been received lately.
#[derive(Default)]
pub struct ReceivedTrackers {
    /// Each tracker's id, which is a hash of its serial (the name that the sender gives it), and its latest pose in
    /// tracking space.
    poses: Vec<RawTracker>,
    /// One entry for each of `poses`, in the same order. The two lists are separate because the methods of
    /// [`TrackerOffsets`] take a slice of [`RawTracker`].
    details: Vec<TrackerDetails>,
    /// Which tracker is on which joint, as found by the last calibration.
    offsets: TrackerOffsets,
}

struct TrackerDetails {
    /// The joint that the tracker's serial names, if it names one.
    named_joint: Option<Tracker>,
    /// When the tracker was last received, in seconds on the clock of `TrackingFrame::time`.
    received_at: f64,
}

impl ReceivedTrackers {
    /// Records a tracker's `pose` in tracking space, as received at `now`, which is the current `TrackingFrame::time`.
    pub fn update(&mut self, serial: &str, pose: Rigid, now: f64) {
        let id = BuildHasherDefault::<DefaultHasher>::default().hash_one(serial);
        if let Some(index) = self.poses.iter().position(|known| known.id == id) {
            self.poses[index].pose = pose;
            self.details[index].received_at = now;
        } else if self.poses.len() < MAX_TRACKERS {
            self.poses.push(RawTracker { id, pose });
            self.details.push(TrackerDetails { named_joint: joint_from_serial(serial), received_at: now });
        }
    }

    /// Calibrates the trackers: assigns each to the nearest of `joints`. These are the poses of the standing wearer's
    /// joints in tracking space, indexed by [`Tracker`].
    pub fn assign(&mut self, joints: &[Rigid; Tracker::COUNT]) -> TrackerOffsets {
        self.offsets = TrackerOffsets::assign(&self.poses, joints);
        self.offsets
    }

    /// Fills in the joints of `frame` that the headset's own trackers have not measured.
    pub fn apply(&mut self, frame: &mut TrackingFrame) {
        self.forget_timed_out(frame.time);
        for (joint, received) in frame.trackers.iter_mut().zip(self.joint_poses()) {
            if joint.is_none() {
                *joint = received;
            }
        }
    }

    fn forget_timed_out(&mut self, now: f64) {
        while let Some(index) = self.details.iter().position(|details| now - details.received_at > TIMEOUT_SECONDS) {
            self.poses.swap_remove(index);
            self.details.swap_remove(index);
        }
    }

    /// The pose of each joint that has a tracker, indexed by [`Tracker`].
    ///
    /// Until a calibration has assigned at least one tracker, each tracker whose serial names a joint is taken to be
    /// exactly at that joint.
    fn joint_poses(&self) -> [Option<Rigid>; Tracker::COUNT] {
        let mut joints = self.offsets.joint_poses(&self.poses);
        let is_calibrated = self.offsets.assigned_joints().next().is_some();
        if !is_calibrated {
            for (tracker, details) in self.poses.iter().zip(&self.details) {
                if let Some(joint) = details.named_joint {
                    joints[joint as usize] = Some(tracker.pose);
                }
            }
        }
        joints
    }
}
