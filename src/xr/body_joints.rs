//! Reads the joints that a headset estimates for its wearer's body, through `XR_FB_body_tracking` and
//! `XR_META_body_tracking_full_body`, and presents them as body trackers.

use std::ptr;

use openxr::raw::BodyTrackingFB;
use openxr::sys::{self, FullBodyJointMETA as Joint, Handle};
use openxr::{self as xr};

use super::space::valid_pose;
use super::{Runtime, VulkanSession, check};
use crate::tracking::RawTracker;

/// The joints at which the program can use a tracker. The full set of joints starts with the upper body's set.
const TRACKER_JOINTS: [Joint; 8] = [
    Joint::HIPS,
    Joint::CHEST,
    Joint::LEFT_ARM_LOWER,
    Joint::RIGHT_ARM_LOWER,
    Joint::LEFT_LOWER_LEG,
    Joint::RIGHT_LOWER_LEG,
    Joint::LEFT_FOOT_ANKLE,
    Joint::RIGHT_FOOT_ANKLE,
];
const UPPER_BODY_JOINT_COUNT: usize = 70;
const FULL_BODY_JOINT_COUNT: usize = 84;
/// A joint's id as a tracker is its index plus this, which keeps it apart from the ids of SteamVR's roles.
const FIRST_ID: u64 = 1000;

pub struct BodyJoints {
    handle: sys::BodyTrackerFB,
    functions: BodyTrackingFB,
    joint_count: usize,
    /// Keeps the session alive until `handle` has been destroyed.
    _session: VulkanSession,
}

impl BodyJoints {
    /// Returns `None` if the headset does not estimate a body.
    pub fn new(runtime: &Runtime, session: &VulkanSession) -> xr::Result<Option<Self>> {
        let Some(functions) = runtime.instance.exts().fb_body_tracking.filter(|_| runtime.capabilities.upper_body)
        else {
            return Ok(None);
        };
        let (body_joint_set, joint_count) = if runtime.capabilities.full_body {
            (sys::BodyJointSetFB::FULL_BODY_M, FULL_BODY_JOINT_COUNT)
        } else {
            (sys::BodyJointSetFB::DEFAULT, UPPER_BODY_JOINT_COUNT)
        };
        let info =
            sys::BodyTrackerCreateInfoFB { ty: sys::BodyTrackerCreateInfoFB::TYPE, next: ptr::null(), body_joint_set };
        let mut handle = sys::BodyTrackerFB::NULL;
        // SAFETY: `info` and `handle` outlive the call.
        check(unsafe { (functions.create_body_tracker)(session.as_raw(), &info, &mut handle) })?;
        Ok(Some(Self { handle, functions, joint_count, _session: session.clone() }))
    }

    /// Appends each of [`TRACKER_JOINTS`] that has a valid pose at `time` to `trackers`.
    pub fn read(&self, tracking_space: &xr::Space, time: xr::Time, trackers: &mut Vec<RawTracker>) -> xr::Result<()> {
        let info = sys::BodyJointsLocateInfoFB {
            ty: sys::BodyJointsLocateInfoFB::TYPE,
            next: ptr::null(),
            base_space: tracking_space.as_raw(),
            time,
        };
        let unknown =
            sys::BodyJointLocationFB { location_flags: xr::SpaceLocationFlags::EMPTY, pose: xr::Posef::IDENTITY };
        let mut locations = [unknown; FULL_BODY_JOINT_COUNT];
        let mut output = sys::BodyJointLocationsFB {
            ty: sys::BodyJointLocationsFB::TYPE,
            next: ptr::null_mut(),
            is_active: sys::FALSE,
            confidence: 0.0,
            joint_count: self.joint_count as u32,
            joint_locations: locations.as_mut_ptr(),
            skeleton_changed_count: 0,
            time,
        };
        // SAFETY: all that `info` and `output` point to outlives the call, and `locations` has room for every joint.
        check(unsafe { (self.functions.locate_body_joints)(self.handle, &info, &mut output) })?;
        if output.is_active.into() {
            for index in TRACKER_JOINTS.map(|joint| joint.into_raw() as usize) {
                let pose = valid_pose(locations[index].location_flags, locations[index].pose);
                trackers.extend(pose.map(|pose| RawTracker { id: FIRST_ID + index as u64, pose }));
            }
        }
        Ok(())
    }
}

impl Drop for BodyJoints {
    fn drop(&mut self) {
        // SAFETY: nothing else owns the handle, and its session is still alive.
        let _ = unsafe { (self.functions.destroy_body_tracker)(self.handle) };
    }
}
