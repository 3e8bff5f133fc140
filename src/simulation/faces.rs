//! Lists everything that a face can look at, and steps the wearer's face.

use anyhow::{Result, bail, ensure};
use glam::Vec3;

use super::Simulation;
use super::actor::Actor;
use super::ids::{EntityId, ObjectId};
use crate::face::{FaceTracking, InterestKind, LookTarget, PointOfInterest, viewpoint};
use crate::settings;
use crate::tracking::{TURN_AROUND, TrackingFrame};

/// What a character looks at.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum GazeTarget<'a> {
    /// The character chooses for itself.
    Free,
    /// A point in the world.
    Point(Vec3),
    /// `"wearer"`, or a character or object of the scene, followed as it moves.
    Named(&'a str),
}

impl Simulation {
    /// From the next frame on, makes the character of that name, or the wearer for `None`, look at `target`.
    ///
    /// # Errors
    /// If a name is not in the scene, or a point is not finite.
    pub fn set_gaze_target(&mut self, character: Option<&str>, target: GazeTarget) -> Result<()> {
        let target = match target {
            GazeTarget::Free => LookTarget::Free,
            GazeTarget::Point(point) => {
                ensure!(point.length().is_finite(), "cannot look at {point}");
                LookTarget::Point(point)
            }
            GazeTarget::Named(name) => self.scene.assets.gaze_target_names.find(name).map_err(anyhow::Error::msg)?,
        };
        let actor = match character {
            None => &mut self.wearer.actor,
            Some(name) => {
                let Some(id) = self.find_character(name) else {
                    let known_names = self.characters.iter().filter_map(|character| character.name.as_deref());
                    bail!(settings::unknown("character", name, known_names));
                };
                &mut self.characters[id].actor
            }
        };
        actor.face.target = target;
        Ok(())
    }

    /// Steps the wearer's face, which follows tracked eyes, vowels and expressions.
    pub(super) fn step_wearer_face(&mut self, frame: &TrackingFrame, dt: f32) {
        let tracking = FaceTracking {
            // Devices look along -Z, and faces along +Z.
            gaze: frame.gaze.map(|gaze| TURN_AROUND * gaze),
            vowels: frame.vowels,
            expressions: frame.expressions,
            shapes: self.scene.settings.tracking.face.then_some(&frame.face),
        };
        self.wearer.actor.step_face(&self.gaze_candidates, tracking, dt);
    }

    /// Keeps one point of interest for each entity, and measures its velocity from its move since the last frame.
    pub(super) fn update_gaze_candidates(&mut self, dt: f32) {
        let entities = EntityId::all(self.objects.len(), self.characters.len());
        for (index, entity) in entities.enumerate() {
            let mut interest = match entity {
                EntityId::Wearer => face_interest(&self.wearer.actor),
                EntityId::Object(object) => self.object_interest(object),
                EntityId::Character(character) => face_interest(&self.characters[character].actor),
            };
            let interests = &mut self.gaze_candidates.interests;
            if let Some(last) = interests.get_mut(index) {
                interest.velocity = if dt > 0.0 { (interest.position - last.position) / dt } else { last.velocity };
                *last = interest;
            } else {
                interests.push(interest);
            }
        }
    }

    /// An object as a point of interest, with no velocity. The point is the first node that the object's animations
    /// move, or else the first root node of its model.
    fn object_interest(&self, object: ObjectId) -> PointOfInterest {
        let definition = &self.scene.assets.objects[object.index()];
        let model = &definition.model;
        let mut channels = definition.animations.iter().flat_map(|&animation| &model.animations[animation].channels);
        let animated_node = channels.next().map(|channel| channel.node);
        let root_node = model.skeleton.order().first().copied();

        // Feedback: objects are posed after this list is made, so this is where the object was in the previous frame.
        let position = match animated_node.or(root_node) {
            Some(node) => self.instance(EntityId::Object(object)).nodes[node].translation.into(),
            None => definition.place.position,
        };
        let kind = if definition.dynamic || animated_node.is_some() {
            InterestKind::Prop { held: self.objects[object].is_held(&self.interaction) }
        } else {
            InterestKind::Scenery
        };
        PointOfInterest { position, velocity: Vec3::ZERO, kind }
    }
}

/// The point between an actor's eyes as a point of interest, with no velocity.
fn face_interest(actor: &Actor) -> PointOfInterest {
    let position = viewpoint(&actor.skeleton, &actor.world_pose).position;
    PointOfInterest { position, velocity: Vec3::ZERO, kind: InterestKind::Face }
}
