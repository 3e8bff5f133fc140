//! Being pushed, going limp, and coming to rest.

use glam::Vec3;

use super::Character;
use crate::animation::Builtin;
use crate::body::{Rising, is_face_up};
use crate::humanoid::Bone;
use crate::locomotion::Footing;
use crate::math::{Rigid, Spring, level, yaw_of};
use crate::physics::{Blow, Bumper, Launch, Physics, Ragdoll};
use crate::simulation::handling::Handling;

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
    pub fn react(&mut self, physics: &mut Physics, handling: &Handling, dt: f32) {
        if let Fall::Limp(limp) = &mut self.fall {
            let still =
                [limp.ragdoll.speed(physics) < REST.0, limp.ragdoll.trunk_velocity(physics).length() < 0.6, true];
            let held = handling.held().any(|body| limp.ragdoll.has(body));
            for (timer, runs) in limp.timers.iter_mut().zip(still) {
                *timer = if runs && !held { *timer + dt } else { 0.0 };
            }
            let lost = !(self.actor.posture.positions[Bone::Hips].y > -2.0
                && self.actor.posture.positions[Bone::Hips].is_finite());
            if lost
                || limp.timers.iter().zip([REST.1, WEDGED_SECONDS, LONGEST_LIMP]).any(|(&timer, limit)| timer > limit)
            {
                self.get_up(physics, lost);
            }
            return;
        }
        let bumper = self.bumper.get_or_insert_with(|| Bumper::new(physics, &self.actor.figure, &self.actor.posture));
        bumper.follow(physics, &self.actor.posture);
        let frail = if matches!(self.fall, Fall::Rising(..)) { 0.5 } else { 1.0 };
        let mut blow = bumper.blow(physics);
        let mut hard = blow.is_some_and(|blow| {
            blow.speed > 1.2 * HARD_PUSH * frail && blow.momentum.length() > 1.0
                || blow.momentum.length() > 25.0 * frail
        });
        for touch in handling.touches().filter(|_| !self.worn) {
            let Some(inwards) = bumper.inwards(physics, touch.position, 0.05) else { continue };
            let speed = touch.velocity.dot(inwards).max(0.0);
            hard |= speed > HARD_PUSH * frail;
            blow = Some(Blow { point: touch.position, momentum: inwards * (1.0 + 3.0 * speed), speed });
        }
        match blow {
            Some(blow) if hard => self.strike(physics, Some(blow)),
            Some(blow) => self.shove = level(blow.momentum / 3.0).clamp_length_max(1.2),
            None => {}
        }
    }

    /// Goes limp, if it is not already, and takes the blow.
    pub fn strike(&mut self, physics: &mut Physics, blow: Option<Blow>) {
        if let (Fall::Limp(limp), Some(blow)) = (&self.fall, blow) {
            return limp.ragdoll.strike(physics, blow);
        }
        self.leave(physics);
        let (actor, (earlier, dt)) = (&self.actor, &self.earlier);
        let launch = Launch {
            figure: &actor.figure,
            girth: &actor.avatar.girth,
            posture: &actor.posture,
            earlier,
            dt: *dt,
            worn: self.worn,
        };
        let ragdoll = Ragdoll::new(physics, &launch);
        // A body that stands perfectly straight would balance, so the knees are given a start.
        let knees = actor.posture.positions[Bone::LeftLowerLeg];
        ragdoll.strike(
            physics,
            blow.unwrap_or(Blow {
                point: knees,
                momentum: actor.posture.rotations[Bone::Hips] * Vec3::new(0.4, 0.0, 2.0),
                speed: 0.0,
            }),
        );
        self.fall = Fall::Limp(Box::new(Limp { ragdoll, timers: [0.0; 3] }));
        self.actor.animator.set(Builtin::Limp, true);
        self.actor.animator.update(0.0);
    }

    /// Takes everything of this character's out of the physics world.
    pub fn leave(&mut self, physics: &mut Physics) {
        if let Some(bumper) = self.bumper.take() {
            bumper.remove(physics);
        }
        if let Fall::Limp(limp) = std::mem::replace(&mut self.fall, Fall::Standing) {
            limp.ragdoll.remove(physics);
        }
    }

    fn get_up(&mut self, physics: &mut Physics, lost: bool) {
        self.leave(physics);
        let actor = &mut self.actor;
        actor.animator.set(Builtin::Limp, false);
        if !lost {
            actor.animator.set(if is_face_up(&actor.posture) { Builtin::GetUpBack } else { Builtin::GetUpFront }, true);
        }
        actor.root = Rigid::IDENTITY;
        actor.animate(0.0);
        let rising = (!lost).then(|| Rising::new(&actor.posture, &actor.animated, physics));
        let root = rising.as_ref().map_or(self.home, |rising| rising.root);
        (self.footing, self.floor, self.yaw) =
            (Footing::new(root.position), Spring::at(root.position.y), yaw_of(root.rotation * Vec3::Z));
        (self.legs.feet, self.shove, self.velocity) = (None, Vec3::ZERO, Spring::default());
        self.fall = rising.map_or(Fall::Standing, |rising| Fall::Rising(Box::new(rising), 0.0));
    }
}
