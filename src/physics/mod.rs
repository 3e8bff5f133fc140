//! The Rapier world, and what is asked of it.

mod bodies;
mod character_collider;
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
pub use grip::Grip;
pub use hand_collider::HandCollider;
pub use ragdoll::{Launch, LimbRadii, Ragdoll};
pub use shapes::{Solid, mesh_solid};
pub use springs::Springs;
pub use terrain::STEP_HEIGHT;

use crate::math::Rigid;

pub struct Physics {
    world: PhysicsWorld,
    /// Only the colliders that never move, so that a foot's ray costs the same in any crowd.
    fixed: Bvh,
    /// By each body's index.
    before: Vec<bodies::Before>,
    /// Seconds that have passed since the last step.
    owed: f32,
    contacts: Vec<bodies::Contact>,
    /// How many bodies are only the wearer's pushers and grips.
    tools: usize,
    /// How many have been made.
    ragdolls: u32,
}

impl Physics {
    /// An unbounded floor at y = 0, and things that never move.
    pub fn new<'a>(fixed: impl Iterator<Item = (&'a Solid, Rigid)>) -> Self {
        let mut world = PhysicsWorld::new();
        world.integration_parameters.dt = bodies::STEP;
        world.insert_collider(ColliderBuilder::new(SharedShape::halfspace(glam::Vec3::Y)), None);
        for (solid, place) in fixed {
            world.insert_collider(ColliderBuilder::new(solid.0.clone()).position(pose(place)), None);
        }
        // Queries see only the colliders that have been through collision detection.
        world.detect_collisions(&(), &());
        let fixed = world.query_pipeline().bvh.clone();
        Self { world, fixed, before: Vec::new(), owed: 0.0, contacts: Vec::with_capacity(256), tools: 0, ragdolls: 0 }
    }
}

/// Rapier allocates as it pleases, so the test that our own code does not is paused while `work` runs.
fn in_rapier<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(test)]
    {
        let mut result = None;
        allocation_counter::opt_out(|| result = Some(work()));
        result.expect("the work has run")
    }
    #[cfg(not(test))]
    work()
}

fn pose(place: Rigid) -> rapier3d::math::Pose {
    rapier3d::math::Pose::from_parts(place.position, place.rotation)
}

fn rigid(pose: &rapier3d::math::Pose) -> Rigid {
    Rigid::new(pose.translation, pose.rotation)
}
