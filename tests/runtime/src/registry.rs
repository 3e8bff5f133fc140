//! Which paths each interaction profile has, from the OpenXR registry.

/// The roles of `XR_HTCX_vive_tracker_interaction`. Its third revision added the last four.
pub const TRACKER_ROLES: [&str; 17] = [
    "handheld_object",
    "left_foot",
    "right_foot",
    "left_shoulder",
    "right_shoulder",
    "left_elbow",
    "right_elbow",
    "left_knee",
    "right_knee",
    "waist",
    "chest",
    "camera",
    "keyboard",
    "left_wrist",
    "right_wrist",
    "left_ankle",
    "right_ankle",
];
pub const TRACKER_PROFILE: &str = "htc/vive_tracker_htcx";
pub const TRACKER_PREFIX: &str = "/user/vive_tracker_htcx/role/";
pub const GAZE_PROFILE: &str = "ext/eye_gaze_interaction";
pub const GAZE_PATH: &str = "/user/eyes_ext/input/gaze_ext/pose";
pub const HANDS: [&str; 2] = ["/user/hand/left", "/user/hand/right"];

/// The inputs of one kind of controller, as lists of words. The poses of the grip and the aim are left out.
pub struct ControllerPaths {
    /// The extension that defines the profile, unless OpenXR 1.0 does.
    pub extension: Option<&'static str>,
    both: &'static str,
    left: &'static str,
    right: &'static str,
    has_haptics: bool,
}

pub fn controller_paths(profile: &str) -> Option<ControllerPaths> {
    let plain = |extension, both| ControllerPaths { extension, both, left: "", right: "", has_haptics: true };
    let touch = |extension| ControllerPaths {
        left: "x/click x/touch y/click y/touch menu/click",
        right: "a/click a/touch b/click b/touch",
        ..plain(
            extension,
            "squeeze/value trigger/value trigger/touch thumbstick thumbstick/click thumbstick/touch thumbrest/touch",
        )
    };
    let htc = |extension, both| ControllerPaths {
        left: "x/click y/click menu/click",
        right: "a/click b/click",
        ..plain(Some(extension), both)
    };
    Some(match profile {
        "khr/simple_controller" => plain(None, "select/click menu/click"),
        "htc/vive_controller" => {
            plain(None, "squeeze/click menu/click trigger/click trigger/value trackpad trackpad/click trackpad/touch")
        }
        "microsoft/motion_controller" => plain(
            None,
            "menu/click squeeze/click trigger/value thumbstick thumbstick/click trackpad trackpad/click trackpad/touch",
        ),
        "valve/index_controller" => plain(
            None,
            "a/click a/touch b/click b/touch squeeze/value squeeze/force trigger/click trigger/value trigger/touch \
             thumbstick thumbstick/click thumbstick/touch trackpad trackpad/force trackpad/touch",
        ),
        "oculus/touch_controller" => touch(None),
        "facebook/touch_controller_pro" => touch(Some("XR_FB_touch_controller_pro")),
        "meta/touch_controller_plus" => touch(Some("XR_META_touch_controller_plus")),
        "htc/vive_cosmos_controller" => htc(
            "XR_HTC_vive_cosmos_controller_interaction",
            "shoulder/click squeeze/click trigger/click trigger/value thumbstick thumbstick/click thumbstick/touch",
        ),
        "htc/vive_focus3_controller" => htc(
            "XR_HTC_vive_focus3_controller_interaction",
            "squeeze/click squeeze/touch squeeze/value trigger/click trigger/touch trigger/value thumbstick \
             thumbstick/click thumbstick/touch thumbrest/touch",
        ),
        "ext/hand_interaction_ext" => ControllerPaths {
            has_haptics: false,
            ..plain(
                Some("XR_EXT_hand_interaction"),
                "pinch_ext/pose poke_ext/pose pinch_ext/value grasp_ext/value aim_activate_ext/value",
            )
        },
        _ => return None,
    })
}

impl ControllerPaths {
    /// Whether the full `path` is one of this controller's.
    pub fn contains(&self, path: &str, has_palm_pose: bool) -> bool {
        HANDS.iter().zip([self.left, self.right]).any(|(hand, own)| match path.strip_prefix(hand) {
            Some("/output/haptic") => self.has_haptics,
            Some("/input/grip/pose" | "/input/aim/pose") => true,
            Some("/input/palm_ext/pose") => has_palm_pose,
            Some(rest) => {
                self.both.split(' ').chain(own.split(' ')).any(|input| rest.strip_prefix("/input/") == Some(input))
            }
            None => false,
        })
    }
}
