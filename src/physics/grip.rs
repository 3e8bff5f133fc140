//! Grabbing, holding and throwing a prop or a part of a ragdoll.
//!
//! A held body stays dynamic, and a spring of limited strength pulls it after the hand. So it still collides with
//! walls, and a heavy one drags. Transforms and velocities are in world space unless they say otherwise.

use glam::Vec3;
use rapier3d::prelude::*;

use super::bodies::TIME_STEP;
use super::contacts::ColliderTag;
use super::{BodyId, Physics, from_rapier, to_rapier};
use crate::math::Rigid;

/// The settings of a Rapier motor that acts as a damped spring.
struct MotorSpring {
    model: MotorModel,
    stiffness: f32,
    damping: f32,
}

/// This spring gives accelerations, so all light bodies feel alike. Its gains also serve for turning any body.
const LIGHT_SPRING: MotorSpring =
    MotorSpring { model: MotorModel::AccelerationBased, stiffness: 3600.0, damping: 120.0 };
/// This spring gives forces, so a heavier body lags further behind the hand.
const HEAVY_SPRING: MotorSpring = MotorSpring { model: MotorModel::ForceBased, stiffness: 12_000.0, damping: 500.0 };
/// The most force that a hand exerts along each axis, in newtons.
const MAX_FORCE: f32 = 700.0;
/// The most torque that a wrist exerts about each axis, in newton metres.
const MAX_TORQUE: f32 = 6.0;
/// Force and torque are also limited to this much for each kilogram held, which keeps tiny bodies stable.
const MAX_EFFORT_PER_KILOGRAM: f32 = 400.0;
/// The spring is never stretched by more than this many metres, so that a body stuck at a wall stores little energy.
const MAX_STRETCH: f32 = 0.25;
/// A body under this many kilograms is light: it is pulled at its centre of mass, and it can be thrown.
const LIGHT_MASS: f32 = 5.0;
/// A part of a ragdoll drags the other parts along, so it counts as this many times its own mass.
const RAGDOLL_MASS_FACTOR: f32 = 10.0;
/// A released body collides with hands again once it is this many metres from the hand, and this many seconds have
/// passed since its release.
const CLEAR_DISTANCE: f32 = 0.1;
const CLEAR_SECONDS: f32 = 0.3;
/// How many metres a ray reaches when it picks a body.
const PICK_RANGE: f32 = 100.0;

/// How fast a hand moves and turns, in world space.
#[derive(Clone, Copy, Debug, Default)]
pub struct HandVelocity {
    /// In metres per second.
    pub linear: Vec3,
    /// The axis of the turn, times its rate in radians per second.
    pub angular: Vec3,
}

/// The hold that one hand, or the mouse, can take on a body. It is unrelated to a controller's grip pose.
#[derive(Debug)]
pub struct Grip {
    /// A kinematic body with no collider, which follows the hand and carries the hand's end of the spring.
    hand_body: BodyId,
    held: Option<HeldBody>,
    released: Option<ReleasedBody>,
}

#[derive(Debug)]
struct HeldBody {
    body: BodyId,
    /// The joint whose motors are the spring.
    joint: ImpulseJointHandle,
    /// The point at which the spring pulls, in the held body's space.
    anchor_in_body: Vec3,
    /// The point to which the spring pulls, in the hand's space.
    anchor_in_hand: Vec3,
}

/// The body that was held last, for as long as hands still pass through it.
#[derive(Debug)]
struct ReleasedBody {
    body: BodyId,
    seconds_since_release: f32,
}

impl Grip {
    /// Makes a grip that holds nothing.
    pub fn new(physics: &mut Physics) -> Self {
        let hand_body = physics.add_body(RigidBodyBuilder::kinematic_position_based(), []);
        Self { hand_body, held: None, released: None }
    }

    /// The body that is being held, if any.
    pub fn held(&self) -> Option<BodyId> {
        self.held.as_ref().map(|held| held.body)
    }

    /// Takes hold of `body`, to keep it where it now is relative to `hand`.
    pub fn grab(&mut self, physics: &mut Physics, body: BodyId, hand: Rigid) {
        if let Some(released) = self.released.take() {
            physics.set_ignores_hands(released.body, false);
        }
        // A light body is pulled at its centre of mass, so that it does not droop from the fingers. A heavy one is
        // pulled at the hand, and swings from there.
        let mass = physics.effective_mass(body);
        let anchor_in_hand =
            if mass < LIGHT_MASS { hand.inverse() * physics.world.bodies[body].center_of_mass() } else { Vec3::ZERO };
        let world_from_anchor = hand * Rigid::upright(anchor_in_hand, 0.0);
        let body_from_anchor = physics.stepped_transform(body).inverse() * world_from_anchor;

        physics.world.bodies[self.hand_body].set_position(to_rapier(world_from_anchor), true);
        let joint = physics.world.insert_impulse_joint(self.hand_body, body, spring_joint(body_from_anchor, mass));
        self.held = Some(HeldBody { body, joint, anchor_in_body: body_from_anchor.position, anchor_in_hand });
    }

