//! Coordinates the foot locking of both feet: where each should be, which may move, and which takes a corrective step.
//!
//! A locked foot stays put while the body moves on. Once it is too far from its target it takes a *corrective step*,
//! which is a step that the pose does not contain. The *lock error* is the distance from the locked foot to its target,
//! in leg lengths. It counts a difference in yaw too.

use glam::Vec3;

use super::foot::{Barrier, Foot, FootInput};
use super::foot_pose::FootPose;
use super::foothold::GroundProbe;
use super::parameters::LOCKING;
use super::{Footwork, Legs};
use crate::body::ik::IkBody;
use crate::humanoid::Side;
use crate::math::wrap_angle;

impl Legs {
    /// Moves the feet over the ground.
    pub fn plant(&mut self, body: IkBody, footwork: &Footwork, dt: f32) {
        let floor_height = body.root.position.y;
        let leg_length = body.skeleton.leg_length();
        let targets = Side::BOTH.map(|side| foot_target(body, footwork, side));
        let probes = Side::BOTH.map(|side| self.ground_probe(body, side));
        self.ray_tops = probes.each_ref().map(|probe| probe.top);
        let new_foot =
            |index: usize| Foot::new(targets[index], !footwork.legs[index].is_tracked, floor_height, &probes[index]);
        let feet = self.feet.get_or_insert_with(|| [0, 1].map(new_foot));
        for (index, state) in self.states.iter_mut().enumerate() {
            // A foot whose tracker is lost or found starts afresh, and `Legs::solve` hides the jump.
            let is_tracked = footwork.legs[index].is_tracked;
            if std::mem::replace(&mut state.was_tracked, is_tracked) != is_tracked {
                feet[index] = new_foot(index);
            }
        }

        let both_are_down = feet.iter().all(|foot| foot.is_locked() && foot.step_progress.is_none());
        self.seconds_since_step = if both_are_down { self.seconds_since_step + dt } else { 0.0 };
        let is_settling = LOCKING.settle_seconds.contains(&self.seconds_since_step);
        let urgencies =
            [0, 1].map(|index| step_urgency(&feet[index], &targets[index], footwork, is_settling, leg_length));
        start_corrective_steps(feet, urgencies);

        for side in Side::BOTH {
            let index = side as usize;
            let goal = &footwork.legs[index];
            let lock = footwork.lock && !goal.is_tracked;
            let other = &feet[side.other() as usize];
            let outwards = outwards(body, side);
            let input = FootInput {
                target: targets[index],
                swing_weight: if lock { goal.swing_weight.max(1.0 - goal.plant_weight) } else { 1.0 },
                lock,
                barrier: Barrier { point: other.pose.position + outwards * footwork.min_gap * leg_length, outwards },
                pelvis_yaw: footwork.pelvis_yaw,
                leg_length,
            };
            feet[index].update(&input, &probes[index], floor_height, dt);
        }
        keep_one_foot_down(feet, targets, footwork, leg_length);
    }

    /// The rays of one foot. They start above the ground that the foot last stood on, so that it can climb stairs.
    fn ground_probe<'a>(&self, body: IkBody<'a>, side: Side) -> GroundProbe<'a> {
        let index = side as usize;
        let floor_height = body.root.position.y;
        let leg_length = body.skeleton.leg_length();
        let last_height = match &self.feet {
            Some(feet) => {
                feet[index].ground_height.clamp(floor_height, floor_height + LOCKING.max_ray_rise * leg_length)
            }
            None => floor_height,
        };
        GroundProbe {
            ground: body.ground,
            sole: body.skeleton.soles[index],
            top: last_height + self.settings[index].ray_offset,
            bottom: floor_height - LOCKING.max_ray_depth * leg_length,
        }
    }
}

/// Where `footwork` wants one foot, after the skeleton's `feet_spacing`.
fn foot_target(body: IkBody, footwork: &Footwork, side: Side) -> FootPose {
    let index = side as usize;
    let mut target =
        FootPose::from_ankle(footwork.legs[index].ankle, &body.skeleton.soles[index], body.root.position.y);
    target.position += outwards(body, side) * body.skeleton.feet_spacing / 2.0;
    target
}

/// How much a locked `foot` needs to step: its error, as a multiple of the limit. While the stance `is_settling` after a
/// step, tighter limits apply too.
fn step_urgency(foot: &Foot, target: &FootPose, footwork: &Footwork, is_settling: bool, leg_length: f32) -> f32 {
    let lock_error = foot.lock_error(target, leg_length);
    let urgency = lock_error / footwork.max_lock_error;
    if !is_settling {
        return urgency;
    }
    let yaw_error = wrap_angle(foot.pose.yaw - target.yaw).abs();
    let unsettled = (yaw_error / LOCKING.settle_yaw).max(lock_error / footwork.settling_lock_error);
    // Only an urgency above `urgent_factor` overrides waiting for the other foot, so a settling step always waits.
    urgency.max(unsettled.min(LOCKING.urgent_factor))
}

/// Lowers the feet if each has been lifted for a step of its own. Both leave the ground only if their `targets` do.
fn keep_one_foot_down(feet: &mut [Foot; 2], targets: [FootPose; 2], footwork: &Footwork, leg_length: f32) {
    let smaller_lift = |poses: [FootPose; 2]| poses[0].lift.min(poses[1].lift).max(0.0);
    let mut posed_air_gap = smaller_lift(targets);
    if footwork.legs.iter().any(|leg| leg.is_tracked) {
        posed_air_gap *= LOCKING.tracked_flight.at(posed_air_gap);
    }
    let unwanted_air_gap = (smaller_lift(feet.map(|foot| foot.pose)) - posed_air_gap).max(0.0);
    for (foot, goal) in feet.iter_mut().zip(&footwork.legs) {
        let clearance = if goal.is_tracked { foot.swing_clearance(leg_length) } else { 0.0 };
        foot.lower(unwanted_air_gap.min(foot.pose.lift - clearance).max(0.0));
    }
}

/// Starts a corrective step for each locked foot whose [`step_urgency`] is over 1. The more urgent foot goes first.
fn start_corrective_steps(feet: &mut [Foot; 2], urgencies: [f32; 2]) {
    let order = if urgencies[1] > urgencies[0] { [Side::Right, Side::Left] } else { Side::BOTH };
    for side in order {
        let other = &feet[side.other() as usize];
        // A foot is still locked at the very start of its step, and is locked again just before the end.
        let is_taking_off = other.step_progress.is_some_and(|progress| progress < 0.5);
        let other_is_down = other.is_locked() && !is_taking_off;
        let threshold = if other_is_down { 1.0 } else { LOCKING.urgent_factor };
        let foot = &mut feet[side as usize];
        if urgencies[side as usize] > threshold && foot.step_progress.is_none() && foot.is_locked() {
            foot.step_progress = Some(0.0);
        }
    }
}

/// The unit vector from the body's midline towards `side`, in world space.
fn outwards(body: IkBody, side: Side) -> Vec3 {
    body.root.rotation * Vec3::X * side.sign()
}
