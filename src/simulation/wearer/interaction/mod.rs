//! Lets the wearer's hands, feet and mouse push, hold and throw things, and advances the physics world.
//!
//! In go the wearer's solved pose, how far each hand is closed, and the mouse's ray. Out come a physics world that is
//! one frame further on, the bodies that are held, the touches that characters react to, and the controllers' haptics.

mod grabber;
mod pusher;
mod sweep;

use glam::Vec3;

use super::Wearer;
use crate::humanoid::{Bone, Limb, Side};
use crate::math::Rigid;
use crate::physics::{BodyId, Physics};
use crate::simulation::actor::Actor;
use crate::tracking::TrackingFrame;
use grabber::{Grabber, Touch};
use pusher::Pusher;

/// The radii, in metres, and masses, in kilograms, of the balls that the hands and feet push with.
const HAND_RADIUS: f32 = 0.045;
const HAND_MASS: f32 = 1.5;
const FOOT_RADIUS: f32 = 0.06;
const FOOT_MASS: f32 = 3.0;

/// The index of the mouse's grabber. Those of the hands are `side as usize`.
const MOUSE: usize = 2;

/// The wearer's presence in the physics world.
pub struct Interaction {
    /// The left hand, the right hand and the mouse.
    grabbers: [Grabber; 3],
    hand_pushers: [Pusher; 2],
    foot_pushers: [Pusher; 2],
    /// The distance along the mouse's ray to the point that it drags. It is set when the ray first hits something, and
    /// kept for the drag.
    mouse_depth: Option<f32>,
    /// Whether each hand's ball was touching anything when it was last checked.
    was_touching: [bool; 2],
    /// How strongly to vibrate each controller in this frame, from 0 to 1.
    pub haptics: [f32; 2],
}

impl Interaction {
    /// Adds the bodies of the hands, the feet and the mouse to the physics world.
    pub fn new(physics: &mut Physics) -> Self {
        Self {
            grabbers: std::array::from_fn(|_| Grabber::new(physics)),
            hand_pushers: Side::BOTH.map(|_| Pusher::new(physics, HAND_RADIUS, HAND_MASS)),
            foot_pushers: Side::BOTH.map(|_| Pusher::new(physics, FOOT_RADIUS, FOOT_MASS)),
            mouse_depth: None,
            was_touching: [false; 2],
            haptics: [0.0; 2],
        }
    }

    /// Follows the wearer's solved body, grabs and lets go, and advances the physics world by `dt`.
    /// `world_from_tracking` is used only for the mouse's ray.
    pub fn step(
        &mut self,
        wearer: &Wearer,
        frame: &TrackingFrame,
        world_from_tracking: Rigid,
        physics: &mut Physics,
        dt: f32,
    ) {
        if let Some(jump) = wearer.jump {
            self.teleport(physics, jump);
        }
        for side in Side::BOTH {
            let index = side as usize;
            let palm = palm_pose(&wearer.actor, side);
            self.hand_pushers[index].set_target(palm.position);
            self.foot_pushers[index].set_target(toe_position(&wearer.actor, side));
            let grabbed = self.grabbers[index].update(physics, Some(palm), frame.hands[index].grasp(), dt);
            self.update_haptics(side, grabbed, physics);
        }
        let mouse_ray = frame.mouse.map(|ray| world_from_tracking * ray);
        self.update_mouse(mouse_ray, physics, dt);
        self.release_open_grabbers(physics);

        physics.advance(dt, |physics, frame_progress| {
            for pusher in self.hand_pushers.iter_mut().chain(&mut self.foot_pushers) {
                pusher.drive(physics, frame_progress);
            }
            for grabber in &mut self.grabbers {
                grabber.drive(physics, frame_progress);
            }
        });
    }

    /// The bodies that the hands and the mouse hold. A body comes once for each of them that holds it.
    pub fn held_bodies(&self) -> impl Iterator<Item = BodyId> {
        self.grabbers.iter().filter_map(Grabber::held)
    }

    /// The body that one hand holds.
    pub fn held_by(&self, side: Side) -> Option<BodyId> {
        self.grabbers[side as usize].held()
    }

