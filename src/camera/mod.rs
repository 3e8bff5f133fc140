//! The cameras of the window and of `inhabit render`. The wearer's pose goes in, and a view to draw comes out.
//!
//! [`Orbit`] is the window's smoothed third-person camera. [`Camera`] is the choice of fixed framings for `render`.

mod orbit;
mod preset;

pub use orbit::Orbit;
pub use preset::{Camera, EYE_FOV_DEGREES};
