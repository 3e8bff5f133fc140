//! Typed ids for the wearer, the objects and the characters, so that an index into one list cannot be used in another.

use std::ops::{Index, IndexMut};

use super::character::Character;
use super::object::SimulatedObject;

/// Anything in a simulation that has a model of its own and can be looked at.
#[derive(Clone, Copy, Debug)]
pub enum EntityId {
    Wearer,
    Object(ObjectId),
    Character(CharacterId),
}

impl EntityId {
    /// Every entity: the wearer, the objects, and then the characters.
    ///
    /// A scene numbers the gaze targets that it names in this same order (see `scene/gaze.rs`).
    pub fn all(object_count: usize, character_count: usize) -> impl Iterator<Item = Self> {
        let objects = (0..object_count).map(ObjectId::new).map(Self::Object);
        let characters = (0..character_count).map(CharacterId::new).map(Self::Character);
        std::iter::once(Self::Wearer).chain(objects).chain(characters)
    }
}

/// An object's position in the simulation's list of objects, which is also its position in the scene's list.
#[derive(Clone, Copy, Debug)]
pub struct ObjectId {
    index: usize,
}

impl ObjectId {
    pub fn new(index: usize) -> Self {
        Self { index }
    }

    pub fn index(self) -> usize {
        self.index
    }
}

impl Index<ObjectId> for Vec<SimulatedObject> {
    type Output = SimulatedObject;

    fn index(&self, id: ObjectId) -> &SimulatedObject {
        &self[id.index]
    }
}

/// A character's position in the simulation's list of characters. The list never shrinks, so an id stays valid.
#[derive(Clone, Copy, Debug)]
pub struct CharacterId {
    index: usize,
}

impl CharacterId {
    pub fn new(index: usize) -> Self {
        Self { index }
    }

    pub fn index(self) -> usize {
        self.index
    }
}

impl Index<CharacterId> for Vec<Character> {
    type Output = Character;

    fn index(&self, id: CharacterId) -> &Character {
        &self[id.index]
    }
}

impl IndexMut<CharacterId> for Vec<Character> {
    fn index_mut(&mut self, id: CharacterId) -> &mut Character {
        &mut self[id.index]
    }
}
