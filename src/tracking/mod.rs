//! What the devices report, takes that store it, and what it says of the wearer's size.

mod calibration;
mod calibrator;
mod clock;
mod columns;
mod frame;
mod input;
mod keys;
mod notes;
mod offsets;
mod reader;
mod tracker_offsets;
mod writer;

pub use calibration::Calibration;
pub use calibrator::{CalibrationSettings, Calibrator, Fit, FitMode, Measures};
pub use clock::Clock;
pub use frame::{Controller, EXPRESSIONS, HAND_JOINTS, Hand, Tracker, TrackingFrame, finger_joints};
pub use input::{Action, Actions, InputSettings, Source};
pub use keys::Keys;
pub use notes::Notes;
pub use offsets::{TURN_AROUND, TrackingSettings};
pub use reader::TakeReader;
pub use tracker_offsets::{RawTracker, TrackerOffsets};
pub use writer::TakeWriter;
