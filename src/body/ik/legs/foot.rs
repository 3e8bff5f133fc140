//! Foot locking for one foot: it stays put while it bears weight, and follows its target while it swings.
//!
//! The foot also tracks the height and slope of the ground under it, and climbs stairs without passing through them.
//! Locking holds only the *footprint*, which is the foot's horizontal position and yaw. Its tilt stays animated.

use std::f32::consts::PI;

use glam::Vec3;

use super::foot_pose::FootPose;
use super::foothold::{Foothold, GroundProbe};
use super::parameters::LOCKING;
use crate::math::{Rigid, SpringDamper, damp_factor, horizontal, move_towards, wrap_angle, yaw_of};

/// What is asked of a foot in one frame.
pub struct FootInput {
    /// Where the animation or a tracker has the foot.
    pub target: FootPose,
    /// How free the foot is to move, from 0 (planted) to 1 (swinging).
    pub swing_weight: f32,
    /// Whether foot locking is on. If not, the barrier, the limit on acceleration and the added lift do not apply.
    pub lock: bool,
    pub barrier: Barrier,
    /// The yaw of the pelvis, which a locked foot cannot be twisted far from.
    pub pelvis_yaw: f32,
    /// In metres.
    pub leg_length: f32,
}

/// A vertical plane beside the other foot, in world space, which keeps the feet from crossing.
#[derive(Clone, Copy)]
pub struct Barrier {
    pub point: Vec3,
    /// The plane's unit normal, which points to the side that this foot belongs on.
    pub outwards: Vec3,
}

impl Barrier {
    /// How far `position` is on the allowed side of the plane. It is negative on the wrong side.
    fn clearance(&self, position: Vec3) -> f32 {
        (position - self.point).dot(self.outwards)
    }
}

/// One foot on the ground, in world space.
#[derive(Clone, Copy, Debug)]
pub struct Foot {
    pub pose: FootPose,
    /// The height of the ground under the foot, smoothed so that it eases over the edge of a stair.
    pub ground_height: f32,
    /// The ground's unit normal, smoothed likewise.
    pub ground_normal: Vec3,
    /// 1 over ground, fading to 0 where the rays hit nothing.
    pub ground_weight: f32,
    /// What the rays last hit.
    pub foothold: Foothold,
    /// 0 while the foot is locked, and 1 while it follows its target.
    pub unlock_weight: SpringDamper<f32>,
    /// How far through a corrective step the foot is, from 0 to 1. `None` while it is taking none.
    pub step_progress: Option<f32>,
    last_target: FootPose,
    /// Smooths `pose.lift`.
    lift: SpringDamper<f32>,
    /// The horizontal velocity, in metres a second.
    velocity: Vec3,
}

impl Foot {
    /// A foot at `pose`, on the ground that `probe` finds, or at `floor_height` if it finds none.
    pub fn new(pose: FootPose, is_locked: bool, floor_height: f32, probe: &GroundProbe) -> Self {
        let foothold = probe.foothold(pose.flat());
        let ground_normal = foothold.normal().unwrap_or(Vec3::Y);
        let ground_height = foothold.height(ground_normal);
        Self {
            pose,
            ground_height: ground_height.unwrap_or(floor_height),
            ground_normal,
            ground_weight: if ground_height.is_some() { 1.0 } else { 0.0 },
            foothold,
            unlock_weight: SpringDamper::at(if is_locked { 0.0 } else { 1.0 }),
            step_progress: None,
            last_target: pose,
            lift: SpringDamper::at(0.0),
            velocity: Vec3::ZERO,
        }
    }

    pub fn is_locked(&self) -> bool {
        self.unlock_weight.value < 0.5
    }

    pub fn has_ground(&self) -> bool {
        self.ground_weight > 0.5
    }

    /// How far the foot has been left from `target`, in leg lengths. A difference in yaw counts as a distance too.
    pub fn lock_error(&self, target: &FootPose, leg_length: f32) -> f32 {
        let distance = self.pose.position.distance(target.position) / leg_length;
        let yaw = wrap_angle(self.pose.yaw - target.yaw).abs();
        distance.max(LOCKING.error_per_radian * yaw)
    }

    /// Moves the foot and its last target by `by`, which must turn only about Y.
    pub fn rebase(&mut self, by: Rigid) {
        for pose in [&mut self.pose, &mut self.last_target] {
            pose.position = horizontal(by * pose.position);
            pose.yaw += yaw_of(by.rotation * Vec3::Z);
        }
        self.ground_height += by.position.y;
        self.ground_normal = by.rotation * self.ground_normal;
        self.velocity = by.rotation * self.velocity;
    }

