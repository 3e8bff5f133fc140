//! A read-only view of one solved body, for the exporters to write to a file.

use super::Simulation;
use super::ids::{CharacterId, EntityId};
use crate::face::Face;
use crate::humanoid::{ScaledSkeleton, WorldPose};
use crate::render_scene::Instance;
use crate::scene::Avatar;

/// The body that is being exported, as the last frame left it. It is the wearer's or a character's.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub avatar: &'a Avatar,
    pub skeleton: &'a ScaledSkeleton,
    /// The pose of the standard humanoid bones.
    pub world_pose: &'a WorldPose,
    pub face: &'a Face,
    /// The same pose on the nodes of the avatar's file, with spring bones and morph weights.
    pub instance: &'a Instance,
    /// Whether the body moved discontinuously in this frame, as by a snap turn, a teleport or a recentre. An exporter
    /// must not interpolate between the frame before and this one.
    pub jumped: bool,
}

impl Simulation {
    /// The character with that index in the scene's list, or the wearer for `None`.
    pub(crate) fn subject(&self, character_index: Option<usize>) -> Subject<'_> {
        let (entity, actor) = match character_index.map(CharacterId::new) {
            Some(character) => (EntityId::Character(character), &self.characters[character].actor),
            None => (EntityId::Wearer, &self.wearer.actor),
        };
        Subject {
            avatar: &actor.avatar,
            skeleton: &actor.skeleton,
            world_pose: &actor.world_pose,
            face: &actor.face,
            instance: self.instance(entity),
            jumped: matches!(entity, EntityId::Wearer) && self.wearer.jump.is_some(),
        }
    }
}
