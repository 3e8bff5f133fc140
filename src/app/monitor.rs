//! The window as the frame loops use it: its camera, its input and its picture.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use glam::{UVec2, Vec2, Vec3};
use winit::keyboard::KeyCode;

use super::camera::EYE_DEGREES;
use super::world::World;
use crate::desktop::{Controls, Orbit, Window};
use crate::gpu::{Commands, Frames, Gpu, Pacing, Rect, Swapchain, Usage};
use crate::math::Rigid;
use crate::render::{Easel, Fov, Renderer, Shot, View, Viewer};
use crate::scene::WindowView;
use crate::tracking::TrackingFrame;

const ORBIT_DEGREES: f32 = 50.0;
/// Beside a headset the window takes at most 60 pictures a second, give or take the timer's jitter.
const LEAST_INTERVAL: Duration = Duration::from_millis(15);

pub struct Monitor {
    pub controls: Controls,
    pub shows: WindowView,
    /// In the world.
    pub camera: View,
    orbit: Orbit,
    pacing: Pacing,
    easel: Easel,
    swapchain: Swapchain,
    last_look: Instant,
    last_picture: Instant,
    window: Window,
}

impl Monitor {
    pub fn new(gpu: &Arc<Gpu>, renderer: &Renderer, window: Window, pacing: Pacing, shows: WindowView) -> Result<Self> {
        Ok(Self {
            controls: Controls::new(window.first_size),
            shows,
            camera: View::new(Rigid::IDENTITY, Fov::centred(ORBIT_DEGREES, UVec2::ONE)),
            orbit: Orbit::default(),
            pacing,
            easel: Easel::new(renderer, UVec2::ONE, 1)?,
            swapchain: Swapchain::new(gpu, &window.handle, pacing)?,
            last_look: Instant::now(),
            last_picture: Instant::now(),
            window,
        })
    }

    /// Takes the events that have come, and acts on those that are not the wearer's.
    pub fn listen(&mut self, world: &mut World) {
        self.controls.gather(&self.window.events);
        self.controls.commands.drain(..).for_each(|command| world.obey(command));
        if self.controls.tapped(KeyCode::KeyV) {
            self.shows = if self.shows == WindowView::Eye { WindowView::Third } else { WindowView::Eye };
        }
        if self.shows == WindowView::Third {
            self.orbit.steer(&self.controls);
        }
    }

    /// Adds the keys and the mouse's grab.
    pub fn contribute(&self, frame: &mut TrackingFrame, world_from_tracking: Rigid) {
        frame.keys = self.controls.keys();
        frame.mouse =
            self.controls.grab().map(|cursor| world_from_tracking.inverse() * self.camera.ray_through(cursor));
    }

    pub fn set_status(&self, status: String) {
        self.window.set_status(status);
    }

    /// Moves the camera, and says whether the window takes a picture in this frame.
    pub fn begin(&mut self, world: &World) -> Result<bool> {
        let (simulation, size) = (&world.simulation, self.controls.size.max(UVec2::ONE));
        let dt = std::mem::replace(&mut self.last_look, Instant::now()).elapsed().as_secs_f32();
        let floor = simulation.stance().position;
        let chest =
            Rigid::new(floor + Vec3::Y * 0.62 * simulation.eye_height(), simulation.world_from_tracking().rotation);
        let orbiting = self.orbit.follow(chest, floor.y, dt);
        self.camera = match self.shows {
            WindowView::Eye => View::new(simulation.head(), Fov::centred(EYE_DEGREES, size)),
            WindowView::Third => View::new(orbiting, Fov::centred(ORBIT_DEGREES, size)),
        };
        let too_soon = self.pacing == Pacing::Headset && self.last_picture.elapsed() < LEAST_INTERVAL;
        let ready = !too_soon
            && !self.controls.hidden
            && self.controls.size.min_element() > 0
            && self.swapchain.acquire(size)?;
        if ready {
            self.last_picture = Instant::now();
        }
        Ok(ready)
    }

    /// Draws the window's own picture, with the headset's if there is one.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        renderer: &mut Renderer,
        world: &World,
        eyes: Option<Shot>,
    ) -> Result<()> {
        let content = world.simulation.content();
        if let Some(eyes) = eyes.filter(|_| self.shows == WindowView::Eye) {
            // The left eye's picture is there already, so the window costs only a copy.
            renderer.draw(commands, content, [eyes].into_iter())?;
            let part;
            (part, self.camera) = crop(eyes.views[0], eyes.size, self.controls.size);
            commands.transition(eyes.color, Usage::Color, Usage::CopySource);
            self.swapchain.fill(commands, eyes.color, part);
            commands.transition(eyes.color, Usage::CopySource, Usage::Color);
        } else {
            let size = self.controls.size.min(UVec2::splat(commands.gpu().adapter.largest_image()));
            let viewer = if self.shows == WindowView::Eye { Viewer::Wearer } else { Viewer::Onlooker };
            self.easel.prepare(commands, size)?;
            let own = self.easel.shot("window", std::slice::from_ref(&self.camera), viewer);
            renderer.draw(commands, content, eyes.into_iter().chain([own]))?;
            let picture = self.easel.finish(commands);
            self.swapchain.fill(commands, picture, Rect::whole(size));
        }
        commands.end_of("copy");
        Ok(())
    }

    pub fn present(&mut self, frames: &mut Frames) -> Result<()> {
        self.swapchain.present(frames)
    }
}

/// The part of an eye's picture that has the window's shape and is centred on straight ahead, and that part as a view.
fn crop(eye: View, picture: UVec2, window: UVec2) -> (Rect, View) {
    let Fov { left, up, right, down } = eye.fov;
    let aspect = window.x as f32 / window.y as f32;
    let half_height = up.min(-down).min(right.min(-left) / aspect).max(0.01);
    let fov = Fov { left: -half_height * aspect, up: half_height, right: half_height * aspect, down: -half_height };
    let pixel =
        |x: f32, y: f32| (Vec2::new((x - left) / (right - left), (y - up) / (down - up)) * picture.as_vec2()).round();
    let min = pixel(fov.left, fov.up).as_uvec2().min(picture - 1);
    (Rect { min, max: pixel(fov.right, fov.down).as_uvec2().clamp(min + 1, picture) }, View { fov, ..eye })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_shows_the_middle_of_a_lopsided_eye_undistorted() {
        let eye = View::new(Rigid::IDENTITY, Fov { left: -1.5, up: 1.0, right: 1.0, down: -1.5 });
        let (part, view) = crop(eye, UVec2::splat(1000), UVec2::new(200, 100));
        assert_eq!(part, Rect { min: UVec2::new(200, 200), max: UVec2::new(1000, 600) });
        assert_eq!(view.fov, Fov { left: -1.0, up: 0.5, right: 1.0, down: -0.5 });
    }
}
