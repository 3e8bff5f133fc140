//! How eyes get from one point to another: they pursue what is slow, and jump to anything else.
//!
//! The point is kept in the world, so the eyes hold still while the head turns.

use glam::{Quat, Vec3};

use crate::math::{Rigid, rotation_between, smoothstep};

/// In radians a second.
const FASTEST_PURSUIT: f32 = 1.4;
/// Pursuit that falls this many radians behind ends in a jump.
const LARGEST_SLIP: f32 = 0.04;

#[derive(Clone, Copy, Debug, Default)]
pub struct Fixation {
    point: Option<Vec3>,
    saccade: Option<Saccade>,
}

#[derive(Clone, Copy, Debug)]
struct Saccade {
    /// From the eyes to where they were looking.
    from: Vec3,
    age: f32,
    seconds: f32,
}

impl Fixation {
    pub fn on(point: Vec3) -> Self {
        Self { point: Some(point), saccade: None }
    }

    pub fn point(&self) -> Option<Vec3> {
        self.point
    }

    /// Returns the point that the eyes are on, and the angle of any jump that has just begun.
    pub fn follow(&mut self, view: Rigid, goal: Vec3, dt: f32) -> (Vec3, f32) {
        let to = goal - view.position;
        // Only a teleport or a snap turn leaves the point behind the head, and the eyes arrive with the body.
        let last = self.point.map(|point| point - view.position).filter(|from| from.dot(view.rotation * Vec3::Z) > 0.0);
        let from = last.unwrap_or(to);
        let (angle, reach) = (from.cross(to).length().atan2(from.dot(to)), FASTEST_PURSUIT * dt);
        let jumps = self.saccade.is_none() && angle > reach + LARGEST_SLIP;
        if jumps {
            // A real saccade lasts about 21 ms, and 2.2 ms more for each degree.
            self.saccade = Some(Saccade { from, age: 0.0, seconds: 0.021 + 0.0022 * angle.to_degrees() });
        }
        let offset = match &mut self.saccade {
            Some(saccade) => {
                saccade.age += dt;
                between(saccade.from, to, smoothstep(0.0, saccade.seconds, saccade.age))
            }
            None if angle > reach => between(from, to, reach / angle),
            None => to,
        };
        self.saccade.take_if(|saccade| saccade.age >= saccade.seconds);
        (*self.point.insert(view.position + offset), if jumps { angle } else { 0.0 })
    }
}

/// Turns evenly from one line of sight to another, and converges evenly too.
fn between(from: Vec3, to: Vec3, amount: f32) -> Vec3 {
    let nearness = |offset: Vec3| 1.0 / offset.length().max(0.01);
    let direction = Quat::IDENTITY.slerp(rotation_between(from, to), amount) * from.normalize_or(Vec3::Z);
    direction / (nearness(from) + (nearness(to) - nearness(from)) * amount)
}
