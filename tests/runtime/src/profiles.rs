//! The runtimes that are imitated. What each offers and does is from its source, or from reports where that is closed.

use glam::{Quat, Vec3};
use openxr_sys::SessionState;
use serde::{Deserialize, Serialize};

use crate::Pose;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub enum Profile {
    #[default]
    SteamVrIndex,
    SteamVrVive,
    /// Meta Quest Link, in developer mode.
    MetaLink,
    VirtualDesktop,
    WiVRn,
}

/// How one runtime differs from the others.
pub(crate) struct Behaviour {
    pub name: &'static str,
    /// Without `XR_`, and apart from [`COMMON_EXTENSIONS`].
    extensions: &'static str,
    /// The interaction profiles that the controllers can be presented as, the best first.
    pub controllers: &'static [&'static str],
    /// The same for a bare hand.
    pub bare_hands: &'static [&'static str],
    /// The session's state while the headset is off.
    pub state_when_off: SessionState,
    /// Whether controllers are still located without focus, and their inputs stay as they last were.
    pub latches_input: bool,
    /// The right palm in the grip's space.
    pub palm: Pose,
}

const COMMON_EXTENSIONS: &str = "KHR_vulkan_enable2 KHR_composition_layer_depth KHR_visibility_mask EXT_local_floor EXT_palm_pose EXT_hand_tracking";

impl Profile {
    pub(crate) fn behaviour(self) -> Behaviour {
        let palm = |position, degrees: f32| Pose::new(position, Quat::from_rotation_x(degrees.to_radians()));
        let touch_palm = palm(Vec3::new(0.01, 0.013, 0.0075), -70.0);
        let steam_vr = Behaviour {
            name: "SteamVR, imitated",
            extensions: "EXT_user_presence EXT_hand_interaction EXT_hand_tracking_data_source EXT_eye_gaze_interaction \
                         HTCX_vive_tracker_interaction HTC_vive_cosmos_controller_interaction \
                         HTC_vive_focus3_controller_interaction",
            controllers: &["valve/index_controller"],
            bare_hands: &["ext/hand_interaction_ext"],
            state_when_off: SessionState::FOCUSED,
            latches_input: false,
            palm: palm(Vec3::new(0.015, 0.0, 0.001), -55.0),
        };
        match self {
            Self::SteamVrIndex => steam_vr,
            Self::SteamVrVive => Behaviour { controllers: &["htc/vive_controller"], ..steam_vr },
            Self::MetaLink => Behaviour {
                name: "Meta Link, imitated",
                extensions: "EXT_hand_interaction EXT_hand_tracking_data_source FB_face_tracking2 FB_body_tracking \
                             META_body_tracking_full_body OCULUS_audio_device_guid FB_touch_controller_pro \
                             META_touch_controller_plus",
                controllers: &["meta/touch_controller_plus", "oculus/touch_controller"],
                bare_hands: &["ext/hand_interaction_ext"],
                state_when_off: SessionState::IDLE,
                latches_input: false,
                palm: touch_palm,
            },
            Self::VirtualDesktop => Behaviour {
                name: "Virtual Desktop, imitated",
                extensions: "EXT_hand_tracking_data_source EXT_eye_gaze_interaction HTCX_vive_tracker_interaction \
                             FB_face_tracking2 FB_body_tracking META_body_tracking_full_body OCULUS_audio_device_guid",
                controllers: &["oculus/touch_controller"],
                bare_hands: &[],
                state_when_off: SessionState::VISIBLE,
                latches_input: true,
                palm: touch_palm,
            },
            Self::WiVRn => Behaviour {
                name: "WiVRn, imitated",
                extensions: "EXT_user_presence EXT_hand_interaction EXT_eye_gaze_interaction MNDX_xdev_space \
                             FB_face_tracking2 HTC_facial_tracking FB_body_tracking META_body_tracking_full_body \
                             FB_touch_controller_pro META_touch_controller_plus HTC_vive_focus3_controller_interaction",
                controllers: &["facebook/touch_controller_pro", "oculus/touch_controller"],
                bare_hands: &["ext/hand_interaction_ext", "khr/simple_controller"],
                state_when_off: SessionState::SYNCHRONIZED,
                latches_input: false,
                palm: Pose::default(),
            },
        }
    }
}

impl Behaviour {
    /// The full name of each extension.
    pub fn extensions(&self) -> impl Iterator<Item = String> {
        COMMON_EXTENSIONS.split(' ').chain(self.extensions.split(' ')).map(|name| format!("XR_{name}"))
    }
}
