//! Being pushed, going limp, and coming to rest.

use glam::Vec3;

use super::Character;
use crate::animation::BuiltinParameter;
use crate::body::{Rising, is_face_up};
use crate::humanoid::Bone;
use crate::locomotion::Footing;
use crate::math::{Rigid, SpringDamper, horizontal, yaw_of};
use crate::physics::{CharacterCollider, Impact, Launch, Physics, Ragdoll};
use crate::simulation::wearer::Interaction;

/// A limp body is at rest once no part has moved faster than this, in metres a second, for this many seconds.
const REST: (f32, f32) = (0.2, 0.45);
/// One that only twitches or creeps gets up after this long, and one that does anything else after this long.
const WEDGED_SECONDS: f32 = 2.5;
const LONGEST_LIMP: f32 = 12.0;
/// A hand that comes in faster than this, in metres a second, knocks a character over.
const HARD_PUSH: f32 = 2.5;

pub enum Fall {
    Standing,
    Limp(Box<Limp>),
    /// With the seconds since the graph finished the get-up.
    Rising(Box<Rising>, f32),
}

pub struct Limp {
    pub ragdoll: Ragdoll,
    /// Seconds of being still, of being slow, and since anyone held it.
    timers: [f32; 3],
}

impl Character {
    /// The part of a frame that changes the physics world, and so is done for one character at a time.
    pub fn react(&mut self, physics: &mut Physics, interaction: &Interaction, dt: f32) {
        if let Fall::Limp(limp) = &mut self.fall {
            let still =
                [limp.ragdoll.speed(physics) < REST.0, limp.ragdoll.trunk_velocity(physics).length() < 0.6, true];
            let held = interaction.held().any(|body| limp.ragdoll.has(body));
            for (timer, runs) in limp.timers.iter_mut().zip(still) {
                *timer = if runs && !held { *timer + dt } else { 0.0 };
            }
            let lost = !(self.actor.world_pose.positions[Bone::Hips].y > -2.0
                && self.actor.world_pose.positions[Bone::Hips].is_finite());
            if lost
                || limp.timers.iter().zip([REST.1, WEDGED_SECONDS, LONGEST_LIMP]).any(|(&timer, limit)| timer > limit)
            {
                self.get_up(physics, lost);
            }
            return;
        }
        let collider = self
            .collider
            .get_or_insert_with(|| CharacterCollider::new(physics, &self.actor.skeleton, &self.actor.world_pose));
        collider.follow(physics, &self.actor.world_pose);
        let frail = if matches!(self.fall, Fall::Rising(..)) { 0.5 } else { 1.0 };
        let mut impact = collider.impact(physics);
        let mut hard = impact.is_some_and(|impact| {
            impact.speed > 1.2 * HARD_PUSH * frail && impact.momentum.length() > 1.0
                || impact.momentum.length() > 25.0 * frail
        });
        for touch in interaction.touches().filter(|_| !self.worn) {
            let Some(inwards) = collider.inwards(physics, touch.position, 0.05) else { continue };
            let speed = touch.velocity.dot(inwards).max(0.0);
            hard |= speed > HARD_PUSH * frail;
            impact = Some(Impact { point: touch.position, momentum: inwards * (1.0 + 3.0 * speed), speed });
        }
        match impact {
            Some(impact) if hard => self.strike(physics, Some(impact)),
            Some(impact) => self.shove = horizontal(impact.momentum / 3.0).clamp_length_max(1.2),
            None => {}
        }
    }

    /// Goes limp, if it is not already, and takes the blow.
    pub fn strike(&mut self, physics: &mut Physics, impact: Option<Impact>) {
        if let (Fall::Limp(limp), Some(impact)) = (&self.fall, impact) {
            return limp.ragdoll.strike(physics, impact);
        }
        self.leave(physics);
        let (actor, (earlier, dt)) = (&self.actor, &self.earlier);
        let launch = Launch {
            skeleton: &actor.skeleton,
            limb_radii: &actor.avatar.limb_radii,
            world_pose: &actor.world_pose,
            earlier,
            dt: *dt,
            worn: self.worn,
        };
        let ragdoll = Ragdoll::new(physics, &launch);
        // A body that stands perfectly straight would balance, so the knees are given a start.
        let knees = actor.world_pose.positions[Bone::LeftLowerLeg];
        ragdoll.strike(
            physics,
            impact.unwrap_or(Impact {
                point: knees,
                momentum: actor.world_pose.rotations[Bone::Hips] * Vec3::new(0.4, 0.0, 2.0),
                speed: 0.0,
            }),
        );
        self.fall = Fall::Limp(Box::new(Limp { ragdoll, timers: [0.0; 3] }));
        self.actor.animator.set(BuiltinParameter::Limp, true);
        self.actor.animator.update(0.0);
    }

    /// Takes everything of this character's out of the physics world.
    pub fn leave(&mut self, physics: &mut Physics) {
        if let Some(collider) = self.collider.take() {
            collider.remove(physics);
        }
        if let Fall::Limp(limp) = std::mem::replace(&mut self.fall, Fall::Standing) {
            limp.ragdoll.remove(physics);
        }
    }

    fn get_up(&mut self, physics: &mut Physics, lost: bool) {
        self.leave(physics);
        let actor = &mut self.actor;
        actor.animator.set(BuiltinParameter::Limp, false);
        if !lost {
            actor.animator.set(
                if is_face_up(&actor.world_pose) { BuiltinParameter::GetUpBack } else { BuiltinParameter::GetUpFront },
                true,
            );
        }
        actor.root = Rigid::IDENTITY;
        actor.animate(0.0);
        let rising = (!lost).then(|| Rising::new(&actor.world_pose, &actor.animated, physics));
        let root = rising.as_ref().map_or(self.home, |rising| rising.root);
        (self.footing, self.floor, self.yaw) =
            (Footing::new(root.position), SpringDamper::at(root.position.y), yaw_of(root.rotation * Vec3::Z));
        (self.legs.feet, self.shove, self.velocity) = (None, Vec3::ZERO, SpringDamper::default());
        self.fall = rising.map_or(Fall::Standing, |rising| Fall::Rising(Box::new(rising), 0.0));
    }
}
