//! A limp body.

mod build;

use glam::{Quat, Vec3};
use rapier3d::prelude::*;

pub use build::LimbRadii;

use super::bodies::Tag;
use super::{BodyId, Impact, Physics, pose};
use crate::humanoid::{Bone, Limb, PerBone, ScaledSkeleton, Side, WorldPose};
use crate::math::{Rigid, align, rotation_between, rotation_vector};
use build::{PARTS, Part, parts};

/// Of a body whose eyes are a metre high, in kilograms. It grows with the square of the height.
const MASS: f32 = 25.0;
/// How strongly a joint resists turning, per second.
const JOINT_FRICTION: f32 = 12.0;
const FASTEST_START: f32 = 15.0;

/// A posture, and the one `dt` before it, from which the parts take their velocities.
pub struct Launch<'a> {
    pub skeleton: &'a ScaledSkeleton,
    pub limb_radii: &'a LimbRadii,
    pub world_pose: &'a WorldPose,
    pub earlier: &'a WorldPose,
    pub dt: f32,
    /// The wearer's own body, which their hands pass through.
    pub worn: bool,
}

#[derive(Debug)]
pub struct Ragdoll {
    bodies: [BodyId; PARTS],
    /// For each bone, the part that moves it and its rotation in that part; and its joint from its parent's.
    bones: PerBone<(usize, Quat, Vec3)>,
}

impl Ragdoll {
    pub fn new(physics: &mut Physics, launch: &Launch) -> Self {
        let (parts, world_pose) = (parts(), launch.world_pose);
        let part_of = |bone: Bone| {
            let mut above = std::iter::successors(Some(bone), |bone| bone.parent());
            above.find_map(|bone| parts.iter().position(|part| part.0 == bone)).unwrap_or(0)
        };
        let frames = parts.map(|(bone, _)| frame(world_pose, bone));
        let shapes = parts.map(|(bone, _)| capsules(launch, bone));
        physics.ragdolls += 1;
        let bodies = std::array::from_fn(|index| {
            let (bone, part) = parts[index];
            let overlaps = |&other: &usize| {
                shapes[index].iter().any(|own| shapes[other].iter().any(|theirs| own.overlaps(theirs)))
            };
            let ignores = (0..PARTS).filter(overlaps).map(|other| 1 << other).sum();
            let tag = Tag {
                ragdoll: physics.ragdolls,
                part: 1 << index,
                ignores,
                flags: if launch.worn { Tag::IN_HAND } else { 0 },
            };
            let mass = part.mass * MASS * launch.skeleton.eye_height().powi(2) / shapes[index].len() as f32;
            let colliders = shapes[index].iter().map(|Link { ends, radius }| {
                let [from, to] = ends.map(|end| frames[index].inverse() * end);
                tag.mark(ColliderBuilder::capsule_from_endpoints(from, to, *radius).mass(mass).friction(0.7))
            });
            let (now, then, rate) = (world_pose.get(bone), launch.earlier.get(bone), 1.0 / launch.dt.max(1e-3));
            let middle = shapes[index][0].ends[0].midpoint(shapes[index][0].ends[1]);
            let body = RigidBodyBuilder::dynamic()
                .pose(pose(frames[index]))
                .linvel(((middle - then * (now.inverse() * middle)) * rate).clamp_length_max(FASTEST_START))
                .angvel(
                    (rotation_vector(now.rotation * then.rotation.conjugate()) * rate).clamp_length_max(FASTEST_START),
                )
                .angular_damping(1.5)
                .soft_ccd_prediction(0.4);
            physics.add_body(body, colliders)
        });
        for (index, &(bone, part)) in parts.iter().enumerate().skip(1) {
            let parent = part_of(bone.parent().unwrap_or(Bone::Hips));
            let joint = joint(part, bone.side(), frames[parent].inverse() * frames[index].position);
            physics.world.insert_impulse_joint(bodies[parent], bodies[index], joint);
        }
        let bones = PerBone::from_fn(|bone| {
            let own =
                if hinged_limb(bone).is_some() { frames[part_of(bone)].rotation } else { world_pose.rotations[bone] };
            (part_of(bone), frames[part_of(bone)].rotation.conjugate() * own, world_pose.local(bone).position)
        });
        Self { bodies, bones }
    }

    /// Only the hips take their position from physics, so no bone ever changes length.
    pub fn pose(&self, physics: &Physics, world_pose: &mut WorldPose) {
        let places = self.bodies.map(|id| physics.place(id));
        for bone in Bone::all() {
            let (part, rotation, offset) = self.bones[bone];
            let position = bone.parent().map_or(places[0].position, |parent| world_pose.get(parent) * offset);
            world_pose.set(bone, Rigid::new(position, places[part].rotation * rotation));
        }
    }

    /// Of the fastest part.
    pub fn speed(&self, physics: &Physics) -> f32 {
        self.bodies.iter().map(|&id| physics.velocity(id).length()).fold(0.0, f32::max)
    }

    pub fn trunk_velocity(&self, physics: &Physics) -> Vec3 {
        physics.velocity(self.bodies[0])
    }

    pub fn has(&self, body: BodyId) -> bool {
        self.bodies.contains(&body)
    }

