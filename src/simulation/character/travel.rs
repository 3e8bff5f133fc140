//! Moves a standing character's root over the ground: by its clip's root motion or by wandering, and by pushes.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::Character;
use crate::animation::{ClipPosition, REFERENCE_LEG_LENGTH};
use crate::math::{Rigid, damp_factor, wrap_angle};
use crate::physics::Terrain;

/// The half-life with which a wandering character reaches the velocity that it wants.
const WALK_HALF_LIFE: f32 = 0.25;
/// The half-lives with which a push fades, and with which the body gives way to it.
const PUSH_HALF_LIFE: f32 = 0.2;
const RECOIL_HALF_LIFE: f32 = 0.08;
/// The half-lives with which the root's height follows the point under the character: on the ground, and in a fall.
const STEP_HALF_LIFE: f32 = 0.08;
const FALL_HALF_LIFE: f32 = 0.005;
/// A move shorter than this is too short to tell whether anything was in the way.
const MIN_MEASURED_MOVE: f32 = 1e-3;
/// A wandering character is blocked when it makes less than this share of its intended move.
const BLOCKED_HEADWAY: f32 = 0.6;

/// How a character wants to move.
#[derive(Default)]
struct TravelIntent {
    /// In the root's space.
    velocity: Vec3,
    /// In radians a second, to the left.
    turn_rate: f32,
}

impl Character {
    /// Turns and moves the root as far as the terrain allows, and tells the graph how the character moved.
    pub(super) fn travel(&mut self, terrain: &Terrain, dt: f32) {
        let intent = self.update_intent(dt);
        self.yaw = wrap_angle(self.yaw + intent.turn_rate * dt);
        let intended_velocity = Quat::from_rotation_y(self.yaw) * intent.velocity;
        // Root motion is not smoothed, or the clip's feet would slide.
        let own_velocity = if self.performance.is_some() {
            intended_velocity
        } else {
            self.walk_velocity.update(intended_velocity, WALK_HALF_LIFE, dt)
        };
        self.push_velocity *= 1.0 - damp_factor(PUSH_HALF_LIFE, dt);
        let recoil = self.recoil.update(self.push_velocity, RECOIL_HALF_LIFE, dt);

        let wanted = (own_velocity + recoil) * dt;
        let moved = self.footing.travel(terrain, wanted, Some(self.actor.skeleton.eye_height()));
        self.headway = if wanted.length() > MIN_MEASURED_MOVE { moved.length() / wanted.length() } else { 1.0 };
        self.footing.fall(terrain, dt);
        if terrain.is_out_of_world(self.footing.position) {
            self.stand_at(self.home);
        }

        let half_life = if self.footing.fall_speed.is_some() { FALL_HALF_LIFE } else { STEP_HALF_LIFE };
        let root_height = self.root_height.update(self.footing.position.y, half_life, dt);
        self.actor.root = Rigid::upright(self.footing.position.with_y(root_height), self.yaw);
        if dt > 0.0 {
            self.actor.set_travel(moved / dt, intent.turn_rate);
        }
    }

    /// Advances the clip that the scene gives the character (its `performance`) or its wandering, and returns the
    /// movement that this asks for. A clip's pose is also handed to the graph here.
    fn update_intent(&mut self, dt: f32) -> TravelIntent {
        let leg_length = self.actor.skeleton.leg_length();
        if let Some(performance) = &self.performance {
            self.performance_time += f64::from(dt * performance.speed);
            let full_weight_sample = performance.clip.sample(self.performance_time, 1.0);
            self.actor.animator.inputs.performance.set_weighted_sum(std::iter::once(full_weight_sample));
            self.actor.animator.inputs.performed_clip =
                Some(ClipPosition { clip: Arc::clone(&performance.clip), time: self.performance_time });

            let root_motion = performance.clip.velocity * leg_length / REFERENCE_LEG_LENGTH * performance.speed;
            let root_motion_weight = if performance.in_place { 0.0 } else { 1.0 };
            TravelIntent { velocity: root_motion * root_motion_weight, turn_rate: performance.turn_rate }
        } else if let Some(wander) = &mut self.wander {
            let to_home = self.home.position - self.footing.position;
            let is_blocked = self.headway < BLOCKED_HEADWAY;
            wander.update(to_home, self.yaw, is_blocked, dt);
            TravelIntent { velocity: Vec3::Z * wander.speed() * leg_length, turn_rate: wander.turn_rate(self.yaw) }
        } else {
            TravelIntent::default()
        }
    }
}
