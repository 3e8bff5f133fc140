//! Holding a prop or a limb, by a spring of limited strength.

use glam::Vec3;
use rapier3d::prelude::*;

use super::bodies::Tag;
use super::{BodyId, Physics, pose, rigid};
use crate::math::Rigid;

/// Stiffness and damping: as accelerations, so that all light things feel alike; and as forces, for the rest.
const LIGHT_SPRING: [f32; 2] = [3600.0, 120.0];
const HEAVY_SPRING: [f32; 2] = [12_000.0, 500.0];
/// In newtons on each axis, and what a wrist can do, in newton metres.
const STRENGTH: f32 = 700.0;
const WRIST_STRENGTH: f32 = 6.0;
/// The spring pulls as if the hand were no further away than this, so that a wall stores no energy in it.
const LONGEST_PULL: f32 = 0.25;
/// Anything heavier, in kilograms, leaves the hand at its own speed and not at the hand's.
const THROWABLE: f32 = 5.0;
/// What has been let go is solid again once it is this far from the hand, and this much time has passed.
const CLEAR: (f32, f32) = (0.1, 0.3);

#[derive(Debug)]
struct Hold {
    body: BodyId,
    joint: ImpulseJointHandle,
    /// Where the spring pulls: in the held body's space, and in the hand's.
    anchor: Rigid,
    offset: Rigid,
}

#[derive(Debug)]
pub struct Grip {
    hand: BodyId,
    hold: Option<Hold>,
    /// What was held last, and how long ago, while hands still pass through it.
    released: Option<(BodyId, f32)>,
}

impl Physics {
    /// The nearest thing within `reach` that can be picked up.
    pub fn grabbable(&self, point: Vec3, reach: f32) -> Option<BodyId> {
        let is_thing = |_, collider: &Collider| Tag::of(collider).flags & Tag::PUSHER == 0;
        let (collider, _) =
            self.world.project_point(point, reach, true, QueryFilter::only_dynamic().predicate(&is_thing))?;
        self.world.colliders[collider].parent()
    }

    /// How far along its -Z `ray` first meets something that can move.
    pub fn pick(&self, ray: Rigid) -> Option<f32> {
        let moves = |_, collider: &Collider| Tag::of(collider).flags & Tag::PUSHER == 0 && collider.parent().is_some();
        let ray = Ray::new(ray.position, ray.rotation * Vec3::NEG_Z);
        self.world.cast_ray(&ray, 100.0, true, QueryFilter::new().predicate(&moves)).map(|hit| hit.1)
    }

    pub(super) fn set_in_hand(&mut self, id: BodyId, in_hand: bool) {
        let PhysicsWorld { bodies, colliders, .. } = &mut self.world;
        for &collider in bodies.get(id).into_iter().flat_map(RigidBody::colliders) {
            let tag = Tag { flags: if in_hand { Tag::IN_HAND } else { 0 }, ..Tag::of(&colliders[collider]) };
            if tag.flags != Tag::of(&colliders[collider]).flags {
                colliders[collider].user_data = bytemuck::cast(tag);
            }
        }
    }
}

impl Grip {
    pub fn new(physics: &mut Physics) -> Self {
        physics.tools += 1;
        Self { hand: physics.add_body(RigidBodyBuilder::kinematic_position_based(), []), hold: None, released: None }
    }

    pub fn held(&self) -> Option<BodyId> {
        self.hold.as_ref().map(|hold| hold.body)
    }

