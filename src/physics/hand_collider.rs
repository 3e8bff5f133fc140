//! A hand or foot of the wearer's, as something that props feel.

use glam::Vec3;
use rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder};

use super::bodies::{STEP, Tag};
use super::{BodyId, Physics};

/// How fast a pusher that is held back makes for its place. With its mass, this bounds how hard it can press.
const CATCH_UP_SPEED: f32 = 1.2;
/// Held back further than this, it gives up and passes through.
const LONGEST_LAG: f32 = 0.3;

/// A ball that is steered, and not placed, so that it can be stopped by a prop that has nowhere to go.
#[derive(Debug)]
pub struct HandCollider {
    body: BodyId,
    last: Vec3,
}

impl HandCollider {
    pub fn new(physics: &mut Physics, radius: f32, mass: f32) -> Self {
        let last = Vec3::NEG_Y * 100.0;
        let body =
            RigidBodyBuilder::dynamic().translation(last).gravity_scale(0.0).lock_rotations().soft_ccd_prediction(0.5);
        let ball =
            Tag { flags: Tag::PUSHER, ..Tag::default() }.mark(ColliderBuilder::ball(radius).mass(mass).friction(0.8));
        physics.tools += 1;
        Self { body: physics.add_body(body, [ball]), last }
    }

    /// Aims to be at `place` after the next step.
    pub fn drive(&mut self, physics: &mut Physics, place: Vec3) {
        let (body, last) = (physics.change(self.body), std::mem::replace(&mut self.last, place));
        let lag = last - body.translation();
        if lag.length().max(last.distance(place)) > LONGEST_LAG {
            body.set_translation(place, true);
            body.set_linvel(Vec3::ZERO, true);
        } else {
            let velocity = (place - last) / STEP + (lag / STEP).clamp_length_max(CATCH_UP_SPEED);
            body.set_linvel(velocity, velocity.length() > 0.02);
        }
    }

    /// The next place is not to be reached by moving there.
    pub fn jump(&mut self) {
        self.last = Vec3::NEG_Y * 100.0;
    }

    pub fn is_touching(&self, physics: &Physics) -> bool {
        physics.touching(self.body).next().is_some()
    }
}
