//! The rigid transform: a rotation and a translation, with no scale.

use std::ops::Mul;

use glam::{Affine3A, Quat, Vec3};

/// A position and an orientation, in metres.
///
/// As a transform, it rotates a point and then moves it. `a * b` applies `b` first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rigid {
    /// Where the origin is.
    pub position: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
}

impl Rigid {
    /// At the origin, unrotated.
    pub const IDENTITY: Self = Self::new(Vec3::ZERO, Quat::IDENTITY);

    /// Rotates by `rotation`, then moves to `position`.
    pub const fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    /// The transform that undoes this one.
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self::new(rotation * -self.position, rotation)
    }

    /// A pose at `position` that is turned by `yaw` radians about +Y, with no pitch or roll.
    pub(crate) fn upright(position: Vec3, yaw: f32) -> Self {
        Self::new(position, Quat::from_rotation_y(yaw))
    }

    /// A turn of `yaw` radians about the vertical line through `pivot`.
    pub(crate) fn turn_about(pivot: Vec3, yaw: f32) -> Self {
        let rotation = Quat::from_rotation_y(yaw);
        Self::new(pivot - rotation * pivot, rotation)
    }

    /// Blends from `self` at 0 to `other` at 1: the position along a straight line, and the rotation by slerp.
    pub(crate) fn lerp(self, other: Self, amount: f32) -> Self {
        Self::new(self.position.lerp(other.position, amount), self.rotation.slerp(other.rotation, amount))
    }

    /// The same transform as a matrix.
    pub(crate) fn affine(self) -> Affine3A {
        Affine3A::from_rotation_translation(self.rotation, self.position)
    }
}

impl Mul for Rigid {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        // Normalising keeps rounding errors from building up over a long chain of products.
        Self::new(self * other.position, (self.rotation * other.rotation).normalize())
    }
}

impl Mul<Vec3> for Rigid {
    type Output = Vec3;

    fn mul(self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point
    }
}
