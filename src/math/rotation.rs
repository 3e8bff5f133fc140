//! Building rotations and taking them apart. Every quaternion here is of unit length.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, EulerRot, Mat3, Quat, Vec3};

/// `angle` brought into -π..π by adding or removing whole turns.
pub fn wrap_angle(angle: f32) -> f32 {
    (angle + PI).rem_euclid(TAU) - PI
}

/// The rotation of Euler angles that turn about the fixed X axis, then Y, then Z.
pub fn rotation_from_degrees(degrees: Vec3) -> Quat {
    Quat::from_euler(EulerRot::ZYX, degrees.z.to_radians(), degrees.y.to_radians(), degrees.x.to_radians())
}

/// The shortest-arc rotation between two directions of any length, or the identity if either is zero.
///
/// glam's `from_rotation_arc` snaps small angles to zero, which would show as a tremor at the hand.
pub fn rotation_between(from: Vec3, to: Vec3) -> Quat {
    // The quaternion (cross, dot) turns by twice the wanted angle. Adding an equally long identity halves the angle.
    let unnormalised = from.cross(to).extend(from.length() * to.length() + from.dot(to));
    match from.try_normalize() {
        Some(from) if to.length_squared() > 0.0 => match unnormalised.try_normalize() {
            Some(unit) => Quat::from_vec4(unit),
            // The directions are opposite, so half a turn about any perpendicular axis will do.
            None => Quat::from_axis_angle(from.any_orthonormal_vector(), PI),
        },
        _ => Quat::IDENTITY,
    }
}

/// The rotation that takes one pair of directions onto another, as an aim constraint with an up vector does.
///
/// Each pair is `[primary, secondary]`, of any length. The primary directions are matched exactly, and the secondary
/// ones as nearly as a roll about the primary allows.
pub fn align(from: [Vec3; 2], to: [Vec3; 2]) -> Quat {
    // Gram-Schmidt orthonormalisation, with X along the primary direction and Y towards the secondary.
    let basis = |[primary, secondary]: [Vec3; 2]| {
        let x = primary.normalize_or(Vec3::X);
        let y = secondary.reject_from_normalized(x).try_normalize().unwrap_or_else(|| x.any_orthonormal_vector());
        Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y)))
    };
    (basis(to) * basis(from).conjugate()).normalize()
}

/// The rotation's axis times its angle in radians, taking the short way round.
pub fn rotation_vector(rotation: Quat) -> Vec3 {
    let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
    let half_angle_sine = rotation.xyz().length();
    if half_angle_sine < 1e-6 {
        // A tiny angle equals its sine, which avoids dividing by nearly zero.
        return rotation.xyz() * 2.0;
    }
    let angle = 2.0 * half_angle_sine.atan2(rotation.w);
    rotation.xyz() * (angle / half_angle_sine)
}

/// The twist of a swing-twist decomposition: how far `rotation` rolls about the unit vector `axis`, in -π..π.
pub fn twist_angle(rotation: Quat, axis: Vec3) -> f32 {
    wrap_angle(2.0 * rotation.xyz().dot(axis).atan2(rotation.w))
}

/// The rotation of a matrix that may also scale, shear or mirror. It follows the matrix's Y axis exactly and its Z axis
/// as nearly as possible, and ignores its X axis.
pub fn rotation_of(matrix: &Affine3A) -> Quat {
    align([Vec3::Y, Vec3::Z], [matrix.y_axis.into(), matrix.z_axis.into()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rotation_between_handles_close_opposite_and_zero_directions() {
        let near = Vec3::new(1.0, 1e-4, 0.0);
        assert!((rotation_between(Vec3::X, near) * Vec3::X).abs_diff_eq(near, 1e-6));
        assert!((rotation_between(Vec3::X, -Vec3::X) * Vec3::X).abs_diff_eq(-Vec3::X, 1e-6));
        assert_eq!(rotation_between(Vec3::ZERO, Vec3::X), Quat::IDENTITY);
    }

    #[test]
    fn euler_angles_turn_about_x_first() {
        assert!((rotation_from_degrees(Vec3::new(90.0, 90.0, 0.0)) * Vec3::Y).abs_diff_eq(Vec3::X, 1e-6));
    }
}