    /// The points with which the wearer could be pushing a character: both palms, and the mouse while it drags.
    pub fn touches(&self) -> impl Iterator<Item = Touch> {
        self.grabbers.iter().filter_map(Grabber::touch)
    }

    /// Vibrates a controller when its hand has just `grabbed` something, or has just run into something.
    fn update_haptics(&mut self, side: Side, grabbed: bool, physics: &Physics) {
        const GRAB_STRENGTH: f32 = 0.6;
        /// The strength of the slowest hit, and how much each metre a second of the hand's speed adds.
        const MIN_HIT_STRENGTH: f32 = 0.25;
        const HIT_STRENGTH_PER_SPEED: f32 = 0.2;

        let index = side as usize;
        let is_touching = self.hand_pushers[index].is_touching(physics);
        let has_hit = is_touching && !self.was_touching[index];
        self.was_touching[index] = is_touching;

        let speed = self.grabbers[index].speed();
        let hit_strength = if has_hit { (MIN_HIT_STRENGTH + HIT_STRENGTH_PER_SPEED * speed).min(1.0) } else { 0.0 };
        let grab_strength = if grabbed { GRAB_STRENGTH } else { 0.0 };
        self.haptics[index] = grab_strength.max(hit_strength);
    }

    /// Treats the mouse as a closed hand on its ray, at the depth of the first thing that the ray hit. `ray` points
    /// along its -Z, and is `None` unless the mouse is dragging.
    fn update_mouse(&mut self, ray: Option<Rigid>, physics: &mut Physics, dt: f32) {
        const FULLY_CLOSED: f32 = 1.0;

        let cursor = if let Some(ray) = ray {
            self.mouse_depth = self.mouse_depth.or_else(|| physics.pick_distance(ray));
            self.mouse_depth.map(|depth| Rigid::upright(ray * (Vec3::NEG_Z * depth), 0.0))
        } else {
            self.mouse_depth = None;
            None
        };
        self.grabbers[MOUSE].update(physics, cursor, FULLY_CLOSED, dt);
    }

    /// Makes every open grabber let go. Of several that hold one body, only the last to let go throws it.
    fn release_open_grabbers(&mut self, physics: &mut Physics) {
        for index in 0..self.grabbers.len() {
            let Some(body) = self.grabbers[index].held() else { continue };
            let is_only_holder = self.held_bodies().filter(|&held| held == body).count() == 1;
            self.grabbers[index].release_if_open(physics, is_only_holder);
        }
    }

    /// Moves the hands, the feet and whatever the hands hold at once by `jump`, so that they hit nothing on the way.
    /// The mouse and whatever it holds are not moved.
    fn teleport(&mut self, physics: &mut Physics, jump: Rigid) {
        let [left, right, _mouse] = &mut self.grabbers;
        // A body that is held in both hands must be moved only once.
        let right_moves_held = left.held() != right.held();
        left.teleport(physics, jump, true);
        right.teleport(physics, jump, right_moves_held);
        for pusher in self.hand_pushers.iter_mut().chain(&mut self.foot_pushers) {
            pusher.teleport_to_next_target();
        }
    }
}

/// The centre of a palm, turned as the hand bone is.
fn palm_pose(actor: &Actor, side: Side) -> Rigid {
    /// The offsets from the wrist in the T-pose, which has the palms down: towards the fingers, and downwards.
    const ALONG_HAND: f32 = 0.075;
    const BELOW_WRIST: f32 = 0.015;

    let offset = Limb::Arm(side).axis() * ALONG_HAND - Vec3::Y * BELOW_WRIST;
    actor.world_pose.get(Bone::LeftHand.on(side)) * Rigid::upright(offset, 0.0)
}

/// The point with which a foot kicks, a little above the toe joint.
fn toe_position(actor: &Actor, side: Side) -> Vec3 {
    /// The height above that joint, as a share of `FOOT_RADIUS`.
    const HEIGHT: f32 = 0.7;

    let offset = actor.skeleton.soles[side as usize].ball + Vec3::Y * HEIGHT * FOOT_RADIUS;
    actor.world_pose.get(Bone::LeftFoot.on(side)) * offset
}
