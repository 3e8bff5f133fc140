//! What the devices report, takes that store it, and what it says of the wearer's size.

mod frame;
mod keys;

pub use frame::{Controller, HAND_JOINTS, Hand, Tracker, TrackingFrame};
pub use keys::Keys;
