//! The parabolic arc with which the wearer aims a teleport.

use glam::Vec3;

use crate::math::MIN_GROUND_NORMAL_Y;
use crate::physics::Terrain;

/// The speed at which the imagined projectile leaves the hand, in metres per second. It sets the teleport's range.
const THROW_SPEED: f32 = 8.0;
/// Half the acceleration of gravity, in metres per second squared.
const HALF_GRAVITY: f32 = 4.9;
/// The arc is traced as up to this many straight segments, each covering `SEGMENT_SECONDS` of flight.
const SEGMENTS: usize = 48;
const SEGMENT_SECONDS: f32 = 0.04;

/// The path of a projectile thrown from the hand, up to the first surface that it hits. It is in world space.
#[derive(Debug)]
pub struct TeleportArc {
    /// The ends of the segments, for drawing. The list is empty while the wearer is not aiming.
    pub points: Vec<Vec3>,
    /// The end of the arc, if the wearer could stand there.
    pub landing: Option<Vec3>,
}

impl TeleportArc {
    /// An empty arc, with room for the longest one so that aiming allocates nothing.
    pub fn new() -> Self {
        Self { points: Vec::with_capacity(SEGMENTS + 1), landing: None }
    }

    pub fn is_aiming(&self) -> bool {
        !self.points.is_empty()
    }

    /// Traces the arc anew from `origin` along the unit vector `direction`, both in world space. A landing needs
    /// `headroom` metres of free space above it.
    pub fn trace(&mut self, terrain: &Terrain, origin: Vec3, direction: Vec3, headroom: f32) {
        let start_of = |segment: usize| {
            let time = segment as f32 * SEGMENT_SECONDS;
            origin + direction * THROW_SPEED * time - Vec3::Y * HALF_GRAVITY * time * time
        };
        self.clear();
        self.points.push(origin);
        for segment in 0..SEGMENTS {
            let end = start_of(segment + 1);
            if let Some(hit) = terrain.first_hit(start_of(segment), end) {
                self.points.push(hit.point);
                let can_stand = hit.normal.y >= MIN_GROUND_NORMAL_Y && terrain.has_room(hit.point, headroom);
                self.landing = can_stand.then_some(hit.point);
                return;
            }
            self.points.push(end);
        }
    }

    pub fn clear(&mut self) {
        self.points.clear();
        self.landing = None;
    }
}
