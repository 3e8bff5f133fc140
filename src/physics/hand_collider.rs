//! The ball with which one of the wearer's hands or feet pushes props and ragdolls.

use glam::Vec3;
use rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder};

use super::bodies::TIME_STEP;
use super::contacts::ColliderTag;
use super::{BodyId, Physics};

/// The top speed, in metres per second, at which a ball that has been held back closes the gap to its target. With the
/// ball's mass, this bounds how hard the ball can press.
const CATCH_UP_SPEED: f32 = 1.2;
/// A ball teleports to its target if it lags by more than this many metres, or if the target jumps by more.
const MAX_LAG: f32 = 0.3;
/// A ball slower than this, in metres per second, is allowed to stay asleep.
const WAKE_SPEED: f32 = 0.02;
const FRICTION: f32 = 0.8;
/// How many metres ahead a ball looks for contacts (soft continuous collision detection), so that it does not tunnel.
const CCD_PREDICTION: f32 = 0.5;

/// A dynamic ball that is steered towards a target by setting its velocity.
///
/// A kinematic ball would push with unlimited force. This one can be stopped by a prop that has nowhere to go.
#[derive(Debug)]
pub struct HandCollider {
    body: BodyId,
    /// The target of the previous step.
    previous_target: Vec3,
}

/// A point far under the floor, from which any real target is a jump of more than [`MAX_LAG`].
fn far_away() -> Vec3 {
    Vec3::NEG_Y * 100.0
}

impl HandCollider {
    /// Adds a ball of `radius` metres and `mass` kilograms, which waits under the floor until it is first driven.
    pub fn new(physics: &mut Physics, radius: f32, mass: f32) -> Self {
        let body = RigidBodyBuilder::dynamic()
            .translation(far_away())
            .gravity_scale(0.0)
            .lock_rotations()
            .soft_ccd_prediction(CCD_PREDICTION);
        let tag = ColliderTag { flags: ColliderTag::HAND, ..ColliderTag::default() };
        let ball = tag.attach_to(ColliderBuilder::ball(radius).mass(mass).friction(FRICTION));
        Self { body: physics.add_body(body, [ball]), previous_target: far_away() }
    }

    /// Steers the ball to be at `target`, in world space, after the next step. Call it before every step.
    pub fn drive(&mut self, physics: &mut Physics, target: Vec3) {
        let previous_target = std::mem::replace(&mut self.previous_target, target);
        let body = physics.body_mut(self.body);
        let lag = previous_target - body.translation();
        if lag.length().max(previous_target.distance(target)) > MAX_LAG {
            body.set_translation(target, true);
            body.set_linvel(Vec3::ZERO, true);
        } else {
            let target_velocity = (target - previous_target) / TIME_STEP;
            let catch_up_velocity = (lag / TIME_STEP).clamp_length_max(CATCH_UP_SPEED);
            let velocity = target_velocity + catch_up_velocity;
            body.set_linvel(velocity, velocity.length() > WAKE_SPEED);
        }
    }

    /// Makes the ball teleport to its next target, so that it does not sweep through whatever lies between.
    pub fn teleport_to_next_target(&mut self) {
        self.previous_target = far_away();
    }

    /// Whether the ball pressed against anything in the latest frame.
    pub fn is_touching(&self, physics: &Physics) -> bool {
        physics.contacts_with(self.body).next().is_some()
    }
}
