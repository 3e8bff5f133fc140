//! Planting one foot: locked while it bears weight, and after the animation while it swings.

use std::f32::consts::PI;

use glam::{Quat, Vec3};

use super::foothold::{Foothold, Probe};
use crate::humanoid::Sole;
use crate::math::{
    Rigid, SpringDamper, damp_factor, facing, horizontal, move_towards, rotation_between, smoothstep, wrap, yaw_of,
};

const STEP_SECONDS: f32 = 0.34;
/// In leg lengths a second squared. It is about what a runner's foot does as it leaves the ground.
const HARDEST_PUSH: f32 = 80.0;
/// How fast a swinging foot may climb and descend with the ground, in metres a second.
const CLIMB_SPEED: f32 = 2.4;
const DESCENT_SPEED: f32 = 1.8;

/// A foot's pose in parts that can be held or followed separately.
#[derive(Clone, Copy, Debug, Default)]
pub struct FootPose {
    /// On the level: where the ankle would be if the foot rolled flat about its heel or ball.
    pub place: Vec3,
    pub yaw: f32,
    /// The rest of its rotation.
    pub tilt: Quat,
    /// Of its lowest part, above the ground.
    pub lift: f32,
}

impl FootPose {
    pub fn of(ankle: Rigid, sole: &Sole, floor: f32) -> Self {
        let yaw = yaw_of(facing(ankle.rotation));
        let mut pose = Self { yaw, tilt: Quat::from_rotation_y(-yaw) * ankle.rotation, ..Self::default() };
        let rolled = pose.ankle(sole, 0.0, Vec3::Y).position;
        (pose.place, pose.lift) = (horizontal(ankle.position - rolled), ankle.position.y - floor - rolled.y);
        pose
    }

    pub fn flat(&self) -> Rigid {
        Rigid::upright(self.place, self.yaw)
    }

    /// The foot bone, on ground that is at `height` under the ankle and slopes by `normal`.
    pub fn ankle(&self, sole: &Sole, height: f32, normal: Vec3) -> Rigid {
        let pivot = if (self.tilt * Vec3::Z).y > 0.0 { sole.heel } else { sole.ball };
        let rolled = (pivot - self.tilt * pivot).with_y(sole.depth(self.tilt));
        let lying = rotation_between(Vec3::Y, normal) * Quat::from_rotation_y(self.yaw);
        Rigid::new(self.place.with_y(height + self.lift) + lying * rolled, lying * self.tilt)
    }
}

/// What is asked of a foot in one frame.
pub struct Stride {
    pub animated: FootPose,
    /// How free the animation says that it is, from 0 to 1.
    pub swing: f32,
    /// Unless the animation is taken as it is: a point beside the other foot, and the way to keep from it.
    pub apart: Option<(Vec3, Vec3)>,
    pub leg_length: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Foot {
    pub pose: FootPose,
    /// The ground as the foot feels it, which eases over steps.
    pub height: f32,
    pub normal: Vec3,
    /// Fades to 0 where there is no ground.
    pub weight: f32,
    pub hold: Foothold,
    /// 0 while it is locked.
    pub freedom: SpringDamper<f32>,
    /// How far through a step of its own it is, from 0 to 1.
    pub step: Option<f32>,
    last_animated: FootPose,
    lift: SpringDamper<f32>,
    velocity: Vec3,
}

impl Foot {
    pub fn new(pose: FootPose, floor: f32, probe: &Probe) -> Self {
        let hold = probe.under(pose.flat());
        let normal = hold.normal().unwrap_or(Vec3::Y);
        let (height, weight) = hold.height(normal).map_or((floor, 0.0), |height| (height, 1.0));
        Self {
            pose,
            height,
            normal,
            weight,
            hold,
            freedom: SpringDamper::at(0.0),
            step: None,
            last_animated: pose,
            lift: SpringDamper::at(0.0),
            velocity: Vec3::ZERO,
        }
    }

    /// How far it has been left from the animation, in leg lengths, counting a twist as a distance.
    pub fn strain(&self, animated: &FootPose, leg_length: f32) -> f32 {
        (self.pose.place.distance(animated.place) / leg_length).max(0.3 * wrap(self.pose.yaw - animated.yaw).abs())
    }

    pub fn rebase(&mut self, by: Rigid) {
        for pose in [&mut self.pose, &mut self.last_animated] {
            (pose.place, pose.yaw) = (horizontal(by * pose.place), pose.yaw + yaw_of(by.rotation * Vec3::Z));
        }
        (self.height, self.normal, self.velocity) =
            (self.height + by.position.y, by.rotation * self.normal, by.rotation * self.velocity);
    }