    /// Advances the foot by one frame. `floor_height` stands in for the ground where `probe` finds none.
    pub fn update(&mut self, input: &FootInput, probe: &GroundProbe, floor_height: f32, dt: f32) {
        let step_arc = self.advance_step(dt);
        let unlock_weight = self.update_unlock_weight(input, step_arc, dt);
        let mut next = self.follow_target(input, probe, unlock_weight, dt);
        next.lift = self.update_lift(input, next.position, step_arc, unlock_weight, dt);

        let mut foothold = probe.foothold(next.flat());
        let mut goal_height = foothold.height(self.ground_normal);
        if goal_height.is_some_and(|height| self.must_wait_for_stair(height, next.lift)) {
            // The foot stays on its last foothold for this frame, while `goal_height` stays that of the stair, so that the
            // foot rises. It keeps its velocity, with which it goes on once it is high enough.
            next.position = self.pose.position;
            next.yaw = self.pose.yaw;
            foothold = probe.foothold(next.flat());
        } else if dt > 0.0 {
            self.velocity = (next.position - self.pose.position) / dt;
        }
        if unlock_weight > 0.0
            && let Some(height) = goal_height
        {
            goal_height = Some(self.stair_ahead(&next, height, probe, input.leg_length).unwrap_or(height));
        }

        self.pose = next;
        self.last_target = input.target;
        self.follow_ground(foothold, goal_height.unwrap_or(floor_height), dt);
    }

    /// The height, in metres, below which the foot would be seen to drag at its present speed.
    pub fn swing_clearance(&self, leg_length: f32) -> f32 {
        LOCKING.travel_lift * leg_length * LOCKING.swinging.at(self.velocity.length() / leg_length)
    }

    /// Takes up to `metres` from this frame's lift, but not what the foot needs to clear a stair.
    pub fn lower(&mut self, metres: f32) {
        let needed = self.foothold.height(self.ground_normal).map_or(0.0, |height| height - self.ground_height);
        self.pose.lift = (self.pose.lift - metres).max(needed).min(self.pose.lift);
    }

    /// Advances any corrective step, and returns its arc: 0 at either end of the step, and 1 in the middle.
    fn advance_step(&mut self, dt: f32) -> f32 {
        self.step_progress =
            self.step_progress.map(|progress| progress + dt / LOCKING.step_seconds).filter(|&progress| progress < 1.0);
        self.step_progress.map_or(0.0, |progress| (PI * progress).sin())
    }

    /// Unlocks the foot while it swings, takes a corrective step or has no ground. Returns the weight, from 0 to 1.
    fn update_unlock_weight(&mut self, input: &FootInput, step_arc: f32, dt: f32) -> f32 {
        let goal = input.swing_weight.max(LOCKING.step_unlock.at(step_arc)).max(1.0 - self.ground_weight);
        let weight = self.unlock_weight.update(goal, LOCKING.unlock_half_life, dt);
        ((weight - LOCKING.unlock_dead_zone) / (1.0 - 2.0 * LOCKING.unlock_dead_zone)).clamp(0.0, 1.0)
    }

    /// Returns the next pose: the target's, but with the footprint moved only as far as `unlock_weight` allows.
    fn follow_target(&self, input: &FootInput, probe: &GroundProbe, unlock_weight: f32, dt: f32) -> FootPose {
        let FootInput { target, leg_length, .. } = *input;
        let mut position = self.pose.position;
        let mut yaw = self.pose.yaw;
        if unlock_weight > 0.0 {
            // The foot moves as the target moves, and also closes the gap that built up while it was locked.
            let catch_up = damp_factor(LOCKING.catch_up_half_life, dt * unlock_weight);
            // The goal is the target, shifted along the foot if it would otherwise rest on the edge of a stair.
            let goal = target.flat() * (Vec3::Z * probe.shift_off_edge(target.flat()) * self.ground_weight);
            position += (target.position - self.last_target.position) * unlock_weight;
            position += (goal - position) * catch_up;
            yaw += wrap_angle(target.yaw - self.last_target.yaw) * unlock_weight;
            yaw += wrap_angle(target.yaw - yaw) * catch_up;
            if input.lock {
                position = self.keep_outside(input.barrier, position, unlock_weight, dt);
            }
        }
        if input.lock && dt > 0.0 {
            // Limit the acceleration, by keeping the foot near where its last velocity would take it.
            let coasting = self.pose.position + self.velocity * dt;
            position =
                coasting + (position - coasting).clamp_length_max(LOCKING.max_acceleration * leg_length * dt * dt);
        }
        if input.lock {
            yaw = clamp_yaw(yaw, input.pelvis_yaw, LOCKING.max_yaw_from_pelvis);
        }
        FootPose { position, yaw, ..target }
    }

