//! Steps a simulation and draws pictures of it, with no window, headset or real-time clock.

use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::{UVec2, Vec4};
use image::{RgbaImage, imageops};

use crate::camera::{Camera, CameraOperator};
use crate::playback::{TakePlayer, TakeSimulation};
use crate::render::{OffscreenRenderer, Viewer};
use crate::scene::SceneTimeline;
use crate::tracking::TrackingFrame;

/// Without a take, the simulation is stepped this many times a second.
const STANDING_RATE: f64 = 60.0;
/// The latest time that can be simulated without a take, so that a mistyped time does not run for hours.
const MAX_STANDING_SECONDS: f64 = 3600.0;
/// The most pixels in a strip of pictures. They take 1 GiB.
const MAX_STRIP_PIXELS: u64 = 1 << 28;
/// A picture may be asked for this long after the end of the take without a warning.
const TAKE_END_TOLERANCE_SECONDS: f64 = 0.1;

/// How each picture is taken.
pub struct PictureSettings {
    pub camera: Camera,
    /// The width and height in pixels. A stereo picture holds both eyes within this width.
    pub size: UVec2,
    /// Whether to draw a cutout: only the people and what they hold, on a transparent background.
    pub transparent: bool,
}

/// A simulation that can be played forwards to any time, and drawn there.
pub struct OfflineRenderer {
    offscreen: OffscreenRenderer,
    take_simulation: TakeSimulation,
    /// Plays the take that moves the wearer. Without a take, the wearer stands still.
    player: Option<TakePlayer>,
    /// The next frame to step when there is no take. Only its time ever changes.
    standing_frame: TrackingFrame,
    /// How many times `standing_frame` has been stepped.
    standing_steps: u32,
    settings: PictureSettings,
    operator: CameraOperator,
}

impl OfflineRenderer {
    /// Opens a GPU, and starts a simulation of the first scene of `timeline`.
    pub fn new(timeline: Arc<SceneTimeline>, player: Option<TakePlayer>, settings: PictureSettings) -> Result<Self> {
        let is_third_person = !matches!(settings.camera, Camera::Eyes | Camera::Stereo);
        ensure!(
            is_third_person || !settings.transparent,
            "the wearer's own view cannot be transparent; choose another --camera"
        );
        let calibration = player.as_ref().and_then(|player| player.take().calibration());
        let offscreen = OffscreenRenderer::new(timeline.first.settings.view.msaa)?;
        let take_simulation = TakeSimulation::new(timeline, calibration);
        let standing_frame = TrackingFrame::standing(take_simulation.simulation.eye_height());
        let mut operator = CameraOperator::default();
        operator.follow(&take_simulation.simulation);
        Ok(Self { offscreen, operator, take_simulation, player, standing_frame, standing_steps: 0, settings })
    }

    /// Steps the simulation forwards until `seconds` after its start.
    ///
    /// `on_progress` is called after each step with the seconds reached, and can stop the run by returning an error.
    pub fn play_to(&mut self, seconds: f64, mut on_progress: impl FnMut(f64) -> Result<()>) -> Result<()> {
        if let Some(player) = &mut self.player {
            return player.play_to(seconds, |row| {
                self.take_simulation.step(row);
                self.operator.follow(&self.take_simulation.simulation);
                on_progress(row.seconds)
            });
        }
        // The fraction is ignored because a video's frame is asked for slightly after its exact time.
        ensure!(seconds.floor() <= MAX_STANDING_SECONDS, "without a take, the latest time is {MAX_STANDING_SECONDS} s");
        while self.standing_frame.time <= seconds {
            self.take_simulation.step_frame(&self.standing_frame);
            self.operator.follow(&self.take_simulation.simulation);
            on_progress(self.standing_frame.time)?;
            self.standing_steps += 1;
            self.standing_frame.time = f64::from(self.standing_steps) / STANDING_RATE;
        }
        Ok(())
    }

    /// Draws the simulation as it is now.
    pub fn picture(&mut self) -> Result<RgbaImage> {
        let PictureSettings { ref camera, size, transparent } = self.settings;
        let simulation = &self.take_simulation.simulation;
        let view_size = size.with_x(size.x.div_ceil(camera.view_count()));
        let (views, mut viewer) = camera.aim(simulation, &self.operator, view_size);
        if transparent {
            viewer = Viewer::Cutout(Vec4::ZERO);
        }
        let picture = self.offscreen.picture(simulation.render_scene(), &views, viewer, view_size)?;
        if picture.width() == size.x {
            return Ok(picture);
        }
        // Two views cannot share an odd width equally, so together they were drawn one pixel too wide.
        Ok(imageops::crop_imm(&picture, 0, 0, size.x, size.y).to_image())
    }

    /// Draws a picture at each of `times`, in seconds, and puts the pictures side by side in the order given.
    ///
    /// `on_progress` is as for [`Self::play_to`].
    pub fn strip(&mut self, times: &[f64], mut on_progress: impl FnMut(f64) -> Result<()>) -> Result<RgbaImage> {
        let size = self.settings.size;
        let pixels = size.as_u64vec2().element_product().saturating_mul(times.len() as u64);
        ensure!(
            pixels <= MAX_STRIP_PIXELS,
            "the picture would have {pixels} pixels; ask for a smaller size or fewer times"
        );
        let mut strip = RgbaImage::new(size.x * times.len() as u32, size.y);
        // The simulation only runs forwards, so the pictures are drawn from the earliest to the latest.
        let mut drawing_order: Vec<usize> = (0..times.len()).collect();
        drawing_order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        for index in drawing_order {
            self.play_to(times[index], &mut on_progress)?;
            self.warn_if_after_take(times[index]);
            let left_edge = index as u32 * size.x;
            imageops::replace(&mut strip, &self.picture()?, left_edge.into(), 0);
        }
        Ok(strip)
    }

    /// Warns if the take ended before `seconds`, in which case the picture shows the take's last row.
    fn warn_if_after_take(&self, seconds: f64) {
        let Some(player) = &self.player else { return };
        // `due` is the time of the take's next row, and `played` is the time of the last row that was stepped.
        let has_ended = player.due().is_none();
        if has_ended && seconds > player.played() + TAKE_END_TOLERANCE_SECONDS {
            tracing::warn!("the take ends at {:.2} s, so that is shown for {seconds} s", player.played());
        }
    }
}
