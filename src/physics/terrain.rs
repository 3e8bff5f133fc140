//! Walking on what is fixed. Props and ragdolls are never ground, and never stop a walker.

use glam::Vec3;
use rapier3d::control::{CharacterLength, KinematicCharacterController};
use rapier3d::prelude::{Capsule, QueryPipeline, Ray};

use super::{Physics, in_rapier, pose};
use crate::math::{Ground, Hit, LEAST_NORMAL_Y};
use crate::math::{Rigid, horizontal};

/// A walker steps up onto anything lower than this, in metres.
pub const STEP_HEIGHT: f32 = 0.3;
const WALKER_RADIUS: f32 = 0.18;

impl Physics {
    fn terrain(&self) -> QueryPipeline<'_> {
        QueryPipeline { bvh: &self.fixed, ..self.world.query_pipeline() }
    }

    /// How much of the level movement `wanted` is open to someone `height` tall who stands at `feet`.
    pub fn walk(&self, feet: Vec3, height: f32, wanted: Vec3) -> Vec3 {
        if wanted.length() < 1e-4 {
            return wanted;
        }
        // The capsule floats a step above the feet, so stairs pass under it and the ground's ray climbs them.
        let controller = KinematicCharacterController {
            offset: CharacterLength::Absolute(0.01),
            snap_to_ground: None,
            max_slope_climb_angle: LEAST_NORMAL_Y.acos(),
            ..KinematicCharacterController::default()
        };
        let place = pose(Rigid::upright(feet, 0.0));
        let moved = in_rapier(|| controller.move_shape(0.0, &self.terrain(), &walker(height), &place, wanted, |_| {}));
        horizontal(moved.translation).clamp_length_max(wanted.length())
    }

    pub fn has_room(&self, feet: Vec3, height: f32) -> bool {
        self.terrain().intersect_shape(pose(Rigid::upright(feet, 0.0)), &walker(height)).next().is_none()
    }

    /// The first surface on the way from `from` to `to`, with its normal towards `from`.
    pub fn first_hit(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        let (_, hit) = self.terrain().cast_ray_and_get_normal(&Ray::new(from, to - from), 1.0, true)?;
        Some(Hit { point: from.lerp(to, hit.time_of_impact), normal: hit.normal * -hit.normal.dot(to - from).signum() })
    }
}

fn walker(height: f32) -> Capsule {
    let bottom = STEP_HEIGHT + WALKER_RADIUS;
    Capsule::new(Vec3::Y * bottom, Vec3::Y * (height - WALKER_RADIUS).max(bottom + 0.01), WALKER_RADIUS)
}

impl Ground for Physics {
    fn below(&self, origin: Vec3, reach: f32) -> Option<Hit> {
        let terrain = self.terrain();
        let hits = terrain.intersect_ray(Ray::new(origin, Vec3::NEG_Y), reach, true).map(|(_, _, hit)| hit);
        let standable = hits.filter(|hit| hit.time_of_impact > 0.0 && hit.normal.y.abs() >= LEAST_NORMAL_Y);
        let hit = in_rapier(|| standable.min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact)))?;
        Some(Hit { point: origin - Vec3::Y * hit.time_of_impact, normal: hit.normal * hit.normal.y.signum() })
    }
}
