//! How an animated character reacts to being hit by a prop, a ragdoll or the wearer's hand. It gives way to a gentle
//! push, and a hard one knocks it over.

use super::Character;
use super::fall::FallState;
use crate::math::horizontal;
use crate::physics::{CharacterCollider, Impact, Physics};
use crate::simulation::wearer::Interaction;

// Speeds are in metres a second, and momenta in kilogram metres a second.
/// A hand that moves into a character faster than this knocks it over.
const HARD_HAND_SPEED: f32 = 2.5;
/// A physics body knocks a character over if it exceeds both this speed and this momentum.
const HARD_BODY_SPEED: f32 = 1.2 * HARD_HAND_SPEED;
const MIN_HARD_MOMENTUM: f32 = 1.0;
/// A physics body with more momentum than this knocks a character over even if it is slower.
const OVERWHELMING_MOMENTUM: f32 = 25.0;
/// A character that is getting up falls at this share of the hard speeds and of the overwhelming momentum.
const GETTING_UP_STABILITY: f32 = 0.5;

/// A hand touches a character from this far outside its capsules.
const TOUCH_MARGIN: f32 = 0.05;
/// A hand pushes with the momentum of this many kilograms, and with this much more so that a resting hand pushes too.
const HAND_MASS: f32 = 3.0;
const RESTING_HAND_MOMENTUM: f32 = 1.0;

/// A gentle push moves a character as if it weighed this many kilograms, up to this speed.
const PUSHED_MASS: f32 = 3.0;
const MAX_PUSH_SPEED: f32 = 1.2;

impl Character {
    /// Moves the character's collider to its pose, and reacts to whatever has run into the collider.
    pub(super) fn react_to_pushes(&mut self, physics: &mut Physics, interaction: &Interaction) {
        // The collider reaches this pose in the next frame's physics step.
        let world_pose = &self.actor.world_pose;
        let collider =
            self.collider.get_or_insert_with(|| CharacterCollider::new(physics, &self.actor.skeleton, world_pose));
        collider.follow(physics, world_pose);

        let stability = if matches!(self.fall_state, FallState::GettingUp(_)) { GETTING_UP_STABILITY } else { 1.0 };
        let mut impact = collider.impact(physics);
        let mut is_hard = impact.is_some_and(|impact| is_hard_body_impact(impact, stability));
        if !self.is_wearer {
            // Only one impact is acted on, and a touch replaces any impact that was found before it. If any of them was
            // hard, the character still falls.
            for touch in interaction.touches() {
                let Some(inwards) = collider.inward_direction(physics, touch.position, TOUCH_MARGIN) else { continue };
                let speed = touch.velocity.dot(inwards).max(0.0);
                is_hard |= speed > HARD_HAND_SPEED * stability;
                let momentum = inwards * (RESTING_HAND_MOMENTUM + HAND_MASS * speed);
                impact = Some(Impact { point: touch.position, momentum, speed });
            }
        }

        let Some(impact) = impact else { return };
        if is_hard {
            self.strike(physics, impact);
        } else {
            self.push_velocity = horizontal(impact.momentum / PUSHED_MASS).clamp_length_max(MAX_PUSH_SPEED);
        }
    }
}

/// Whether the impact of a prop or a ragdoll knocks a character over. `stability` is 1 for a standing character.
fn is_hard_body_impact(impact: Impact, stability: f32) -> bool {
    let momentum = impact.momentum.length();
    let is_fast = impact.speed > HARD_BODY_SPEED * stability && momentum > MIN_HARD_MOMENTUM;
    is_fast || momentum > OVERWHELMING_MOMENTUM * stability
}
