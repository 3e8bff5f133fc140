//! What each eye sees in a mirror, and over which part of its picture.

use glam::{Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::bounds::Frustum;
use super::view_context::{Eye, ViewContext};
use crate::gpu::Rect;
use crate::render_scene::Mirror;

pub struct Reflection {
    pub vantage: ViewContext,
    /// The glass as two triangles, anticlockwise from the front.
    pub pane: [Vec3; 6],
    pub distance_metres: f32,
    /// A part of the picture that the glass fills for both eyes.
    pub filled: Option<Rect>,
}

impl Reflection {
    /// `None` if neither eye of `direct` sees the front of the glass.
    pub fn new(mirror: &Mirror, direct: &ViewContext) -> Option<Self> {
        let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]]
            .map(|corner| mirror.place * (Vec2::from(corner) * mirror.size).extend(0.0));
        let normal = mirror.place.rotation * Vec3::Z;
        let plane = normal.extend(-normal.dot(mirror.place.position));
        let extents = direct.uniform.eyes.map(|eye| {
            let in_front = plane.dot(eye.world_from_eye.w_axis) > 0.0;
            extent(corners.map(|corner| eye.clip_from_world * corner.extend(1.0))).filter(|_| in_front)
        });
        let (min, max) = extents.into_iter().flatten().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;

        let reflect = reflection_in(plane);
        let eyes = direct.uniform.eyes.map(|eye| Eye {
            clip_from_world: eye.clip_from_world * reflect,
            world_from_eye: reflect * eye.world_from_eye,
            ..eye
        });
        let mut vantage = ViewContext::new(eyes, direct.area.max);
        let pixel = |point: Vec2| (point * 0.5 + 0.5) * direct.area.max.as_vec2();
        vantage.area = Rect { min: pixel(min).floor().as_uvec2(), max: pixel(max).ceil().as_uvec2() };
        vantage.frusta =
            [0, 1].map(|at| extents[at].map(|(min, max)| Frustum::new(eyes[at].clip_from_world, min, max)));
        vantage.uniform.clip_plane = plane;
        vantage.mirrored = true;
        let [left, right] =
            direct.uniform.eyes.map(|eye| inside(corners.map(|corner| eye.clip_from_world * corner.extend(1.0))));
        let filled = left.zip(right).filter(|_| extents.iter().all(Option::is_some)).map(|(left, right)| Rect {
            min: pixel(left.0.max(right.0)).ceil().as_uvec2(),
            max: pixel(left.1.min(right.1)).floor().as_uvec2(),
        });
        vantage.area.min.cmplt(vantage.area.max).all().then(|| Self {
            vantage,
            pane: [0, 1, 2, 0, 2, 3].map(|corner| corners[corner]),
            distance_metres: mirror.place.position.distance(direct.position().into()),
            filled: filled.filter(|rect| rect.min.cmplt(rect.max).all()),
        })
    }
}

fn reflection_in(plane: Vec4) -> Mat4 {
    let twice_normal = plane.xyz().extend(0.0) * 2.0;
    let [x, y, z, w] = Vec4::AXES.map(|axis| axis - twice_normal * plane.dot(axis));
    Mat4::from_cols(x, y, z, w)
}

/// The corners of the part of the picture that a quadrilateral in clip space covers.
fn extent(corners: [Vec4; 4]) -> Option<(Vec2, Vec2)> {
    const LEAST_W: f32 = 1e-4;
    let (mut min, mut max) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
    for (at, from) in corners.into_iter().enumerate() {
        // An edge that passes behind the eye is cut off just before it.
        let to = corners[(at + 1) % 4];
        let crosses = (from.w > LEAST_W) != (to.w > LEAST_W);
        let cut = crosses.then(|| from.lerp(to, (LEAST_W - from.w) / (to.w - from.w)));
        for point in (from.w > LEAST_W).then_some(from).into_iter().chain(cut) {
            (min, max) = (min.min(point.xy() / point.w), max.max(point.xy() / point.w));
        }
    }
    let (min, max) = (min.max(Vec2::NEG_ONE), max.min(Vec2::ONE));
    min.cmplt(max).all().then_some((min, max))
}

