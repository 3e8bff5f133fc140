//! A non-player character.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::actor::Actor;
use crate::animation::{Builtin, Channel, REFERENCE_LEG};
use crate::body::Legs;
use crate::content::Instance;
use crate::face::Target;
use crate::humanoid::Figure;
use crate::locomotion::Footing;
use crate::math::{Rigid, Spring, facing, yaw_of};
use crate::physics::Physics;
use crate::scene::{Act, Role, Scene};

pub struct Character {
    pub name: Option<String>,
    pub actor: Actor,
    act: Option<Act>,
    clip_time: f64,
    footing: Footing,
    yaw: f32,
    legs: Legs,
    /// The height that the body stands at, which eases over steps, and how far the hips sink for the lower foot.
    floor: Spring<f32>,
    dip: Spring<f32>,
}

impl Character {
    pub fn new(role: &Role, scene: &Scene) -> (Self, Instance) {
        let figure = Figure::new(&role.avatar.humanoid, &role.proportions, role.scale);
        let mut character = Self {
            name: role.name.clone(),
            actor: Actor::new(Arc::clone(&role.avatar), figure, &scene.graph, role.place),
            act: role.act.clone(),
            clip_time: role.act.as_ref().map_or(0.0, |act| act.start.into()),
            footing: Footing::new(role.place.position),
            yaw: yaw_of(facing(role.place.rotation)),
            legs: Legs::new(scene.feet),
            floor: Spring::at(role.place.position.y),
            dip: Spring::at(0.0),
        };
        character.actor.enliven(&role.gaze);
        (character, Instance { tint: role.tint, ..Instance::new(Arc::clone(&role.avatar.model)) })
    }

    pub fn step(&mut self, physics: &Physics, dt: f32) {
        let (velocity, turn_rate) = self.perform(dt);
        self.yaw = crate::math::wrap(self.yaw + turn_rate * dt);
        let moved = self.footing.travel(
            physics,
            Quat::from_rotation_y(self.yaw) * velocity * dt,
            Some(self.actor.figure.eye_height()),
        );
        self.footing.fall(physics, dt);
        let half_life = if self.footing.fall_speed.is_some() { 0.005 } else { 0.08 };
        let floor = self.floor.follow(self.footing.position.y, half_life, dt);

        self.actor.root = Rigid::upright(self.footing.position.with_y(floor), self.yaw);
        self.actor.set_travel(moved / dt.max(1e-4), turn_rate);
        self.actor.animator.set(Builtin::Grounded, self.footing.fall_speed.is_none());
        self.actor.animator.set(Builtin::Performing, self.act.is_some());
        self.actor.animate(dt);

        let (walk, posture) = self.actor.walk(physics, self.act.is_none());
        self.legs.plant(&walk, dt);
        let dip = self
            .legs
            .lower_ground()
            .map_or(0.0, |ground| (ground - floor).clamp(-0.35 * walk.figure.leg_length(), 0.0));
        posture.clone_from(walk.animated);
        posture.shift(Vec3::Y * self.dip.follow(dip, 0.06, dt));
        self.legs.solve(&walk, posture, dt);
        self.turn_head(dt);
    }

    /// A clip keeps its own head, unless the character is told where to look.
    fn turn_head(&mut self, dt: f32) {
        let Actor { figure, animator, posture, face, .. } = &mut self.actor;
        let free = self.act.is_none() || face.target != Target::Free;
        face.turn_head(figure, posture, animator.pose()[Channel::Look] * f32::from(free), dt);
    }

    /// Plays the character's own clip. Returns the velocity, in its own space, and the turn rate that go with it.
    fn perform(&mut self, dt: f32) -> (Vec3, f32) {
        let Some(act) = &self.act else { return (Vec3::ZERO, 0.0) };
        self.clip_time += f64::from(dt * act.speed);
        self.actor.animator.inputs.performance.sum(std::iter::once(act.clip.sample(self.clip_time, 1.0)));
        let stride = self.actor.figure.leg_length() / REFERENCE_LEG;
        (if act.in_place { Vec3::ZERO } else { act.clip.velocity * stride * act.speed }, act.turn_rate)
    }
}
