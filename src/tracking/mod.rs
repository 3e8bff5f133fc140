//! What the devices report, and what that says of the wearer.
//!
//! A headset, the desktop or a take fills in a [`TrackingFrame`]. From frames come the actions that the wearer asks for,
//! where their wrists and eyes are, which body tracker is on which joint, and their size.

mod calibration;
mod calibrator;
mod frame;
mod input;
mod keys;
mod offsets;
mod tracker_offsets;

pub use calibration::Calibration;
pub use calibrator::{CalibrationSettings, Calibrator, Fit, FitMode, Measures, WearerSize};
pub use frame::{Controller, EXPRESSIONS, HAND_JOINTS, Hand, Tracker, TrackingFrame, finger_joints};
pub use input::{Action, Actions, InputSettings, Source};
pub use keys::Keys;
pub use offsets::{TURN_AROUND, TrackingSettings};
pub use tracker_offsets::{RawTracker, TrackerOffsets};
