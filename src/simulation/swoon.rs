//! The wearer's body going limp, getting up, and coming back to them. Their view has no part in it.

use super::character::Character;
use super::handling::Handling;
use super::wearer::Wearer;
use crate::humanoid::{Bone, Posture};
use crate::math::smoothstep;
use crate::physics::Physics;
use crate::scene::Scene;
use crate::tracking::Action;

/// The body comes back at about this speed, in metres a second, and takes at least this many seconds.
const RETURN: (f32, f32) = (1.2, 0.8);

#[derive(Default)]
pub struct Swoon {
    /// With how far it has come back, from 0 to 1.
    double: Option<(Box<Character>, f32)>,
    earlier: Posture,
    /// Whether the avatar's head is far enough from the wearer's eyes to be shown to them.
    pub apart: bool,
}

impl Swoon {
    /// Replaces the wearer's posture while their body is away.
    pub fn step(&mut self, wearer: &mut Wearer, scene: &Scene, physics: &mut Physics, handling: &Handling, dt: f32) {
        if wearer.actions.pressed(Action::GoLimp) && self.double.is_none() {
            let earlier = if wearer.jump.is_some() || dt == 0.0 { &wearer.actor.posture } else { &self.earlier };
            self.double =
                Some((Box::new(Character::double(&wearer.actor, (earlier.clone(), dt), scene, physics)), 0.0));
        }
        let posture = &mut wearer.actor.posture;
        self.earlier.clone_from(posture);
        if let Some((double, returned)) = &mut self.double {
            if *returned == 0.0 {
                double.react(physics, handling, dt);
            }
            double.step(physics, dt);
            if double.is_standing() {
                double.leave(physics);
                let distance = double.actor.posture.positions[Bone::Hips].distance(posture.positions[Bone::Hips]);
                *returned += dt / (distance / RETURN.0).clamp(RETURN.1, 3.0);
            }
            posture.blend(&double.actor.posture, smoothstep(1.0, 0.0, *returned));
        }
        self.double.take_if(|(_, returned)| *returned >= 1.0);
        self.apart = posture.positions[Bone::Head].distance(self.earlier.positions[Bone::Head]) > 0.3;
    }

    pub fn cancel(&mut self, physics: &mut Physics) {
        if let Some((mut double, _)) = self.double.take() {
            double.leave(physics);
        }
    }
}
