//! Rigid-body physics on Rapier, and spring bones.
//!
//! The scene's collision shapes, the poses of characters, and the places of the wearer's hands and feet go in. The
//! transforms of props, the poses of ragdolls, impacts on characters and answers to queries about the ground come
//! out. Everything is in world space, in metres, kilograms and seconds, unless it says otherwise.
//!
//! [`Physics`] owns the Rapier world, and its methods are spread over this folder by subject. [`Ragdoll`], [`Grip`],
//! [`HandCollider`] and [`CharacterCollider`] each hold handles to bodies in that world. The [`Terrain`] answers the
//! queries. [`SpringBones`] does not use Rapier.

mod bodies;
mod character_collider;
mod contacts;
mod grip;
mod hand_collider;
mod ragdoll;
mod rest;
mod shapes;
mod springs;
mod terrain;

use std::sync::Arc;

use rapier3d::prelude::PhysicsWorld;

pub use bodies::BodyId;
pub use character_collider::{CharacterCollider, Impact};
pub use grip::{Grip, HandVelocity};
pub use hand_collider::HandCollider;
pub use ragdoll::{LimbRadii, Ragdoll, RagdollStart};
pub use shapes::{CollisionShape, mesh_collision_shape};
pub use springs::SpringBones;
pub use terrain::{STEP_HEIGHT, Terrain};

use crate::math::Rigid;
use bodies::{BodySnapshot, TIME_STEP};
use contacts::{BodyContact, Knock};

/// At most this many contacts are recorded in a frame, so that recording never allocates. Any more are ignored.
const MAX_CONTACTS: usize = 256;
const MAX_KNOCKS: usize = 16;

/// The Rapier world, advanced at a fixed time step.
pub struct Physics {
    world: PhysicsWorld,
    pub terrain: Arc<Terrain>,
    /// Each body as it was before the last step, by the index in its handle.
    previous: Vec<BodySnapshot>,
    /// The seconds that have passed since the last step and have not been simulated yet.
    accumulator: f32,
    /// The contacts with hands, feet and characters, from the latest frame that took at least one step.
    contacts: Vec<BodyContact>,
    /// The collisions of props and ragdolls in the latest frame.
    knocks: Vec<Knock>,
    /// How many ragdolls have ever been made, which is also the id in the collider tags of the newest ragdoll.
    ragdolls_made: u32,
}

impl Physics {
    /// Makes a world with nothing in it but `terrain`.
    pub fn new(terrain: Terrain) -> Self {
        let mut world = terrain.new_world();
        world.integration_parameters.dt = TIME_STEP;
        Self {
            world,
            terrain: Arc::new(terrain),
            previous: Vec::new(),
            accumulator: 0.0,
            contacts: Vec::with_capacity(MAX_CONTACTS),
            knocks: Vec::with_capacity(MAX_KNOCKS),
            ragdolls_made: 0,
        }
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
