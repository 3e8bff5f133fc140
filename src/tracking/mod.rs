//! The wearer's input: what the devices report, and what that says of the wearer.
//!
//! **In:** a [`TrackingFrame`] for each frame, which the headset, the desktop or a take fills in, and the scene's
//! `[input]`, `[tracking]` and `[calibration]` settings.
//!
//! **Out:**
//! - how strongly each [`Action`], such as walking forward, is being asked for;
//! - the poses of the wrists and eyes, from those of the controllers and headset ([`TrackingSettings`]);
//! - the pose of each joint that has a body tracker strapped to it ([`TrackerOffsets`]);
//! - the [`Fit`] of an avatar to a [`WearerSize`].

mod action;
mod calibration;
mod face;
mod fit;
mod frame;
mod hand;
mod input_settings;
mod input_source;
mod keys;
mod offsets;
mod tracker_offsets;

pub use action::{Action, ActionValues, PRESS_THRESHOLD};
pub use calibration::{Calibration, CalibrationSettings};
pub use face::{FaceShape, FaceWeights};
pub use fit::{AvatarSize, Fit, FitMode, WearerSize};
pub use frame::{EXPRESSIONS, Tracker, TrackingFrame};
pub use hand::{Controller, HAND_JOINTS, Hand, TouchSensors, finger_joints};
pub use input_settings::InputSettings;
pub use input_source::{InputSource, InputState};
pub use keys::Keys;
pub use offsets::{TURN_AROUND, TrackingSettings, WristOffset, is_usable_palm, wrist_of_joints};
pub use tracker_offsets::{RawTracker, StoredMount, TrackerOffsets, TrackerSource};
