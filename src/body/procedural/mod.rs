//! Adapts clips to the wearer by rules. A clip knows nothing of the wearer, so it does not lean, twist or reach as they
//! do.
//!
//! In go the animation graph's pose, the tracked head and wrists, and the stance. Out come a pose that hangs from the
//! tracked head, and the [`Footwork`](super::ik::Footwork) that says where its feet are and when they are planted.
//!
//! The rules come last in the order of evidence. Each is weighted by the share of its body part that clips posed, so
//! the body model's pose passes through unchanged.

mod arms;
mod footwork;
mod lean;
mod parameters;
mod trunk;

pub use arms::ProceduralArm;
pub use footwork::{ClipFeedback, FootworkHints, footwork};
pub use trunk::{ProceduralTrunk, TrunkPosture};