    /// Holds `body` as it now lies to `hand`. A wrist can turn a light thing, and a heavy one swings from the hand.
    pub fn take(&mut self, physics: &mut Physics, body: BodyId, hand: Rigid) {
        if let Some((earlier, _)) = self.released.take() {
            physics.set_in_hand(earlier, false);
        }
        // A light thing is pulled at its centre, so that it does not droop from the fingers.
        let centre = physics.world.bodies[body].center_of_mass();
        let offset = Rigid::upright(hand.inverse() * centre * f32::from(physics.weight(body) < THROWABLE), 0.0);
        let hand = hand * offset;
        let anchor = rigid(physics.world.bodies[body].position()).inverse() * hand;
        let mut spring = GenericJointBuilder::new(JointAxesMask::empty()).local_frame2(pose(anchor));
        let most = 400.0 * physics.weight(body);
        for axis in [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ] {
            spring = spring
                .motor_position(axis, 0.0, LIGHT_SPRING[0], LIGHT_SPRING[1])
                .motor_max_force(axis, WRIST_STRENGTH.min(most));
        }
        let light = physics.weight(body) < THROWABLE;
        let (model, [stiffness, damping]) =
            if light { (MotorModel::AccelerationBased, LIGHT_SPRING) } else { (MotorModel::ForceBased, HEAVY_SPRING) };
        for axis in [JointAxis::LinX, JointAxis::LinY, JointAxis::LinZ] {
            spring = spring
                .motor_model(axis, model)
                .motor_position(axis, 0.0, stiffness, damping)
                .motor_max_force(axis, STRENGTH.min(most));
        }
        physics.world.bodies[self.hand].set_position(pose(hand), true);
        self.hold =
            Some(Hold { body, anchor, offset, joint: physics.world.insert_impulse_joint(self.hand, body, spring) });
    }

    /// Lets go. A light thing that has kept up with the hand flies off with `throw`, its linear and angular velocity.
    pub fn release(&mut self, physics: &mut Physics, throw: Option<[Vec3; 2]>) {
        let Some(hold) = self.hold.take() else { return };
        physics.world.remove_impulse_joint(hold.joint);
        self.released = Some((hold.body, 0.0));
        let hand = rigid(physics.world.bodies[self.hand].position());
        let light = physics.weight(hold.body) < THROWABLE;
        if let Some((body, [velocity, spin])) = physics.world.bodies.get_mut(hold.body).zip(throw).filter(|_| light) {
            let kept_up = (rigid(body.position()) * hold.anchor.position).distance(hand.position) < 0.9 * LONGEST_PULL;
            let lever = hand.rotation * hold.offset.position;
            body.set_linvel((velocity + spin.cross(lever)) * f32::from(kept_up), true);
            body.set_angvel(spin, true);
        }
    }

    /// Before each step.
    pub fn drive(&mut self, physics: &mut Physics, hand: Rigid) {
        // A ragdoll that gets up takes its limbs away.
        self.hold.take_if(|hold| !physics.world.bodies.contains(hold.body));
        self.released.take_if(|(body, _)| !physics.world.bodies.contains(*body));
        if let Some((body, age)) = &mut self.released {
            *age += super::bodies::STEP;
            let clear = *age > CLEAR.1 && physics.distance(*body, hand.position) > CLEAR.0;
            physics.set_in_hand(*body, !clear);
            self.released.take_if(|_| clear);
        }
        if let Some(hold) = &self.hold {
            physics.set_in_hand(hold.body, true);
            physics.world.wake_up(hold.body, true);
            let held = rigid(physics.world.bodies[hold.body].position()) * hold.anchor.position;
            let position = held + (hand * hold.offset.position - held).clamp_length_max(LONGEST_PULL);
            physics.change(self.hand).set_next_kinematic_position(pose(Rigid::new(position, hand.rotation)));
        }
    }

    /// Takes what is held along on a snap turn or a teleport.
    pub fn jump(&mut self, physics: &mut Physics, by: Rigid, with_held: bool) {
        let held = self.held().filter(|&body| with_held && !physics.is_limb(body));
        for id in held.into_iter().chain([self.hand]) {
            let body = &mut physics.world.bodies[id];
            body.set_position(pose(by * rigid(body.position())), true);
            physics.forget_motion(id);
        }
    }
}

impl Physics {
    fn is_limb(&self, id: BodyId) -> bool {
        let colliders = self.world.bodies.get(id).into_iter().flat_map(RigidBody::colliders);
        colliders.take(1).all(|&collider| Tag::of(&self.world.colliders[collider]).ragdoll != 0)
    }

    /// The mass that moves with `id`, roughly: a limb brings a body with it.
    fn weight(&self, id: BodyId) -> f32 {
        self.world.bodies.get(id).map_or(0.0, RigidBody::mass) * if self.is_limb(id) { 10.0 } else { 1.0 }
    }
}
