//! The window as the frame loops use it: its camera, its input and its picture.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use glam::{UVec2, Vec2, Vec3, Vec4};
use winit::keyboard::KeyCode;

use super::session::LiveSession;
use crate::camera::{EYE_DEGREES, Orbit};
use crate::desktop::{Controls, Window};
use crate::gpu::{Commands, Frames, Gpu, Pacing, Rect, Swapchain, Usage};
use crate::math::Rigid;
use crate::render::{Fov, OffscreenTarget, Overlay, Renderer, Shot, View, Viewer};
use crate::scene::{Background, ViewSettings, WindowView};
use crate::tracking::{TURN_AROUND, TrackingFrame};
use crate::ui::{Meter, Panel};

const ORBIT_DEGREES: f32 = 50.0;
/// The spectator camera cuts away what stands further than this in front of the wearer, such as a mirror.
const CLEAR_METRES: f32 = 1.2;
/// Beside a headset the window takes at most 60 pictures a second, give or take the timer's jitter.
const LEAST_INTERVAL: Duration = Duration::from_millis(15);

pub struct WindowPresenter {
    pub controls: Controls,
    pub shows: WindowView,
    /// In the world.
    pub camera: View,
    viewer: Viewer,
    /// What the scene last asked to be shown.
    asked: Option<WindowView>,
    orbit: Orbit,
    spectator: Orbit,
    panel: Panel,
    pacing: Pacing,
    easel: OffscreenTarget,
    overlay: Overlay,
    swapchain: Swapchain,
    last_look: Instant,
    last_picture: Instant,
    window: Window,
}

impl WindowPresenter {
    pub fn new(
        gpu: &Arc<Gpu>,
        renderer: &Renderer,
        window: Window,
        pacing: Pacing,
        view: ViewSettings,
    ) -> Result<Self> {
        let swapchain = Swapchain::new(gpu, &window.handle, pacing)?;
        Ok(Self {
            controls: Controls::new(window.first_size),
            shows: view.window.unwrap_or(if pacing == Pacing::Headset { WindowView::Eye } else { WindowView::Third }),
            camera: View::new(Rigid::IDENTITY, Fov::centred(ORBIT_DEGREES, UVec2::ONE)),
            viewer: Viewer::Onlooker,
            asked: view.window,
            orbit: Orbit::default(),
            spectator: Orbit::spectator(),
            panel: Panel::new(window.native.clone()),
            pacing,
            easel: OffscreenTarget::new(renderer, UVec2::ONE, 1)?,
            overlay: Overlay::new(gpu, swapchain.format(), 1)?,
            swapchain,
            last_look: Instant::now(),
            last_picture: Instant::now(),
            window,
        })
    }

    /// Takes the events that have come, and acts on those that are not the wearer's.
    pub fn listen(&mut self, session: &mut LiveSession, meter: &Meter) {
        let (showed, asked) = (self.shows, session.scene().settings.view.window);
        self.controls.gather(&self.window.events, |event| self.panel.takes(event));
        if std::mem::replace(&mut self.asked, asked) != asked {
            self.shows = asked.unwrap_or(self.shows);
        }
        if self.controls.tapped(KeyCode::KeyV) {
            self.shows = match self.shows {
                WindowView::Third => WindowView::Eye,
                WindowView::Eye => WindowView::Spectator,
                WindowView::Spectator => WindowView::Third,
            };
        }
        let size = self.controls.size.max(UVec2::ONE);
        self.panel.run(&session.status(), meter, size, &mut self.shows, &mut self.controls.commands);
        self.panel.open &= self.shows != WindowView::Spectator || showed == WindowView::Spectator;
        self.controls.commands.drain(..).for_each(|command| session.execute(command));
        match self.shows {
            WindowView::Eye => {}
            WindowView::Third => self.orbit.steer(&self.controls),
            WindowView::Spectator => self.spectator.steer(&self.controls),
        }
    }

    /// Keeps a replay from ending under someone who has its timeline open.
    pub fn attend(&self, session: &mut LiveSession) {
        if self.panel.open {
            session.hold_replay_at_end();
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
    pub fn begin(&mut self, session: &LiveSession) -> Result<bool> {
        let size = self.controls.size.max(UVec2::ONE);
        (self.camera, self.viewer) = self.aim(session, size);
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

    fn aim(&mut self, session: &LiveSession, size: UVec2) -> (View, Viewer) {
        let simulation = &session.simulation;
        let scene = session.scene();
        let dt = std::mem::replace(&mut self.last_look, Instant::now()).elapsed().as_secs_f32();
        let (stance, fov) = (simulation.stance(), Fov::centred(ORBIT_DEGREES, size));
        let above = |share: f32| stance.position + Vec3::Y * share * simulation.eye_height();
        let chest = Rigid::new(above(0.62), simulation.world_from_tracking().rotation);
        let orbiting = self.orbit.follow(chest, stance.position.y, dt);
        let waist = Rigid::new(above(0.58), stance.rotation * TURN_AROUND.rotation);
        let mut watching = View::new(self.spectator.follow(waist, stance.position.y, dt), fov);
        match (self.shows, scene.settings.view.background) {
            (WindowView::Eye, _) => (View::new(simulation.head(), Fov::centred(EYE_DEGREES, size)), Viewer::Wearer),
            (WindowView::Third, _) => (View::new(orbiting, fov), Viewer::Onlooker),
            (WindowView::Spectator, Background::Plain) => (watching, Viewer::Cutout(Vec4::new(0.45, 0.45, 0.45, 1.0))),
            (WindowView::Spectator, Background::Green) => (watching, Viewer::Cutout(Vec4::new(0.0, 1.0, 0.0, 1.0))),
            (WindowView::Spectator, Background::Scene) => {
                let ahead = -(watching.world_from_eye.inverse() * waist.position).z;
                watching.near_metres = watching.near_metres.max(ahead - CLEAR_METRES);
                (watching, Viewer::Onlooker)
            }
        }
    }

    /// The window's own picture, unless it shows the headset's left eye, which costs only a copy.
    pub fn shot(&mut self, commands: &mut Commands, with_eyes: bool) -> Result<Option<Shot<'_>>> {
        if with_eyes && self.shows == WindowView::Eye {
            return Ok(None);
        }
        let size = self.controls.size.min(UVec2::splat(commands.gpu().adapter.largest_image()));
        self.easel.prepare(commands, size)?;
        Ok(Some(self.easel.shot("window", std::slice::from_ref(&self.camera), self.viewer)))
    }

    /// Copies the drawn picture into the window, and paints the panel on it.
    pub fn finish(&mut self, commands: &mut Commands, eyes: Option<Shot>) -> Result<()> {
        let eyes = eyes.filter(|_| self.shows == WindowView::Eye);
        let (picture, part) = match eyes {
            None => (self.easel.finish(commands), Rect::whole(self.easel.picture.shape.size)),
            Some(eyes) => {
                let part;
                (part, self.camera) = crop(eyes.views[0], eyes.size, self.controls.size);
                commands.transition(eyes.color, Usage::Color, Usage::CopySource);
                (eyes.color, part)
            }
        };
        let (drawing, clip_from_points) = self.panel.drawing();
        self.swapchain.fill(commands, picture, part, |commands, image| {
            self.overlay.paint(commands, (image, image.shape.size), drawing, [clip_from_points; 2])
        })?;
        eyes.into_iter().for_each(|eyes| commands.transition(eyes.color, Usage::CopySource, Usage::Color));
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
