//! The cameras that follow the wearer from outside.

use std::f32::consts::PI;

use glam::{Quat, Vec3};

use crate::desktop::Controls;
use crate::math::{Rigid, damp_factor};

const LOWEST_METRES: f32 = 0.1;

pub struct Orbit {
    yaw: f32,
    pitch: f32,
    distance_metres: f32,
    half_life: f32,
    /// What it circles lags behind a pose that lags behind the real thing, so that it never starts with a jolt.
    lags: Option<[Rigid; 2]>,
}

impl Default for Orbit {
    /// Over the right shoulder, which leaves a mirror ahead of the wearer in view.
    fn default() -> Self {
        Self { yaw: 0.5, pitch: -0.2, distance_metres: 2.6, half_life: 0.06, lags: None }
    }
}

impl Orbit {
    /// From the front, and slow enough to let a glance or a step go by.
    pub fn spectator() -> Self {
        Self { yaw: PI, pitch: -0.05, distance_metres: 2.5, half_life: 0.35, lags: None }
    }

    pub fn steer(&mut self, controls: &Controls) {
        self.yaw -= controls.drag().x * PI;
        self.pitch = (self.pitch - controls.drag().y * PI).clamp(-1.5, 1.5);
        if controls.mouse_is_free() {
            self.distance_metres = (self.distance_metres * 0.88_f32.powf(controls.wheel)).clamp(0.4, 40.0);
        }
    }

    /// The camera's pose as it circles `subject`, whose -Z is ahead, keeping above `floor_height`.
    pub fn follow(&mut self, subject: Rigid, floor_height: f32, dt: f32) -> Rigid {
        let ([first, second], share) = (self.lags.unwrap_or([subject; 2]), damp_factor(self.half_life, dt));
        let first = first.lerp(subject, share);
        let [_, subject] = *self.lags.insert([first, second.lerp(first, share)]);
        let steepest =
            ((subject.position.y - floor_height - LOWEST_METRES) / self.distance_metres).clamp(-1.0, 1.0).asin();
        let rotation =
            subject.rotation * Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(self.pitch.min(steepest));
        Rigid::new(subject.position + rotation * Vec3::Z * self.distance_metres, rotation)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_camera_faces_its_subject_and_stays_above_the_floor() {
        let subject = Rigid::upright(Vec3::new(3.0, 3.0, 1.0), 1.0);
        let camera = Orbit { pitch: 1.5, ..Orbit::default() }.follow(subject, 2.0, 0.01);
        assert!((camera.position.y - 2.0 - LOWEST_METRES).abs() < 1e-4);
        assert!((camera * (Vec3::NEG_Z * 2.6)).abs_diff_eq(subject.position, 1e-4));
    }
}
