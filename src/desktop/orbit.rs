//! The third-person camera.

use std::f32::consts::PI;

use glam::{Quat, Vec3};

use super::Controls;
use crate::math::{Rigid, approach};

const HALF_LIFE: f32 = 0.12;
const LOWEST_METRES: f32 = 0.1;

pub struct Orbit {
    yaw: f32,
    pitch: f32,
    distance_metres: f32,
    /// What it circles, a little behind the real thing so that steps and snap turns do not jolt it.
    subject: Option<Rigid>,
}

impl Default for Orbit {
    /// Over the right shoulder, which leaves a mirror ahead of the wearer in view.
    fn default() -> Self {
        Self { yaw: 0.5, pitch: -0.2, distance_metres: 2.6, subject: None }
    }
}

impl Orbit {
    pub fn steer(&mut self, controls: &Controls) {
        self.yaw -= controls.drag().x * PI;
        self.pitch = (self.pitch - controls.drag().y * PI).clamp(-1.5, 1.5);
        if controls.mouse_is_free() {
            self.distance_metres = (self.distance_metres * 0.88_f32.powf(controls.wheel)).clamp(0.4, 40.0);
        }
    }

    /// The camera's pose as it circles `subject`, whose -Z is ahead, keeping above `floor_height`.
    pub fn follow(&mut self, subject: Rigid, floor_height: f32, dt: f32) -> Rigid {
        let subject =
            *self.subject.insert(self.subject.map_or(subject, |old| old.lerp(subject, approach(HALF_LIFE, dt))));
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
