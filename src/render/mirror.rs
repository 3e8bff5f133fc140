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
    /// A rectangle of the picture in which every pixel lies on the glass for both eyes, if one was found.
    pub covered_rect: Option<Rect>,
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
        view.mirrored = true;

        let both_eyes_see_glass = outer_rects.iter().all(Option::is_some);
        let covered_rect = match direct.uniform.eyes.map(|eye| inscribed_rect(clip_corners(eye))) {
            [Some(left), Some(right)] if both_eyes_see_glass => {
                Some(left.intersection(right).pixels_inside(picture_size))
            }
            _ => None,
        };
        Some(Self {
            view,
            glass: [0, 1, 2, 0, 2, 3].map(|corner| corners[corner]),
            distance_metres: mirror.world_from_mirror.position.distance(direct.position().into()),
            covered_rect: covered_rect.filter(|rect| !rect.is_empty()),
        })
    }

    /// Returns the mirror's plane in world space. Its positive side is in front of the glass.
    pub fn plane(&self) -> Vec4 {
        self.view.uniform.clip_plane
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

    /// Converts to pixels, rounding inwards.
    fn pixels_inside(self, picture_size: UVec2) -> Rect {
        Rect {
            min: pixel_from_ndc(self.min, picture_size).ceil().as_uvec2(),
            max: pixel_from_ndc(self.max, picture_size).floor().as_uvec2(),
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

/// Returns an axis-aligned rectangle that lies wholly inside a front-facing quadrilateral in clip space.
///
/// Only one rectangle is tried, whose sides are at the middle two of the corners' x and y coordinates. The result is
/// `None` if the quadrilateral is tilted too far for that rectangle to fit, or is cut by the near plane.
fn inscribed_rect(corners: [Vec4; 4]) -> Option<NdcRect> {
    // The rectangle is shrunk by this much, so that its corners are strictly inside the quadrilateral.
    const MARGIN: f32 = 0.004;
    let points = corners.map(ndc_from_clip);
    let mut xs = points.map(|point| point.x);
    let mut ys = points.map(|point| point.y);
    xs.sort_unstable_by(f32::total_cmp);
    ys.sort_unstable_by(f32::total_cmp);
    let min = Vec2::new(xs[1], ys[1]) + MARGIN;
    let max = Vec2::new(xs[2], ys[2]) - MARGIN;

    // The edges run anticlockwise and Y points down, so an inside point has a negative cross product with every edge.
    let is_inside = |point: Vec2| {
        (0..4).all(|index| {
            let edge = points[(index + 1) % 4] - points[index];
            edge.perp_dot(point - points[index]) < 0.0
        })
    };
    let fits = [min, max, min.with_x(max.x), max.with_x(min.x)].into_iter().all(is_inside);
    // With reversed depth, the near plane is where z equals w.
    let beyond_near_plane = corners.iter().all(|corner| corner.w > corner.z.max(0.0));
    (beyond_near_plane && fits).then(|| NdcRect { min, max }.intersection(NdcRect::WHOLE_PICTURE))
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;
    use crate::math::Rigid;
    use crate::render::{Fov, View, Viewer};

    /// Returns the part of the picture that an upright mirror is drawn in.
    fn scissor(from: Vec3, target: Vec3) -> Option<Rect> {
        reflection(from, target, 0.0).map(|reflection| reflection.view.scissor)
    }

    /// Looks at a mirror that stands at the origin, faces +Z, and is turned about Z by `roll` radians. The picture is
    /// 100 pixels square, so from 2 m away a metre spans 25 pixels.
    fn reflection(from: Vec3, target: Vec3, roll: f32) -> Option<Reflection> {
        let size = UVec2::splat(100);
        let view = View::looking_at(from, target, Fov::centred(90.0, size));
        let mirror = Mirror {
            world_from_mirror: Rigid::new(Vec3::ZERO, Quat::from_rotation_z(roll)),
            size: Vec2::new(1.02, 2.04),
        };
        Reflection::new(&mirror, &ViewContext::from_views(&[view], Viewer::Wearer, size, 0.0))
    }

    #[test]
    fn a_mirror_is_drawn_only_over_its_part_of_the_picture() {
        assert_eq!(scissor(Vec3::Z * 2.0, Vec3::ZERO), Some(Rect { min: UVec2::new(37, 24), max: UVec2::new(63, 76) }));
    }

    #[test]
    fn only_pixels_that_are_all_glass_count_as_covered() {
        let covered = |from: Vec3, target: Vec3, roll: f32| reflection(from, target, roll).unwrap().covered_rect;
        assert_eq!(
            covered(Vec3::Z * 2.0, Vec3::ZERO, 0.0),
            Some(Rect { min: UVec2::new(38, 25), max: UVec2::new(62, 75) })
        );
        assert_eq!(covered(Vec3::Z * 0.3, Vec3::ZERO, 0.0), Some(Rect::whole(UVec2::splat(100))));
        assert_eq!(covered(Vec3::Z * 0.1, Vec3::new(1.0, 0.0, 0.1), 0.0), None);
        for roll in (0..60).map(|step| step as f32 * 0.1) {
            let Some(Rect { min, max }) = covered(Vec3::Z * 2.0, Vec3::ZERO, roll) else { continue };
            for corner in [min, max, min.with_x(max.x), max.with_x(min.x)] {
                // Y points down in the picture, so turning by `roll` undoes the mirror's roll.
                let on_glass = Vec2::from_angle(roll).rotate((corner.as_vec2() - 50.0) / 25.0);
                assert!(on_glass.abs().cmple(Vec2::new(0.51, 1.02)).all(), "{corner} at {roll}");
            }
        }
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
