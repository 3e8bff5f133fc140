//! A passive ragdoll: a humanoid as jointed rigid bodies, called its parts.
//!
//! A character's pose and its pose a frame earlier go in, as a [`RagdollStart`], so that the ragdoll carries on the
//! animation's motion. From then on a [`WorldPose`] comes out in each frame.

mod capsules;
mod parts;
mod radii;

use glam::{Quat, Vec3};
use rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder};

pub use radii::LimbRadii;

use super::contacts::ColliderTag;
use super::{BodyId, Impact, Physics, to_rapier};
use crate::humanoid::{Bone, PerBone, ScaledSkeleton, WorldPose};
use crate::math::{Rigid, align, rotation_between, rotation_vector};
use capsules::PartCapsule;
use parts::{HIPS_PART, PART_COUNT, all_parts, part_moving};

/// The mass in kilograms of a body whose eyes are a metre high. Mass grows with the square of the eye height.
const MASS_AT_ONE_METRE: f32 = 25.0;
/// No part starts faster than this, in metres per second or in radians per second.
const MAX_START_SPEED: f32 = 15.0;
const FRICTION: f32 = 0.7;
/// The rate, per second, at which a part's spin dies away.
const ANGULAR_DAMPING: f32 = 1.5;
/// How many metres ahead a part looks for contacts (soft continuous collision detection), so that it does not tunnel.
const CCD_PREDICTION: f32 = 0.4;

/// An impact changes a part's velocity as if all of its momentum went into this many kilograms.
const STRUCK_MASS: f32 = 4.0;
/// The most speed that an impact adds to a part, in metres per second.
const MAX_STRIKE_SPEED: f32 = 4.0;
/// A part this many metres from an impact gains half the speed of a part at the impact.
const STRIKE_FALLOFF: f32 = 0.45;

/// Everything that a ragdoll is made from.
pub struct RagdollStart<'a> {
    pub skeleton: &'a ScaledSkeleton,
    pub limb_radii: &'a LimbRadii,
    /// The pose in which the ragdoll starts, in world space.
    pub world_pose: &'a WorldPose,
    /// The pose `dt` seconds earlier. The parts' velocities are the difference between the two poses.
    pub previous_pose: &'a WorldPose,
    pub dt: f32,
    /// Whether this is the wearer's own body, which the wearer's hands pass through.
    pub worn: bool,
}

/// A ragdoll in the physics world.
#[derive(Debug)]
pub struct Ragdoll {
    /// The body of each part, in the order of [`all_parts`].
    bodies: [BodyId; PART_COUNT],
    attachments: PerBone<BoneAttachment>,
}

/// How a bone follows the ragdoll. The values are fixed when the ragdoll is made.
#[derive(Clone, Copy, Debug)]
struct BoneAttachment {
    /// The index of the part that moves the bone.
    part: usize,
    rotation_in_part: Quat,
    /// The position of the bone's joint in its parent bone's space.
    offset_in_parent: Vec3,
}

impl Ragdoll {
    /// Adds the ragdoll's bodies and joints to the world.
    pub fn new(physics: &mut Physics, start: &RagdollStart) -> Self {
        let parts = all_parts();
        let world_pose = start.world_pose;
        let transforms = parts.map(|part| part_transform(world_pose, part.bone));
        let capsules = parts.map(|part| capsules::fit(start, part.bone));

        physics.ragdolls_made += 1;
        let bodies = std::array::from_fn(|index| {
            let tag = ColliderTag {
                ragdoll: physics.ragdolls_made,
                part_bit: 1 << index,
                // Parts that overlap at the start would be forced apart, so they never collide with each other.
                ignored_parts: overlapping_parts(&capsules, index),
                flags: if start.worn { ColliderTag::IGNORES_HANDS } else { 0 },
            };
            let part_mass = parts[index].mass_share * MASS_AT_ONE_METRE * start.skeleton.eye_height().powi(2);
            let capsule_mass = part_mass / capsules[index].len() as f32;
            let part_from_world = transforms[index].inverse();
            let colliders = capsules[index].iter().map(|&PartCapsule { from, to, radius }| {
                let capsule =
                    ColliderBuilder::capsule_from_endpoints(part_from_world * from, part_from_world * to, radius);
                tag.attach_to(capsule.mass(capsule_mass).friction(FRICTION))
            });
            let body = moving_body(start, parts[index].bone, transforms[index], &capsules[index][0]);
            physics.add_body(body, colliders)
        });

        for (index, part) in parts.iter().enumerate() {
            let Some(parent_bone) = part.bone.parent() else { continue };
            let parent = part_moving(&parts, parent_bone);
            let anchor = transforms[parent].inverse() * transforms[index].position;
            physics.world.insert_impulse_joint(bodies[parent], bodies[index], part.joint(anchor));
        }

        let attachments = PerBone::from_fn(|bone| {
            let part = part_moving(&parts, bone);
            let part_rotation = transforms[part].rotation;
            // The upper or lower bone of an arm or leg loses its own twist. It takes its part's rotation, which is
            // lined up with the hinge of the elbow or knee (see `part_transform`).
            let rotation = if bone.segment_of().is_some() { part_rotation } else { world_pose.rotations[bone] };
            BoneAttachment {
                part,
                rotation_in_part: part_rotation.conjugate() * rotation,
                offset_in_parent: world_pose.local(bone).position,
            }
        });
        Self { bodies, attachments }
    }

