//! Reads the joints of a hand, through `XR_EXT_hand_tracking`.
//!
//! The joints are of a bare hand that the cameras see, or are what a controller senses of the fingers that hold it.
//! `XR_EXT_hand_tracking_data_source` tells the two apart, and calls the first "unobstructed". The `openxr` crate's
//! wrappers cannot pass that extension's structures, so the calls here are raw.

use std::ptr;

use openxr::sys::{self, HandTrackingDataSourceEXT as DataSource, Handle};
use openxr::{self as xr, raw::HandTrackingEXT};

use super::{Runtime, VulkanSession, check, space};
use crate::math::Rigid;
use crate::tracking::HAND_JOINTS;

/// Tracks the joints of one hand.
pub struct HandTracker {
    tracker: xr::HandTracker,
    /// The function pointers of `XR_EXT_hand_tracking`.
    functions: HandTrackingEXT,
    /// Whether `XR_EXT_hand_tracking_data_source` is enabled.
    reports_data_source: bool,
}

/// One hand's joints in tracking space, in OpenXR's order.
pub struct HandJoints {
    pub poses: [Rigid; HAND_JOINTS],
    /// Whether the cameras see a bare hand. This is `None` if the runtime does not say.
    pub is_bare: Option<bool>,
}

impl HandTracker {
    /// Returns `None` if the headset does not track hands.
    pub fn new(runtime: &Runtime, session: &VulkanSession, hand: xr::Hand) -> xr::Result<Option<Self>> {
        let Some(functions) = runtime.instance.exts().ext_hand_tracking.filter(|_| runtime.capabilities.hand_tracking)
        else {
            return Ok(None);
        };
        let reports_data_source = runtime.extensions.ext_hand_tracking_data_source;
        let mut requested_sources = [DataSource::UNOBSTRUCTED, DataSource::CONTROLLER];
        let source_info = sys::HandTrackingDataSourceInfoEXT {
            ty: sys::HandTrackingDataSourceInfoEXT::TYPE,
            next: ptr::null(),
            requested_data_source_count: requested_sources.len() as u32,
            requested_data_sources: requested_sources.as_mut_ptr(),
        };
        let info = sys::HandTrackerCreateInfoEXT {
            ty: sys::HandTrackerCreateInfoEXT::TYPE,
            next: if reports_data_source { (&raw const source_info).cast() } else { ptr::null() },
            hand,
            hand_joint_set: sys::HandJointSetEXT::DEFAULT,
        };
        let mut handle = sys::HandTrackerEXT::NULL;
        // SAFETY: all that `info` points to outlives the call, and the new handle is given exactly one owner.
        let tracker = unsafe {
            check((functions.create_hand_tracker)(session.as_raw(), &info, &mut handle))?;
            xr::HandTracker::from_raw(session, handle)
        };
        Ok(Some(Self { tracker, functions, reports_data_source }))
    }

    /// The joints as predicted for `time`. Returns `None` unless every joint has a valid pose.
    pub fn locate_joints(&self, tracking_space: &xr::Space, time: xr::Time) -> xr::Result<Option<HandJoints>> {
        let info = sys::HandJointsLocateInfoEXT {
            ty: sys::HandJointsLocateInfoEXT::TYPE,
            next: ptr::null(),
            base_space: tracking_space.as_raw(),
            time,
        };
        let mut source_state = sys::HandTrackingDataSourceStateEXT {
            ty: sys::HandTrackingDataSourceStateEXT::TYPE,
            next: ptr::null_mut(),
            is_active: sys::FALSE,
            data_source: DataSource::UNOBSTRUCTED,
        };
        let mut locations = [xr::HandJointLocation::default(); HAND_JOINTS];
        let mut output = sys::HandJointLocationsEXT {
            ty: sys::HandJointLocationsEXT::TYPE,
            next: if self.reports_data_source { (&raw mut source_state).cast() } else { ptr::null_mut() },
            is_active: sys::FALSE,
            joint_count: HAND_JOINTS as u32,
            joint_locations: locations.as_mut_ptr(),
        };
        // SAFETY: all that `info` and `output` point to outlives the call, and `locations` has room for every joint.
        check(unsafe { (self.functions.locate_hand_joints)(self.tracker.as_raw(), &info, &mut output) })?;

        if !bool::from(output.is_active) {
            return Ok(None);
        }
        let mut joints = [Rigid::IDENTITY; HAND_JOINTS];
        for (joint, location) in joints.iter_mut().zip(locations) {
            let Some(pose) = space::valid_pose(location.location_flags, location.pose) else { return Ok(None) };
            *joint = pose;
        }
        let is_bare =
            bool::from(source_state.is_active).then_some(source_state.data_source == DataSource::UNOBSTRUCTED);
        Ok(Some(HandJoints { poses: joints, is_bare }))
    }
}
