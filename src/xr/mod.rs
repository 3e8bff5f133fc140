//! The headset, through OpenXR: a source of tracking and a target for pictures.

mod actions;
mod bindings;
mod devices;
mod eyes;
mod hands;
mod headset;
mod loader;
mod runtime;
mod session_state;
mod space;
mod trackers;
#[cfg(all(windows, not(feature = "static-loader")))]
mod windows;
mod xdev;

pub use eyes::{EyePose, EyeSettings};
pub use headset::Headset;
pub use loader::quieten as quieten_loader;
pub use runtime::Runtime;
pub use session_state::Status;

type Session = openxr::Session<openxr::Vulkan>;

const STEREO: openxr::ViewConfigurationType = openxr::ViewConfigurationType::PRIMARY_STEREO;
const SIDES: [&str; 2] = ["/user/hand/left", "/user/hand/right"];

/// For the calls that the crate does not wrap, or wraps with an allocation.
fn check(result: openxr::sys::Result) -> openxr::Result<()> {
    if result.into_raw() < 0 { Err(result) } else { Ok(()) }
}
