//! The one question that feet and walkers ask of the world.

use glam::Vec3;

/// A surface is ground if its normal is at least this upright: about 50° of slope.
pub const LEAST_NORMAL_Y: f32 = 0.64;

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub point: Vec3,
    pub normal: Vec3,
}

pub trait Ground {
    /// The highest place to stand within `reach` straight below `origin`. A solid that holds `origin` does not count.
    fn below(&self, origin: Vec3, reach: f32) -> Option<Hit>;
}
