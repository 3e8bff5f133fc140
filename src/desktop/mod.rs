//! The desktop window, and the mouse and keyboard that stand in for a headset.
//!
//! In: the windowing system's events.
//! Out: a [`Window`] to draw to, each frame's mouse and keyboard state as [`Controls`], and, when there is no headset,
//! one `TrackingFrame` for each frame from the [`HeadsetEmulator`].

mod controls;
mod emulator;
mod key_map;
mod window;

pub use controls::Controls;
pub use emulator::HeadsetEmulator;
pub use key_map::{EMULATOR_KEYS, WINDOW_KEYS};
pub use window::{Display, Window};