/// The corners of an upright rectangle within a quadrilateral in clip space, unless that is tilted or cut off.
fn inside(corners: [Vec4; 4]) -> Option<(Vec2, Vec2)> {
    const MARGIN: f32 = 0.004;
    let points = corners.map(|corner| corner.xy() / corner.w);
    let [xs, ys] = [0, 1].map(|axis| {
        let mut sorted = points.map(|point| point[axis]);
        sorted.sort_unstable_by(f32::total_cmp);
        sorted
    });
    let (min, max) = (Vec2::new(xs[1], ys[1]) + MARGIN, Vec2::new(xs[2], ys[2]) - MARGIN);
    // With Y down, the front of the glass lies to the right of each edge.
    let within = |point: Vec2| (0..4).all(|at| (points[(at + 1) % 4] - points[at]).perp_dot(point - points[at]) < 0.0);
    let whole = corners.iter().all(|corner| corner.w > corner.z.max(0.0));
    (whole && [min, max, min.with_x(max.x), max.with_x(min.x)].into_iter().all(within))
        .then(|| (min.max(Vec2::NEG_ONE), max.min(Vec2::ONE)))
}

#[cfg(test)]
mod tests {
    use glam::{Quat, UVec2};

    use super::*;
    use crate::math::Rigid;
    use crate::render::{Fov, View, Viewer};

    fn seen(from: Vec3, target: Vec3) -> Option<Rect> {
        reflection(from, target, 0.0).map(|seen| seen.vantage.area)
    }

    fn reflection(from: Vec3, target: Vec3, roll: f32) -> Option<Reflection> {
        let size = UVec2::splat(100);
        let view = View::looking_at(from, target, Fov::centred(90.0, size));
        let mirror = Mirror { place: Rigid::new(Vec3::ZERO, Quat::from_rotation_z(roll)), size: Vec2::new(1.02, 2.04) };
        Reflection::new(&mirror, &ViewContext::of(&[view], Viewer::Wearer, size, 0.0))
    }

    #[test]
    fn a_mirror_is_drawn_only_over_its_part_of_the_picture() {
        assert_eq!(seen(Vec3::Z * 2.0, Vec3::ZERO), Some(Rect { min: UVec2::new(37, 24), max: UVec2::new(63, 76) }));
    }

    #[test]
    fn only_pixels_that_are_all_glass_count_as_filled() {
        let filled = |from: Vec3, target: Vec3, roll: f32| reflection(from, target, roll).unwrap().filled;
        assert_eq!(
            filled(Vec3::Z * 2.0, Vec3::ZERO, 0.0),
            Some(Rect { min: UVec2::new(38, 25), max: UVec2::new(62, 75) })
        );
        assert_eq!(filled(Vec3::Z * 0.3, Vec3::ZERO, 0.0), Some(Rect::whole(UVec2::splat(100))));
        assert_eq!(filled(Vec3::Z * 0.1, Vec3::new(1.0, 0.0, 0.1), 0.0), None);
        for roll in (0..60).map(|step| step as f32 * 0.1) {
            let Some(Rect { min, max }) = filled(Vec3::Z * 2.0, Vec3::ZERO, roll) else { continue };
            for corner in [min, max, min.with_x(max.x), max.with_x(min.x)] {
                let on_glass = Vec2::from_angle(roll).rotate((corner.as_vec2() - 50.0) / 25.0);
                assert!(on_glass.abs().cmple(Vec2::new(0.51, 1.02)).all(), "{corner} at {roll}");
            }
        }
    }

    #[test]
    fn a_mirror_is_not_drawn_from_behind_or_when_facing_away() {
        assert_eq!(seen(Vec3::Z * -2.0, Vec3::ZERO), None);
        assert_eq!(seen(Vec3::Z * 2.0, Vec3::Z * 3.0), None);
    }

    #[test]
    fn a_mirror_that_runs_past_the_eye_reaches_the_edge_of_the_picture() {
        let area = seen(Vec3::Z * 0.1, Vec3::new(1.0, 0.0, 0.1));
        assert_eq!(area, Some(Rect { min: UVec2::ZERO, max: UVec2::new(41, 100) }));
    }
}