    /// Writes the ragdoll's present pose into `world_pose`.
    ///
    /// Only the hips take their position from physics. The other joints follow by forward kinematics, so no bone
    /// changes length when Rapier's joints drift apart.
    pub fn write_pose(&self, physics: &Physics, world_pose: &mut WorldPose) {
        let transforms = self.bodies.map(|id| physics.interpolated_transform(id));
        for bone in Bone::all() {
            let BoneAttachment { part, rotation_in_part, offset_in_parent } = self.attachments[bone];
            let position = match bone.parent() {
                Some(parent) => world_pose.get(parent) * offset_in_parent,
                None => transforms[HIPS_PART].position,
            };
            world_pose.set(bone, Rigid::new(position, transforms[part].rotation * rotation_in_part));
        }
    }

    /// The speed of the fastest part, in metres per second.
    pub fn fastest_part_speed(&self, physics: &Physics) -> f32 {
        self.bodies.iter().map(|&id| physics.velocity(id).length()).fold(0.0, f32::max)
    }

    /// The velocity of the hips, in metres per second.
    pub fn trunk_velocity(&self, physics: &Physics) -> Vec3 {
        physics.velocity(self.bodies[HIPS_PART])
    }

    /// Whether `body` is one of this ragdoll's parts.
    pub fn contains(&self, body: BodyId) -> bool {
        self.bodies.contains(&body)
    }

    /// Adds velocity to every part along the impact's momentum. The parts nearest to the impact gain the most.
    pub fn strike(&self, physics: &mut Physics, impact: Impact) {
        let velocity_at_impact = (impact.momentum / STRUCK_MASS).clamp_length_max(MAX_STRIKE_SPEED);
        for &id in &self.bodies {
            let body = physics.body_mut(id);
            let distance = body.translation().distance(impact.point);
            let falloff = 1.0 / (1.0 + (distance / STRIKE_FALLOFF).powi(2));
            body.set_linvel(body.linvel() + velocity_at_impact * falloff, true);
        }
    }

    /// Takes the ragdoll's bodies, and with them its joints, out of the world.
    pub fn remove(self, physics: &mut Physics) {
        for id in self.bodies {
            super::allowing_allocation(|| physics.world.remove_body(id));
        }
    }
}

/// The world transform in which the part that starts at `bone` begins.
///
/// Most parts take their bone's transform. The upper and lower bones of a limb may be twisted any way in the pose, but
/// their parts are joined by a hinge, so those parts are turned to face the way in which the limb is bent.
fn part_transform(world_pose: &WorldPose, bone: Bone) -> Rigid {
    /// The weight of the upper bone's own bend direction, which decides the hinge of a nearly straight limb.
    const STRAIGHT_LIMB_BIAS: f32 = 0.15;

    let Some(limb) = bone.segment_of() else { return world_pose.get(bone) };
    let [upper, lower, end] = limb.bones();
    let joints = &world_pose.positions;
    let upper_direction = (joints[lower] - joints[upper]).normalize_or(limb.axis());
    let lower_direction = (joints[end] - joints[lower]).normalize_or(limb.axis());
    let bend = lower_direction + world_pose.rotations[upper] * limb.bend_direction() * STRAIGHT_LIMB_BIAS;
    let upper_rotation = align([limb.axis(), limb.bend_direction()], [upper_direction, bend]);
    let rotation = if bone == upper {
        upper_rotation
    } else {
        rotation_between(upper_direction, lower_direction) * upper_rotation
    };
    Rigid::new(joints[bone], rotation)
}

/// A mask with a bit for each part that overlaps the part at `index`, which includes that part itself.
fn overlapping_parts(capsules: &[Vec<PartCapsule>], index: usize) -> u32 {
    let mut mask = 0;
    for (other_index, others) in capsules.iter().enumerate() {
        if capsules[index].iter().any(|own| others.iter().any(|other| own.overlaps(other))) {
            mask |= 1 << other_index;
        }
    }
    mask
}

/// A dynamic body at `transform` that moves as `bone` did between the two starting poses.
///
/// The linear velocity is measured at the middle of `capsule`, which stands in for the part's centre of mass.
fn moving_body(start: &RagdollStart, bone: Bone, transform: Rigid, capsule: &PartCapsule) -> RigidBodyBuilder {
    let current = start.world_pose.get(bone);
    let previous = start.previous_pose.get(bone);
    let per_second = 1.0 / start.dt.max(1e-3);
    let centre = capsule.from.midpoint(capsule.to);
    let previous_centre = previous * (current.inverse() * centre);
    let linear_velocity = (centre - previous_centre) * per_second;
    let angular_velocity = rotation_vector(current.rotation * previous.rotation.conjugate()) * per_second;
    RigidBodyBuilder::dynamic()
        .pose(to_rapier(transform))
        .linvel(linear_velocity.clamp_length_max(MAX_START_SPEED))
        .angvel(angular_velocity.clamp_length_max(MAX_START_SPEED))
        .angular_damping(ANGULAR_DAMPING)
        .soft_ccd_prediction(CCD_PREDICTION)
}
