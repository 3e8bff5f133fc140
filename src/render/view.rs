//! Where a picture is taken from.

use glam::{Mat4, UVec2, Vec2, Vec3, Vec4};

use crate::math::Rigid;

/// Near enough to see one's own shoulder, and a hand held to the face.
pub const NEAR_METRES: f32 = 0.03;
pub const FAR_METRES: f32 = 5000.0;

/// The tangent of the angle to each edge of a picture. Left and down are negative when the view is centred.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fov {
    pub left: f32,
    pub up: f32,
    pub right: f32,
    pub down: f32,
}

impl Fov {
    /// Centred, with square pixels.
    pub fn centred(vertical_degrees: f32, size: UVec2) -> Self {
        let up = (vertical_degrees.to_radians() / 2.0).tan();
        let right = up * size.x as f32 / size.y as f32;
        Self { left: -right, up, right, down: -up }
    }

    /// Vulkan's clip space, with Y down and depth reversed.
    pub(super) fn clip_from_eye(self, near_metres: f32) -> Mat4 {
        let (width, height) = (self.right - self.left, self.down - self.up);
        let depth = near_metres / (FAR_METRES - near_metres);
        Mat4::from_cols(
            Vec4::X * 2.0 / width,
            Vec4::Y * 2.0 / height,
            Vec4::new((self.right + self.left) / width, (self.down + self.up) / height, depth, -1.0),
            Vec4::Z * depth * FAR_METRES,
        )
    }
}

/// One eye or camera, looking along its -Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub world_from_eye: Rigid,
    pub fov: Fov,
    /// Anything nearer is cut away.
    pub near_metres: f32,
}

impl View {
    pub fn new(world_from_eye: Rigid, fov: Fov) -> Self {
        Self { world_from_eye, fov, near_metres: NEAR_METRES }
    }

    pub fn clip_from_world(&self) -> Mat4 {
        self.fov.clip_from_eye(self.near_metres) * self.world_from_eye.inverse().affine()
    }

    /// An upright camera.
    pub fn looking_at(from: Vec3, target: Vec3, fov: Fov) -> Self {
        let rotation = crate::math::align([Vec3::NEG_Z, Vec3::Y], [target - from, Vec3::Y]);
        Self::new(Rigid::new(from, rotation), fov)
    }

    /// The ray along -Z through a point of the picture, given from (0, 0) at the top left to (1, 1).
    pub fn ray_through(&self, point: Vec2) -> Rigid {
        let Fov { left, up, right, down } = self.fov;
        let tangents = Vec2::new(left, up) + point * Vec2::new(right - left, down - up);
        self.world_from_eye * Rigid::new(Vec3::ZERO, crate::math::rotation_between(Vec3::NEG_Z, tangents.extend(-1.0)))
    }
}

/// Whose picture it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Viewer {
    /// Sees the vignette, and never the inside of the head.
    Wearer,
    Onlooker,
    /// Sees only the people and what they hold, before this linear colour. The picture's alpha is premultiplied.
    Cutout(Vec4),
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lopsided_view_reaches_the_corners_of_clip_space() {
        let fov = Fov { left: -1.4, up: 1.1, right: 0.9, down: -1.3 };
        let near_top_left =
            fov.clip_from_eye(NEAR_METRES).project_point3(Vec3::new(fov.left, fov.up, -1.0) * NEAR_METRES);
        let far_bottom_right =
            fov.clip_from_eye(NEAR_METRES).project_point3(Vec3::new(fov.right, fov.down, -1.0) * FAR_METRES);
        assert!(near_top_left.abs_diff_eq(Vec3::new(-1.0, -1.0, 1.0), 1e-5));
        assert!(far_bottom_right.abs_diff_eq(Vec3::new(1.0, 1.0, 0.0), 1e-5));
    }
}
