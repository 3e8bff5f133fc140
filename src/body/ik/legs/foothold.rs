//! Finds the ground under one foot, with five rays cast down through its sole.
//!
//! A *footprint* is the horizontal position and the yaw of a foot that lies flat. Its origin is under the ankle.

use glam::Vec3;

use super::parameters::LOCKING;
use crate::humanoid::Sole;
use crate::math::{Ground, Hit, Rigid};

/// Casts vertical rays for one foot, in world space.
pub struct GroundProbe<'a> {
    pub ground: &'a dyn Ground,
    /// The foot's heel, ball and tip, relative to its ankle.
    pub sole: Sole,
    /// The height that the rays start at.
    pub top: f32,
    /// The height that the rays end at.
    pub bottom: f32,
}

/// The ground under one footprint.
#[derive(Clone, Copy, Debug, Default)]
pub struct Foothold {
    /// The point of the footprint that is under the ankle.
    centre: Vec3,
    /// What lies under the heel, the arch, the left and the right of the ball, and the tip of the toes.
    pub hits: [Option<Hit>; 5],
}

impl GroundProbe<'_> {
    /// Casts one ray down through `point`, whose own height is ignored.
    pub fn cast(&self, point: Vec3) -> Option<Hit> {
        self.ground.below(point.with_y(self.top), self.top - self.bottom)
    }

    /// Casts the five rays of a foot that lies flat, with its ankle over `footprint`.
    pub fn foothold(&self, footprint: Rigid) -> Foothold {
        let Sole { heel, ball, tip } = self.sole;
        let foot_length = tip.z - heel.z;
        let beside = Vec3::X * LOCKING.half_width * foot_length;
        let points = [heel, heel.lerp(ball, LOCKING.arch), ball + beside, ball - beside, tip];
        Foothold { centre: footprint.position, hits: points.map(|point| self.cast(footprint * point)) }
    }

    /// How far forward to move a foot, in metres, so that it does not rest on a stair by only its toes or its heel.
    /// The result is negative for a move backward, and 0 if the foot is well placed.
    pub fn shift_off_edge(&self, footprint: Rigid) -> f32 {
        let Sole { heel, ball, tip } = self.sole;
        let foothold = self.foothold(footprint);
        let Some(normal) = foothold.normal() else { return 0.0 };
        // Only the left of the two rays at the ball is read. A ray that hit nothing counts as very low ground.
        let [at_heel, at_arch, at_ball, _, at_tip] =
            foothold.hits.map(|hit| hit.map_or(self.bottom, |hit| foothold.height_at_centre(hit, normal)));
        if at_tip > at_ball + LOCKING.edge_height {
            LOCKING.back_shift * (ball.z - tip.z)
        } else if at_heel > at_arch + LOCKING.edge_height {
            LOCKING.forward_shift * (ball.z - heel.z)
        } else {
            0.0
        }
    }
}

impl Foothold {
    /// The mean normal of the hits, or `None` if no ray hit.
    pub fn normal(&self) -> Option<Vec3> {
        self.hits.iter().flatten().map(|hit| hit.normal).sum::<Vec3>().try_normalize()
    }

    /// The height under the ankle of a sole that is tilted to `normal` and rests on the highest hit.
    pub fn height(&self, normal: Vec3) -> Option<f32> {
        self.hits.iter().flatten().map(|&hit| self.height_at_centre(hit, normal)).reduce(f32::max)
    }

    /// The height under the ankle of the plane that has `normal` and passes through `hit`. All hits on one even slope
    /// give the same height, so a difference between them means an edge.
    fn height_at_centre(&self, hit: Hit, normal: Vec3) -> f32 {
        (hit.point - self.centre.with_y(0.0)).dot(normal) / normal.y
    }
}
