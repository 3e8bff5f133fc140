//! Aiming a teleport.

use glam::Vec3;

use crate::math::LEAST_NORMAL_Y;
use crate::physics::Physics;

const THROW_SPEED: f32 = 8.0;
const SEGMENTS: usize = 48;
const SEGMENT_SECONDS: f32 = 0.04;

/// The path of something thrown from the hand, up to what it hits.
#[derive(Debug)]
pub struct Arc {
    pub points: Vec<Vec3>,
    /// Its end, if someone could stand there.
    pub landing: Option<Vec3>,
}

impl Arc {
    pub fn new() -> Self {
        Self { points: Vec::with_capacity(SEGMENTS + 1), landing: None }
    }

    pub fn throw(&mut self, physics: &Physics, from: Vec3, direction: Vec3, walker_height: f32) {
        let at = |segment: usize| {
            let time = segment as f32 * SEGMENT_SECONDS;
            from + direction * THROW_SPEED * time - Vec3::Y * 4.9 * time * time
        };
        self.clear();
        self.points.push(from);
        for segment in 0..SEGMENTS {
            let hit = physics.first_hit(at(segment), at(segment + 1));
            self.points.push(hit.map_or(at(segment + 1), |hit| hit.point));
            if let Some(hit) = hit {
                let standable = hit.normal.y >= LEAST_NORMAL_Y && physics.has_room(hit.point, walker_height);
                self.landing = standable.then_some(hit.point);
                return;
            }
        }
    }

    pub fn clear(&mut self) {
        self.points.clear();
        self.landing = None;
    }
}
