//! Staying on the ground: climbing, descending and falling.

use glam::Vec3;

use crate::math::Ground;
use crate::math::horizontal;
use crate::physics::{Physics, STEP_HEIGHT};

const GRAVITY: f32 = 9.81;
/// A long move is taken in pieces shorter than a stair's tread.
const PIECE: f32 = 0.1;
/// Someone stands as long as there is ground this near.
const FOOTPRINT: [Vec3; 5] = [
    Vec3::ZERO,
    Vec3::new(0.1, 0.0, 0.0),
    Vec3::new(-0.1, 0.0, 0.0),
    Vec3::new(0.0, 0.0, 0.1),
    Vec3::new(0.0, 0.0, -0.1),
];

/// The point on the ground under someone, or where their feet are as they fall.
#[derive(Clone, Copy, Debug)]
pub struct Footing {
    pub position: Vec3,
    /// While in the air.
    pub fall_speed: Option<f32>,
}

impl Footing {
    pub fn new(position: Vec3) -> Self {
        Self { position, fall_speed: None }
    }

    /// Makes a level move, through anything unless the walker's `height` is given. Returns the move that was made.
    pub fn travel(&mut self, physics: &Physics, wanted: Vec3, height: Option<f32>) -> Vec3 {
        let (start, pieces) = (self.position, (wanted.length() / PIECE).ceil().clamp(1.0, 32.0));
        for _ in 0..pieces as u32 {
            let piece = wanted / pieces;
            self.position += height.map_or(piece, |height| physics.walk(self.position, height, piece));
            if self.fall_speed.is_none() && !self.stand(physics, STEP_HEIGHT) {
                self.fall_speed = Some(0.0);
            }
        }
        horizontal(self.position - start)
    }

    pub fn fall(&mut self, physics: &Physics, dt: f32) {
        let Some(speed) = self.fall_speed else { return };
        let drop = (speed + GRAVITY * dt / 2.0) * dt;
        self.fall_speed = (!self.stand(physics, drop)).then_some(speed + GRAVITY * dt);
        // The floor is unbounded, so below it there is only more falling.
        if self.fall_speed.is_some() {
            self.position.y = (self.position.y - drop).max(0.0);
        }
    }

    /// Moves onto ground that is at most a step above or `drop` below.
    fn stand(&mut self, ground: &dyn Ground, drop: f32) -> bool {
        let origin = self.position + Vec3::Y * STEP_HEIGHT;
        let hit = FOOTPRINT.iter().find_map(|&offset| ground.below(origin + offset, STEP_HEIGHT + drop + 1e-3));
        hit.inspect(|hit| self.position.y = hit.point.y).is_some()
    }
}
