//! Small geometry and smoothing functions that every stage shares. Plain numbers and glam's types go in and come out.
//!
//! Space is right-handed with +Y up. Lengths are in metres, times in seconds, and angles in radians unless a name says
//! degrees. A yaw is a turn about +Y, and a yaw of zero faces +Z.

mod color;
mod ground;
mod inertializer;
mod ramp;
mod rigid;
mod rotation;
mod smoothing;
mod yaw;

pub use color::linear_from_srgb;
pub use ground::{Ground, GroundHeightRange, Hit, MIN_GROUND_NORMAL_Y};
pub use inertializer::Inertializer;
pub use ramp::Ramp;
pub use rigid::Rigid;
pub use rotation::{
    align, rotation_between, rotation_from_degrees, rotation_of, rotation_vector, twist_angle, wrap_angle,
};
pub use smoothing::{SpringDamper, damp_factor, move_towards, smoothstep, soft_limit, soft_positive};
pub use yaw::{facing, heading, horizontal, yaw_of};
