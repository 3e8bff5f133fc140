//! The ground under one foot.

use glam::Vec3;

use crate::humanoid::Sole;
use crate::math::Rigid;
use crate::math::{Ground, Hit};

/// A rise of more than this between two parts of a sole is the edge of a step.
const EDGE: f32 = 0.05;

/// Casts rays down for one foot.
pub struct Probe<'a> {
    pub ground: &'a dyn Ground,
    pub sole: Sole,
    /// The heights that rays start and end at.
    pub top: f32,
    pub bottom: f32,
}

/// What lies under the heel, the arch, both sides of the ball, and the tip.
#[derive(Clone, Copy, Debug, Default)]
pub struct Foothold {
    centre: Vec3,
    pub hits: [Option<Hit>; 5],
}

impl Probe<'_> {
    pub fn at(&self, point: Vec3) -> Option<Hit> {
        self.ground.below(point.with_y(self.top), self.top - self.bottom)
    }

    /// `flat` is where the foot would be if it lay flat, below the ankle.
    pub fn under(&self, flat: Rigid) -> Foothold {
        let Sole { heel, ball, tip } = self.sole;
        let (beyond, beside) = (Vec3::Z * 0.08 * (tip.z - heel.z), Vec3::X * 0.17 * (tip.z - heel.z));
        let points = [heel - beyond, heel.lerp(ball, 0.45), ball + beside, ball - beside, tip + beyond];
        Foothold { centre: flat.position, hits: points.map(|point| self.at(flat * point)) }
    }

    /// How far forward to move a foot that would catch only its tip or its heel on a step.
    pub fn nudge(&self, flat: Rigid) -> f32 {
        let (Sole { heel, ball, tip }, hold) = (self.sole, self.under(flat));
        let Some(normal) = hold.normal() else { return 0.0 };
        let [at_heel, at_arch, at_ball, _, at_tip] =
            hold.hits.map(|hit| hit.map_or(self.bottom, |hit| hold.level_of(hit, normal)));
        if at_tip > at_ball + EDGE {
            1.4 * (ball.z - tip.z)
        } else if at_heel > at_arch + EDGE {
            0.6 * (ball.z - heel.z)
        } else {
            0.0
        }
    }
}

impl Foothold {
    pub fn normal(&self) -> Option<Vec3> {
        self.hits.iter().flatten().map(|hit| hit.normal).sum::<Vec3>().try_normalize()
    }

    /// The height under the ankle of a sole that is tilted to `normal` and rests on the highest hit.
    pub fn height(&self, normal: Vec3) -> Option<f32> {
        self.hits.iter().flatten().map(|&hit| self.level_of(hit, normal)).reduce(f32::max)
    }

    fn level_of(&self, hit: Hit, normal: Vec3) -> f32 {
        (hit.point - self.centre.with_y(0.0)).dot(normal) / normal.y
    }
}