    /// Pushes `next_position` outwards so that the foot brakes as it nears `barrier`, or eases back after crossing.
    fn keep_outside(&self, barrier: Barrier, next_position: Vec3, unlock_weight: f32, dt: f32) -> Vec3 {
        let clearance = barrier.clearance(self.pose.position);
        // A foot that has crossed the barrier is pushed back only as fast as it is unlocked.
        let elapsed = if clearance > 0.0 { dt } else { dt * unlock_weight };
        let min_clearance = clearance - clearance * damp_factor(LOCKING.barrier_half_life, elapsed);
        next_position + barrier.outwards * (min_clearance - barrier.clearance(next_position)).max(0.0)
    }

    /// Returns the foot's height above the ground, in metres. A locked foot is held down, and a foot that travels is
    /// lifted even where the animation only shuffles.
    fn update_lift(
        &mut self,
        input: &FootInput,
        next_position: Vec3,
        step_arc: f32,
        unlock_weight: f32,
        dt: f32,
    ) -> f32 {
        let target_lift = input.target.lift.max(0.0) * LOCKING.target_lift.at(unlock_weight);
        if !input.lock {
            self.lift = SpringDamper::at(target_lift);
            return target_lift;
        }
        let speed = next_position.distance(self.pose.position) / dt.max(1e-3);
        let travelling = LOCKING.travelling.at(speed / input.leg_length);
        let min_lift = (LOCKING.step_lift * step_arc * step_arc).max(LOCKING.travel_lift * unlock_weight * travelling);
        self.lift.update(target_lift.max(min_lift * input.leg_length), LOCKING.lift_half_life, dt).max(0.0)
    }

    /// Whether moving on, with `lift`, to ground at `next_height` would drive the foot into the face of a stair.
    fn must_wait_for_stair(&self, next_height: f32, lift: f32) -> bool {
        self.has_ground() && next_height > self.ground_height + lift + LOCKING.stair_tolerance
    }

    /// The height of a stair that the foot at `pose` is about to reach, so that it can start to rise early.
    /// `height_under` is the height of the ground that the foot is over.
    fn stair_ahead(&self, pose: &FootPose, height_under: f32, probe: &GroundProbe, leg_length: f32) -> Option<f32> {
        let ahead = (self.velocity * LOCKING.look_ahead_seconds).clamp_length_max(LOCKING.max_look_ahead * leg_length);
        if ahead == Vec3::ZERO {
            return None;
        }
        let moving_forward = ahead.dot(pose.flat().rotation * Vec3::Z) > 0.0;
        let leading_edge = if moving_forward { probe.sole.tip } else { probe.sole.heel };
        let height_ahead = probe.cast(pose.flat() * leading_edge + ahead)?.point.y;
        let is_stair =
            height_ahead > height_under + LOCKING.min_stair_height && self.ground_normal.y > LOCKING.level_normal_y;
        is_stair.then_some(height_ahead)
    }

    /// Eases the ground's normal and weight towards those of `foothold`, and its height towards `goal_height`.
    fn follow_ground(&mut self, foothold: Foothold, goal_height: f32, dt: f32) {
        let goal_normal = foothold.normal().unwrap_or(Vec3::Y);
        self.ground_normal =
            self.ground_normal.lerp(goal_normal, damp_factor(LOCKING.normal_half_life, dt)).normalize();

        let change = (goal_height - self.ground_height) * damp_factor(LOCKING.height_half_life, dt);
        let eased_height = self.ground_height + change.clamp(-LOCKING.descent_speed * dt, LOCKING.climb_speed * dt);
        // However the easing lags, the sole is never left below the real ground.
        let real_height = foothold.height(self.ground_normal);
        let min_height = real_height.map_or(f32::MIN, |height| height - self.pose.lift);
        self.ground_height = eased_height.max(min_height);

        self.ground_weight = if real_height.is_some() {
            move_towards(self.ground_weight, 1.0, dt / LOCKING.fade_in_seconds)
        } else {
            move_towards(self.ground_weight, 0.0, dt / LOCKING.fade_out_seconds)
        };
        self.foothold = foothold;
    }
}

/// `yaw`, brought within `range` of `centre`.
fn clamp_yaw(yaw: f32, centre: f32, range: f32) -> f32 {
    centre + wrap_angle(yaw - centre).clamp(-range, range)
}
