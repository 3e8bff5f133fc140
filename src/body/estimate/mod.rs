//! Estimates what the devices do not measure: the wearer's size, heading and support, and which controllers they hold.
//!
//! In go the poses of the devices, in tracking space. Out come:
//!
//! - the wearer's eye height and reach, and the error of the floor ([`SizeEstimator`]);
//! - the wrists that are really on a hand ([`ControllerFilter`]), and the height of a tracked ankle ([`AnkleHeight`]);
//! - where the wearer stands, which way they face, and what bears their weight ([`Stance`]).

mod ankle_height;
mod arm_swing;
mod controller_filter;
mod head_motion;
mod heading;
mod size;
mod stance;
mod support;

pub use ankle_height::AnkleHeight;
pub use controller_filter::ControllerFilter;
pub use size::{SizeEstimator, SizeEvidence};
pub use stance::{Balance, STANCE, Stance, StanceInput, head_tip};
pub use support::Support;
