//! The joints of a bare hand. The crate cannot ask where they come from, so these calls are made directly.

use std::ptr;

use openxr::sys::{self, HandTrackingDataSourceEXT as Source, Handle};
use openxr::{self as xr, raw::HandTrackingEXT};

use super::{Runtime, Session, check, space};
use crate::math::Rigid;
use crate::tracking::HAND_JOINTS;

pub struct HandTracker {
    tracker: xr::HandTracker,
    calls: HandTrackingEXT,
    /// Whether the runtime tells a hand that it sees from one that it infers from a held controller.
    tells_source: bool,
}

impl HandTracker {
    /// `None` where the headset does not track hands, which is no reason not to start.
    pub fn new(runtime: &Runtime, session: &Session, hand: xr::Hand) -> Option<Self> {
        let calls = runtime.instance.exts().ext_hand_tracking?;
        runtime.instance.supports_hand_tracking(runtime.system).ok().filter(|&supported| supported)?;
        let (tells_source, mut seen) = (runtime.extensions.ext_hand_tracking_data_source, Source::UNOBSTRUCTED);
        let sources = sys::HandTrackingDataSourceInfoEXT {
            ty: sys::HandTrackingDataSourceInfoEXT::TYPE,
            next: ptr::null(),
            requested_data_source_count: 1,
            requested_data_sources: &raw mut seen,
        };
        let info = sys::HandTrackerCreateInfoEXT {
            ty: sys::HandTrackerCreateInfoEXT::TYPE,
            next: if tells_source { (&raw const sources).cast() } else { ptr::null() },
            hand,
            hand_joint_set: sys::HandJointSetEXT::DEFAULT,
        };
        let mut handle = sys::HandTrackerEXT::NULL;
        // SAFETY: all that `info` points to outlives the call, and the new handle is given one owner.
        let tracker = unsafe {
            check((calls.create_hand_tracker)(session.as_raw(), &info, &mut handle)).ok()?;
            xr::HandTracker::from_raw(session, handle)
        };
        Some(Self { tracker, calls, tells_source })
    }

    /// All the joints in `base`, or none.
    pub fn joints(&self, base: &xr::Space, time: xr::Time) -> xr::Result<Option<[Rigid; HAND_JOINTS]>> {
        let info = sys::HandJointsLocateInfoEXT {
            ty: sys::HandJointsLocateInfoEXT::TYPE,
            next: ptr::null(),
            base_space: base.as_raw(),
            time,
        };
        let mut source = sys::HandTrackingDataSourceStateEXT {
            ty: sys::HandTrackingDataSourceStateEXT::TYPE,
            next: ptr::null_mut(),
            is_active: sys::FALSE,
            data_source: Source::UNOBSTRUCTED,
        };
        let mut located = [xr::HandJointLocation::default(); HAND_JOINTS];
        let mut answer = sys::HandJointLocationsEXT {
            ty: sys::HandJointLocationsEXT::TYPE,
            next: if self.tells_source { (&raw mut source).cast() } else { ptr::null_mut() },
            is_active: sys::FALSE,
            joint_count: HAND_JOINTS as u32,
            joint_locations: located.as_mut_ptr(),
        };
        // SAFETY: all that the two structures point to outlives the call, with room for every joint.
        check(unsafe { (self.calls.locate_hand_joints)(self.tracker.as_raw(), &info, &mut answer) })?;

        let joints = located.map(|joint| space::valid(joint.location_flags, joint.pose));
        let seen = bool::from(answer.is_active) && source.data_source == Source::UNOBSTRUCTED;
        Ok((seen && joints.iter().all(Option::is_some)).then(|| joints.map(Option::unwrap_or_default)))
    }
}
