//! Cameras: the pose and projection of each view that a picture is drawn from.

use glam::{Mat4, UVec2, Vec2, Vec3, Vec4};

use crate::math::Rigid;

/// The usual distance to the near plane: close enough to see one's own shoulder, or a hand held to the face.
pub const NEAR_METRES: f32 = 0.03;
/// The distance to the far plane.
pub const FAR_METRES: f32 = 5000.0;

/// A field of view, which may be asymmetric, as the tangent of the angle from straight ahead to each edge of the
/// picture. Angles grow rightwards and upwards, so `left` and `down` are normally negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fov {
    pub left: f32,
    pub up: f32,
    pub right: f32,
    pub down: f32,
}

impl Fov {
    /// Returns a symmetric field of view that gives square pixels in a picture of `size`.
    pub fn centred(vertical_degrees: f32, size: UVec2) -> Self {
        let up = (vertical_degrees.to_radians() / 2.0).tan();
        let right = up * size.x as f32 / size.y as f32;
        Self { left: -right, up, right, down: -up }
    }

    /// Returns the perspective projection into Vulkan's clip space, where Y points down. Depth is reversed, from 1 at
    /// the near plane to 0 at the far plane.
    pub(super) fn clip_from_eye(self, near_metres: f32) -> Mat4 {
        let width = self.right - self.left;
        // The height is negative, which flips Y.
        let height = self.down - self.up;
        let depth_scale = near_metres / (FAR_METRES - near_metres);
        Mat4::from_cols(
            Vec4::X * 2.0 / width,
            Vec4::Y * 2.0 / height,
            Vec4::new((self.right + self.left) / width, (self.down + self.up) / height, depth_scale, -1.0),
            Vec4::Z * depth_scale * FAR_METRES,
        )
    }
}

/// One eye or camera. In its own space it looks along -Z, with +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub world_from_eye: Rigid,
    pub fov: Fov,
    /// The distance to the near plane. Anything nearer is clipped.
    pub near_metres: f32,
}

impl View {
    pub fn new(world_from_eye: Rigid, fov: Fov) -> Self {
        Self { world_from_eye, fov, near_metres: NEAR_METRES }
    }

    /// Returns the view-projection matrix.
    pub fn clip_from_world(&self) -> Mat4 {
        self.fov.clip_from_eye(self.near_metres) * self.world_from_eye.inverse().affine()
    }

    /// Returns an upright camera that stands at `from` and looks at `target`.
    pub fn looking_at(from: Vec3, target: Vec3, fov: Fov) -> Self {
        let rotation = crate::math::align([Vec3::NEG_Z, Vec3::Y], [target - from, Vec3::Y]);
        Self::new(Rigid::new(from, rotation), fov)
    }

    /// Returns the world-space ray from the eye through `point`, as a pose whose -Z axis points along the ray.
    ///
    /// `point` runs from (0, 0) at the top left of the picture to (1, 1) at the bottom right.
    pub fn ray_through(&self, point: Vec2) -> Rigid {
        let Fov { left, up, right, down } = self.fov;
        let tangents = Vec2::new(left, up) + point * Vec2::new(right - left, down - up);
        let eye_from_ray = crate::math::rotation_between(Vec3::NEG_Z, tangents.extend(-1.0));
        self.world_from_eye * Rigid::new(Vec3::ZERO, eye_from_ray)
    }
}

/// Who a picture is for, which decides what the picture leaves out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Viewer {
    /// The wearer's first-person view, which hides the avatar's head and shows the comfort vignette.
    Wearer,
    /// A third-person view, which shows the whole scene.
    Onlooker,
    /// A view with the scenery removed, as for a green screen. Avatars and the objects that they hold are drawn against
    /// this linear RGBA colour. The picture's alpha is premultiplied.
    Cutout(Vec4),
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_asymmetric_view_reaches_the_corners_of_clip_space() {
        let fov = Fov { left: -1.4, up: 1.1, right: 0.9, down: -1.3 };
        let near_top_left =
            fov.clip_from_eye(NEAR_METRES).project_point3(Vec3::new(fov.left, fov.up, -1.0) * NEAR_METRES);
        let far_bottom_right =
            fov.clip_from_eye(NEAR_METRES).project_point3(Vec3::new(fov.right, fov.down, -1.0) * FAR_METRES);
        assert!(near_top_left.abs_diff_eq(Vec3::new(-1.0, -1.0, 1.0), 1e-5));
        assert!(far_bottom_right.abs_diff_eq(Vec3::new(1.0, 1.0, 0.0), 1e-5));
    }
}
