//! The downward ray cast that finds the ground. It is a trait so that foot IK need not depend on the physics engine.

use glam::Vec3;

/// A surface counts as ground if the Y of its unit normal is at least this, which allows about 50° of slope.
pub const MIN_GROUND_NORMAL_Y: f32 = 0.64;

/// Where a ray met a surface, in world space.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub point: Vec3,
    /// The surface's unit normal, on the side that the ray came from.
    pub normal: Vec3,
}

/// The world heights of the ground under a body's feet, in metres. They differ on stairs and slopes.
#[derive(Clone, Copy, Debug)]
pub struct GroundHeightRange {
    pub lowest: f32,
    pub highest: f32,
}

/// A world that can be stood on.
pub trait Ground {
    /// The highest ground straight below `origin` and within `reach` metres of it, in world space. A solid that
    /// contains `origin` is ignored.
    fn below(&self, origin: Vec3, reach: f32) -> Option<Hit>;
}
