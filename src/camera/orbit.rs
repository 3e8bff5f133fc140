//! A camera that orbits the wearer and follows them smoothly. The window's third-person and spectator views use it.

use std::f32::consts::PI;

use glam::{Quat, Vec3};

use crate::desktop::Controls;
use crate::math::{Rigid, damp_factor};

/// The least height of the camera above the floor.
const FLOOR_CLEARANCE_METRES: f32 = 0.1;
/// The steepest pitch, in radians. It stops just short of looking straight up or down.
const MAX_PITCH: f32 = 1.5;
/// What one notch of the mouse wheel multiplies the distance by.
const ZOOM_PER_NOTCH: f32 = 0.88;
const MIN_DISTANCE_METRES: f32 = 0.4;
const MAX_DISTANCE_METRES: f32 = 40.0;

/// A camera that looks at a moving subject from a set angle and distance.
pub struct Orbit {
    /// Radians round the subject. At zero the camera is behind the subject, and a positive yaw moves it to the right.
    yaw: f32,
    /// Radians by which the camera looks up. With a negative pitch it looks down from above.
    pitch: f32,
    distance_metres: f32,
    /// The half-life of each stage of smoothing, in seconds.
    half_life: f32,
    /// `None` until the first frame.
    smoothed: Option<SmoothedSubject>,
}

/// The subject's pose after each of two stages of exponential smoothing. With one stage alone, the camera would start
/// to move with a jolt.
#[derive(Clone, Copy)]
struct SmoothedSubject {
    once: Rigid,
    twice: Rigid,
}

impl Default for Orbit {
    /// A camera over the right shoulder, which leaves a mirror ahead of the wearer in view.
    fn default() -> Self {
        Self { yaw: 0.5, pitch: -0.2, distance_metres: 2.6, half_life: 0.06, smoothed: None }
    }
}

impl Orbit {
    /// A camera in front of the subject, which follows slowly enough to ignore a glance or a single step.
    pub fn spectator() -> Self {
        Self { yaw: PI, pitch: -0.05, distance_metres: 2.5, half_life: 0.35, smoothed: None }
    }

    /// Orbits with a mouse drag, by half a turn for the window's height, and zooms with the wheel.
    pub fn steer(&mut self, controls: &Controls) {
        self.yaw -= controls.camera_drag().x * PI;
        self.pitch = (self.pitch - controls.camera_drag().y * PI).clamp(-MAX_PITCH, MAX_PITCH);
        if controls.mouse_is_free() {
            let zoomed = self.distance_metres * ZOOM_PER_NOTCH.powf(controls.wheel);
            self.distance_metres = zoomed.clamp(MIN_DISTANCE_METRES, MAX_DISTANCE_METRES);
        }
    }

    /// Advances by `dt` seconds and returns the camera's pose, which stays above `floor_height`. `subject` is the pose
    /// to look at. Both poses are in world space and face -Z.
    pub fn follow(&mut self, subject: Rigid, floor_height: f32, dt: f32) -> Rigid {
        let blend = damp_factor(self.half_life, dt);
        let smoothed = self.smoothed.get_or_insert(SmoothedSubject { once: subject, twice: subject });
        smoothed.once = smoothed.once.lerp(subject, blend);
        smoothed.twice = smoothed.twice.lerp(smoothed.once, blend);
        let pivot = smoothed.twice;

        // Looking up swings the camera below the pivot, so the floor limits the pitch.
        let room_below = pivot.position.y - floor_height - FLOOR_CLEARANCE_METRES;
        let pitch_at_floor = (room_below / self.distance_metres).clamp(-1.0, 1.0).asin();
        let pitch = self.pitch.min(pitch_at_floor);
        let rotation = pivot.rotation * Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(pitch);
        Rigid::new(pivot.position + rotation * Vec3::Z * self.distance_metres, rotation)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_camera_faces_its_subject_and_stays_above_the_floor() {
        let subject = Rigid::upright(Vec3::new(3.0, 3.0, 1.0), 1.0);
        let floor_height = 2.0;
        let mut orbit = Orbit { pitch: MAX_PITCH, ..Orbit::default() };
        let camera = orbit.follow(subject, floor_height, 0.01);
        assert!((camera.position.y - floor_height - FLOOR_CLEARANCE_METRES).abs() < 1e-4);
        assert!((camera * (Vec3::NEG_Z * orbit.distance_metres)).abs_diff_eq(subject.position, 1e-4));
    }
}
