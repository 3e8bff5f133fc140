//! Decides when one hand, or the mouse, grabs and lets go, and measures its velocity for throwing and pushing.

use glam::Vec3;

use super::sweep::FrameSweep;
use crate::math::{Rigid, damp_factor, rotation_vector};
use crate::physics::{BodyId, Grip, HandVelocity, Physics};

/// A hand closes when its grasp, from 0 to 1, is above the first threshold, and opens when it falls to the second. The
/// gap between them (hysteresis) keeps a wavering grasp from dropping things.
const CLOSE_GRASP: f32 = 0.55;
const OPEN_GRASP: f32 = 0.35;
/// How far from the palm a body can be grabbed.
const GRAB_REACH: f32 = 0.11;
const VELOCITY_HALF_LIFE: f32 = 0.015;
/// The limit on a measured speed, in metres or radians a second, so that a glitch in tracking does not fling things.
const MAX_SPEED: f32 = 25.0;

/// A point with which the wearer can push a character.
pub struct Touch {
    pub position: Vec3,
    pub velocity: Vec3,
}

/// A hand that can hold one physics body. The mouse counts as such a hand.
pub struct Grabber {
    /// The spring that pulls a held body after the hand.
    grip: Grip,
    /// The palm's path through this frame. It is `None` for a mouse that is not dragging.
    sweep: Option<FrameSweep<Rigid>>,
    /// Smoothed over the last few hundredths of a second.
    velocity: HandVelocity,
    is_closed: bool,
}

impl Grabber {
    /// Makes an open hand.
    pub fn new(physics: &mut Physics) -> Self {
        Self { grip: Grip::new(physics), sweep: None, velocity: HandVelocity::default(), is_closed: false }
    }

    /// Moves the hand to `palm`, and opens or closes it by `grasp`, from 0 to 1. With no `palm`, the hand opens. A hand
    /// grabs the nearest body only at the moment when it closes. Returns whether it grabbed a body in this frame.
    pub fn update(&mut self, physics: &mut Physics, palm: Option<Rigid>, grasp: f32, dt: f32) -> bool {
        let Some(palm) = palm else {
            self.sweep = None;
            self.is_closed = false;
            return false;
        };
        if self.sweep.is_none() {
            // A new drag of the mouse must not start with the speed at which the last one ended.
            self.velocity = HandVelocity::default();
        }
        let sweep = FrameSweep::after(self.sweep, palm);
        self.sweep = Some(sweep);
        if dt > 0.0 {
            self.measure_velocity(sweep, dt);
        }

        let was_closed = self.is_closed;
        let threshold = if was_closed { OPEN_GRASP } else { CLOSE_GRASP };
        self.is_closed = grasp > threshold;
        let has_just_closed = self.is_closed && !was_closed;
        if has_just_closed && let Some(body) = physics.nearest_grabbable(palm.position, GRAB_REACH) {
            self.grip.grab(physics, body, palm);
            return true;
        }
        false
    }

    fn measure_velocity(&mut self, sweep: FrameSweep<Rigid>, dt: f32) {
        let moved = sweep.end.position - sweep.start.position;
        let turned = rotation_vector(sweep.end.rotation * sweep.start.rotation.conjugate());
        let ease = damp_factor(VELOCITY_HALF_LIFE, dt);
        self.velocity.linear = self.velocity.linear.lerp((moved / dt).clamp_length_max(MAX_SPEED), ease);
        self.velocity.angular = self.velocity.angular.lerp((turned / dt).clamp_length_max(MAX_SPEED), ease);
    }

    /// Lets go of the held body if the hand is open. With `throws`, the body is given the hand's velocity.
    pub fn release_if_open(&mut self, physics: &mut Physics, throws: bool) {
        if !self.is_closed {
            self.grip.release(physics, throws.then_some(self.velocity));
        }
    }

    /// Pulls the held body for one physics step, which ends at `frame_progress`, from 0 to 1, in the frame.
    pub fn drive(&mut self, physics: &mut Physics, frame_progress: f32) {
        let palm = self.sweep.map_or(Rigid::IDENTITY, |sweep| sweep.start.lerp(sweep.end, frame_progress));
        self.grip.drive(physics, palm);
    }

    /// Moves the hand at once by `jump`, which does not count as velocity. With `moves_held`, a held prop goes along.
    pub fn teleport(&mut self, physics: &mut Physics, jump: Rigid, moves_held: bool) {
        self.grip.teleport(physics, jump, moves_held);
        if let Some(sweep) = &mut self.sweep {
            sweep.start = jump * sweep.start;
            sweep.end = jump * sweep.end;
        }
    }

    /// The body that the hand holds.
    pub fn held(&self) -> Option<BodyId> {
        self.grip.held()
    }

    /// The palm's speed, in metres a second.
    pub fn speed(&self) -> f32 {
        self.velocity.linear.length()
    }

    /// The palm at the end of this frame, or `None` for a mouse that is not dragging.
    pub fn touch(&self) -> Option<Touch> {
        Some(Touch { position: self.sweep?.end.position, velocity: self.velocity.linear })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::physics::Terrain;

    #[test]
    fn a_click_after_a_flick_of_the_mouse_has_no_speed() {
        let physics = &mut Physics::new(Terrain::new(true, std::iter::empty()));
        let mut mouse = Grabber::new(physics);
        let speeds = [Some(0.0), Some(0.1), None, Some(3.0)].map(|x| {
            mouse.update(physics, x.map(|x| Rigid::upright(Vec3::X * x, 0.0)), 1.0, 0.01);
            mouse.speed()
        });
        assert!(speeds[1] > 2.5 && speeds[3] == 0.0, "{speeds:?}");
    }
}
