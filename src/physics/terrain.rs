//! Queries against the terrain, which is the floor and the fixed colliders, for walking, teleporting and placing feet.
//!
//! Props and ragdolls are not terrain: nobody stands on them, and they never stop a walker, which is the wearer or a
//! character on foot. Positions are in world space, and lengths are in metres.

use glam::Vec3;
use rapier3d::control::{CharacterLength, KinematicCharacterController};
use rapier3d::prelude::{Capsule, QueryPipeline, Ray};

use super::{Physics, allowing_allocation, to_rapier};
use crate::math::{Ground, Hit, MIN_GROUND_NORMAL_Y};
use crate::math::{Rigid, horizontal};

/// A walker steps up onto anything lower than this.
pub const STEP_HEIGHT: f32 = 0.3;
const WALKER_RADIUS: f32 = 0.18;
/// The gap that a walker keeps from the terrain.
const WALKER_CLEARANCE: f32 = 0.01;
/// A movement shorter than this is allowed without a test for collisions.
const MIN_TESTED_MOVEMENT: f32 = 1e-4;

impl Physics {
    /// Rapier's queries, restricted to the terrain.
    fn terrain(&self) -> QueryPipeline<'_> {
        QueryPipeline { bvh: &self.terrain_bvh, ..self.world.query_pipeline() }
    }

    /// Returns the horizontal movement that a walker makes when it tries to move by `wanted` and slides along any
    /// walls (collide and slide). The walker is `height` tall and stands at `feet`.
    pub fn allowed_movement(&self, feet: Vec3, height: f32, wanted: Vec3) -> Vec3 {
        if wanted.length() < MIN_TESTED_MOVEMENT {
            return wanted;
        }
        let controller = KinematicCharacterController {
            offset: CharacterLength::Absolute(WALKER_CLEARANCE),
            snap_to_ground: None,
            max_slope_climb_angle: MIN_GROUND_NORMAL_Y.acos(),
            ..KinematicCharacterController::default()
        };
        let start = to_rapier(Rigid::upright(feet, 0.0));
        let capsule = walker_capsule(height);
        let movement =
            allowing_allocation(|| controller.move_shape(0.0, &self.terrain(), &capsule, &start, wanted, |_| {}));
        horizontal(movement.translation).clamp_length_max(wanted.length())
    }

    /// Whether a walker who is `height` tall can stand at `feet` without overlapping the terrain.
    pub fn has_room(&self, feet: Vec3, height: f32) -> bool {
        let pose = to_rapier(Rigid::upright(feet, 0.0));
        self.terrain().intersect_shape(pose, &walker_capsule(height)).next().is_none()
    }

    /// The first surface on the line from `from` to `to`. The hit's normal faces `from`.
    pub fn first_hit(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        // The ray's direction is not normalised, so the time of impact runs from 0 at `from` to 1 at `to`.
        let (_, hit) = self.terrain().cast_ray_and_get_normal(&Ray::new(from, to - from), 1.0, true)?;
        let normal = hit.normal * -hit.normal.dot(to - from).signum();
        Some(Hit { point: from.lerp(to, hit.time_of_impact), normal })
    }
}

/// The shape of a walker whose feet are at the origin.
///
/// The capsule floats [`STEP_HEIGHT`] above the feet, so that stairs pass under it. The caller climbs them by casting
/// a ray for the ground.
fn walker_capsule(height: f32) -> Capsule {
    let bottom = STEP_HEIGHT + WALKER_RADIUS;
    // Even a very short walker's capsule has a centimetre between the centres of its ends.
    let top = (height - WALKER_RADIUS).max(bottom + 0.01);
    Capsule::new(Vec3::Y * bottom, Vec3::Y * top, WALKER_RADIUS)
}

impl Ground for Physics {
    fn below(&self, origin: Vec3, reach: f32) -> Option<Hit> {
        let terrain = self.terrain();
        let hits = terrain.intersect_ray(Ray::new(origin, Vec3::NEG_Y), reach, true).map(|(_, _, hit)| hit);
        // A hit at distance 0 is a shape that contains the origin. A triangle may be wound either way, so its normal
        // may point down.
        let standable = hits.filter(|hit| hit.time_of_impact > 0.0 && hit.normal.y.abs() >= MIN_GROUND_NORMAL_Y);
        let hit = allowing_allocation(|| standable.min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact)))?;
        Some(Hit { point: origin - Vec3::Y * hit.time_of_impact, normal: hit.normal * hit.normal.y.signum() })
    }
}
