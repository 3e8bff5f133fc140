//! The headset, through OpenXR. It is both a source of tracking and a target for rendering.
//!
//! In: each frame's images for the two eyes, and how strongly to vibrate each controller.
//! Out: one `TrackingFrame` for each displayed frame, and the pose and field of view of each eye.
//!
//! [`HeadsetSearch`] finds a [`Runtime`] that has a headset, and the Vulkan device is created through that. [`Headset`]
//! then runs a session. The frame loop calls its `poll_events`, `wait_frame` and `render_frame`, in that order.
//!
//! Poses are in tracking space, which is fixed to the wearer's room: in metres, with +Y up and the origin on the floor.

mod actions;
mod bindings;
mod body_joints;
mod body_trackers;
mod capabilities;
mod devices;
#[cfg(windows)]
pub mod dialog;
mod display_clock;
mod error;
mod face_shapes;
mod face_tracker;
mod hand_tracker;
mod headset;
mod loader;
mod projection_layer;
mod runtime;
mod search;
mod session_state;
mod space;
mod survey;
mod swapchain;
mod views;
mod visibility_mask;
mod vulkan;
#[cfg(all(windows, not(feature = "static-loader")))]
mod windows;
mod xdev;

pub use error::HeadsetLost;
pub use headset::{Headset, PendingFrame};
pub use loader::quieten_loader;
pub use projection_layer::EyeImageSettings;
pub use runtime::Runtime;
pub use search::HeadsetSearch;
pub use session_state::SessionStatus;
pub use views::{EyePose, EyeTangents};

type VulkanSession = openxr::Session<openxr::Vulkan>;

/// The only view configuration that is used: one view for each eye, the left first.
const STEREO: openxr::ViewConfigurationType = openxr::ViewConfigurationType::PRIMARY_STEREO;
/// OpenXR's paths for the left and right hands.
const HAND_PATHS: [&str; 2] = ["/user/hand/left", "/user/hand/right"];

/// Turns the return code of a raw OpenXR call, which is negative on failure, into a `Result`.
///
/// Raw calls are made where the `openxr` crate has no wrapper, or where its wrapper allocates.
fn check(code: openxr::sys::Result) -> openxr::Result<()> {
    if code.into_raw() < 0 { Err(code) } else { Ok(()) }
}
