//! Directions in the horizontal plane. A yaw is in radians about +Y: zero faces +Z, and a quarter turn faces +X.

use glam::{Quat, Vec3};

/// `vector` without its vertical part.
pub fn horizontal(vector: Vec3) -> Vec3 {
    vector.with_y(0.0)
}

/// The yaw that points +Z along the horizontal part of `direction`, from -π to π.
pub fn yaw_of(direction: Vec3) -> f32 {
    direction.x.atan2(direction.z)
}

/// The horizontal unit vector that +Z becomes under `yaw`. This is the inverse of [`yaw_of`].
pub fn heading(yaw: f32) -> Vec3 {
    Vec3::new(yaw.sin(), 0.0, yaw.cos())
}

/// The horizontal direction that `rotation` faces, taking +Z as forward.
///
/// It is derived from the sideways axis, so it stays steady even when a head looks straight up or down. Its length
/// falls from 1 to 0 as the rotation rolls onto its side.
pub fn facing(rotation: Quat) -> Vec3 {
    (rotation * Vec3::X).cross(Vec3::Y)
}
