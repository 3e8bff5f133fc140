//! Characters that fall from the sky.

use std::f32::consts::TAU;

use glam::{EulerRot, Quat, Vec3};

use super::character::Character;
use super::{FIRST_OBJECT, Simulation};
use crate::math::{Rigid, heading};
use crate::scene::Role;
use crate::tracking::Action;

#[derive(Default)]
pub struct Dropper {
    count: usize,
    since_last: f32,
}

impl Simulation {
    /// At the limit, the one that was dropped longest ago is taken away and dropped again.
    pub(super) fn drop_characters(&mut self, dt: f32) {
        let Some(drops) = &self.scene.assets.drops else { return };
        self.dropper.since_last += dt;
        let due = drops.every_seconds.is_some_and(|every| self.dropper.since_last >= every);
        if !due && !self.wearer.actions.pressed(Action::Drop) {
            return;
        }
        let (count, mut random) =
            (self.dropper.count, fastrand::Rng::with_seed(drops.seed.wrapping_add(self.dropper.count as u64)));
        self.dropper = Dropper { count: count + 1, since_last: 0.0 };
        let position = drops.position + heading(random.f32() * TAU) * drops.radius * random.f32().sqrt();
        let rotation = Quat::from_euler(EulerRot::YXZ, random.f32() * TAU, random.f32() * TAU, random.f32() * TAU);
        let role = &drops.roles[count % drops.roles.len()];
        let tint = if drops.colourful { Vec3::from([0; 3].map(|_| 0.25 + 0.75 * random.f32())) } else { role.tint };
        let mut role = Role { place: Rigid::new(position, rotation), tint, ..role.clone() };
        role.gaze.seed = random.u64(..);
        let (character, instance) = Character::new(&role, &self.scene, &mut self.physics);
        let index = self.scene.assets.roles.len() + count % drops.limit;
        if let Some(oldest) = self.characters.get_mut(index) {
            std::mem::replace(oldest, character).leave(&mut self.physics);
            self.content.instances[FIRST_OBJECT + self.scenery.len() + index] = instance;
        } else {
            self.characters.push(character);
            self.content.instances.push(instance);
        }
    }
}
