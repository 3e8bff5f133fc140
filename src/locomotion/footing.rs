//! Keeping the wearer or a character on the ground as they move: climbing steps, descending and falling.

use glam::Vec3;

use crate::math::{Ground, horizontal};
use crate::physics::{STEP_HEIGHT, Terrain};

/// In metres per second squared.
const GRAVITY: f32 = 9.81;
/// A long move is split into substeps of at most this length, which is less than a stair's tread.
const SUBSTEP_METRES: f32 = 0.1;
/// A move that would need more substeps than this takes longer ones.
const MAX_SUBSTEPS: f32 = 32.0;
/// The offsets at which rays look for ground, in the order tried. One hit is enough to stand on, so that a person does
/// not fall through a crack or off the very edge of a step.
const FOOTPRINT: [Vec3; 5] = [
    Vec3::ZERO,
    Vec3::new(0.1, 0.0, 0.0),
    Vec3::new(-0.1, 0.0, 0.0),
    Vec3::new(0.0, 0.0, 0.1),
    Vec3::new(0.0, 0.0, -0.1),
];
/// Extra length for each ray, so that rounding cannot make it miss ground at the very end of its reach.
const RAY_MARGIN_METRES: f32 = 1e-3;

/// The state of a simple kinematic character controller: where a person stands, and whether they are falling.
#[derive(Clone, Copy, Debug)]
pub struct Footing {
    /// The point on the ground under the person, or where their feet are during a fall, in world space.
    pub position: Vec3,
    /// The downward speed in metres per second, or `None` while on the ground.
    pub fall_speed: Option<f32>,
}

impl Footing {
    /// A person who stands at `position`.
    pub fn new(position: Vec3) -> Self {
        Self { position, fall_speed: None }
    }

    /// Moves by the horizontal vector `wanted`, in world space, following the ground up and down steps and starting a
    /// fall at a deeper drop. Returns the horizontal move that was made.
    ///
    /// With a `height` in metres, the move slides along whatever would block a person so tall. With none, it passes
    /// through walls.
    pub fn travel(&mut self, terrain: &Terrain, wanted: Vec3, height: Option<f32>) -> Vec3 {
        let start = self.position;
        let substeps = (wanted.length() / SUBSTEP_METRES).ceil().clamp(1.0, MAX_SUBSTEPS);
        let substep = wanted / substeps;
        for _ in 0..substeps as u32 {
            self.position += match height {
                Some(height) => terrain.allowed_movement(self.position, height, substep),
                None => substep,
            };
            if self.fall_speed.is_none() && !self.snap_to_ground(terrain, STEP_HEIGHT) {
                self.fall_speed = Some(0.0);
            }
        }
        horizontal(self.position - start)
    }

    /// Advances a fall by `dt` seconds, and lands if there is ground on the way. Does nothing while on the ground.
    pub fn fall(&mut self, terrain: &Terrain, dt: f32) {
        let Some(speed) = self.fall_speed else { return };
        let drop = (speed + GRAVITY * dt / 2.0) * dt;
        if self.snap_to_ground(terrain, drop) {
            self.fall_speed = None;
        } else {
            self.fall_speed = Some(speed + GRAVITY * dt);
            self.position.y -= drop;
            // Anyone who got below the endless floor would never land.
            if terrain.has_floor {
                self.position.y = self.position.y.max(0.0);
            }
        }
    }

    /// Moves vertically onto ground that is at most a step above or `drop` metres below. Returns whether there was any.
    fn snap_to_ground(&mut self, ground: &dyn Ground, drop: f32) -> bool {
        let origin = self.position + Vec3::Y * STEP_HEIGHT;
        let reach = STEP_HEIGHT + drop + RAY_MARGIN_METRES;
        let Some(hit) = FOOTPRINT.iter().find_map(|&offset| ground.below(origin + offset, reach)) else {
            return false;
        };
        self.position.y = hit.point.y;
        true
    }
}
