//! The kinematic capsules that stand for an animated character, so that props and ragdolls can run into it.

use glam::Vec3;
use rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder};

use super::contacts::BodyContact;
use super::{BodyId, Physics, to_rapier};
use crate::humanoid::{Bone, ScaledSkeleton, WorldPose};
use crate::math::{Rigid, rotation_between};

/// The capsules' radius, as a share of the distance between the shoulders.
const RADIUS_PER_SHOULDER_WIDTH: f32 = 0.45;
/// The least shoulder width and capsule length that are used, in metres, so that no capsule is degenerate.
const MIN_SHOULDER_WIDTH: f32 = 0.05;
const MIN_CAPSULE_LENGTH: f32 = 0.01;
/// A body must move into a character faster than this, in metres per second, to count as an impact.
const MIN_IMPACT_SPEED: f32 = 1.5;

/// Something striking a character, in world space.
#[derive(Clone, Copy, Debug)]
pub struct Impact {
    /// The centre of the thing that strikes.
    pub point: Vec3,
    /// That thing's momentum, in kilogram metres per second.
    pub momentum: Vec3,
    /// That thing's speed towards the character, in metres per second. It only decides whether the character falls, and
    /// has no effect on a ragdoll.
    pub speed: f32,
}

/// Two capsules that follow a character's pose. They push other bodies, and nothing pushes them.
#[derive(Debug)]
pub struct CharacterCollider {
    /// The capsule from the hips towards the head.
    upper: KinematicCapsule,
    /// The capsule from the hips towards the feet.
    lower: KinematicCapsule,
    radius: f32,
}

/// A capsule whose axis runs from its body's origin along its body's +Y.
#[derive(Debug)]
struct KinematicCapsule {
    body: BodyId,
    /// The length of the axis, without the round ends.
    length: f32,
}

impl KinematicCapsule {
    fn new(physics: &mut Physics, transform: Rigid, length: f32, radius: f32) -> Self {
        let length = length.max(MIN_CAPSULE_LENGTH);
        let collider = super::allowing_allocation(|| {
            ColliderBuilder::capsule_from_endpoints(Vec3::ZERO, Vec3::Y * length, radius)
        });
        let body = RigidBodyBuilder::kinematic_position_based().pose(to_rapier(transform));
        Self { body: physics.add_body(body, [collider]), length }
    }

    /// The vector from `point` to the nearest point on the capsule's axis.
    fn vector_to_axis(&self, physics: &Physics, point: Vec3) -> Vec3 {
        let transform = physics.stepped_transform(self.body);
        let along = (transform.inverse() * point).y.clamp(0.0, self.length);
        transform * (Vec3::Y * along) - point
    }
}

impl CharacterCollider {
    /// Adds the capsules to the world, sized for `skeleton` and placed at `world_pose`.
    pub fn new(physics: &mut Physics, skeleton: &ScaledSkeleton, world_pose: &WorldPose) -> Self {
        let shoulder_width = skeleton.rest[Bone::LeftUpperArm].distance(skeleton.rest[Bone::RightUpperArm]);
        let radius = RADIUS_PER_SHOULDER_WIDTH * shoulder_width.max(MIN_SHOULDER_WIDTH);
        let hips_height = skeleton.rest[Bone::Hips].y;
        let hips_to_eyes = skeleton.eye_height() - hips_height;
        let upper = KinematicCapsule::new(physics, upper_transform(world_pose), hips_to_eyes, radius);
        let lower = KinematicCapsule::new(physics, lower_transform(world_pose), hips_height - radius, radius);
        Self { upper, lower, radius }
    }

    /// Makes the capsules move to `world_pose` during the next step.
    pub fn follow(&self, physics: &mut Physics, world_pose: &WorldPose) {
        physics.body_mut(self.upper.body).set_next_kinematic_position(to_rapier(upper_transform(world_pose)));
        physics.body_mut(self.lower.body).set_next_kinematic_position(to_rapier(lower_transform(world_pose)));
    }

    /// The unit vector from `point` towards the nearer capsule's axis, or `None` if `point` is `margin` metres or more
    /// outside that capsule.
    pub fn inward_direction(&self, physics: &Physics, point: Vec3, margin: f32) -> Option<Vec3> {
        let to_upper = self.upper.vector_to_axis(physics, point);
        let to_lower = self.lower.vector_to_axis(physics, point);
        let to_nearer = std::cmp::min_by(to_upper, to_lower, |a, b| a.length().total_cmp(&b.length()));
        (to_nearer.length() < self.radius + margin).then(|| to_nearer.normalize_or_zero())
    }

    /// The impact with the most momentum in the latest frame. Only the other body's speed counts, so a character that
    /// walks into a thing at rest feels no impact.
    pub fn impact(&self, physics: &Physics) -> Option<Impact> {
        let as_impact = |&BodyContact { centre, velocity, mass, .. }: &BodyContact| {
            // The margin is unlimited, because the centre of a large body may be far from the capsules.
            let speed = velocity.dot(self.inward_direction(physics, centre, f32::MAX)?);
            (speed > MIN_IMPACT_SPEED).then_some(Impact { point: centre, momentum: velocity * mass, speed })
        };
        let contacts = physics.contacts_with(self.upper.body).chain(physics.contacts_with(self.lower.body));
        contacts.filter_map(as_impact).max_by(|a, b| a.momentum.length().total_cmp(&b.momentum.length()))
    }

    /// Takes the capsules out of the world.
    pub fn remove(self, physics: &mut Physics) {
        physics.world.remove_body(self.upper.body);
        physics.world.remove_body(self.lower.body);
    }
}

fn upper_transform(world_pose: &WorldPose) -> Rigid {
    from_hips_towards(world_pose, world_pose.positions[Bone::Head])
}

fn lower_transform(world_pose: &WorldPose) -> Rigid {
    let between_feet = world_pose.positions[Bone::LeftFoot].midpoint(world_pose.positions[Bone::RightFoot]);
    from_hips_towards(world_pose, between_feet)
}

/// The transform at the hips whose +Y points at `target`.
fn from_hips_towards(world_pose: &WorldPose, target: Vec3) -> Rigid {
    let hips = world_pose.positions[Bone::Hips];
    Rigid::new(hips, rotation_between(Vec3::Y, target - hips))
}
