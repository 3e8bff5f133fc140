//! Where each entity is in the render scene's flat list of instances. No other file knows that order.
//!
//! The list holds the floor, the wearer, the objects and then the characters. The characters come last because only
//! their number can grow.

use super::Simulation;
use super::character::Character;
use super::ids::{CharacterId, EntityId};
use crate::render_scene::Instance;

const FLOOR: usize = 0;
const WEARER: usize = 1;
const FIRST_OBJECT: usize = 2;

/// The order of one simulation's instances.
#[derive(Clone, Copy)]
pub struct InstanceLayout {
    first_character: usize,
}

/// The list of instances, split up so that its parts can be written at the same time.
pub struct InstanceGroups<'a> {
    pub floor: &'a mut Instance,
    pub wearer: &'a mut Instance,
    pub objects: &'a mut [Instance],
    pub characters: &'a mut [Instance],
}

impl InstanceLayout {
    /// Joins the instances into one list, and returns the list's layout with the list.
    pub fn arrange(
        floor: Instance,
        wearer: Instance,
        objects: Vec<Instance>,
        characters: Vec<Instance>,
    ) -> (Self, Vec<Instance>) {
        let layout = Self { first_character: FIRST_OBJECT + objects.len() };
        let instances = [floor, wearer].into_iter().chain(objects).chain(characters).collect();
        (layout, instances)
    }

    /// Splits the list that [`Self::arrange`] made back into its parts.
    pub fn split(self, instances: &mut [Instance]) -> InstanceGroups<'_> {
        let (before_characters, characters) = instances.split_at_mut(self.first_character);
        let (before_objects, objects) = before_characters.split_at_mut(FIRST_OBJECT);
        let (before_wearer, wearer) = before_objects.split_at_mut(WEARER);
        InstanceGroups { floor: &mut before_wearer[FLOOR], wearer: &mut wearer[0], objects, characters }
    }

    fn index_of(self, entity: EntityId) -> usize {
        match entity {
            EntityId::Wearer => WEARER,
            EntityId::Object(object) => FIRST_OBJECT + object.index(),
            EntityId::Character(character) => self.first_character + character.index(),
        }
    }
}

impl Simulation {
    /// The instance that shows `entity`.
    pub(super) fn instance(&self, entity: EntityId) -> &Instance {
        &self.render_scene.instances[self.instance_layout.index_of(entity)]
    }

    /// Shows `entity` with another instance, as is needed when its model changes.
    pub(super) fn replace_instance(&mut self, entity: EntityId, instance: Instance) {
        self.render_scene.instances[self.instance_layout.index_of(entity)] = instance;
    }

    /// Adds a character and the instance that shows it, each at the end of its list.
    pub(super) fn add_character(&mut self, character: Character, instance: Instance) -> CharacterId {
        let id = CharacterId::new(self.characters.len());
        self.characters.push(character);
        self.render_scene.instances.push(instance);
        id
    }
}
