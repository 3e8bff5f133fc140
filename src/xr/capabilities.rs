//! Asks what the connected headset can track. A runtime offers an extension whether or not the headset has the sensor.

use std::ptr::null_mut;

use openxr::{self as xr, ExtensionSet, sys};

use super::check;

/// What the headset has, of all that the enabled extensions can report.
#[derive(Clone, Copy, Debug)]
pub struct Capabilities {
    pub hand_tracking: bool,
    pub eye_gaze: bool,
    /// Whether a sensor tells when the headset is on a head.
    pub user_presence: bool,
    /// Whether the headset estimates the joints of the upper body, and of the legs too.
    pub upper_body: bool,
    pub full_body: bool,
    /// Which face trackers there are.
    pub meta_face: bool,
    pub htc_eyes: bool,
    pub htc_lips: bool,
}

/// The layout that these structures of system properties share: the usual header, and then one or two flags.
#[repr(C)]
struct PropertyFlags {
    ty: sys::StructureType,
    next: *mut std::ffi::c_void,
    flags: [sys::Bool32; 2],
}

impl Capabilities {
    pub fn query(instance: &xr::Instance, system: xr::SystemId, enabled: &ExtensionSet) -> Self {
        let first_flag = |is_enabled: bool, ty| is_enabled && query_flags(instance, system, ty)[0];
        let upper_body = first_flag(enabled.fb_body_tracking, sys::SystemBodyTrackingPropertiesFB::TYPE);
        let htc_flags = || query_flags(instance, system, sys::SystemFacialTrackingPropertiesHTC::TYPE);
        let [htc_eyes, htc_lips] = if enabled.htc_facial_tracking { htc_flags() } else { [false; 2] };
        Self {
            meta_face: first_flag(enabled.fb_face_tracking2, sys::SystemFaceTrackingProperties2FB::TYPE),
            htc_eyes,
            htc_lips,
            hand_tracking: first_flag(enabled.ext_hand_tracking, sys::SystemHandTrackingPropertiesEXT::TYPE),
            eye_gaze: first_flag(enabled.ext_eye_gaze_interaction, sys::SystemEyeGazeInteractionPropertiesEXT::TYPE),
            user_presence: first_flag(enabled.ext_user_presence, sys::SystemUserPresencePropertiesEXT::TYPE),
            upper_body,
            full_body: upper_body
                && first_flag(
                    enabled.meta_body_tracking_full_body,
                    sys::SystemPropertiesBodyTrackingFullBodyMETA::TYPE,
                ),
        }
    }
}

/// Reads the flags of the structure of type `ty`. They are false if the runtime fails or leaves them alone.
fn query_flags(instance: &xr::Instance, system: xr::SystemId, ty: sys::StructureType) -> [bool; 2] {
    let mut extension = PropertyFlags { ty, next: null_mut(), flags: [sys::FALSE; 2] };
    let mut properties = sys::SystemProperties::out((&raw mut extension).cast());
    // SAFETY: both structures outlive the call, and `extension` is at least as large as any structure of its type.
    let result =
        check(unsafe { (instance.fp().get_system_properties)(instance.as_raw(), system, properties.as_mut_ptr()) });
    extension.flags.map(|flag| result.is_ok() && flag.into())
}
