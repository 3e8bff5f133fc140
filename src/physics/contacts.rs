//! Decides which pairs of colliders collide, and records what runs into the wearer's hands and feet or a character.

use glam::Vec3;
use rapier3d::prelude::*;

use super::{BodyId, MAX_CONTACTS, MAX_KNOCKS, Physics};

/// A collision counts as a knock if it changes a body's velocity by this many metres a second within one step.
const MIN_KNOCK_SPEED: f32 = 0.6;

/// What a collider belongs to, packed into the collider's 128 bits of user data. An untagged collider reads as zeros.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct ColliderTag {
    /// The number of the ragdoll that the collider is in, counted from 1. It is 0 for any other collider.
    pub ragdoll: u32,
    /// In a ragdoll, `1 << index` of the part, or rigid body, that the collider belongs to.
    pub part_bit: u32,
    /// In a ragdoll, the bits of the parts that the collider passes through.
    pub ignored_parts: u32,
    /// [`Self::HAND`], [`Self::IGNORES_HANDS`] or neither.
    pub flags: u32,
}

impl ColliderTag {
    /// Marks a `HandCollider`, which is one of the wearer's hands or feet.
    pub const HAND: u32 = 1;
    /// Marks a collider that passes through hand colliders, because it is held, was just released, or is in the
    /// wearer's own ragdoll.
    pub const IGNORES_HANDS: u32 = 2;

    pub fn of(collider: &Collider) -> Self {
        bytemuck::cast(collider.user_data)
    }

    /// Stores the tag in `collider`, and has Rapier consult [`ContactFilter`] about the collider's contacts.
    pub fn attach_to(self, collider: ColliderBuilder) -> ColliderBuilder {
        collider.user_data(bytemuck::cast(self)).active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS)
    }

    pub fn is_hand(self) -> bool {
        self.flags & Self::HAND != 0
    }

    fn ignores_hands(self) -> bool {
        self.flags & Self::IGNORES_HANDS != 0
    }

    /// Whether a collider with this tag passes through one with the tag `other`.
    ///
    /// A hand pushes only dynamic bodies, other than hands and those that ignore hands. A part of a ragdoll passes
    /// through those parts of the same ragdoll that are in its `ignored_parts`.
    fn passes_through(self, other: Self, other_is_dynamic: bool) -> bool {
        let can_be_pushed = other_is_dynamic && !other.is_hand() && !other.ignores_hands();
        let is_ignored_part = self.ragdoll == other.ragdoll && self.ignored_parts & other.part_bit != 0;
        (self.is_hand() && !can_be_pushed) || is_ignored_part
    }
}

/// The hook through which Rapier asks whether two colliders collide. They do unless either passes through the other.
pub(super) struct ContactFilter;

impl PhysicsHooks for ContactFilter {
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        let is_dynamic = |body: Option<BodyId>| body.is_some_and(|body| pair.bodies[body].is_dynamic());
        let first = ColliderTag::of(&pair.colliders[pair.collider1]);
        let second = ColliderTag::of(&pair.colliders[pair.collider2]);
        let passes = first.passes_through(second, is_dynamic(pair.rigid_body2))
            || second.passes_through(first, is_dynamic(pair.rigid_body1));
        if passes { None } else { Some(SolverFlags::COMPUTE_RIGID_IMPULSES) }
    }
}

/// A record that another body pressed against a hand, a foot or a character.
#[derive(Clone, Copy, Debug)]
pub(super) struct BodyContact {
    /// The body of the hand, foot or character.
    touched: BodyId,
    /// The other body's centre of mass.
    pub centre: Vec3,
    /// The other body's velocity before the collision.
    pub velocity: Vec3,
    /// The other body's mass.
    pub mass: f32,
}

/// A collision that is hard enough to be heard.
#[derive(Clone, Copy, Debug)]
pub struct Knock {
    body: BodyId,
    pub position: Vec3,
    /// In metres a second.
    pub speed_change: f32,
    pub mass: f32,
    pub is_ragdoll: bool,
}

impl Physics {
    /// Records the props and the parts of ragdolls that hit something in the step just taken.
    pub(super) fn record_knocks(&mut self) {
        let PhysicsWorld { bodies, colliders, narrow_phase, .. } = &self.world;
        for pair in narrow_phase.contact_pairs().filter(|pair| pair.total_impulse_magnitude() > 0.0) {
            for collider in [pair.collider1, pair.collider2].into_iter().filter_map(|handle| colliders.get(handle)) {
                let tag = ColliderTag::of(collider);
                let Some(id) = collider.parent().filter(|&id| bodies[id].is_dynamic() && !tag.is_hand()) else {
                    continue;
                };
                let body = &bodies[id];
                let speed_change = body.linvel().distance(self.previous_velocity(id));
                let is_new = self.knocks.iter().all(|knock| knock.body != id);
                if speed_change > MIN_KNOCK_SPEED && is_new && self.knocks.len() < MAX_KNOCKS {
                    let position = body.center_of_mass();
                    self.knocks.push(Knock {
                        body: id,
                        position,
                        speed_change,
                        mass: body.mass(),
                        is_ragdoll: tag.ragdoll != 0,
                    });
                }
            }
        }
    }

    pub fn knocks(&self) -> &[Knock] {
        &self.knocks
    }

    /// Records what pressed against a hand, a foot or a character in the step just taken.
    ///
    /// This runs after every step, because a body may have bounced away again by the end of the frame.
    pub(super) fn record_contacts(&mut self) {
        let PhysicsWorld { bodies, colliders, narrow_phase, .. } = &self.world;
        let body_of = |collider| colliders.get(collider).and_then(Collider::parent);
        for pair in narrow_phase.contact_pairs().filter(|pair| pair.total_impulse_magnitude() > 0.0) {
            for (collider, other_collider) in [(pair.collider1, pair.collider2), (pair.collider2, pair.collider1)] {
                let Some(touched) = body_of(collider) else { continue };
                let Some(other) = body_of(other_collider) else { continue };
                // Only characters have kinematic bodies with colliders.
                let is_of_interest = bodies[touched].is_kinematic() || ColliderTag::of(&colliders[collider]).is_hand();
                if is_of_interest && self.contacts.len() < MAX_CONTACTS {
                    let velocity = self.previous_velocity(other);
                    let centre = bodies[other].center_of_mass();
                    self.contacts.push(BodyContact { touched, centre, velocity, mass: bodies[other].mass() });
                }
            }
        }
    }

    /// The contacts with a hand, foot or character's body during the latest frame that took a step.
    pub(super) fn contacts_with(&self, id: BodyId) -> impl Iterator<Item = &BodyContact> {
        self.contacts.iter().filter(move |contact| contact.touched == id)
    }

    /// Sets whether the wearer's hands and feet pass through a body. It does nothing if the body has been removed.
    pub(super) fn set_ignores_hands(&mut self, id: BodyId, ignores_hands: bool) {
        let PhysicsWorld { bodies, colliders, .. } = &mut self.world;
        let Some(body) = bodies.get(id) else { return };
        let flags = if ignores_hands { ColliderTag::IGNORES_HANDS } else { 0 };
        for &collider in body.colliders() {
            let tag = ColliderTag::of(&colliders[collider]);
            // Rapier treats any write as a change to the collider, so an unchanged tag is not written.
            if tag.flags != flags {
                colliders[collider].user_data = bytemuck::cast(ColliderTag { flags, ..tag });
            }
        }
    }
}
