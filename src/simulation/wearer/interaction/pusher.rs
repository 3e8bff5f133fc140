//! Steers the ball with which one of the wearer's hands or feet pushes props and ragdolls.

use glam::Vec3;

use super::sweep::FrameSweep;
use crate::physics::{HandCollider, Physics};

/// A ball in the physics world, and the path that it should follow in this frame.
pub struct Pusher {
    collider: HandCollider,
    /// `None` until the first target, and again between a teleport and the next target.
    sweep: Option<FrameSweep<Vec3>>,
}

impl Pusher {
    /// Adds a ball of `radius` metres and `mass` kilograms to the physics world.
    pub fn new(physics: &mut Physics, radius: f32, mass: f32) -> Self {
        Self { collider: HandCollider::new(physics, radius, mass), sweep: None }
    }

    /// Sets where the ball should be at the end of this frame.
    pub fn set_target(&mut self, position: Vec3) {
        self.sweep = Some(FrameSweep::after(self.sweep, position));
    }

    /// Steers the ball for one physics step, which ends at `frame_progress`, from 0 to 1, in the frame.
    pub fn drive(&mut self, physics: &mut Physics, frame_progress: f32) {
        if let Some(sweep) = self.sweep {
            self.collider.drive(physics, sweep.start.lerp(sweep.end, frame_progress));
        }
    }

    /// Makes the ball appear at its next target, without passing through whatever lies between.
    pub fn teleport_to_next_target(&mut self) {
        self.collider.teleport_to_next_target();
        self.sweep = None;
    }

    /// Whether the ball pressed against anything when physics last ran.
    pub fn is_touching(&self, physics: &Physics) -> bool {
        self.collider.is_touching(physics)
    }
}