    pub fn update(&mut self, stride: &Stride, probe: &Probe, floor: f32, dt: f32) {
        let Stride { animated, leg_length: leg, .. } = *stride;
        self.step = self.step.map(|step| step + dt / STEP_SECONDS).filter(|&step| step < 1.0);
        let arch = self.step.map_or(0.0, |step| (PI * step).sin());
        let freedom =
            self.freedom.follow(stride.swing.max(smoothstep(0.1, 0.9, arch)).max(1.0 - self.weight), 0.012, dt);
        let freedom = ((freedom - 0.01) / 0.98).clamp(0.0, 1.0);

        let mut next = self.follow(stride, probe, freedom, dt);
        // A foot that travels is off the ground, even where the animation only shuffles.
        let moved = next.place.distance(self.pose.place) / dt.max(1e-3);
        let clearance = (0.05 * arch * arch).max(0.025 * freedom * smoothstep(0.05, 0.5, moved / leg));
        next.lift = animated.lift.max(0.0) * smoothstep(0.0, 0.6, freedom);
        if stride.apart.is_some() {
            next.lift = self.lift.follow(next.lift.max(clearance * leg), 0.015, dt).max(0.0);
        } else {
            self.lift = SpringDamper::at(next.lift);
        }

        let mut hold = probe.under(next.flat());
        let mut goal = hold.height(self.normal);
        let leashed = self.strain(&animated, leg) > 0.6;
        if goal.is_some_and(|goal| goal > self.height + next.lift + 0.03) && self.weight > 0.5 && !leashed {
            // It would strike a riser, so it waits there until it has risen.
            (next.place, next.yaw) = (self.pose.place, self.pose.yaw);
            hold = probe.under(next.flat());
        } else if dt > 0.0 {
            self.velocity = ((next.place - self.pose.place) / dt).clamp_length_max(12.0 * leg);
        }
        let ahead = (self.velocity * 0.07).clamp_length_max(0.25 * leg);
        if freedom > 0.0 && ahead != Vec3::ZERO {
            let leading =
                if ahead.dot(next.flat().rotation * Vec3::Z) > 0.0 { probe.sole.tip } else { probe.sole.heel };
            let coming = probe.at(next.flat() * leading + ahead).map(|hit| hit.point.y);
            let step_up = coming.zip(goal).filter(|(coming, goal)| *coming > goal + 0.08 && self.normal.y > 0.99);
            goal = step_up.map(|(coming, _)| coming).or(goal);
        }
        (self.pose, self.last_animated) = (next, animated);
        self.settle(hold, goal.unwrap_or(floor), dt);
    }

    /// Moves as the animation moves, and closes the gap to it, both in proportion to `freedom`.
    fn follow(&self, stride: &Stride, probe: &Probe, freedom: f32, dt: f32) -> FootPose {
        let Stride { animated, leg_length: leg, .. } = *stride;
        let (mut place, mut yaw) = (self.pose.place, self.pose.yaw);
        if freedom > 0.0 {
            let catch_up = damp_factor(0.045, dt * freedom);
            let goal = animated.flat() * (Vec3::Z * probe.nudge(animated.flat()) * self.weight);
            place += (animated.place - self.last_animated.place) * freedom;
            place += ((goal - place) * catch_up).clamp_length_max(3.5 * leg * dt);
            yaw += wrap(animated.yaw - self.last_animated.yaw) * freedom;
            yaw += wrap(animated.yaw - yaw) * catch_up;
            if let Some((other, outwards)) = stride.apart {
                let room = |place: Vec3| (place - other).dot(outwards);
                // It brakes as it closes in, and eases out if it is too near already.
                let now = room(self.pose.place);
                let least = now - now * damp_factor(0.025, if now > 0.0 { dt } else { dt * freedom });
                place += outwards * (least - room(place)).max(0.0);
            }
        }
        if stride.apart.is_some() && dt > 0.0 {
            let coasting = self.pose.place + self.velocity * dt;
            place = coasting + (place - coasting).clamp_length_max(HARDEST_PUSH * leg * dt * dt);
        }
        let place = animated.place + (place - animated.place).clamp_length_max(0.65 * leg);
        FootPose { place, yaw: animated.yaw + wrap(yaw - animated.yaw).clamp(-1.1, 1.1), ..animated }
    }

    fn settle(&mut self, hold: Foothold, goal: f32, dt: f32) {
        self.normal = self.normal.lerp(hold.normal().unwrap_or(Vec3::Y), damp_factor(0.03, dt)).normalize();
        let change = ((goal - self.height) * damp_factor(0.012, dt)).clamp(-DESCENT_SPEED * dt, CLIMB_SPEED * dt);
        let solid = hold.height(self.normal);
        self.height = (self.height + change).max(solid.map_or(f32::MIN, |solid| solid - self.pose.lift));
        self.weight = move_towards(self.weight, solid.is_some().into(), dt / if solid.is_some() { 0.08 } else { 0.2 });
        self.hold = hold;
    }
}
