//! The cameras of the window and of `inhabit render`. The wearer's pose goes in, and a view to draw comes out.

mod orbit;
mod preset;

pub use orbit::Orbit;
pub use preset::{Camera, EYE_DEGREES};
