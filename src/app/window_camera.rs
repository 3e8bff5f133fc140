//! Places the window's camera: at the wearer's eyes, orbiting the wearer, or as one of the cameras that film them.

use std::time::Instant;

use glam::{UVec2, Vec2, Vec3};
use winit::keyboard::KeyCode;

use crate::camera::{CameraOperator, EYE_FOV_DEGREES, Orbit, OrbitInput, clip_obstacles};
use crate::desktop::Controls;
use crate::gpu::Rect;
use crate::math::{Rigid, linear_from_srgb};
use crate::render::{Fov, View, Viewer};
use crate::scene::{Background, WindowView};
use crate::simulation::Simulation;
use crate::tracking::TURN_AROUND;

/// The vertical field of view of the third-person and spectator cameras.
pub const ORBIT_FOV_DEGREES: f32 = 50.0;
/// The height of the point that the third-person camera orbits, as a fraction of the wearer's eye height.
const CHEST_HEIGHT: f32 = 0.62;
/// The height of the point that the spectator camera orbits, as a fraction of the wearer's eye height.
const WAIST_HEIGHT: f32 = 0.58;
/// How fast the keys fly the camera, in distances from its pivot each second.
const FLIGHT_SPEED: f32 = 1.0;
/// The smallest tangent of half the cropped view's height, which keeps that view from having no area.
const MIN_CROP_TANGENT: f32 = 0.01;

/// The state of the window's cameras. The camera at the wearer's eyes needs none.
pub struct WindowCameras {
    third_person: Orbit,
    spectator: Orbit,
    operator: CameraOperator,
    /// When [`Self::update`] and [`Self::steer`] were last called. The orbiting cameras move in real time, even while a
    /// replay is paused.
    updated_at: Instant,
    steered_at: Instant,
}

impl WindowCameras {
    pub fn new() -> Self {
        Self {
            third_person: Orbit::default(),
            spectator: Orbit::spectator(),
            operator: CameraOperator::default(),
            updated_at: Instant::now(),
            steered_at: Instant::now(),
        }
    }

    /// Lets the mouse and the keys move the `chosen` camera, if it is one that orbits. `cursor_ray` is the ray through
    /// the cursor, along its -Z.
    pub fn steer(
        &mut self,
        chosen: WindowView,
        controls: &Controls,
        cursor_ray: Option<Rigid>,
        simulation: &Simulation,
    ) {
        let dt = std::mem::replace(&mut self.steered_at, Instant::now()).elapsed().as_secs_f32();
        let (orbit, at_start) = match chosen {
            WindowView::Third => (&mut self.third_person, Orbit::default()),
            WindowView::Spectator => (&mut self.spectator, Orbit::spectator()),
            _ => return,
        };
        if controls.was_just_pressed(KeyCode::End) {
            *orbit = at_start;
        }
        let zoom = if controls.mouse_is_free() { controls.wheel } else { 0.0 };
        // A pan drags what is at the pivot along with the cursor.
        let picture_height = 2.0 * (ORBIT_FOV_DEGREES.to_radians() / 2.0).tan();
        let pan = controls.pan_drag() * Vec2::new(-1.0, 1.0) * picture_height;
        orbit.steer(OrbitInput {
            turn: controls.camera_drag(),
            travel: pan.extend(0.0) + controls.flight() * FLIGHT_SPEED * dt,
            zoom,
            zoom_target: cursor_ray.filter(|_| zoom != 0.0).and_then(|ray| simulation.pick(ray)),
        });
    }

