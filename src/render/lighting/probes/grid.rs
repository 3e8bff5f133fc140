//! Where the light probes stand.

use glam::{UVec3, Vec3};

use super::FACES;
use crate::render::culling::Aabb;
use crate::render_scene::Lamp;

/// The grid has about this many probes at most, so they are further apart in a larger scene.
const MAX_PROBES: f32 = 10_000.0;
const MIN_SPACING_METRES: f32 = 0.25;
/// The most probes along one axis.
const MAX_COUNT: f32 = 128.0;
/// The grid reaches this far beyond the sides and the top of the scenery, where the light is still affected.
const MARGIN_METRES: f32 = 0.6;

/// A regular grid of probes, numbered along X, then Y, then Z.
pub struct ProbeGrid {
    /// The position of the first probe.
    pub origin: Vec3,
    pub spacing: f32,
    /// The number of probes along each axis, which is at least two.
    pub counts: UVec3,
}

impl ProbeGrid {
    pub fn enclosing(bounds: Aabb) -> Self {
        let min = Vec3::from(bounds.centre() - bounds.half_size()) - Vec3::new(MARGIN_METRES, 0.0, MARGIN_METRES);
        let size = Vec3::from(bounds.centre() + bounds.half_size()) + MARGIN_METRES - min;
        let spacing =
            (size.element_product() / MAX_PROBES).cbrt().max(size.max_element() / MAX_COUNT).max(MIN_SPACING_METRES);
        // A probe stands in the middle of its cell, so the lowest ones are clear of the floor.
        Self { origin: min + spacing / 2.0, spacing, counts: (size / spacing).ceil().as_uvec3().max(UVec3::splat(2)) }
    }

    pub fn len(&self) -> usize {
        self.counts.element_product() as usize
    }

    fn cell(&self, probe: usize) -> UVec3 {
        let UVec3 { x: width, y: height, .. } = self.counts;
        let probe = probe as u32;
        UVec3::new(probe % width, probe / width % height, probe / (width * height))
    }

    /// The probe at `cell`, which must be in whole numbers, or `None` if that is outside the grid.
    fn probe_at(&self, cell: Vec3) -> Option<usize> {
        let counts = self.counts.as_vec3();
        let is_inside = cell.cmpge(Vec3::ZERO).all() && cell.cmplt(counts).all();
        is_inside.then_some(((cell.z * counts.y + cell.y) * counts.x + cell.x) as usize)
    }

    /// Whether the probes hold the direct light of `lamp`. They do only where they can show it: the lamp must stand in
    /// the grid, and its light must span several cells. Any other lamp is drawn in every frame.
    pub fn bakes(&self, lamp: &Lamp) -> bool {
        const MAX_SPACING_METRES: f32 = 0.5;
        const MIN_RANGE_CELLS: f32 = 6.0;

        let is_inside =
            self.spacing > 0.0 && self.probe_at((lamp.position - self.origin) / self.spacing + 0.5).is_some();
        let is_broad = lamp.cone.is_none() && lamp.range > MIN_RANGE_CELLS * self.spacing;
        lamp.is_baked && is_inside && is_broad && self.spacing <= MAX_SPACING_METRES
    }

    pub fn position(&self, probe: usize) -> Vec3 {
        self.origin + self.cell(probe).as_vec3() * self.spacing
    }

    /// The last probe before `point` on the way from `start`, or `None` if the point is beyond the grid. The probe that is
    /// simply nearest to a point on a wall may be behind that wall, or behind the next.
    pub fn last_before(&self, point: Vec3, start: usize) -> Option<usize> {
        self.probe_at(self.cell(start).as_vec3() + ((point - self.position(start)) / self.spacing).trunc())
    }

    /// The probe that is `step` cells from `probe`, if there is one.
    pub fn beside(&self, probe: usize, step: Vec3) -> Option<usize> {
        self.probe_at(self.cell(probe).as_vec3() + step)
    }

    /// The probe beside `probe` in the direction of each of [`FACES`], if there is one.
    pub fn neighbours(&self, probe: usize) -> [Option<usize>; FACES.len()] {
        FACES.map(|step| self.beside(probe, step))
    }
}
