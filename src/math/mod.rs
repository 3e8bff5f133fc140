//! Small geometry and smoothing functions that every stage shares.

mod ground;

use std::f32::consts::{LN_2, PI, TAU};
use std::ops::{Add, Mul, Sub};

use glam::{Affine3A, EulerRot, Mat3, Quat, Vec3};

pub use ground::{Ground, Hit, LEAST_NORMAL_Y};

/// A position and an orientation, in metres.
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

    pub(crate) fn upright(position: Vec3, yaw: f32) -> Self {
        Self::new(position, Quat::from_rotation_y(yaw))
    }

    /// A turn about the vertical line through `pivot`.
    pub(crate) fn turn_about(pivot: Vec3, yaw: f32) -> Self {
        let rotation = Quat::from_rotation_y(yaw);
        Self::new(pivot - rotation * pivot, rotation)
    }

    pub(crate) fn lerp(self, other: Self, amount: f32) -> Self {
        Self::new(self.position.lerp(other.position, amount), self.rotation.slerp(other.rotation, amount))
    }

    pub(crate) fn affine(self) -> Affine3A {
        Affine3A::from_rotation_translation(self.rotation, self.position)
    }
}

impl Mul for Rigid {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::new(self * other.position, (self.rotation * other.rotation).normalize())
    }
}

impl Mul<Vec3> for Rigid {
    type Output = Vec3;

    fn mul(self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point
    }
}

/// `vector` without its vertical part.
pub fn horizontal(vector: Vec3) -> Vec3 {
    vector.with_y(0.0)
}

/// The turn about Y that points +Z along `direction`.
pub fn yaw_of(direction: Vec3) -> f32 {
    direction.x.atan2(direction.z)
}

/// The level unit vector that +Z becomes under `yaw`.
pub fn heading(yaw: f32) -> Vec3 {
    Vec3::new(yaw.sin(), 0.0, yaw.cos())
}

/// The level direction that `rotation` faces, however far it looks up or down. It shortens as it rolls onto its side.
pub fn facing(rotation: Quat) -> Vec3 {
    (rotation * Vec3::X).cross(Vec3::Y)
}

/// `value` where it is positive and 0 where it is negative, with the corner rounded over `width` either side.
pub fn soft_positive(value: f32, width: f32) -> f32 {
    if value >= width { value } else { (value + width).max(0.0).powi(2) / (4.0 * width) }
}

/// `angle` brought into -π..π.
pub fn wrap(angle: f32) -> f32 {
    (angle + PI).rem_euclid(TAU) - PI
}

/// 0 at `from`, 1 at `to`, and smooth between. `from` may be the greater.
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The share of a gap that closes in `dt`, when half of it closes every `half_life`.
pub fn damp_factor(half_life: f32, dt: f32) -> f32 {
    1.0 - (-LN_2 * dt / half_life).exp()
}

/// `value` moved towards `goal` by at most `step`.
pub fn move_towards(value: f32, goal: f32, step: f32) -> f32 {
    value + (goal - value).clamp(-step, step)
}

/// Turns about world X, then Y, then Z.
pub fn rotation_from_degrees(degrees: Vec3) -> Quat {
    Quat::from_euler(EulerRot::ZYX, degrees.z.to_radians(), degrees.y.to_radians(), degrees.x.to_radians())
}

/// The shortest rotation between two directions of any length; the identity if either is zero.
pub fn rotation_between(from: Vec3, to: Vec3) -> Quat {
    // glam's version snaps small angles to zero, which would show as a tremor at the hand.
    let halfway = Quat::from_vec4(from.cross(to).extend(from.length() * to.length() + from.dot(to)));
    match from.try_normalize() {
        Some(from) if to.length_squared() > 0.0 => glam::Vec4::from(halfway)
            .try_normalize()
            .map_or_else(|| Quat::from_axis_angle(from.any_orthonormal_vector(), PI), Quat::from_vec4),
        _ => Quat::IDENTITY,
    }
}

/// The rotation that takes the first direction of `from` exactly onto that of `to`, and the second as near as it can.
pub fn align(from: [Vec3; 2], to: [Vec3; 2]) -> Quat {
    let basis = |[main, second]: [Vec3; 2]| {
        let x = main.normalize_or(Vec3::X);
        let y = second.reject_from_normalized(x).try_normalize().unwrap_or_else(|| x.any_orthonormal_vector());
        Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y)))
    };
    (basis(to) * basis(from).conjugate()).normalize()
}

/// Axis times angle, by the short way round.
pub fn rotation_vector(rotation: Quat) -> Vec3 {
    let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
    let sine = rotation.xyz().length();
    if sine < 1e-6 { rotation.xyz() * 2.0 } else { rotation.xyz() * (2.0 * sine.atan2(rotation.w) / sine) }
}

/// How far `rotation` rolls about the unit vector `axis`, in -π..π.
pub fn twist_angle(rotation: Quat, axis: Vec3) -> f32 {
    wrap(2.0 * rotation.xyz().dot(axis).atan2(rotation.w))
}

/// The rotation of a matrix that may also scale, shear or mirror.
pub fn rotation_of(matrix: &Affine3A) -> Quat {
    align([Vec3::Y, Vec3::Z], [matrix.y_axis.into(), matrix.z_axis.into()])
}

/// The linear colour of one that is given as it looks on a screen.
pub fn linear_from_srgb(srgb: Vec3) -> Vec3 {
    srgb.map(|part| if part <= 0.04045 { part / 12.92 } else { ((part + 0.055) / 1.055).powf(2.4) })
}

/// A critically damped spring. It is solved exactly, so it moves alike at any frame rate.
#[derive(Clone, Copy, Debug, Default)]
pub struct SpringDamper<T> {
    pub value: T,
    pub velocity: T,
}

impl<T: Copy + Default + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>> SpringDamper<T> {
    pub fn at(value: T) -> Self {
        Self { value, velocity: T::default() }
    }

    /// Moves towards `goal`, covering half the way from rest in about `half_life`.
    pub fn follow(&mut self, goal: T, half_life: f32, dt: f32) -> T {
        let rate = 1.68 / half_life;
        let gap = self.value - goal;
        let slope = self.velocity + gap * rate;
        let decay = (-rate * dt).exp();
        self.value = goal + (gap + slope * dt) * decay;
        self.velocity = (self.velocity - slope * (rate * dt)) * decay;
        self.value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spring_ends_in_the_same_place_at_any_frame_rate() {
        let run = |steps: u32| {
            let mut spring = SpringDamper::at(0.0);
            (0..steps).map(|_| spring.follow(1.0, 0.2, 0.2 / steps as f32)).fold(0.0, |_, last| last)
        };
        assert!((run(3) - run(50)).abs() < 1e-4);
        assert!((run(3) - 0.5).abs() < 0.01);
    }

    #[test]
    fn arcs_handle_tiny_opposite_and_zero_directions() {
        let near = Vec3::new(1.0, 1e-4, 0.0);
        assert!((rotation_between(Vec3::X, near) * Vec3::X).abs_diff_eq(near, 1e-6));
        assert!((rotation_between(Vec3::X, -Vec3::X) * Vec3::X).abs_diff_eq(-Vec3::X, 1e-6));
        assert_eq!(rotation_between(Vec3::ZERO, Vec3::X), Quat::IDENTITY);
    }

    #[test]
    fn degrees_turn_about_x_first() {
        assert!((rotation_from_degrees(Vec3::new(90.0, 90.0, 0.0)) * Vec3::Y).abs_diff_eq(Vec3::X, 1e-6));
    }
}
