//! Drops limp characters from the sky, on a timer or at the press of a button, as the scene's `[drops]` table says.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{EulerRot, Quat, Vec3};

use super::Simulation;
use super::character::Character;
use super::ids::{CharacterId, EntityId};
use crate::math::{Rigid, heading};
use crate::scene::Scene;
use crate::tracking::Action;

/// The record of what has been dropped so far.
pub struct Dropper {
    drop_count: usize,
    seconds_since_drop: f32,
    /// The dropped characters, as a ring buffer that grows to the scene's limit.
    characters: Vec<CharacterId>,
}

impl Dropper {
    pub fn new(scene: &Scene) -> Self {
        let limit = scene.assets.drops.as_ref().map_or(0, |drops| drops.limit);
        Self { drop_count: 0, seconds_since_drop: 0.0, characters: Vec::with_capacity(limit) }
    }
}

impl Simulation {
    /// Drops a character if the timer has run out or the wearer asks for one. At the scene's limit, the new character
    /// replaces the one that was dropped longest ago.
    pub(super) fn drop_character_if_due(&mut self, dt: f32) {
        let Some(drops) = &self.scene.assets.drops else { return };
        self.dropper.seconds_since_drop += dt;
        let is_time = drops.every_seconds.is_some_and(|interval| self.dropper.seconds_since_drop >= interval);
        if !is_time && !self.wearer.actions.was_just_pressed(Action::Drop) {
            return;
        }
        let drop_index = self.dropper.drop_count;
        self.dropper.drop_count += 1;
        self.dropper.seconds_since_drop = 0.0;

        // The characters that `[drops]` lists take turns. The random choices depend only on the seed and the count, so
        // a replay drops the same characters.
        let mut character_settings = drops.characters[drop_index % drops.characters.len()].clone();
        let mut random = Rng::with_seed(drops.seed.wrapping_add(drop_index as u64));
        character_settings.place = random_transform(&mut random, drops.position, drops.radius);
        if drops.has_random_tints {
            character_settings.tint = random_tint(&mut random);
        }
        character_settings.gaze.seed = random.u64(..);

        let (character, instance) = Character::new(&character_settings, &self.scene, &mut self.physics);
        if let Some(&oldest) = self.dropper.characters.get(drop_index % drops.limit) {
            self.characters[oldest].remove_from_physics(&mut self.physics);
            self.characters[oldest] = character;
            self.replace_instance(EntityId::Character(oldest), instance);
        } else {
            let added = self.add_character(character, instance);
            self.dropper.characters.push(added);
        }
    }
}

/// A random point on a horizontal disc, with a random rotation.
fn random_transform(random: &mut Rng, centre: Vec3, radius: f32) -> Rigid {
    let direction = heading(random.f32() * TAU);
    // The square root spreads the points evenly over the disc.
    let position = centre + direction * radius * random.f32().sqrt();
    let mut random_angle = || random.f32() * TAU;
    let rotation = Quat::from_euler(EulerRot::YXZ, random_angle(), random_angle(), random_angle());
    Rigid::new(position, rotation)
}

/// A random colour. Each of red, green and blue is at least a quarter, so that no character is nearly black.
fn random_tint(random: &mut Rng) -> Vec3 {
    let mut random_channel = || 0.25 + 0.75 * random.f32();
    Vec3::new(random_channel(), random_channel(), random_channel())
}
