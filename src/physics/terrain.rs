//! The terrain, which is the floor and the fixed colliders, and its queries for walking, teleporting and placing feet.
//!
//! Props and ragdolls are not terrain: nobody stands on them, and they never stop a walker, which is the wearer or a
//! character on foot. Positions are in world space, and lengths are in metres.

use glam::Vec3;
use rapier3d::control::{CharacterLength, KinematicCharacterController};
use rapier3d::prelude::{Capsule, ColliderBuilder, PhysicsWorld, Ray, SharedShape};

use super::{CollisionShape, allowing_allocation, to_rapier};
use crate::math::{Ground, Hit, MIN_GROUND_NORMAL_Y};
use crate::math::{Rigid, horizontal};

/// A walker steps up onto anything lower than this.
pub const STEP_HEIGHT: f32 = 0.3;
const WALKER_RADIUS: f32 = 0.18;
/// The gap that a walker keeps from the terrain.
const WALKER_CLEARANCE: f32 = 0.01;
/// A movement shorter than this is allowed without a test for collisions.
const MIN_TESTED_MOVEMENT: f32 = 1e-4;
/// A body is out of the world when it is this many metres under the floor, which nothing should get through.
const DEPTH_UNDER_FLOOR: f32 = 2.0;
/// Without a floor, a body is out of the world when it is this many metres under all of the terrain.
const DEPTH_UNDER_TERRAIN: f32 = 20.0;

/// The colliders that never move, in a Rapier world of their own which is never stepped. A query therefore costs no more
/// among many moving bodies, and may run while another thread advances those.
pub struct Terrain {
    world: PhysicsWorld,
    /// Whether there is an unbounded floor at y = 0.
    pub has_floor: bool,
    /// The height below which a body is out of the world.
    bottom: f32,
}

impl Terrain {
    /// Makes a terrain with a collider for each shape and transform in `shapes`.
    pub fn new<'a>(has_floor: bool, shapes: impl Iterator<Item = (&'a CollisionShape, Rigid)>) -> Self {
        let mut world = PhysicsWorld::new();
        if has_floor {
            world.insert_collider(ColliderBuilder::new(SharedShape::halfspace(Vec3::Y)), None);
        }
        let mut lowest = 0.0_f32;
        for (shape, transform) in shapes {
            let collider = world.insert_collider(shape.collider().position(to_rapier(transform)), None);
            lowest = lowest.min(world.colliders[collider].compute_aabb().mins.y);
        }
        // Rapier's queries see only the colliders that have been through collision detection.
        world.detect_collisions(&(), &());
        Self { world, has_floor, bottom: if has_floor { -DEPTH_UNDER_FLOOR } else { lowest - DEPTH_UNDER_TERRAIN } }
    }

    /// Makes a Rapier world for moving bodies, which has a copy of each of the terrain's colliders.
    pub(super) fn new_world(&self) -> PhysicsWorld {
        let mut world = PhysicsWorld::new();
        for (_, collider) in self.world.colliders.iter() {
            world.insert_collider(collider.clone(), None);
        }
        world.detect_collisions(&(), &());
        world
    }

    /// Whether a body at `position` has fallen past anything that it could land on.
    pub fn is_out_of_world(&self, position: Vec3) -> bool {
        position.y < self.bottom || !position.is_finite()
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
        let movement = allowing_allocation(|| {
            controller.move_shape(0.0, &self.world.query_pipeline(), &capsule, &start, wanted, |_| {})
        });
        horizontal(movement.translation).clamp_length_max(wanted.length())
    }

    /// Whether a walker who is `height` tall can stand at `feet` without overlapping the terrain.
    pub fn has_room(&self, feet: Vec3, height: f32) -> bool {
        let pose = to_rapier(Rigid::upright(feet, 0.0));
        self.world.query_pipeline().intersect_shape(pose, &walker_capsule(height)).next().is_none()
    }

    /// The first surface on the line from `from` to `to`. The hit's normal faces `from`.
    pub fn first_hit(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        // The ray's direction is not normalised, so the time of impact runs from 0 at `from` to 1 at `to`.
        let (_, hit) = self.world.query_pipeline().cast_ray_and_get_normal(&Ray::new(from, to - from), 1.0, true)?;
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

impl Ground for Terrain {
    fn below(&self, origin: Vec3, reach: f32) -> Option<Hit> {
        let queries = self.world.query_pipeline();
        let hits = queries.intersect_ray(Ray::new(origin, Vec3::NEG_Y), reach, true).map(|(_, _, hit)| hit);
        // A hit at distance 0 is a shape that contains the origin. A triangle may be wound either way, so its normal
        // may point down.
        let standable = hits.filter(|hit| hit.time_of_impact > 0.0 && hit.normal.y.abs() >= MIN_GROUND_NORMAL_Y);
        let hit = allowing_allocation(|| standable.min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact)))?;
        Some(Hit { point: origin - Vec3::Y * hit.time_of_impact, normal: hit.normal * hit.normal.y.signum() })
    }
}
