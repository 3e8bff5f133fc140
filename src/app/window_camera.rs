//! Places the window's camera: at the wearer's eyes, behind the wearer, or in front of them as a spectator.

use std::time::Instant;

use glam::{UVec2, Vec2, Vec3, Vec4};

use crate::camera::{EYE_FOV_DEGREES, Orbit};
use crate::desktop::Controls;
use crate::gpu::Rect;
use crate::math::Rigid;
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
/// The spectator camera's near plane is at most this far from the wearer. Whatever is nearer to the camera, such as a
/// mirror that the wearer faces, is clipped away and cannot block the view.
const SPECTATOR_CLIP_METRES: f32 = 1.2;
/// The colours, in linear RGBA, that the spectator camera can show in place of the scenery.
const PLAIN_BACKGROUND: Vec4 = Vec4::new(0.45, 0.45, 0.45, 1.0);
const GREEN_BACKGROUND: Vec4 = Vec4::new(0.0, 1.0, 0.0, 1.0);
/// The smallest tangent of half the cropped view's height, which keeps that view from having no area.
const MIN_CROP_TANGENT: f32 = 0.01;

/// The state of the two cameras that orbit the wearer. The camera at the wearer's eyes needs none.
pub struct WindowCameras {
    third_person: Orbit,
    spectator: Orbit,
    /// When [`Self::update`] was last called. The cameras move in real time, even while a replay is paused.
    updated_at: Instant,
}

impl WindowCameras {
    pub fn new() -> Self {
        Self { third_person: Orbit::default(), spectator: Orbit::spectator(), updated_at: Instant::now() }
    }

    /// Lets the mouse turn and zoom the `chosen` camera, if it is one that orbits.
    pub fn steer(&mut self, chosen: WindowView, controls: &Controls) {
        match chosen {
            WindowView::Eye => {}
            WindowView::Third => self.third_person.steer(controls),
            WindowView::Spectator => self.spectator.steer(controls),
        }
    }

    /// Makes the cameras follow the wearer. Returns the `chosen` camera's view, for a window of `size` pixels, and the
    /// kind of viewer to draw it for.
    ///
    /// Both orbiting cameras always follow the wearer, so that each is already in place when it is chosen.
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
        let mut spectator_view = View::new(self.spectator.follow(waist, floor_height, dt), fov);

        match chosen {
            WindowView::Eye => {
                (View::new(simulation.wearer_viewpoint(), Fov::centred(EYE_FOV_DEGREES, size)), Viewer::Wearer)
            }
            WindowView::Third => (third_person_view, Viewer::Onlooker),
            WindowView::Spectator => match simulation.scene().settings.view.background {
                Background::Plain => (spectator_view, Viewer::Cutout(PLAIN_BACKGROUND)),
                Background::Green => (spectator_view, Viewer::Cutout(GREEN_BACKGROUND)),
                Background::Scene => {
                    let wearer_depth = -(spectator_view.world_from_eye.inverse() * waist.position).z;
                    spectator_view.near_metres = spectator_view.near_metres.max(wearer_depth - SPECTATOR_CLIP_METRES);
                    (spectator_view, Viewer::Onlooker)
                }
            },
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
