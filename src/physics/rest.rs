//! Skips Rapier's step while it would move nothing but the wearer's hands and feet, as in most frames of most scenes.

use rapier3d::prelude::{Aabb, RigidBody};

use super::bodies::TIME_STEP;
use super::contacts::ColliderTag;
use super::{Physics, allowing_allocation};

/// A hand is near a body if it may come within this many metres of the body's bounds during the next step.
const NEAR_METRES: f32 = 0.1;

impl Physics {
    /// Whether every prop and ragdoll is asleep and has no hand or foot near it, and there is no character to follow.
    pub(super) fn is_at_rest(&self) -> bool {
        self.world.bodies.iter().all(|(_, body)| match body.colliders().first() {
            // The body of a grip touches nothing, and wakes whatever it holds.
            None => true,
            Some(&ball) if ColliderTag::of(&self.world.colliders[ball]).is_hand() => {
                let radius = self.world.colliders[ball].shape().compute_local_bounding_sphere().radius;
                !self.is_near_another_body(body, radius)
            }
            // Any other body that is not dynamic is a character's capsule, which follows its animation.
            Some(_) => body.is_dynamic() && body.is_sleeping(),
        })
    }

    fn is_near_another_body(&self, hand: &RigidBody, radius: f32) -> bool {
        let reach = radius + hand.linvel().length() * TIME_STEP + NEAR_METRES;
        let bounds = Aabb::from_half_extents(hand.translation(), glam::Vec3::splat(reach));
        let queries = self.world.query_pipeline();
        // The terrain's colliders have no body.
        let mut nearby = queries.intersect_aabb_conservative(bounds);
        allowing_allocation(|| nearby.any(|(_, other)| other.parent().is_some() && !ColliderTag::of(other).is_hand()))
    }

    /// Moves the hands and feet as a step would while the world [is at rest](Self::is_at_rest).
    pub(super) fn move_hands(&mut self) {
        let world = &mut self.world;
        allowing_allocation(|| {
            for (_, collider) in world.colliders.iter().filter(|(_, collider)| ColliderTag::of(collider).is_hand()) {
                let Some(hand) = collider.parent().map(|id| &mut world.bodies[id]) else { continue };
                hand.set_translation(hand.translation() + hand.linvel() * TIME_STEP, false);
            }
            world.bodies.propagate_modified_body_positions_to_colliders(&mut world.colliders);
        });
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::math::Rigid;
    use crate::physics::{CollisionShape, HandCollider, Terrain};

    #[test]
    fn a_world_comes_to_rest_and_a_hand_of_any_speed_still_pushes_its_sleeping_prop() {
        for speed in [0.2, 2.0, 12.0] {
            let mut physics = Physics::new(Terrain::new(true, std::iter::empty()));
            let place = Rigid::upright(Vec3::Y * 0.1, 0.0);
            let prop = physics.add_prop(&CollisionShape::cuboid(Vec3::splat(0.2)), place, Some(0.2));
            let mut hand = HandCollider::new(&mut physics, 0.045, 1.5);
            let mut move_hand = |physics: &mut Physics, x: f32| {
                physics.advance(TIME_STEP, |physics, _| hand.drive(physics, Vec3::new(x, 0.1, 0.0)));
            };
            for _ in 0..450 {
                move_hand(&mut physics, -1.0);
            }
            assert!(physics.is_at_rest());

            let mut x = -1.0;
            while x < 0.2 {
                x += speed * TIME_STEP;
                move_hand(&mut physics, x);
            }
            // The hand's ball and the prop would just touch with their centres 14.5 cm apart.
            let lead = physics.stepped_transform(prop).position.x - x;
            assert!(!physics.is_at_rest() && lead > 0.05, "{lead} at {speed}");
        }
    }
}
