//! Moves the gaze towards a goal as real eyes do: by smooth pursuit while the goal moves slowly, and otherwise by a
//! saccade, which is a fast jump.
//!
//! The point that the eyes are on is kept in world space, so they stay on it while the head turns (the vestibulo-ocular
//! reflex). A *line of sight* here is the world-space vector from the eyes to such a point, in metres.

use glam::{Quat, Vec3};

use crate::math::{Rigid, rotation_between, smoothstep};

/// The top speed of smooth pursuit, in radians a second.
const MAX_PURSUIT_SPEED: f32 = 1.4;
/// A saccade starts if pursuit would leave the gaze more than this many radians behind its goal.
const MAX_PURSUIT_LAG: f32 = 0.04;
/// A human saccade lasts about 21 ms, plus 2.2 ms for each degree that it covers.
const SACCADE_BASE_SECONDS: f32 = 0.021;
const SACCADE_SECONDS_PER_DEGREE: f32 = 0.0022;
/// The eyes converge no nearer than this, in metres.
const MIN_FOCUS_DISTANCE: f32 = 0.01;

/// Where one character's eyes are looking.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fixation {
    /// In world space. It is `None` until the first step.
    point: Option<Vec3>,
    /// The saccade that is under way, if any.
    saccade: Option<Saccade>,
}

#[derive(Clone, Copy, Debug)]
struct Saccade {
    /// The line of sight when the saccade began.
    start: Vec3,
    /// Seconds since the saccade began.
    age: f32,
    /// In seconds.
    duration: f32,
}

/// What the gaze did in one frame.
#[derive(Clone, Copy, Debug)]
pub struct GazeStep {
    /// The point that the eyes are now on, in world space.
    pub point: Vec3,
    /// The size in radians of a saccade that began in this frame, or 0 if none did.
    pub saccade_angle: f32,
}

impl Fixation {
    /// Eyes that rest on `point`, in world space.
    pub fn on(point: Vec3) -> Self {
        Self { point: Some(point), saccade: None }
    }

    pub fn point(&self) -> Option<Vec3> {
        self.point
    }

    /// Moves the gaze towards `goal` for `dt` seconds. `view` is the point between the eyes, facing +Z. Both are in
    /// world space.
    pub fn step(&mut self, view: Rigid, goal: Vec3, dt: f32) -> GazeStep {
        let wanted_sight = goal - view.position;
        // If the last point is behind the head, the body has teleported or snap-turned, and the eyes start on the goal.
        let forwards = view.rotation * Vec3::Z;
        let last_sight = self.point.map(|point| point - view.position).filter(|sight| sight.dot(forwards) > 0.0);
        let last_sight = last_sight.unwrap_or(wanted_sight);

        let angle_to_goal = last_sight.cross(wanted_sight).length().atan2(last_sight.dot(wanted_sight));
        let max_pursuit_angle = MAX_PURSUIT_SPEED * dt;
        let starts_saccade = self.saccade.is_none() && angle_to_goal > max_pursuit_angle + MAX_PURSUIT_LAG;
        if starts_saccade {
            let duration = SACCADE_BASE_SECONDS + SACCADE_SECONDS_PER_DEGREE * angle_to_goal.to_degrees();
            self.saccade = Some(Saccade { start: last_sight, age: 0.0, duration });
        }

        let sight = if let Some(saccade) = &mut self.saccade {
            saccade.age += dt;
            interpolate_sight(saccade.start, wanted_sight, smoothstep(0.0, saccade.duration, saccade.age))
        } else if angle_to_goal > max_pursuit_angle {
            interpolate_sight(last_sight, wanted_sight, max_pursuit_angle / angle_to_goal)
        } else {
            wanted_sight
        };
        if self.saccade.is_some_and(|saccade| saccade.age >= saccade.duration) {
            self.saccade = None;
        }

        let point = view.position + sight;
        self.point = Some(point);
        GazeStep { point, saccade_angle: if starts_saccade { angle_to_goal } else { 0.0 } }
    }
}

/// The line of sight that is `fraction` of the way from `from` to `to`. The direction turns at a steady rate. The
/// distance is interpolated as its reciprocal, so that the eyes' vergence (the angle between them) changes steadily
/// too.
fn interpolate_sight(from: Vec3, to: Vec3, fraction: f32) -> Vec3 {
    let direction = Quat::IDENTITY.slerp(rotation_between(from, to), fraction) * from.normalize_or(Vec3::Z);
    let inverse_distance = |sight: Vec3| 1.0 / sight.length().max(MIN_FOCUS_DISTANCE);
    let start = inverse_distance(from);
    let end = inverse_distance(to);
    direction / (start + (end - start) * fraction)
}
