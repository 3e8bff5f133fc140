//! Works the cameras that film the wearer by themselves: the bust camera, and a scene's `[[cameras]]`.
//!
//! They move by the simulation's time, so a video has the same moves as the window had.

use glam::{UVec2, Vec3};

use super::follower::Follower;
use super::portrait::PortraitFraming;
use crate::humanoid::Bone;
use crate::math::Rigid;
use crate::render::{Fov, View};
use crate::scene::SceneCamera;
use crate::simulation::Simulation;

/// The half-lives, in seconds, with which the cameras follow the body, and with which the close bust follows the head.
const BODY_HALF_LIFE: f32 = 0.3;
const HEAD_HALF_LIFE: f32 = 0.1;
/// How far the bust reaches below the eyes, as a share of the eye height.
const BUST_DEPTH: f32 = 0.26;

#[derive(Default)]
pub struct CameraOperator {
    root: Follower,
    hips: Follower,
    eyes: Follower,
    /// The simulation's time at the last update.
    seconds: f64,
}

impl CameraOperator {
    /// Call this after each step of `simulation`, or at least before each picture.
    pub fn follow(&mut self, simulation: &Simulation) {
        let seconds = simulation.elapsed_seconds();
        // The cameras start on their subject, and cut to it if time goes back, as in a seek.
        if seconds == 0.0 || seconds < self.seconds {
            *self = Self::default();
        }
        let dt = (seconds - self.seconds) as f32;
        self.seconds = seconds;
        self.root.update(simulation.wearer_root(), BODY_HALF_LIFE, dt);
        self.hips.update(simulation.subject(None).world_pose.get(Bone::Hips), BODY_HALF_LIFE, dt);
        self.eyes.update(Rigid::upright(simulation.wearer_viewpoint().position, 0.0), HEAD_HALF_LIFE, dt);
    }

    /// The head and shoulders from the front, in a picture of `size` pixels.
    pub fn bust(&self, simulation: &Simulation, size: UVec2) -> View {
        let wearer = simulation.subject(None);
        let eye_height = simulation.eye_height();
        let crown = (wearer.avatar.crown_height * wearer.skeleton.scale).max(0.08 * eye_height);
        // A large head gets more room under its eyes too.
        let above_eyes = crown + 0.04 * eye_height;
        let below_eyes = (BUST_DEPTH * eye_height).max(1.5 * crown);
        let centre = self.eyes.pose().position + Vec3::Y * (above_eyes - below_eyes) / 2.0;
        let framing = PortraitFraming { centre, height_metres: above_eyes + below_eyes };
        framing.view(simulation, self.root.pose().rotation * Vec3::Z, size)
    }

    /// What one of the scene's cameras sees, in a picture of `size` pixels.
    pub fn scene_camera(&self, camera: &SceneCamera, size: UVec2) -> View {
        let origin = if camera.follow { self.root.pose().position } else { Vec3::ZERO };
        let target = camera.look_at.map_or(self.hips.pose().position, |point| origin + point);
        View::looking_at(origin + camera.position, target, Fov::centred(camera.fov_degrees, size))
    }
}
