//! Boxes round what is drawn, and the volumes that views see.

use glam::{Affine3A, Mat4, Vec2, Vec3A, Vec4, Vec4Swizzles};

/// Aligned with the axes.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    min: Vec3A,
    max: Vec3A,
}

impl Bounds {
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

    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn centre(self) -> Vec3A {
        (self.min + self.max) / 2.0
    }

    pub fn half_size(self) -> Vec3A {
        (self.max - self.min) / 2.0
    }

    pub fn transformed(self, matrix: &Affine3A) -> Self {
        let (centre, half) = (matrix.transform_point3a(self.centre()), matrix.matrix3.abs() * self.half_size());
        Self { min: centre - half, max: centre + half }
    }

    /// Whether any of the box is on the positive side of `plane`.
    pub fn reaches(self, plane: Vec4) -> bool {
        let normal = Vec3A::from(plane.xyz());
        normal.dot(self.centre()) + normal.abs().dot(self.half_size()) + plane.w >= 0.0
    }
}

/// The four sides of a view, or of a part of one. It has no near or far end.
#[derive(Clone, Copy, Debug)]
pub struct Frustum([Vec4; 4]);

impl Frustum {
    /// What shows between two corners of the picture, which runs from -1 to 1.
    pub fn new(clip_from_world: Mat4, min: Vec2, max: Vec2) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| clip_from_world.row(row));
        Self([x - w * min.x, w * max.x - x, y - w * min.y, w * max.y - y])
    }

    /// May say yes to a box that is just outside; never no to one inside.
    pub fn touches(&self, bounds: Bounds) -> bool {
        self.0.iter().all(|&side| bounds.reaches(side))
    }
}
