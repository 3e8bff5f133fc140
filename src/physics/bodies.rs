//! Adds moving bodies to the world, advances them at a fixed time step, and interpolates them between steps.

use glam::Vec3;
use rapier3d::prelude::*;

use super::contacts::ContactFilter;
use super::{CollisionShape, Physics, allowing_allocation, from_rapier, to_rapier};
use crate::math::Rigid;

/// The length of one physics step, in seconds.
pub const TIME_STEP: f32 = 1.0 / 90.0;
/// A step is taken once this many seconds have accumulated. The slack absorbs rounding, so that a 90 Hz headset gets
/// exactly one step in every frame.
const STEP_DUE: f32 = TIME_STEP * 0.999;
/// A slow frame catches up by at most this many steps, and the rest of its time is dropped.
const MAX_STEPS_PER_FRAME: f32 = 12.0;

/// The density of a prop that is given no mass, in kilograms per cubic metre. It is that of light wood.
const DEFAULT_DENSITY: f32 = 400.0;
const PROP_FRICTION: f32 = 0.7;
const PROP_RESTITUTION: f32 = 0.15;
/// The rate, per second, at which a prop's spin dies away, so that a ball stops rolling.
const PROP_ANGULAR_DAMPING: f32 = 0.6;
/// How many metres ahead a prop looks for contacts (soft continuous collision detection), so that it does not tunnel.
const PROP_CCD_PREDICTION: f32 = 0.3;

/// A handle to a body in the physics world.
pub type BodyId = RigidBodyHandle;

/// A body's transform and linear velocity at one moment.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BodySnapshot {
    transform: Rigid,
    velocity: Vec3,
}

impl BodySnapshot {
    fn of(body: &RigidBody) -> Self {
        Self { transform: from_rapier(body.position()), velocity: body.linvel() }
    }
}

impl Physics {
    /// Adds a prop: a dynamic body that can be pushed, held and thrown. `mass` is in kilograms.
    pub fn add_prop(&mut self, shape: &CollisionShape, transform: Rigid, mass: Option<f32>) -> BodyId {
        let collider = shape.collider().friction(PROP_FRICTION).restitution(PROP_RESTITUTION);
        let collider = match mass {
            Some(mass) => collider.mass(mass),
            None => collider.density(DEFAULT_DENSITY),
        };
        let body = RigidBodyBuilder::dynamic()
            .pose(to_rapier(transform))
            .angular_damping(PROP_ANGULAR_DAMPING)
            .ccd_enabled(true)
            .soft_ccd_prediction(PROP_CCD_PREDICTION);
        self.add_body(body, [collider])
    }

    /// Adds any kind of body with its colliders. Every body must be added here, so that it has a snapshot.
    pub(super) fn add_body(
        &mut self,
        body: RigidBodyBuilder,
        colliders: impl IntoIterator<Item = ColliderBuilder>,
    ) -> BodyId {
        let id = allowing_allocation(|| self.world.insert_body(body));
        for collider in colliders {
            allowing_allocation(|| self.world.insert_collider(collider, Some(id)));
        }
        if self.previous.len() <= snapshot_index(id) {
            self.previous.resize(snapshot_index(id) + 1, BodySnapshot::default());
        }
        self.reset_interpolation(id);
        id
    }

    /// Puts a prop at `transform`, at rest.
    pub fn teleport_prop(&mut self, id: BodyId, transform: Rigid) {
        let body = self.body_mut(id);
        body.set_position(to_rapier(transform), true);
        body.set_linvel(Vec3::ZERO, true);
        body.set_angvel(Vec3::ZERO, true);
        self.reset_interpolation(id);
    }

    /// Makes a new or teleported body appear where it is now, and not on its way there.
    pub(super) fn reset_interpolation(&mut self, id: BodyId) {
        self.previous[snapshot_index(id)] = BodySnapshot::of(&self.world.bodies[id]);
    }

    /// Lets a frame of `dt` seconds pass, and takes the fixed steps that fall due within it.
    ///
    /// `before_step` is called before each step, to move whatever the caller steers. Its second argument is how far
    /// through the frame that step ends, from 0 to 1.
    pub fn advance(&mut self, dt: f32, mut before_step: impl FnMut(&mut Self, f32)) {
        self.accumulator = (self.accumulator + dt).min(MAX_STEPS_PER_FRAME * TIME_STEP);
        self.knocks.clear();
        if self.accumulator >= STEP_DUE {
            self.contacts.clear();
        }
        while self.accumulator >= STEP_DUE {
            self.accumulator = (self.accumulator - TIME_STEP).max(0.0);
            let frame_progress = (1.0 - self.accumulator / dt.max(1e-6)).clamp(0.0, 1.0);
            before_step(self, frame_progress);
            for (id, body) in self.world.bodies.iter() {
                self.previous[snapshot_index(id)] = BodySnapshot::of(body);
            }
            if self.is_at_rest() {
                self.move_hands();
            } else {
                allowing_allocation(|| self.world.step_with_events(&ContactFilter, &()));
                self.record_contacts();
                self.record_knocks();
            }
        }
    }

    /// Where to draw a body: between its last two steps, so that it moves evenly at any frame rate.
    pub fn interpolated_transform(&self, id: BodyId) -> Rigid {
        let previous = self.previous[snapshot_index(id)].transform;
        previous.lerp(self.stepped_transform(id), self.accumulator / TIME_STEP)
    }

    /// Where the last step left a body.
    pub(super) fn stepped_transform(&self, id: BodyId) -> Rigid {
        from_rapier(self.world.bodies[id].position())
    }

    /// Borrows a body in order to change it. Rapier adds the body to a list of changed bodies, which may allocate.
    pub(super) fn body_mut(&mut self, id: BodyId) -> &mut RigidBody {
        let bodies = &mut self.world.bodies;
        allowing_allocation(move || &mut bodies[id])
    }

    /// Whether the body is still in the world.
    pub fn contains(&self, id: BodyId) -> bool {
        self.world.bodies.contains(id)
    }

    /// A body's linear velocity, in metres per second.
    pub fn velocity(&self, id: BodyId) -> Vec3 {
        self.world.bodies[id].linvel()
    }

    /// A body's linear velocity before the last step, and so before any collision in that step.
    pub(super) fn previous_velocity(&self, id: BodyId) -> Vec3 {
        self.previous[snapshot_index(id)].velocity
    }

    /// The distance in metres from `point` to the surface of a body as it is drawn. It is negative inside the body.
    pub fn signed_distance(&self, id: BodyId, point: Vec3) -> f32 {
        // The colliders are where the last step left them, so the point is carried from the drawn body to that place.
        let point = self.stepped_transform(id) * (self.interpolated_transform(id).inverse() * point);
        let colliders = self.world.bodies[id].colliders().iter().map(|&collider| &self.world.colliders[collider]);
        colliders
            .map(|collider| collider.shape().distance_to_point(collider.position(), point, false))
            .fold(f32::MAX, f32::min)
    }
}

/// The index of a body's snapshot in `Physics::previous`.
fn snapshot_index(id: BodyId) -> usize {
    let (index, _generation) = id.into_raw_parts();
    index as usize
}
