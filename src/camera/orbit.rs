//! A camera that orbits the wearer and follows them smoothly. The window's third-person and spectator views use it.

use std::f32::consts::PI;

use glam::{Quat, Vec2, Vec3};

use super::follower::Follower;
use crate::math::Rigid;

/// The least height of the camera above the floor.
const FLOOR_CLEARANCE_METRES: f32 = 0.1;
/// The steepest pitch, in radians. It stops just short of looking straight up or down.
const MAX_PITCH: f32 = 1.5;
/// What one notch of the mouse wheel multiplies the distance by.
const ZOOM_PER_NOTCH: f32 = 0.88;
const MIN_DISTANCE_METRES: f32 = 0.15;
const MAX_DISTANCE_METRES: f32 = 40.0;

/// What the user does to an orbiting camera in one frame.
#[derive(Clone, Copy, Default)]
pub struct OrbitInput {
    /// The mouse's movement while it turns the camera, in heights of the picture, with +X right and +Y down.
    pub turn: Vec2,
    /// How far to move the camera along its own axes, as a multiple of its distance from the pivot.
    pub travel: Vec3,
    /// The notches of the wheel, which are positive to zoom in.
    pub zoom: f32,
    /// The point in the world to zoom towards. Without one, the camera zooms towards its pivot.
    pub zoom_target: Option<Vec3>,
}

/// A camera that looks at a moving subject from a set angle and distance.
pub struct Orbit {
    /// Radians round the subject. At zero the camera is behind the subject, and a positive yaw moves it to the right.
    yaw: f32,
    /// Radians by which the camera looks up. With a negative pitch it looks down from above.
    pitch: f32,
    distance_metres: f32,
    /// The half-life of each stage of smoothing, in seconds.
    half_life: f32,
    /// Where the point that the camera orbits (the pivot) has been moved to, in the subject's space.
    pivot_offset: Vec3,
    subject: Follower,
}

impl Default for Orbit {
    /// A camera over the right shoulder, which leaves a mirror ahead of the wearer in view.
    fn default() -> Self {
        Self {
            yaw: 0.5,
            pitch: -0.2,
            distance_metres: 2.6,
            half_life: 0.06,
            pivot_offset: Vec3::ZERO,
            subject: Follower::default(),
        }
    }
}

impl Orbit {
    /// A camera in front of the subject, which follows slowly enough to ignore a glance or a single step.
    pub fn spectator() -> Self {
        Self { yaw: PI, pitch: -0.05, distance_metres: 2.5, half_life: 0.35, ..Self::default() }
    }

    /// Turns by half a turn for a drag of the picture's height, and then travels and zooms.
    pub fn steer(&mut self, input: OrbitInput) {
        self.yaw -= input.turn.x * PI;
        self.pitch = (self.pitch - input.turn.y * PI).clamp(-MAX_PITCH, MAX_PITCH);
        let subject_from_camera = Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(self.pitch);
        self.pivot_offset += subject_from_camera * input.travel * self.distance_metres;

        let zoomed =
            (self.distance_metres * ZOOM_PER_NOTCH.powf(input.zoom)).clamp(MIN_DISTANCE_METRES, MAX_DISTANCE_METRES);
        if let Some(target) = input.zoom_target {
            // The camera and its pivot are both scaled about the target, which therefore stays under the cursor.
            let target = self.subject.pose().inverse() * target;
            self.pivot_offset = target + (self.pivot_offset - target) * zoomed / self.distance_metres;
        }
        self.distance_metres = zoomed;
    }

    /// The point that the camera looks at, in world space.
    pub fn pivot(&self) -> Vec3 {
        self.subject.pose() * self.pivot_offset
    }

    /// Advances by `dt` seconds and returns the camera's pose, which stays above `floor_height`. `subject` is the pose
    /// to look at. Both poses are in world space and face -Z.
    pub fn follow(&mut self, subject: Rigid, floor_height: f32, dt: f32) -> Rigid {
        let subject = self.subject.update(subject, self.half_life, dt);
        self.pivot_offset.y = self.pivot_offset.y.max(floor_height - subject.position.y);
        let pivot = Rigid::new(self.pivot(), subject.rotation);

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

    #[test]
    fn zooming_closes_in_on_its_target_and_keeps_it_in_the_same_place_in_the_picture() {
        let subject = Rigid::upright(Vec3::new(1.0, 1.0, 0.0), 0.7);
        let foot = Vec3::new(1.1, 0.12, 0.1);
        let mut orbit = Orbit::default();
        let before = orbit.follow(subject, 0.0, 0.01).inverse() * foot;
        orbit.steer(OrbitInput { zoom: 12.0, zoom_target: Some(foot), ..OrbitInput::default() });
        let after = orbit.follow(subject, 0.0, 0.01).inverse() * foot;
        assert!(after.length() < before.length() / 4.0 && after.angle_between(before) < 1e-3);
    }
}
