//! The cameras of the window and of `inhabit render`. The wearer's pose goes in, and a view to draw comes out.
//!
//! [`Orbit`] is the camera that the window's mouse steers. [`CameraOperator`] works the bust camera and a scene's own
//! cameras, for both. [`Camera`] is the choice that `render` offers, which adds fixed framings of the body.

mod follower;
mod operator;
mod orbit;
mod portrait;
mod preset;

pub use operator::CameraOperator;
pub use orbit::{Orbit, OrbitInput};
pub use portrait::clip_obstacles;
pub use preset::{Camera, EYE_FOV_DEGREES};
