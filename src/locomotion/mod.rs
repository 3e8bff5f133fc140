//! Where tracking space is in the world. Sticks, teleport and the ground move it; real movement never does.

mod footing;
mod teleport;

use glam::{Quat, Vec2, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use footing::Footing;

use crate::math::{Rigid, SpringDamper, damp_factor, facing, heading, horizontal, smoothstep, yaw_of};
use crate::physics::{Physics, STEP_HEIGHT};
use crate::settings::{Amount, Degrees, Share};
use crate::tracking::{Action, Actions};

/// A stick acts once past the first, and is ready again below the second.
const FLICK: [f32; 2] = [0.6, 0.3];

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Steering {
    Head,
    LeftHand,
    RightHand,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Turning {
    Snap,
    Smooth,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LocomotionSettings {
    #[serde(with = "Amount::<f32>")]
    pub speed: f32,
    pub relative_to: Steering,
    pub turn: Turning,
    #[serde(with = "Degrees::<f32>")]
    pub snap_degrees: f32,
    #[serde(with = "Amount::<f32>")]
    pub turn_degrees_per_second: f32,
    pub teleport: bool,
    #[serde(with = "Share::<f32>")]
    pub vignette: f32,
}

impl Default for LocomotionSettings {
    fn default() -> Self {
        Self {
            speed: 2.0,
            relative_to: Steering::Head,
            turn: Turning::Snap,
            snap_degrees: 45.0,
            turn_degrees_per_second: 120.0,
            teleport: true,
            vignette: 0.0,
        }
    }
}

/// The wearer, in tracking space.
pub struct Walker {
    /// Between the eyes, facing +Z.
    pub head: Rigid,
    /// Where each hand is, and the way that its fingers point.
    pub pointers: [Option<(Vec3, Vec3)>; 2],
    /// The place on the floor that they stand on, which stays put while they lean.
    pub stance: Vec3,
    /// The heights in the world of the ground under the lower foot and the higher.
    pub underfoot: Option<[f32; 2]>,
}

#[derive(Debug)]
pub struct Locomotion {
    pub settings: LocomotionSettings,
    pub world_from_tracking: Rigid,
    pub footing: Footing,
    /// Tracking space's floor, which eases after the ground.
    floor: SpringDamper<f32>,
    wanted: SpringDamper<Vec3>,
    /// What the sticks add, in the world.
    pub velocity: Vec3,
    pub turn_rate: f32,
    snapped: bool,
    pub arc: teleport::Arc,
    pub vignette: f32,
}

impl Locomotion {
    pub fn new(settings: LocomotionSettings, spawn: Rigid) -> Self {
        Self {
            settings,
            world_from_tracking: spawn,
            footing: Footing::new(spawn.position),
            floor: SpringDamper::at(spawn.position.y),
            wanted: SpringDamper::default(),
            velocity: Vec3::ZERO,
            turn_rate: 0.0,
            snapped: false,
            arc: teleport::Arc::new(),
            vignette: 0.0,
        }
    }

    /// Returns the jump, if there was a snap turn or teleport, that takes what was in the world along with the wearer.
    pub fn update(&mut self, actions: &Actions, walker: &Walker, physics: &Physics, dt: f32) -> Option<Rigid> {
        let jump = self.teleport(actions, walker, physics).or_else(|| self.turn(actions, walker, dt));
        let stance = self.world_from_tracking * walker.stance;
        self.footing.travel(physics, horizontal(stance - self.footing.position), None);
        self.walk(actions, walker, physics, dt);
        self.footing.fall(physics, dt);
        self.follow_ground(walker.underfoot.filter(|_| jump.is_none()), dt);

        let motion = self.velocity.length() / 2.0 + self.turn_rate.abs() + self.footing.fall_speed.unwrap_or(0.0);
        self.vignette += (self.settings.vignette * motion.min(1.0) - self.vignette) * damp_factor(0.08, dt);
        jump
    }

    fn walk(&mut self, actions: &Actions, walker: &Walker, physics: &Physics, dt: f32) {
        let axis = |positive: Action, negative: Action| actions.value(positive) - actions.value(negative);
        let stick = Vec2::new(axis(Action::MoveLeft, Action::MoveRight), axis(Action::MoveForward, Action::MoveBack));
        let stick = stick.clamp_length_max(1.0) * smoothstep(0.08, 0.2, stick.length()) * self.settings.speed;
        let pointer = match self.settings.relative_to {
            Steering::Head => None,
            Steering::LeftHand => walker.pointers[0],
            Steering::RightHand => walker.pointers[1],
        };
        // A hand that points at the floor says nothing, so the head has a small say.
        let forward = pointer.map_or(Vec3::ZERO, |pointer| horizontal(pointer.1)) + facing(walker.head.rotation) * 0.02;
        let turn = self.world_from_tracking.rotation * Quat::from_rotation_y(yaw_of(forward));
        let before = self.wanted.value;
        let wanted = self.wanted.follow(turn * Vec3::new(stick.x, 0.0, stick.y), 0.05, dt).midpoint(before);
        let moved = self.footing.travel(physics, wanted * dt, Some(walker.head.position.y));
        self.world_from_tracking.position += moved;
        if dt > 0.0 {
            self.velocity = self.velocity.lerp(moved / dt, damp_factor(0.03, dt));
        }
    }

    fn turn(&mut self, actions: &Actions, walker: &Walker, dt: f32) -> Option<Rigid> {
        let aiming = !self.arc.points.is_empty();
        let stick = if aiming { 0.0 } else { actions.value(Action::TurnLeft) - actions.value(Action::TurnRight) };
        let snap = self.settings.turn == Turning::Snap && !self.snapped && stick.abs() > FLICK[0];
        self.snapped = snap || aiming || (self.snapped && stick.abs() > FLICK[1]);
        let smooth = f32::from(self.settings.turn == Turning::Smooth) * smoothstep(0.1, 0.3, stick.abs());
        self.turn_rate = smooth * stick * self.settings.turn_degrees_per_second.to_radians();
        let angle = if snap { self.settings.snap_degrees.to_radians() * stick.signum() } else { self.turn_rate * dt };
        let turn = Rigid::turn_about(self.world_from_tracking * walker.head.position, angle);
        if angle != 0.0 {
            self.world_from_tracking = turn * self.world_from_tracking;
        }
        snap.then_some(turn)
    }

    fn teleport(&mut self, actions: &Actions, walker: &Walker, physics: &Physics) -> Option<Rigid> {
        let push = actions.value(Action::Teleport) * f32::from(self.settings.teleport);
        let sideways = actions.value(Action::TurnLeft).max(actions.value(Action::TurnRight));
        if if self.arc.points.is_empty() { push > FLICK[0].max(sideways) } else { push > FLICK[1] } {
            let gaze = (walker.head.position - Vec3::Y * 0.3, walker.head.rotation * heading(0.0));
            // A hand that hangs at the side is not aiming.
            let (from, direction) = walker.pointers[1].filter(|pointer| pointer.1.y > -0.8).unwrap_or(gaze);
            let world = self.world_from_tracking;
            self.arc.throw(physics, world * from, world.rotation * direction, walker.head.position.y);
            return None;
        }
        let landing = self.arc.landing;
        self.arc.clear();
        let jump = Rigid::upright(landing? - self.world_from_tracking * walker.stance, 0.0);
        self.world_from_tracking = jump * self.world_from_tracking;
        (self.footing, self.floor) = (Footing::new(landing?), SpringDamper::at(landing?.y));
        Some(jump)
    }

    /// The head is where the headset is, so it is the view that must come down for the lower foot to reach its step.
    fn follow_ground(&mut self, underfoot: Option<[f32; 2]>, dt: f32) {
        let ground = self.footing.position.y;
        if self.footing.fall_speed.is_some() {
            self.floor.value += (ground - self.floor.value) * damp_factor(0.02, dt);
        } else {
            let hurry = smoothstep(0.5, 1.5, self.velocity.length());
            // In a hurry the view keeps between the feet, which makes up for the time that it takes to ease.
            let goal = underfoot.map_or(ground, |[lower, higher]| lower + (higher - lower) * 0.5 * hurry);
            self.floor.follow(ground + (goal - ground).clamp(-0.8 * STEP_HEIGHT, 0.8 * STEP_HEIGHT), 0.07, dt);
        }
        self.world_from_tracking.position.y = self.floor.value;
    }
}
