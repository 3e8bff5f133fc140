//! Planar reflections: works out each eye's view through a mirror, and which part of the picture the glass takes up.

use glam::{Mat4, UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::culling::Frustum;
use super::view_context::{EyeUniform, ViewContext};
use crate::gpu::Rect;
use crate::render_scene::Mirror;

/// One shot's view through one mirror.
pub struct Reflection {
    /// The shot's eyes, reflected in the mirror's plane. The scissor encloses the glass for both eyes, and the clip
    /// plane removes whatever is behind the mirror.
    pub view: ViewContext,
    /// The glass in world space, as two triangles that wind anticlockwise when seen from the front.
    pub glass: [Vec3; 6],
    /// The distance from the shot's eyes to the centre of the glass.
    pub distance_metres: f32,
}

impl Reflection {
    /// Returns `None` if neither eye of `direct`, the shot's own view, sees the front of the glass.
    pub fn new(mirror: &Mirror, direct: &ViewContext) -> Option<Self> {
        let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]]
            .map(|corner| mirror.world_from_mirror * (Vec2::from(corner) * mirror.size).extend(0.0));
        let normal = mirror.world_from_mirror.rotation * Vec3::Z;
        let plane = normal.extend(-normal.dot(mirror.world_from_mirror.position));
        // The scissor of a shot's own view is the whole picture.
        let picture_size = direct.scissor.max;
        let clip_corners = |eye: EyeUniform| corners.map(|corner| eye.clip_from_world * corner.extend(1.0));

        // For each eye that sees the glass, find the rectangle that bounds it.
        let outer_rects = direct.uniform.eyes.map(|eye| {
            let in_front_of_mirror = plane.dot(eye.world_from_eye.w_axis) > 0.0;
            if in_front_of_mirror { bounding_rect(clip_corners(eye)) } else { None }
        });
        let scissor = outer_rects.into_iter().flatten().reduce(NdcRect::union)?.pixels_touched(picture_size);
        if scissor.is_empty() {
            return None;
        }

        let reflect = reflection_matrix(plane);
        let eyes = direct.uniform.eyes.map(|eye| EyeUniform {
            clip_from_world: eye.clip_from_world * reflect,
            world_from_eye: reflect * eye.world_from_eye,
            ..eye
        });
        // A new context hides nothing, so the wearer's head shows in the mirror.
        let mut view = ViewContext::new(eyes, picture_size);
        view.scissor = scissor;
        view.frusta = std::array::from_fn(|eye| {
            outer_rects[eye].map(|rect| Frustum::new(eyes[eye].clip_from_world, rect.min, rect.max))
        });
        view.uniform.clip_plane = plane;
        view.uniform.seconds = direct.uniform.seconds;
        view.uniform.floor = direct.uniform.floor;
        view.mirrored = true;

        Some(Self {
            view,
            glass: [0, 1, 2, 0, 2, 3].map(|corner| corners[corner]),
            distance_metres: mirror.world_from_mirror.position.distance(direct.position().into()),
        })
    }
}

/// Returns the matrix that reflects points in `plane`, whose normal must be a unit vector.
fn reflection_matrix(plane: Vec4) -> Mat4 {
    let twice_normal = plane.xyz().extend(0.0) * 2.0;
    let [x, y, z, w] = Vec4::AXES.map(|axis| axis - twice_normal * plane.dot(axis));
    Mat4::from_cols(x, y, z, w)
}

/// A rectangle in normalised device coordinates, where the picture runs from -1 at the top left to 1 at the bottom
/// right.
#[derive(Clone, Copy)]
struct NdcRect {
    min: Vec2,
    max: Vec2,
}

impl NdcRect {
    const EMPTY: Self = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };
    const WHOLE_PICTURE: Self = Self { min: Vec2::NEG_ONE, max: Vec2::ONE };

    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// Converts to pixels, rounding outwards.
    fn pixels_touched(self, picture_size: UVec2) -> Rect {
        Rect {
            min: pixel_from_ndc(self.min, picture_size).floor().as_uvec2(),
            max: pixel_from_ndc(self.max, picture_size).ceil().as_uvec2(),
        }
    }
}

fn pixel_from_ndc(point: Vec2, picture_size: UVec2) -> Vec2 {
    (point * 0.5 + 0.5) * picture_size.as_vec2()
}

/// The perspective divide.
fn ndc_from_clip(point: Vec4) -> Vec2 {
    point.xy() / point.w
}

/// Returns the bounds of the visible part of a quadrilateral in clip space, or `None` if it is out of the picture.
fn bounding_rect(corners: [Vec4; 4]) -> Option<NdcRect> {
    // W is the distance in front of the eye. The quadrilateral is clipped at this distance so that it can be projected.
    const MIN_W: f32 = 1e-4;
    let mut bounds = NdcRect::EMPTY;
    let mut include = |point: Vec4| {
        let point = ndc_from_clip(point);
        bounds = bounds.union(NdcRect { min: point, max: point });
    };
    for (index, start) in corners.into_iter().enumerate() {
        let end = corners[(index + 1) % 4];
        let start_in_front = start.w > MIN_W;
        let end_in_front = end.w > MIN_W;
        if start_in_front {
            include(start);
        }
        if start_in_front != end_in_front {
            include(start.lerp(end, (MIN_W - start.w) / (end.w - start.w)));
        }
    }
    let visible = bounds.intersection(NdcRect::WHOLE_PICTURE);
    visible.min.cmplt(visible.max).all().then_some(visible)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Rigid;
    use crate::render::{Fov, View, Viewer};

    /// Returns the part of the picture in which a mirror is drawn that stands at the origin and faces +Z. The picture is
    /// 100 pixels square, so from 2 m away a metre spans 25 pixels.
    fn scissor(from: Vec3, target: Vec3) -> Option<Rect> {
        let size = UVec2::splat(100);
        let view = View::looking_at(from, target, Fov::centred(90.0, size));
        let mirror = Mirror { world_from_mirror: Rigid::IDENTITY, size: Vec2::new(1.02, 2.04) };
        let direct = ViewContext::from_views(&[view], Viewer::Wearer, size, &Default::default());
        Reflection::new(&mirror, &direct).map(|reflection| reflection.view.scissor)
    }

    #[test]
    fn a_mirror_is_drawn_only_over_its_part_of_the_picture() {
        assert_eq!(scissor(Vec3::Z * 2.0, Vec3::ZERO), Some(Rect { min: UVec2::new(37, 24), max: UVec2::new(63, 76) }));
    }

    #[test]
    fn a_mirror_is_not_drawn_from_behind_or_when_facing_away() {
        assert_eq!(scissor(Vec3::Z * -2.0, Vec3::ZERO), None);
        assert_eq!(scissor(Vec3::Z * 2.0, Vec3::Z * 3.0), None);
    }

    #[test]
    fn a_mirror_that_runs_past_the_eye_reaches_the_edge_of_the_picture() {
        let area = scissor(Vec3::Z * 0.1, Vec3::new(1.0, 0.0, 0.1));
        assert_eq!(area, Some(Rect { min: UVec2::ZERO, max: UVec2::new(41, 100) }));
    }
}
