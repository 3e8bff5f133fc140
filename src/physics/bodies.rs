//! Moving bodies: the fixed step, showing them between steps, and which of them touch which.

use glam::Vec3;
use rapier3d::prelude::*;

use super::{Physics, Solid, in_rapier, pose, rigid};
use crate::math::Rigid;

/// Seconds of one physics step.
pub const STEP: f32 = 1.0 / 90.0;
/// A slow frame catches up by at most this many steps.
const MAX_STEPS: f32 = 12.0;
/// In kilograms a cubic metre: light wood.
const USUAL_DENSITY: f32 = 400.0;

pub type BodyId = RigidBodyHandle;

/// What a collider belongs to. It is kept in the collider's user data.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Tag {
    /// The ragdoll, counted from 1; 0 for anything else.
    pub ragdoll: u32,
    /// Within a ragdoll: this part's bit, and the bits of the parts that it passes through.
    pub part: u32,
    pub ignores: u32,
    pub flags: u32,
}

impl Tag {
    /// One of the wearer's hands or feet.
    pub const PUSHER: u32 = 1;
    /// Passes through pushers: it is held, was just let go, or is the wearer's own limp body.
    pub const IN_HAND: u32 = 2;

    pub fn of(collider: &Collider) -> Self {
        bytemuck::cast(collider.user_data)
    }

    pub fn mark(self, collider: ColliderBuilder) -> ColliderBuilder {
        collider.user_data(bytemuck::cast(self)).active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS)
    }
}

struct Filter;

impl PhysicsHooks for Filter {
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        let sides = [(pair.collider1, pair.rigid_body1), (pair.collider2, pair.rigid_body2)];
        let [a, b] = sides.map(|(collider, body)| {
            (Tag::of(&pair.colliders[collider]), body.is_some_and(|body| pair.bodies[body].is_dynamic()))
        });
        let passes = |(own, _): (Tag, bool), (other, dynamic): (Tag, bool)| {
            let pushes = own.flags & Tag::PUSHER != 0;
            (pushes && (!dynamic || other.flags != 0))
                || (own.ragdoll == other.ragdoll && own.ignores & other.part != 0)
        };
        (!passes(a, b) && !passes(b, a)).then_some(SolverFlags::COMPUTE_RIGID_IMPULSES)
    }
}

/// A body as it was before the last step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Before {
    place: Rigid,
    velocity: Vec3,
}

/// `body`, and the thing that met it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    body: BodyId,
    pub centre: Vec3,
    pub velocity: Vec3,
    pub mass: f32,
}

impl Physics {
    pub fn add_prop(&mut self, solid: &Solid, place: Rigid, mass: Option<f32>) -> BodyId {
        let collider = ColliderBuilder::new(solid.0.clone()).friction(0.7).restitution(0.15);
        let collider = match mass {
            Some(mass) => collider.mass(mass),
            None => collider.density(USUAL_DENSITY),
        };
        let body = RigidBodyBuilder::dynamic()
            .pose(pose(place))
            .angular_damping(0.6)
            .ccd_enabled(true)
            .soft_ccd_prediction(0.3);
        self.add_body(body, [collider])
    }

    pub(super) fn add_body(
        &mut self,
        body: RigidBodyBuilder,
        colliders: impl IntoIterator<Item = ColliderBuilder>,
    ) -> BodyId {
        let id = self.world.insert_body(body);
        for collider in colliders {
            self.world.insert_collider(collider, Some(id));
        }
        self.before.resize(self.before.len().max(index(id) + 1), Before::default());
        self.forget_motion(id);
        id
    }

    /// Shows `id` where it is now, and not on its way there.
    pub(super) fn forget_motion(&mut self, id: BodyId) {
        let body = &self.world.bodies[id];
        self.before[index(id)] = Before { place: rigid(body.position()), velocity: body.linvel() };
    }

    /// Takes the steps that fall within the next `dt`. Before each, `drive` is told how far through `dt` it ends.
    pub fn advance(&mut self, dt: f32, mut drive: impl FnMut(&mut Self, f32)) {
        self.owed = (self.owed + dt).min(MAX_STEPS * STEP);
        if self.owed >= STEP * 0.999 {
            self.contacts.clear();
        }
        // The slack keeps a 90 Hz headset to one step in every frame.
        while self.owed >= STEP * 0.999 {
            self.owed = (self.owed - STEP).max(0.0);
            drive(self, (1.0 - self.owed / dt.max(1e-6)).clamp(0.0, 1.0));
            for (id, body) in self.world.bodies.iter() {
                self.before[index(id)] = Before { place: rigid(body.position()), velocity: body.linvel() };
            }
            // Hands alone have nothing to meet.
            if self.world.bodies.len() > self.tools {
                in_rapier(|| self.world.step_with_events(&Filter, &()));
                self.note_contacts();
            }
        }
    }

    /// Between the last two steps, so that it moves evenly at any frame rate.
    pub fn place(&self, id: BodyId) -> Rigid {
        self.before[index(id)].place.lerp(rigid(self.world.bodies[id].position()), self.owed / STEP)
    }

    /// Rapier lists each body that is changed.
    pub(super) fn change(&mut self, id: BodyId) -> &mut RigidBody {
        let bodies = &mut self.world.bodies;
        in_rapier(move || &mut bodies[id])
    }

    pub fn contains(&self, id: BodyId) -> bool {
        self.world.bodies.contains(id)
    }

    pub fn velocity(&self, id: BodyId) -> Vec3 {
        self.world.bodies[id].linvel()
    }

    /// Notes what has just run into a hand, a foot or a character, as it may have bounced off again by the next frame.
    fn note_contacts(&mut self) {
        let PhysicsWorld { bodies, colliders, narrow_phase, .. } = &self.world;
        for pair in narrow_phase.contact_pairs().filter(|pair| pair.total_impulse_magnitude() > 0.0) {
            for [own, other] in [[pair.collider1, pair.collider2], [pair.collider2, pair.collider1]] {
                let parent = |collider| colliders.get(collider).and_then(Collider::parent);
                let Some((body, other)) = parent(own).zip(parent(other)) else { continue };
                let feels = bodies[body].is_kinematic() || Tag::of(&colliders[own]).flags & Tag::PUSHER != 0;
                if feels && self.contacts.len() < self.contacts.capacity() {
                    let (centre, velocity) = (bodies[other].center_of_mass(), self.before[index(other)].velocity);
                    self.contacts.push(Contact { body, centre, velocity, mass: bodies[other].mass() });
                }
            }
        }
    }

    /// What has pressed against `id` since the last frame.
    pub(super) fn touching(&self, id: BodyId) -> impl Iterator<Item = &Contact> {
        self.contacts.iter().filter(move |contact| contact.body == id)
    }

    /// How far `point` is outside a body; negative inside.
    pub fn distance(&self, id: BodyId, point: Vec3) -> f32 {
        let (body, shown) = (&self.world.bodies[id], self.place(id));
        let point = rigid(body.position()) * (shown.inverse() * point);
        let colliders = body.colliders().iter().map(|&collider| &self.world.colliders[collider]);
        colliders
            .map(|collider| collider.shape().distance_to_point(collider.position(), point, false))
            .fold(f32::MAX, f32::min)
    }
}

fn index(id: BodyId) -> usize {
    id.into_raw_parts().0 as usize
}
