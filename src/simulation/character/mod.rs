//! A body that no one is tracking: a non-player character, or the wearer's own while it is limp.

mod fall;
mod wander;

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::actor::Actor;
use crate::animation::{BuiltinParameter, Channel, REFERENCE_LEG};
use crate::body::{Legs, keep_above};
use crate::face::Target;
use crate::humanoid::{Bone, ScaledSkeleton, WorldPose};
use crate::locomotion::Footing;
use crate::math::{Rigid, SpringDamper, damp_factor, facing, wrap, yaw_of};
use crate::physics::{CharacterCollider, Physics};
use crate::render_scene::Instance;
use crate::scene::{Act, Avatar, Role, Scene, Start};
use fall::Fall;
use wander::Wander;

/// After the graph has left a get-up, feet and hips take this many seconds to settle on the ground.
const SETTLING_SECONDS: f32 = 0.5;

pub struct Character {
    pub name: Option<String>,
    pub actor: Actor,
    act: Option<Act>,
    clip_time: f64,
    wander: Option<Wander>,
    /// Where it started, and comes back to if it is lost.
    home: Rigid,
    footing: Footing,
    yaw: f32,
    /// What it means to walk at, in the world, and how much of that it managed.
    velocity: SpringDamper<Vec3>,
    headway: f32,
    /// The velocity that a push has given it, and how its back gives way.
    shove: Vec3,
    recoil: SpringDamper<Vec3>,
    legs: Legs,
    /// The height that the body stands at, which eases over steps, and how far the hips sink for the lower foot.
    floor: SpringDamper<f32>,
    dip: SpringDamper<f32>,
    fall: Fall,
    collider: Option<CharacterCollider>,
    blend_speed: f32,
    /// The posture before this one, and how many seconds before.
    earlier: (WorldPose, f32),
    worn: bool,
}

impl Character {
    pub fn new(role: &Role, scene: &Scene, physics: &mut Physics) -> (Self, Instance) {
        let skeleton = ScaledSkeleton::new(&role.avatar.humanoid, &role.proportions, role.scale);
        let mut character = Self {
            name: role.name.clone(),
            act: role.act.clone(),
            clip_time: role.act.as_ref().map_or(0.0, |act| act.start.into()),
            wander: role.wander.then(|| {
                Wander::new(role.place.position.to_array().iter().map(|axis| u64::from(axis.to_bits())).sum())
            }),
            ..Self::standing(&role.avatar, skeleton, scene, role.place)
        };
        character.actor.reset_secondary(&role.gaze);
        if role.start == Start::Ragdoll {
            character.drop_in(role.place, physics);
        } else {
            character.step(physics, 0.0);
        }
        (character, Instance { tint: role.tint, ..Instance::new(Arc::clone(&role.avatar.model)) })
    }

    /// A limp copy of `wearer`, who was at `earlier` a moment ago.
    pub fn double(wearer: &Actor, earlier: (WorldPose, f32), scene: &Scene, physics: &mut Physics) -> Self {
        let mut double =
            Self { earlier, worn: true, ..Self::standing(&wearer.avatar, wearer.skeleton.clone(), scene, wearer.root) };
        double.actor.world_pose.clone_from(&wearer.world_pose);
        double.strike(physics, None);
        double
    }

    fn standing(avatar: &Arc<Avatar>, skeleton: ScaledSkeleton, scene: &Scene, place: Rigid) -> Self {
        let yaw = yaw_of(facing(place.rotation));
        Self {
            name: None,
            actor: Actor::new(Arc::clone(avatar), skeleton, &scene.assets.graph, place),
            act: None,
            clip_time: 0.0,
            wander: None,
            home: Rigid::upright(place.position, yaw),
            footing: Footing::new(place.position),
            yaw,
            velocity: SpringDamper::default(),
            headway: 1.0,
            shove: Vec3::ZERO,
            recoil: SpringDamper::default(),
            legs: Legs::new(scene.settings.feet),
            floor: SpringDamper::at(place.position.y),
            dip: SpringDamper::at(0.0),
            fall: Fall::Standing,
            collider: None,
            blend_speed: scene.settings.ragdoll.blend_speed,
            earlier: Default::default(),
            worn: false,
        }
    }

    /// Goes limp at `place`, or as much above it as keeps the body out of the floor.
    fn drop_in(&mut self, place: Rigid, physics: &mut Physics) {
        let actor = &mut self.actor;
        actor.root = Rigid::IDENTITY;
        actor.animator.set(BuiltinParameter::Grounded, true);
        actor.animate(0.0);
        actor.world_pose.clone_from(&actor.animated);
        actor.world_pose.transform(place);
        let lowest = actor.world_pose.positions.values().iter().map(|joint| joint.y).fold(f32::MAX, f32::min);
        actor.world_pose.shift(Vec3::Y * (0.02 - lowest).max(0.0));
        self.earlier = (actor.world_pose.clone(), 1.0);
        self.strike(physics, None);
    }

    /// Takes up the settings that every character shares.
    pub fn retune(&mut self, scene: &Scene) {
        self.blend_speed = scene.settings.ragdoll.blend_speed;
        self.legs.settings = [scene.settings.feet.left, scene.settings.feet.right];
    }

    pub fn is_standing(&self) -> bool {
        matches!(self.fall, Fall::Standing)
    }

