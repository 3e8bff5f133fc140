//! Finds a direction in which the menu or the wheel does not cover the wearer's reflection.

use glam::{Vec2, Vec3};

use crate::math::Rigid;
use crate::render_scene::Mirror;

/// Half the width that is kept clear round the reflection, in metres. It leaves room for bent arms.
const CLEAR_HALF_WIDTH: f32 = 0.5;
/// The furthest turn, in radians. A surface that is further to the side than this would not be noticed.
const MAX_TURN: f32 = 1.05;

/// The least turn to the left, in radians, that takes a surface off the reflection in each mirror.
///
/// `head` is level, and looks along -Z at the middle of the surface. The surface spans `half_angle` radians each way.
/// `tracking_from_world` takes the mirrors into the space of `head`.
pub fn turn_clear_of(mirrors: &[Mirror], tracking_from_world: Rigid, head: Rigid, half_angle: f32) -> f32 {
    let head_from_world = head.inverse() * tracking_from_world;
    let blocked = mirrors.iter().filter_map(|mirror| {
        let head_from_mirror = head_from_world * mirror.world_from_mirror;
        let eyes = head_from_mirror.inverse().position;
        let shows_wearer = eyes.z > 0.0 && eyes.x.abs() < mirror.size.x / 2.0 + CLEAR_HALF_WIDTH;
        let reflection = head_from_mirror * (eyes * Vec3::new(1.0, 1.0, -1.0));
        let middle = (-reflection.x).atan2(-reflection.z);
        let reach = CLEAR_HALF_WIDTH.atan2(Vec2::new(reflection.x, reflection.z).length()) + half_angle;
        shows_wearer.then_some(middle - reach..middle + reach)
    });
    let edges = blocked.clone().flat_map(|turns| [turns.end, turns.start]);
    let is_clear =
        |turn: &f32| turn.abs() <= MAX_TURN && blocked.clone().all(|turns| *turn <= turns.start || *turn >= turns.end);
    [0.0].into_iter().chain(edges).filter(is_clear).min_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_surface_turns_only_as_far_as_clears_the_reflection() {
        let mirror =
            Mirror { world_from_mirror: Rigid::upright(Vec3::new(0.0, 1.0, -1.2), 0.0), size: Vec2::new(1.4, 2.0) };
        let turn = |yaw: f32| turn_clear_of(&[mirror], Rigid::IDENTITY, Rigid::upright(Vec3::Y * 1.6, yaw), 0.4);
        let needed = 0.4 + (CLEAR_HALF_WIDTH / 2.4).atan();
        assert!((turn(0.1) - (needed - 0.1)).abs() < 1e-4 && (turn(-0.1) + (needed - 0.1)).abs() < 1e-4);
        assert_eq!([turn(1.0), turn(3.0)], [0.0; 2]);
    }
}