    /// Lets go of the held body, if there is one.
    ///
    /// A light body takes on the velocity `throw`. A heavy body, or any body if `throw` is `None`, keeps its own.
    pub fn release(&mut self, physics: &mut Physics, throw: Option<HandVelocity>) {
        let Some(held) = self.held.take() else { return };
        physics.world.remove_impulse_joint(held.joint);
        self.released = Some(ReleasedBody { body: held.body, seconds_since_release: 0.0 });

        let hand = physics.stepped_transform(self.hand_body);
        let is_light = physics.effective_mass(held.body) < LIGHT_MASS;
        let Some(body) = physics.world.bodies.get_mut(held.body) else { return };
        if is_light && let Some(throw) = throw {
            // A spring near its full stretch means that the body is stuck behind something, so the body is given no
            // linear velocity.
            let stretch = (from_rapier(body.position()) * held.anchor_in_body).distance(hand.position);
            let kept_up = stretch < 0.9 * MAX_STRETCH;
            // The hand's turning adds to the velocity of a centre of mass that is away from the palm.
            let lever = hand.rotation * held.anchor_in_hand;
            let velocity = if kept_up { throw.linear + throw.angular.cross(lever) } else { Vec3::ZERO };
            body.set_linvel(velocity, true);
            body.set_angvel(throw.angular, true);
        }
    }

    /// Pulls the held body after `hand`, and lets a released body collide with hands again once it is clear of this
    /// hand. Call this before every step.
    pub fn drive(&mut self, physics: &mut Physics, hand: Rigid) {
        // A ragdoll's bodies are removed when its character gets up.
        self.held.take_if(|held| !physics.contains(held.body));
        self.released.take_if(|released| !physics.contains(released.body));

        if let Some(released) = &mut self.released {
            released.seconds_since_release += TIME_STEP;
            let is_clear = released.seconds_since_release > CLEAR_SECONDS
                && physics.signed_distance(released.body, hand.position) > CLEAR_DISTANCE;
            physics.set_ignores_hands(released.body, !is_clear);
            if is_clear {
                self.released = None;
            }
        }
        if let Some(held) = &self.held {
            physics.set_ignores_hands(held.body, true);
            physics.world.wake_up(held.body, true);
            let body_anchor = physics.stepped_transform(held.body) * held.anchor_in_body;
            let stretch = (hand * held.anchor_in_hand - body_anchor).clamp_length_max(MAX_STRETCH);
            let target = Rigid::new(body_anchor + stretch, hand.rotation);
            physics.body_mut(self.hand_body).set_next_kinematic_position(to_rapier(target));
        }
    }

    /// Moves the grip at once by the transform `by`, on a snap turn or a teleport.
    ///
    /// With `with_held`, a held prop is moved too. A part of a ragdoll never is, as that would tear it from the rest.
    pub fn teleport(&mut self, physics: &mut Physics, by: Rigid, with_held: bool) {
        if with_held
            && let Some(body) = self.held()
            && physics.contains(body)
            && !physics.is_ragdoll_part(body)
        {
            physics.teleport_body(body, by);
        }
        physics.teleport_body(self.hand_body, by);
    }
}

/// A joint that locks no axis, and has a spring on each of the six. `mass` is the held body's effective mass.
fn spring_joint(body_from_anchor: Rigid, mass: f32) -> GenericJointBuilder {
    let max_effort = MAX_EFFORT_PER_KILOGRAM * mass;
    let mut joint = GenericJointBuilder::new(JointAxesMask::empty()).local_frame2(to_rapier(body_from_anchor));
    for axis in [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ] {
        joint = joint
            .motor_position(axis, 0.0, LIGHT_SPRING.stiffness, LIGHT_SPRING.damping)
            .motor_max_force(axis, MAX_TORQUE.min(max_effort));
    }
    let spring = if mass < LIGHT_MASS { LIGHT_SPRING } else { HEAVY_SPRING };
    for axis in [JointAxis::LinX, JointAxis::LinY, JointAxis::LinZ] {
        joint = joint
            .motor_model(axis, spring.model)
            .motor_position(axis, 0.0, spring.stiffness, spring.damping)
            .motor_max_force(axis, MAX_FORCE.min(max_effort));
    }
    joint
}

impl Physics {
    /// The nearest prop or part of a ragdoll within `reach` metres of `point`.
    pub fn nearest_grabbable(&self, point: Vec3, reach: f32) -> Option<BodyId> {
        let is_not_hand = |_, collider: &Collider| !ColliderTag::of(collider).is_hand();
        let filter = QueryFilter::only_dynamic().predicate(&is_not_hand);
        let (collider, _) = self.world.project_point(point, reach, true, filter)?;
        self.world.colliders[collider].parent()
    }

    /// The distance in metres along the -Z axis of `ray` to the first prop, ragdoll or character. Terrain is ignored.
    pub fn pick_distance(&self, ray: Rigid) -> Option<f32> {
        let can_move = |_, collider: &Collider| !ColliderTag::of(collider).is_hand() && collider.parent().is_some();
        let ray = Ray::new(ray.position, ray.rotation * Vec3::NEG_Z);
        let (_, distance) = self.world.cast_ray(&ray, PICK_RANGE, true, QueryFilter::new().predicate(&can_move))?;
        Some(distance)
    }

    /// Moves a body at once by the transform `by`, without changing its velocity.
    fn teleport_body(&mut self, id: BodyId, by: Rigid) {
        let moved = by * self.stepped_transform(id);
        self.world.bodies[id].set_position(to_rapier(moved), true);
        self.reset_interpolation(id);
    }

    fn is_ragdoll_part(&self, id: BodyId) -> bool {
        let collider = self.world.bodies.get(id).and_then(|body| body.colliders().first());
        collider.is_some_and(|&collider| ColliderTag::of(&self.world.colliders[collider]).ragdoll != 0)
    }

    /// Roughly how many kilograms a hand moves when it pulls a body. It is 0 if the body has been removed.
    fn effective_mass(&self, id: BodyId) -> f32 {
        let mass = self.world.bodies.get(id).map_or(0.0, RigidBody::mass);
        if self.is_ragdoll_part(id) { mass * RAGDOLL_MASS_FACTOR } else { mass }
    }
}
