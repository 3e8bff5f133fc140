//! An animated character, as something that props and ragdolls run into.

use glam::Vec3;
use rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder};

use super::bodies::Contact;
use super::{BodyId, Physics, pose, rigid};
use crate::humanoid::{Bone, ScaledSkeleton, WorldPose};
use crate::math::{Rigid, rotation_between};

/// Something that strikes a character.
#[derive(Clone, Copy, Debug)]
pub struct Impact {
    pub point: Vec3,
    /// In kilogram metres a second.
    pub momentum: Vec3,
    /// Into the body.
    pub speed: f32,
}

/// A capsule from the hips to the head, and one from the hips to the feet.
#[derive(Debug)]
pub struct CharacterCollider {
    bodies: [BodyId; 2],
    lengths: [f32; 2],
    radius: f32,
}

fn places(world_pose: &WorldPose) -> [Rigid; 2] {
    let at = &world_pose.positions;
    let ends = [at[Bone::Head], at[Bone::LeftFoot].midpoint(at[Bone::RightFoot])];
    ends.map(|end| Rigid::new(at[Bone::Hips], rotation_between(Vec3::Y, end - at[Bone::Hips])))
}

impl CharacterCollider {
    pub fn new(physics: &mut Physics, skeleton: &ScaledSkeleton, world_pose: &WorldPose) -> Self {
        let radius = 0.45 * skeleton.rest[Bone::LeftUpperArm].distance(skeleton.rest[Bone::RightUpperArm]).max(0.05);
        let lengths = [skeleton.eye_height() - skeleton.rest[Bone::Hips].y, skeleton.rest[Bone::Hips].y - radius]
            .map(|length| length.max(0.01));
        let bodies = [0, 1].map(|half| {
            let capsule = ColliderBuilder::capsule_from_endpoints(Vec3::ZERO, Vec3::Y * lengths[half], radius);
            physics
                .add_body(RigidBodyBuilder::kinematic_position_based().pose(pose(places(world_pose)[half])), [capsule])
        });
        Self { bodies, lengths, radius }
    }

    pub fn follow(&self, physics: &mut Physics, world_pose: &WorldPose) {
        for (id, place) in self.bodies.into_iter().zip(places(world_pose)) {
            physics.change(id).set_next_kinematic_position(pose(place));
        }
    }

    /// The way into the body from `point`, if that is within `margin` of it.
    pub fn inwards(&self, physics: &Physics, point: Vec3, margin: f32) -> Option<Vec3> {
        let to_axis = |(id, length): (BodyId, f32)| {
            let place = rigid(physics.world.bodies[id].position());
            place * (Vec3::Y * (place.inverse() * point).y.clamp(0.0, length)) - point
        };
        let nearest =
            self.bodies.into_iter().zip(self.lengths).map(to_axis).min_by(|a, b| a.length().total_cmp(&b.length()))?;
        (nearest.length() < self.radius + margin).then(|| nearest.normalize_or_zero())
    }

    /// The hardest thing that came at the body since the last frame. Walking into a thing is no blow.
    pub fn impact(&self, physics: &Physics) -> Option<Impact> {
        let impact = |&Contact { centre, velocity, mass, .. }: &Contact| {
            let speed = velocity.dot(self.inwards(physics, centre, f32::MAX)?);
            (speed > 1.5).then_some(Impact { point: centre, momentum: velocity * mass, speed })
        };
        let blows = self.bodies.into_iter().flat_map(|id| physics.touching(id)).filter_map(impact);
        blows.max_by(|a, b| a.momentum.length().total_cmp(&b.momentum.length()))
    }

    pub fn remove(self, physics: &mut Physics) {
        self.bodies.into_iter().for_each(|id| drop(physics.world.remove_body(id)));
    }
}
