//! Rigid-body physics on Rapier, and spring bones.
//!
//! The scene's collision shapes, the poses of characters, and the places of the wearer's hands and feet go in. The
//! transforms of props, the poses of ragdolls, impacts on characters and answers to queries about the ground come
//! out. Everything is in world space, in metres, kilograms and seconds, unless it says otherwise.
//!
//! [`Physics`] owns the Rapier world, and its methods are spread over this folder by subject. [`Ragdoll`], [`Grip`],
//! [`HandCollider`] and [`CharacterCollider`] each hold handles to bodies in that world. [`SpringBones`] does not use
//! Rapier.

mod bodies;
mod character_collider;
mod contacts;
mod grip;
mod hand_collider;
mod ragdoll;
mod shapes;
mod springs;
mod terrain;

use rapier3d::parry::partitioning::Bvh;
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, SharedShape};

pub use bodies::BodyId;
pub use character_collider::{CharacterCollider, Impact};
pub use grip::{Grip, HandVelocity};
pub use hand_collider::HandCollider;
pub use ragdoll::{LimbRadii, Ragdoll, RagdollStart};
pub use shapes::{CollisionShape, mesh_collision_shape};
pub use springs::SpringBones;
pub use terrain::STEP_HEIGHT;

use crate::math::Rigid;
use bodies::{BodySnapshot, TIME_STEP};
use contacts::{BodyContact, Knock};

/// At most this many contacts are recorded in a frame, so that recording never allocates. Any more are ignored.
const MAX_CONTACTS: usize = 256;
const MAX_KNOCKS: usize = 16;
/// A body is out of the world when it is this many metres under the floor, which nothing should get through.
const DEPTH_UNDER_FLOOR: f32 = 2.0;
/// Without a floor, a body is out of the world when it is this many metres under all of the terrain.
const DEPTH_UNDER_TERRAIN: f32 = 20.0;

/// The Rapier world, advanced at a fixed time step.
pub struct Physics {
    world: PhysicsWorld,
    /// A bounding volume hierarchy of only the colliders that never move. Queries about the terrain use it, so that
    /// their cost does not grow with the number of moving bodies.
    terrain_bvh: Bvh,
    /// Each body as it was before the last step, by the index in its handle.
    previous: Vec<BodySnapshot>,
    /// The seconds that have passed since the last step and have not been simulated yet.
    accumulator: f32,
    /// The contacts with hands, feet and characters, from the latest frame that took at least one step.
    contacts: Vec<BodyContact>,
    /// The collisions of props and ragdolls in the latest frame.
    knocks: Vec<Knock>,
    /// Whether there is an unbounded floor at y = 0.
    pub has_floor: bool,
    /// The height below which a body is out of the world.
    bottom: f32,
    /// How many of the world's bodies belong to a [`HandCollider`] or a [`Grip`].
    hand_body_count: usize,
    /// How many ragdolls have ever been made, which is also the id in the collider tags of the newest ragdoll.
    ragdolls_made: u32,
}

impl Physics {
    /// Makes a world with a fixed collider for each shape and transform in `terrain`.
    pub fn new<'a>(has_floor: bool, terrain: impl Iterator<Item = (&'a CollisionShape, Rigid)>) -> Self {
        let mut world = PhysicsWorld::new();
        world.integration_parameters.dt = TIME_STEP;
        if has_floor {
            world.insert_collider(ColliderBuilder::new(SharedShape::halfspace(glam::Vec3::Y)), None);
        }
        let mut lowest_terrain = 0.0_f32;
        for (shape, transform) in terrain {
            let collider = world.insert_collider(shape.collider().position(to_rapier(transform)), None);
            lowest_terrain = lowest_terrain.min(world.colliders[collider].compute_aabb().mins.y);
        }
        // Rapier's queries see only the colliders that have been through collision detection.
        world.detect_collisions(&(), &());
        let terrain_bvh = world.query_pipeline().bvh.clone();
        Self {
            world,
            terrain_bvh,
            previous: Vec::new(),
            accumulator: 0.0,
            contacts: Vec::with_capacity(MAX_CONTACTS),
            knocks: Vec::with_capacity(MAX_KNOCKS),
            has_floor,
            bottom: if has_floor { -DEPTH_UNDER_FLOOR } else { lowest_terrain - DEPTH_UNDER_TERRAIN },
            hand_body_count: 0,
            ragdolls_made: 0,
        }
    }

    /// Whether a body at `position` has fallen past anything that it could land on.
    pub fn is_out_of_world(&self, position: glam::Vec3) -> bool {
        position.y < self.bottom || !position.is_finite()
    }
}

/// Runs `work`, a call into Rapier that may allocate.
///
/// Tests count allocations to check that our own code makes none in a frame. Rapier's are left out of that count.
fn allowing_allocation<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(test)]
    {
        let mut result = None;
        allocation_counter::opt_out(|| result = Some(work()));
        result.expect("the work has run")
    }
    #[cfg(not(test))]
    work()
}

fn to_rapier(transform: Rigid) -> rapier3d::math::Pose {
    rapier3d::math::Pose::from_parts(transform.position, transform.rotation)
}

fn from_rapier(pose: &rapier3d::math::Pose) -> Rigid {
    Rigid::new(pose.translation, pose.rotation)
}
