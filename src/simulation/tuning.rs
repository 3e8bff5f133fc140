//! Changing the settings of a simulation that is running, and looking inside it.

use std::sync::Arc;

use super::Simulation;
use crate::animation::Animator;
use crate::locomotion::Locomotion;
use crate::math::Rigid;
use crate::scene::Scene;

impl Simulation {
    /// Takes up `scene`, which has the same world and graph as the one before. No one and nothing loses its place.
    pub(crate) fn retune(&mut self, scene: &Scene) {
        let old = std::mem::replace(&mut self.scene, scene.clone());
        if old.calibration != scene.calibration {
            self.wearer.senses.calibrator.change_settings(scene.calibration);
        }
        if !Arc::ptr_eq(&old.avatar, &scene.avatar) || old.proportions != scene.proportions {
            self.change_avatar(scene);
        }
        if old.input != scene.input {
            self.wearer.rebind(scene);
        }
        self.wearer.retune(scene);
        self.characters.iter_mut().for_each(|character| character.blend_speed = scene.ragdoll.blend_speed);
    }

    /// Where the sticks and the ground have taken tracking space. As a spawn point, it starts the wearer from here.
    pub(crate) fn place(&self) -> Rigid {
        self.wearer.locomotion.world_from_tracking
    }

    pub(crate) fn move_to(&mut self, place: Rigid) {
        self.wearer.locomotion = Locomotion::new(self.scene.locomotion, place);
    }

    /// The wearer's.
    pub(crate) fn animator(&self) -> &Animator {
        &self.wearer.actor.animator
    }

    /// The wearer's weight of the VRM 1.0 preset of that name.
    pub(crate) fn expression(&self, preset: &str) -> f32 {
        self.wearer.actor.face.expressions().find(|(name, _)| *name == preset).map_or(0.0, |(_, weight)| weight)
    }
}
