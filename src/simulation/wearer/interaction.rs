//! The wearer's hands, feet and mouse, as they push, hold and throw.

use glam::Vec3;

use super::Wearer;
use crate::humanoid::{Bone, Limb, Side};
use crate::math::{Rigid, damp_factor, rotation_vector};
use crate::physics::{BodyId, Grip, HandCollider, Physics};
use crate::tracking::TrackingFrame;

/// A hand closes past the first, and opens below the second.
const GRASP: [f32; 2] = [0.55, 0.35];
/// From the palm, in metres.
const GRAB_REACH: f32 = 0.11;
const HAND_RADIUS: f32 = 0.045;
const FOOT_RADIUS: f32 = 0.06;
const MOUSE: usize = 2;

/// A hand, as a character feels it.
pub struct Touch {
    pub position: Vec3,
    pub velocity: Vec3,
}

/// A hand or the mouse.
struct Grabber {
    grip: Grip,
    /// In the last frame and in this one.
    places: Option<[Rigid; 2]>,
    /// Linear and angular, over the last few hundredths of a second.
    velocities: [Vec3; 2],
    closed: bool,
}

impl Grabber {
    /// Returns whether it took hold of something.
    fn update(&mut self, physics: &mut Physics, place: Option<Rigid>, grasp: f32, dt: f32) -> bool {
        let last = self.places.map(|places| places[1]);
        self.places = place.map(|place| [last.unwrap_or(place), place]);
        if let Some([from, to]) = self.places.filter(|_| dt > 0.0) {
            let moves = [to.position - from.position, rotation_vector(to.rotation * from.rotation.conjugate())];
            for (velocity, moved) in self.velocities.iter_mut().zip(moves) {
                *velocity = velocity.lerp((moved / dt).clamp_length_max(25.0), damp_factor(0.015, dt));
            }
        }
        let closing = !self.closed;
        self.closed = place.is_some() && grasp > GRASP[usize::from(self.closed)];
        let body = place
            .filter(|_| closing && self.closed)
            .and_then(|place| Some((physics.grabbable(place.position, GRAB_REACH)?, place)));
        body.map(|(body, place)| self.grip.take(physics, body, place)).is_some()
    }
}

pub struct Interaction {
    grabbers: [Grabber; 3],
    /// The hands, then the feet; each with where it was in the last frame and is in this one.
    pushers: [(HandCollider, Option<[Vec3; 2]>); 4],
    /// How far along the mouse's ray its grab is.
    mouse_depth: Option<f32>,
    touching: [bool; 2],
    pub haptics: [f32; 2],
}

impl Interaction {
    pub fn new(physics: &mut Physics) -> Self {
        let grabber = |physics: &mut Physics| Grabber {
            grip: Grip::new(physics),
            places: None,
            velocities: [Vec3::ZERO; 2],
            closed: false,
        };
        Self {
            grabbers: std::array::from_fn(|_| grabber(physics)),
            pushers: [(HAND_RADIUS, 1.5), (HAND_RADIUS, 1.5), (FOOT_RADIUS, 3.0), (FOOT_RADIUS, 3.0)]
                .map(|(radius, mass)| (HandCollider::new(physics, radius, mass), None)),
            mouse_depth: None,
            touching: [false; 2],
            haptics: [0.0; 2],
        }
    }

    /// Reads the wearer, and runs the physics world on by `dt`.
    pub fn step(
        &mut self,
        wearer: &Wearer,
        frame: &TrackingFrame,
        world_from_tracking: Rigid,
        physics: &mut Physics,
        dt: f32,
    ) {
        if let Some(jump) = wearer.jump {
            self.jump(physics, jump);
        }
        let (skeleton, world_pose) = (&wearer.actor.skeleton, &wearer.actor.world_pose);
        for (index, side) in Side::BOTH.into_iter().enumerate() {
            let palm = world_pose.get(Bone::LeftHand.on(side))
                * Rigid::upright(Limb::Arm(side).axis() * 0.075 - Vec3::Y * 0.015, 0.0);
            let toecap =
                world_pose.get(Bone::LeftFoot.on(side)) * (skeleton.soles[index].ball + Vec3::Y * 0.7 * FOOT_RADIUS);
            for (pusher, place) in [(index, palm.position), (index + 2, toecap)] {
                let path = &mut self.pushers[pusher].1;
                *path = Some([path.map_or(place, |path| path[1]), place]);
            }
            let grabbed = self.grabbers[index].update(physics, Some(palm), frame.hands[index].grasp(), dt);
            let touching = self.pushers[index].0.is_touching(physics);
            let struck = touching && !std::mem::replace(&mut self.touching[index], touching);
            self.touching[index] = touching;
            let strength = (0.25 + 0.2 * self.grabbers[index].velocities[0].length()).min(1.0);
            self.haptics[index] = (0.6 * f32::from(grabbed)).max(strength * f32::from(struck));
        }
        let ray = frame.mouse.map(|ray| world_from_tracking * ray);
        self.mouse_depth = ray.and_then(|ray| self.mouse_depth.or_else(|| physics.pick(ray)));
        let cursor = ray.zip(self.mouse_depth).map(|(ray, depth)| Rigid::upright(ray * (Vec3::NEG_Z * depth), 0.0));
        self.grabbers[MOUSE].update(physics, cursor, 1.0, dt);
        self.let_go(physics);

        physics.advance(dt, |physics, along| {
            for (pusher, [from, to]) in self.pushers.iter_mut().filter_map(|(pusher, path)| Some((pusher, (*path)?))) {
                pusher.drive(physics, from.lerp(to, along));
            }
            for Grabber { grip, places, .. } in &mut self.grabbers {
                grip.drive(physics, places.map_or(Rigid::IDENTITY, |[from, to]| from.lerp(to, along)));
            }
        });
    }

    /// Only the last hand to leave a thing throws it.
    fn let_go(&mut self, physics: &mut Physics) {
        for index in 0..self.grabbers.len() {
            let own = self.grabbers[index].grip.held();
            let alone = self.held().filter(|&body| Some(body) == own).count() == 1;
            let Grabber { grip, velocities, closed, .. } = &mut self.grabbers[index];
            if !*closed {
                grip.release(physics, alone.then_some(*velocities));
            }
        }
    }

    fn jump(&mut self, physics: &mut Physics, by: Rigid) {
        let shared = self.grabbers[0].grip.held() == self.grabbers[1].grip.held();
        for (index, grabber) in self.grabbers[..MOUSE].iter_mut().enumerate() {
            grabber.grip.jump(physics, by, index == 0 || !shared);
            grabber.places = grabber.places.map(|places| places.map(|place| by * place));
        }
        for (pusher, path) in &mut self.pushers {
            pusher.jump();
            *path = None;
        }
    }

    pub fn held(&self) -> impl Iterator<Item = BodyId> {
        self.grabbers.iter().filter_map(|grabber| grabber.grip.held())
    }

    pub fn held_by(&self, side: Side) -> Option<BodyId> {
        self.grabbers[side as usize].grip.held()
    }

    pub fn touches(&self) -> impl Iterator<Item = Touch> {
        self.grabbers.iter().filter_map(|grabber| {
            Some(Touch { position: grabber.places?[1].position, velocity: grabber.velocities[0] })
        })
    }
}
