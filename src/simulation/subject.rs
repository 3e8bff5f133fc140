//! One body as it stands after a frame, for those who write it down.

use super::{FIRST_OBJECT, Simulation};
use crate::face::Face;
use crate::humanoid::{ScaledSkeleton, WorldPose};
use crate::render_scene::Instance;
use crate::scene::Avatar;

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub avatar: &'a Avatar,
    pub skeleton: &'a ScaledSkeleton,
    pub world_pose: &'a WorldPose,
    pub face: &'a Face,
    pub instance: &'a Instance,
    /// Whether a snap turn, teleport or recentre put it here, so that it was nowhere between.
    pub jumped: bool,
}

impl Simulation {
    /// The character with that place in the scene's list, or else the wearer.
    pub(crate) fn subject(&self, character: Option<usize>) -> Subject<'_> {
        let people = &self.content.instances[FIRST_OBJECT + self.scenery.len()..];
        let (actor, instance, jumped) = match character {
            Some(index) => (&self.characters[index].actor, &people[index], false),
            None => (&self.wearer.actor, self.worn(), self.wearer.jump.is_some()),
        };
        let (skeleton, world_pose, face) = (&actor.skeleton, &actor.world_pose, &actor.face);
        Subject { avatar: &actor.avatar, skeleton, world_pose, face, instance, jumped }
    }
}
