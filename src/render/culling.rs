//! Bounding boxes and view frusta, for skipping meshes that no view can see.
//!
//! A plane is a `Vec4` whose xyz is its normal. A point is on the positive side if `plane.dot(point.extend(1.0)) >= 0`.

use glam::{Affine3A, Mat4, Vec2, Vec3A, Vec4, Vec4Swizzles};

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug)]
pub struct Aabb {
    min: Vec3A,
    max: Vec3A,
}

impl Aabb {
    /// A box that contains nothing. Its union with any other box is that other box.
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    pub fn point(point: Vec3A) -> Self {
        Self { min: point, max: point }
    }

    pub fn is_empty(self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Returns the box with every face moved outwards by `margin`.
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn centre(self) -> Vec3A {
        (self.min + self.max) / 2.0
    }

    pub fn half_size(self) -> Vec3A {
        (self.max - self.min) / 2.0
    }

    /// Returns the axis-aligned box that encloses this box after `matrix` has transformed it.
    pub fn transformed(self, matrix: &Affine3A) -> Self {
        let centre = matrix.transform_point3a(self.centre());
        let half_size = matrix.matrix3.abs() * self.half_size();
        Self { min: centre - half_size, max: centre + half_size }
    }

    /// The distance from `point` to the box, which is 0 inside it.
    pub fn distance_to(self, point: Vec3A) -> f32 {
        point.distance(point.max(self.min).min(self.max))
    }

    /// Whether any part of the box is on the positive side of `plane`.
    pub fn reaches_positive_side(self, plane: Vec4) -> bool {
        let normal = Vec3A::from(plane.xyz());
        let extent_along_normal = normal.abs().dot(self.half_size());
        normal.dot(self.centre()) + extent_along_normal + plane.w >= 0.0
    }
}

/// The volume that a view sees, in world space. The volume has four sides, and no near or far plane.
#[derive(Clone, Copy, Debug)]
pub struct Frustum {
    /// The inside of the frustum is on the positive side of every plane.
    sides: [Vec4; 4],
}

impl Frustum {
    /// Returns the volume that shows in the rectangle from `min` to `max`.
    ///
    /// The corners are in normalised device coordinates, in which the whole picture runs from -1 to 1.
    pub fn new(clip_from_world: Mat4, min: Vec2, max: Vec2) -> Self {
        // Gribb-Hartmann plane extraction: `clip.x / clip.w >= min.x` is the plane `x - w * min.x`, and so on.
        let x = clip_from_world.row(0);
        let y = clip_from_world.row(1);
        let w = clip_from_world.row(3);
        Self { sides: [x - w * min.x, w * max.x - x, y - w * min.y, w * max.y - y] }
    }

    /// A conservative test: it may accept a box that is just outside, but never rejects one that is partly inside.
    pub fn intersects(&self, bounds: Aabb) -> bool {
        self.sides.iter().all(|&side| bounds.reaches_positive_side(side))
    }
}