    pub fn step(&mut self, physics: &Physics, dt: f32) {
        if dt > 0.0 {
            self.earlier.0.clone_from(&self.actor.world_pose);
            self.earlier.1 = dt;
        }
        match &self.fall {
            Fall::Limp(limp) => {
                limp.ragdoll.pose(physics, &mut self.actor.world_pose);
                // The capsules do not cover every finger and clavicle.
                if limp.ragdoll.trunk_velocity(physics).length() < 1.0 {
                    keep_above(&self.actor.skeleton, &mut self.actor.world_pose, physics, 0.12);
                }
                return;
            }
            Fall::Rising(rising, _) => {
                self.actor.root = rising.root;
                self.actor.set_travel(Vec3::ZERO, 0.0);
            }
            Fall::Standing => self.travel(physics, dt),
        }
        self.actor.animator.set(BuiltinParameter::Grounded, self.footing.fall_speed.is_none());
        self.actor.animator.set(BuiltinParameter::Performing, self.act.is_some() && self.is_standing());
        self.actor.animate(dt);
        if let Fall::Rising(rising, _) = &self.fall {
            rising.tilt(&self.actor.skeleton, &mut self.actor.animated);
        }
        self.stand(physics, dt);
        self.turn_head(dt);
        let Actor { skeleton, world_pose, root, .. } = &mut self.actor;
        let low = |bone: Bone| world_pose.positions[bone].y - root.position.y < 0.55 * skeleton.rest[bone].y;
        if matches!(self.fall, Fall::Standing) && (low(Bone::Hips) || low(Bone::Head)) {
            // A clip that rolls on the floor was made for a body of another shape.
            keep_above(skeleton, world_pose, physics, 0.35);
        }
        if let Fall::Rising(rising, settled) = &mut self.fall {
            rising.blend(&self.actor.skeleton, &mut self.actor.world_pose, physics, self.blend_speed, dt);
            *settled = if self.actor.animator.holds(BuiltinParameter::Rising) { 0.0 } else { *settled + dt };
            if *settled > SETTLING_SECONDS && rising.is_blended() {
                self.fall = Fall::Standing;
            }
        }
    }

    fn travel(&mut self, physics: &Physics, dt: f32) {
        let (ahead, turn_rate) = self.intend(dt);
        self.yaw = wrap(self.yaw + turn_rate * dt);
        let intended = Quat::from_rotation_y(self.yaw) * ahead;
        // A clip's feet are in step with its own travel, so that is taken as it is.
        let walked = if self.act.is_some() { intended } else { self.velocity.follow(intended, 0.25, dt) };
        self.shove *= 1.0 - damp_factor(0.2, dt);
        let wanted = (walked + self.recoil.follow(self.shove, 0.08, dt)) * dt;
        let moved = self.footing.travel(physics, wanted, Some(self.actor.skeleton.eye_height()));
        self.headway = if wanted.length() > 1e-3 { moved.length() / wanted.length() } else { 1.0 };
        self.footing.fall(physics, dt);
        let half_life = if self.footing.fall_speed.is_some() { 0.005 } else { 0.08 };
        let floor = self.floor.follow(self.footing.position.y, half_life, dt);
        self.actor.root = Rigid::upright(self.footing.position.with_y(floor), self.yaw);
        if dt > 0.0 {
            self.actor.set_travel(moved / dt, turn_rate);
        }
    }

    /// Plays the character's own clip, or wanders. Returns the velocity, in its own space, and the turn rate.
    fn intend(&mut self, dt: f32) -> (Vec3, f32) {
        let leg = self.actor.skeleton.leg_length();
        if let Some(act) = &self.act {
            self.clip_time += f64::from(dt * act.speed);
            self.actor.animator.inputs.performance.sum(std::iter::once(act.clip.sample(self.clip_time, 1.0)));
            return (act.clip.velocity * leg / REFERENCE_LEG * act.speed * f32::from(!act.in_place), act.turn_rate);
        }
        let Some(wander) = &mut self.wander else { return (Vec3::ZERO, 0.0) };
        let (speed, turn_rate) =
            wander.update(self.home.position - self.footing.position, self.yaw, self.headway < 0.6, dt);
        (Vec3::Z * speed * leg, turn_rate)
    }

    /// Puts the animation's feet on the ground.
    fn stand(&mut self, physics: &Physics, dt: f32) {
        let (walk, world_pose) = self.actor.walk(physics, self.act.is_none());
        self.legs.plant(&walk, 0.0, dt);
        let dip = self
            .legs
            .lower_ground()
            .map_or(0.0, |ground| (ground - walk.root.position.y).clamp(-0.35 * walk.skeleton.leg_length(), 0.0));
        world_pose.clone_from(walk.animated);
        world_pose.shift(Vec3::Y * self.dip.follow(dip * walk.pose[Channel::LeftFootIk], 0.06, dt));
        if self.recoil.value.length() > 1e-4 {
            world_pose.bend(Bone::Spine, Quat::from_scaled_axis(Vec3::Y.cross(self.recoil.value) * 0.35));
        }
        self.legs.solve(&walk, world_pose, dt);
    }

    /// A clip keeps its own head, unless the character is told where to look.
    fn turn_head(&mut self, dt: f32) {
        let free = self.is_standing() && (self.act.is_none() || self.actor.face.target != Target::Free);
        let Actor { skeleton, animator, world_pose, face, .. } = &mut self.actor;
        face.turn_head(skeleton, world_pose, animator.pose()[Channel::Look] * f32::from(free), dt);
    }
}
