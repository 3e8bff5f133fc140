//! The face stage: gathers what there is to look at, and lets everyone look.

use anyhow::{Result, anyhow, ensure};
use glam::Vec3;
use rayon::prelude::*;

use super::actor::Actor;
use super::{FIRST_OBJECT, Simulation};
use crate::face::{Interest, InterestKind, Observed, Target, viewpoint};
use crate::render_scene::Instance;
use crate::scene::Object;
use crate::settings;
use crate::tracking::{TURN_AROUND, TrackingFrame};

/// What a character looks at.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum GazeTarget<'a> {
    /// Whatever catches its eye.
    Free,
    /// A place in the world.
    Point(Vec3),
    /// `"wearer"`, or a character or object of the scene, followed as it moves.
    Named(&'a str),
}

impl Simulation {
    /// From the next frame on, makes the character of that name, or else the wearer, look at `target`.
    ///
    /// # Errors
    /// If a name is not in the scene, or a point is not finite.
    pub fn set_gaze_target(&mut self, character: Option<&str>, target: GazeTarget) -> Result<()> {
        let target = match target {
            GazeTarget::Free => Target::Free,
            GazeTarget::Point(point) => {
                ensure!(point.length().is_finite(), "cannot look at {point}");
                Target::Point(point)
            }
            GazeTarget::Named(name) => self.scene.assets.subjects.find(name).map_err(anyhow::Error::msg)?,
        };
        let actor = match character {
            None => &mut self.wearer.actor,
            Some(name) => {
                let names = || self.characters.iter().map(|character| character.name.as_deref());
                let index = names().position(|known| known == Some(name));
                let index = index.ok_or_else(|| anyhow!(settings::unknown("character", name, names().flatten())))?;
                &mut self.characters[index].actor
            }
        };
        actor.face.target = target;
        Ok(())
    }

    pub(super) fn step_faces(&mut self, frame: &TrackingFrame, dt: f32) {
        self.gather_sights(dt);
        let observed = Observed {
            gaze: frame.gaze.map(|gaze| TURN_AROUND * gaze),
            vowels: frame.vowels,
            expressions: frame.expressions,
        };
        let sights = &self.sights;
        self.wearer.actor.step_face(sights, observed, dt);
        self.characters.par_iter_mut().for_each(|character| character.actor.step_face(sights, Observed::default(), dt));
    }

    /// In the order of the scene's subjects.
    fn gather_sights(&mut self, dt: f32) {
        let face = |actor: &Actor| (viewpoint(&actor.skeleton, &actor.world_pose).position, InterestKind::Face);
        let objects = self.scene.assets.objects.iter().zip(&self.content.instances[FIRST_OBJECT..]);
        let held = self.scenery.iter().map(|scenery| self.interaction.held().any(|body| Some(body) == scenery.body));
        let things = objects.zip(held).map(|((object, instance), held)| thing(object, instance, held));
        let people = self.characters.iter().map(|character| face(&character.actor));
        let interests = &mut self.sights.interests;
        interests.truncate(1 + self.scene.assets.objects.len() + self.characters.len());
        for (index, (position, kind)) in [face(&self.wearer.actor)].into_iter().chain(things).chain(people).enumerate()
        {
            match interests.get_mut(index) {
                Some(last) if dt > 0.0 => {
                    *last = Interest { position, velocity: (position - last.position) / dt, kind }
                }
                Some(last) => *last = Interest { position, kind, ..*last },
                None => interests.push(Interest { position, velocity: Vec3::ZERO, kind }),
            }
        }
    }
}

/// An object is where it was last shown; an animated one, where the first node that its animation moves was.
fn thing(object: &Object, instance: &Instance, held: bool) -> (Vec3, InterestKind) {
    let model = &object.model;
    let animated = object.animations.iter().find_map(|&index| Some(model.animations[index].channels.first()?.node));
    let node = animated.or(model.skeleton.order().first().copied());
    let moves = object.dynamic || animated.is_some();
    (
        node.map_or(object.place.position, |node| instance.nodes[node].translation.into()),
        if moves { InterestKind::Prop { held } } else { InterestKind::Scenery },
    )
}
