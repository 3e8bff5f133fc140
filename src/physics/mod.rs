//! The Rapier world, and what is asked of it.

mod shapes;
mod springs;
mod terrain;

use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, SharedShape};

pub use shapes::{Solid, mesh_solid};
pub use springs::Springs;
pub use terrain::STEP_HEIGHT;

use crate::math::Rigid;

pub struct Physics {
    world: PhysicsWorld,
}

impl Physics {
    /// An unbounded floor at y = 0, and things that never move.
    pub fn new<'a>(fixed: impl Iterator<Item = (&'a Solid, Rigid)>) -> Self {
        let mut world = PhysicsWorld::new();
        world.insert_collider(ColliderBuilder::new(SharedShape::halfspace(glam::Vec3::Y)), None);
        for (solid, place) in fixed {
            world.insert_collider(ColliderBuilder::new(solid.0.clone()).position(pose(place)), None);
        }
        // Queries see only the colliders that have been through collision detection.
        world.detect_collisions(&(), &());
        Self { world }
    }
}

fn pose(place: Rigid) -> rapier3d::math::Pose {
    rapier3d::math::Pose::from_parts(place.position, place.rotation)
}

fn rigid(pose: &rapier3d::math::Pose) -> Rigid {
    Rigid::new(pose.translation, pose.rotation)
}
