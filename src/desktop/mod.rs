//! The window, and the mouse and keys that stand in for a headset.

mod controls;
mod puppet;
mod window;

pub use controls::{Controls, PUPPET_KEYS, WINDOW_KEYS};
pub use puppet::Puppet;
pub use window::{Display, Window};
