//! Keeps the body trackers that have been received over VMC, and works out which joint each one is on.

use strum::EnumCount;

use super::conventions::joint_from_serial;
use crate::math::Rigid;
use crate::tracking::{RawTracker, Tracker, TrackerOffsets, TrackerSource, TrackingFrame};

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
        let id = xxhash_rust::xxh3::xxh3_64(serial.as_bytes());
        if let Some(index) = self.poses.iter().position(|known| known.id == id) {
            self.poses[index].pose = pose;
            self.details[index].received_at = now;
        } else if self.poses.len() < MAX_TRACKERS {
            self.poses.push(RawTracker { id, pose });
            self.details.push(TrackerDetails { named_joint: joint_from_serial(serial), received_at: now });
        }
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
        if !self.is_calibrated() {
            for (tracker, details) in self.poses.iter().zip(&self.details) {
                if let Some(joint) = details.named_joint {
                    joints[joint as usize] = Some(tracker.pose);
                }
            }
        }
        joints
    }

    fn is_calibrated(&self) -> bool {
        self.offsets.assigned_joints().next().is_some()
    }
}

impl TrackerSource for ReceivedTrackers {
    fn trackers(&mut self) -> (&[RawTracker], &mut TrackerOffsets) {
        (&self.poses, &mut self.offsets)
    }

    fn has_unused_tracker(&mut self) -> bool {
        if self.is_calibrated() {
            self.offsets.has_unassigned(&self.poses)
        } else {
            self.details.iter().any(|details| details.named_joint.is_none())
        }
    }
}
