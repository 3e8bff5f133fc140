//! Reads the wearer's face, through `XR_FB_face_tracking2` or `XR_HTC_facial_tracking`. The `openxr` crate wraps
//! neither, so the calls here are raw.

use std::ptr;

use openxr::raw::{FaceTracking2FB, FacialTrackingHTC};
use openxr::sys::{self, Handle};
use openxr::{self as xr};

use super::capabilities::Capabilities;
use super::error::OptionalCalls;
use super::face_shapes::{self, META_WEIGHT_COUNT};
use super::{VulkanSession, check};
use crate::tracking::FaceWeights;

const FEATURE: &str = "face tracking";

/// Whichever face trackers the headset has.
pub struct FaceTrackers {
    meta: Option<MetaFaceTracker>,
    htc_eyes: Option<HtcFaceTracker>,
    htc_lips: Option<HtcFaceTracker>,
    /// Keeps the session alive until the trackers, which are dropped first, have been destroyed.
    _session: VulkanSession,
}

impl FaceTrackers {
    pub fn new(capabilities: Capabilities, session: &VulkanSession, optional: &OptionalCalls) -> Self {
        let extensions = session.instance().exts();
        let meta = extensions.fb_face_tracking2.filter(|_| capabilities.meta_face);
        let htc = |is_there: bool, kind| {
            let functions = extensions.htc_facial_tracking.filter(|_| is_there)?;
            optional.check(FEATURE, HtcFaceTracker::new(functions, session, kind))
        };
        Self {
            meta: meta.and_then(|functions| optional.check(FEATURE, MetaFaceTracker::new(functions, session))),
            htc_eyes: htc(capabilities.htc_eyes, sys::FacialTrackingTypeHTC::EYE_DEFAULT),
            htc_lips: htc(capabilities.htc_lips, sys::FacialTrackingTypeHTC::LIP_DEFAULT),
            _session: session.clone(),
        }
    }

    /// The face at `time`. Meta's weights cover more shapes, so they win if a runtime reports both kinds.
    pub fn read(&self, time: xr::Time, optional: &OptionalCalls) -> FaceWeights {
        let mut face = FaceWeights::default();
        if let Some(weights) = self.htc_eyes.as_ref().and_then(|eyes| optional.check(FEATURE, eyes.read(time))?) {
            face_shapes::from_htc_eyes(&weights, &mut face);
        }
        if let Some(weights) = self.htc_lips.as_ref().and_then(|lips| optional.check(FEATURE, lips.read(time))?) {
            face_shapes::from_htc_lips(&weights, &mut face);
        }
        if let Some(meta) = &self.meta {
            optional.check(FEATURE, meta.read(time, &mut face));
        }
        face
    }
}

struct MetaFaceTracker {
    handle: sys::FaceTracker2FB,
    functions: FaceTracking2FB,
}

impl MetaFaceTracker {
    fn new(functions: FaceTracking2FB, session: &VulkanSession) -> xr::Result<Self> {
        // Only the cameras are asked for. The runtime's other source is the microphone, which the user may not want on.
        let mut sources = [sys::FaceTrackingDataSource2FB::VISUAL];
        let info = sys::FaceTrackerCreateInfo2FB {
            ty: sys::FaceTrackerCreateInfo2FB::TYPE,
            next: ptr::null(),
            face_expression_set: sys::FaceExpressionSet2FB::DEFAULT,
            requested_data_source_count: sources.len() as u32,
            requested_data_sources: sources.as_mut_ptr(),
        };
        let mut handle = sys::FaceTracker2FB::NULL;
        // SAFETY: `handle`, and all that `info` points to, outlive the call.
        check(unsafe { (functions.create_face_tracker2)(session.as_raw(), &info, &mut handle) })?;
        Ok(Self { handle, functions })
    }

    fn read(&self, time: xr::Time, face: &mut FaceWeights) -> xr::Result<()> {
        let info = sys::FaceExpressionInfo2FB { ty: sys::FaceExpressionInfo2FB::TYPE, next: ptr::null(), time };
        let mut weights = [0.0; META_WEIGHT_COUNT];
        let mut confidences = [0.0; 2];
        let mut output = sys::FaceExpressionWeights2FB {
            ty: sys::FaceExpressionWeights2FB::TYPE,
            next: ptr::null_mut(),
            weight_count: weights.len() as u32,
            weights: weights.as_mut_ptr(),
            confidence_count: confidences.len() as u32,
            confidences: confidences.as_mut_ptr(),
            is_valid: sys::FALSE,
            is_eye_following_blendshapes_valid: sys::FALSE,
            data_source: sys::FaceTrackingDataSource2FB::VISUAL,
            time,
        };
        // SAFETY: the two arrays outlive the call, and `output` gives their lengths.
        check(unsafe { (self.functions.get_face_expression_weights2)(self.handle, &info, &mut output) })?;
        if output.is_valid.into() {
            face_shapes::from_meta(&weights, output.is_eye_following_blendshapes_valid.into(), face);
        }
        Ok(())
    }
}

impl Drop for MetaFaceTracker {
    fn drop(&mut self) {
        // SAFETY: nothing else owns the handle, and its session is still alive.
        let _ = unsafe { (self.functions.destroy_face_tracker2)(self.handle) };
    }
}

/// Tracks either the eyes or the lips.
struct HtcFaceTracker {
    handle: sys::FacialTrackerHTC,
    functions: FacialTrackingHTC,
}

impl HtcFaceTracker {
    fn new(
        functions: FacialTrackingHTC,
        session: &VulkanSession,
        kind: sys::FacialTrackingTypeHTC,
    ) -> xr::Result<Self> {
        let info = sys::FacialTrackerCreateInfoHTC {
            ty: sys::FacialTrackerCreateInfoHTC::TYPE,
            next: ptr::null(),
            facial_tracking_type: kind,
        };
        let mut handle = sys::FacialTrackerHTC::NULL;
        // SAFETY: `info` and `handle` outlive the call.
        check(unsafe { (functions.create_facial_tracker)(session.as_raw(), &info, &mut handle) })?;
        Ok(Self { handle, functions })
    }

    /// Returns the tracker's `N` weights, or `None` while it is inactive.
    fn read<const N: usize>(&self, time: xr::Time) -> xr::Result<Option<[f32; N]>> {
        let mut weights = [0.0; N];
        let mut output = sys::FacialExpressionsHTC {
            ty: sys::FacialExpressionsHTC::TYPE,
            next: ptr::null(),
            is_active: sys::FALSE,
            sample_time: time,
            expression_count: N as u32,
            expression_weightings: weights.as_mut_ptr(),
        };
        // SAFETY: `weights` outlives the call, and `output` gives its length.
        check(unsafe { (self.functions.get_facial_expressions)(self.handle, &mut output) })?;
        Ok(bool::from(output.is_active).then_some(weights))
    }
}

impl Drop for HtcFaceTracker {
    fn drop(&mut self) {
        // SAFETY: nothing else owns the handle, and its session is still alive.
        let _ = unsafe { (self.functions.destroy_facial_tracker)(self.handle) };
    }
}