    /// Parts near the blow take most of it.
    pub fn strike(&self, physics: &mut Physics, impact: Impact) {
        let nearness = |body: &RigidBody| 1.0 / (1.0 + (body.translation().distance(impact.point) / 0.45).powi(2));
        for &id in &self.bodies {
            let body = physics.change(id);
            body.set_linvel(body.linvel() + (impact.momentum * 0.25).clamp_length_max(4.0) * nearness(body), true);
        }
    }

    pub fn remove(self, physics: &mut Physics) {
        self.bodies.into_iter().for_each(|id| drop(physics.world.remove_body(id)));
    }
}

fn hinged_limb(bone: Bone) -> Option<Limb> {
    Limb::ALL.into_iter().find(|limb| limb.bones()[..2].contains(&bone))
}

/// Where a part's body starts. The bones of a limb may be rolled any way, but its bodies must face their hinge.
fn frame(world_pose: &WorldPose, bone: Bone) -> Rigid {
    let Some(limb) = hinged_limb(bone) else { return world_pose.get(bone) };
    let [root, middle, end] = limb.bones().map(|bone| world_pose.positions[bone]);
    let (upper, lower) = ((middle - root).normalize_or(limb.axis()), (end - middle).normalize_or(limb.axis()));
    let bend = lower + world_pose.rotations[limb.bones()[0]] * limb.bend() * 0.15;
    let rotation = align([limb.axis(), limb.bend()], [upper, bend]);
    Rigid::new(
        world_pose.positions[bone],
        if bone == limb.bones()[0] { rotation } else { rotation_between(upper, lower) * rotation },
    )
}

fn joint(part: &Part, side: Option<Side>, anchor: Vec3) -> GenericJointBuilder {
    // A mirror keeps turns about X and reverses the others.
    let middle = Vec3::from(part.middle.map(f32::to_radians));
    let middle = (middle * side.map_or(1.0, Side::sign)).with_x(middle.x);
    let mut locked = JointAxesMask::LIN_AXES;
    let mut joint = GenericJointBuilder::new(locked)
        .contacts_enabled(false)
        .local_frame1(pose(Rigid::new(anchor, Quat::from_scaled_axis(middle))));
    for (axis, range) in
        [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ].into_iter().zip(part.range.map(f32::to_radians))
    {
        if range == 0.0 {
            locked |= axis.into();
        } else {
            joint = joint.limits(axis, [-range, range]).motor_velocity(axis, 0.0, JOINT_FRICTION);
        }
    }
    joint.locked_axes(locked)
}

/// A capsule in the world.
struct Link {
    ends: [Vec3; 2],
    radius: f32,
}

impl Link {
    fn overlaps(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other].map(|link| Segment::new(link.ends[0], link.ends[1]));
        let gap = rapier3d::parry::query::details::distance_segment_segment(&Pose::IDENTITY, &own, &theirs);
        gap < self.radius + other.radius
    }
}

fn capsules(launch: &Launch, bone: Bone) -> Vec<Link> {
    let Launch { skeleton, world_pose, .. } = *launch;
    let (at, radius_of) = (&world_pose.positions, |bone: Bone| launch.limb_radii.0[bone] * skeleton.scale);
    // The trunk is rungs, so that it lies on its front, back or side and does not roll like a log.
    let rung = |[left, right]: [Bone; 2], centre: Vec3| {
        let (radius, half) = (radius_of(Bone::Hips), (at[left] - at[right]) / 2.0);
        let half = half.clamp_length_max((half.length() - 0.3 * radius).max(0.01));
        Link { ends: [centre + half, centre - half], radius }
    };
    let (hips, shoulders) = ([Bone::LeftUpperLeg, Bone::RightUpperLeg], [Bone::LeftUpperArm, Bone::RightUpperArm]);
    let side = bone.side().unwrap_or(Side::Left);
    let along = |from: Vec3, to: Vec3, radius: f32| vec![Link { ends: [from, to], radius }];
    match bone.on(Side::Left) {
        Bone::Hips => {
            vec![rung(hips, at[hips[0]].midpoint(at[hips[1]])), rung(hips, at[Bone::Hips].lerp(at[Bone::Chest], 0.6))]
        }
        Bone::Chest => [0.15, 0.75]
            .map(|up| rung(shoulders, at[Bone::Chest].lerp(at[shoulders[0]].midpoint(at[shoulders[1]]), up)))
            .into(),
        Bone::Neck => {
            let skull = world_pose.get(Bone::Head) * (skeleton.eyes() * Vec3::new(0.0, 1.0, 0.25));
            along(skull.lerp(at[Bone::Head], 0.3), skull, radius_of(Bone::Head))
        }
        Bone::LeftFoot => {
            let (sole, radius) = (skeleton.soles[side as usize], radius_of(Bone::LeftLowerLeg) * 0.75);
            let [heel, tip] =
                [sole.heel, sole.tip - Vec3::Z * radius].map(|point| world_pose.get(bone) * (point + Vec3::Y * radius));
            along(heel, tip, radius)
        }
        Bone::LeftLowerArm => {
            let hand = world_pose.get(Bone::LeftHand.on(side));
            let fingers = hand * (Limb::Arm(side).axis() * 0.24 * skeleton.length(Limb::Arm(side)));
            [along(at[bone], hand.position, radius_of(bone)), along(hand.position, fingers, radius_of(bone))]
                .into_iter()
                .flatten()
                .collect()
        }
        _ => along(at[bone], at[bone.next().unwrap_or(bone)], radius_of(bone)),
    }
}