    /// Makes the cameras follow the wearer. Returns the `chosen` camera's view, for a window of `size` pixels, and the
    /// kind of viewer to draw it for.
    ///
    /// All the cameras always follow the wearer, so that each is already in place when it is chosen.
    pub fn update(&mut self, chosen: WindowView, simulation: &Simulation, size: UVec2) -> (View, Viewer) {
        let dt = self.updated_at.elapsed().as_secs_f32();
        self.updated_at = Instant::now();
        let root = simulation.wearer_root();
        let floor_height = root.position.y;
        let above_root = |fraction: f32| root.position + Vec3::Y * fraction * simulation.eye_height();
        let fov = Fov::centred(ORBIT_FOV_DEGREES, size);

        // The third-person camera turns with tracking space, so it holds still when the wearer turns in their room.
        let chest = Rigid::new(above_root(CHEST_HEIGHT), simulation.world_from_tracking().rotation);
        let third_person_view = View::new(self.third_person.follow(chest, floor_height, dt), fov);
        // The spectator camera turns with the body. A body faces +Z, but an orbit takes -Z to be ahead.
        let waist = Rigid::new(above_root(WAIST_HEIGHT), root.rotation * TURN_AROUND.rotation);
        let spectator_view = View::new(self.spectator.follow(waist, floor_height, dt), fov);

        self.operator.follow(simulation);

        let settings = &simulation.scene().settings;
        let view = match chosen {
            WindowView::Eye => {
                return (View::new(simulation.wearer_viewpoint(), Fov::centred(EYE_FOV_DEGREES, size)), Viewer::Wearer);
            }
            WindowView::Third => return (third_person_view, Viewer::Onlooker),
            WindowView::Spectator => clip_obstacles(spectator_view, self.spectator.pivot(), simulation),
            WindowView::Bust => self.operator.bust(simulation, size),
            WindowView::Scene(index) => {
                settings.cameras.get(index).map_or(third_person_view, |camera| self.operator.scene_camera(camera, size))
            }
        };
        let usual_background = if chosen == WindowView::Spectator { Background::PLAIN } else { Background::Scene };
        match settings.view.background.unwrap_or(usual_background) {
            Background::Scene => (view, Viewer::Onlooker),
            Background::Key(color) => {
                (View::new(view.world_from_eye, view.fov), Viewer::Cutout(linear_from_srgb(color).extend(1.0)))
            }
        }
    }
}

/// The part of a headset eye's picture that the window shows.
pub struct EyeCrop {
    /// The part's pixels within the eye's picture.
    pub rect: Rect,
    /// The eye's view, narrowed to the part.
    pub view: View,
}

/// Finds the largest part of an eye's picture that has the window's aspect ratio and is centred on straight ahead.
///
/// A headset's field of view is asymmetric, so straight ahead is not in the middle of the picture. Both sizes are in
/// pixels.
pub fn crop_eye_to_window(eye: View, picture_size: UVec2, window_size: UVec2) -> EyeCrop {
    // These lengths, like the edges of a `Fov`, are tangents of angles from straight ahead.
    let Fov { left, up, right, down } = eye.fov;
    let aspect = window_size.x as f32 / window_size.y as f32;
    let max_half_height = up.min(-down);
    let max_half_width = right.min(-left);
    let half_height = max_half_height.min(max_half_width / aspect).max(MIN_CROP_TANGENT);
    let half_width = half_height * aspect;
    let fov = Fov { left: -half_width, up: half_height, right: half_width, down: -half_height };

    let pixel_at = |tangent_x: f32, tangent_y: f32| {
        let uv = Vec2::new((tangent_x - left) / (right - left), (tangent_y - up) / (down - up));
        (uv * picture_size.as_vec2()).round().as_uvec2()
    };
    // The rectangle stays inside the picture, and has at least one pixel.
    let min = pixel_at(fov.left, fov.up).min(picture_size - 1);
    let max = pixel_at(fov.right, fov.down).clamp(min + 1, picture_size);
    EyeCrop { rect: Rect { min, max }, view: View { fov, ..eye } }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_asymmetric_eye_is_cropped_about_straight_ahead_without_distortion() {
        let eye = View::new(Rigid::IDENTITY, Fov { left: -1.5, up: 1.0, right: 1.0, down: -1.5 });
        let crop = crop_eye_to_window(eye, UVec2::splat(1000), UVec2::new(200, 100));
        assert_eq!(crop.rect, Rect { min: UVec2::new(200, 200), max: UVec2::new(1000, 600) });
        assert_eq!(crop.view.fov, Fov { left: -1.0, up: 0.5, right: 1.0, down: -0.5 });
    }
}
