//! The simulation of a live run, with what feeds it, records it and stops it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::Result;

use super::wardrobe::{Change, Wardrobe};
use super::{Plan, Playback};
use crate::desktop::Command;
use crate::gpu::Gpu;
use crate::render::Renderer;
use crate::scene::Scene;
use crate::simulation::Simulation;
use crate::tracking::{Calibration, TakeWriter, TrackingFrame};
use crate::voice::Voice;

/// A replay does not sit through a longer pause, such as the headset being off.
const LONGEST_PAUSE_SECONDS: f64 = 1.0;
/// What a shell reports for a program ended by Ctrl-C.
const INTERRUPTED: i32 = 130;

pub struct World {
    pub scene: Scene,
    pub simulation: Simulation,
    playback: Option<Playback>,
    /// The replay's clock less the live one.
    skipped_seconds: f64,
    voice: Voice,
    recorder: Option<TakeWriter>,
    wardrobe: Wardrobe,
    stop: Arc<AtomicBool>,
    first_frame: Option<Instant>,
    seconds: Option<f64>,
}

impl World {
    /// `remembered` is what is known of the live wearer. A take brings its own.
    pub fn new(plan: Plan, gpu: &Arc<Gpu>, remembered: impl FnOnce() -> Option<Calibration>) -> Result<Self> {
        let Plan { scene, playback, record, seconds } = plan;
        let calibration = playback.as_ref().map_or_else(remembered, Playback::calibration);
        let mut simulation = Simulation::new(&scene);
        calibration.into_iter().for_each(|known| simulation.set_calibration(known));
        Ok(Self {
            voice: Voice::live(&scene.voice),
            scene,
            simulation,
            playback,
            skipped_seconds: 0.0,
            recorder: record.map(|path| TakeWriter::create(&path, calibration)).transpose()?,
            wardrobe: Wardrobe::new(gpu),
            stop: stop_on_interrupt(),
            first_frame: None,
            seconds,
        })
    }

    /// Whether the avatar follows the devices, and not a take.
    pub fn is_live(&self) -> bool {
        self.playback.is_none()
    }

    pub fn is_over(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
            || self.first_frame.zip(self.seconds).is_some_and(|(first, limit)| first.elapsed().as_secs_f64() >= limit)
            || self.playback.as_ref().is_some_and(|take| take.due().is_none())
    }

    /// `live` has the time since the first frame. In a replay that is all that counts.
    pub fn advance(&mut self, live: &TrackingFrame) -> Result<()> {
        self.first_frame.get_or_insert_with(Instant::now);
        let mut step = |frame: &TrackingFrame| {
            let frame = &self.voice.dub(frame);
            // Recorded first, so that a frame which brings the program down is in the take.
            self.recorder.iter_mut().try_for_each(|recorder| recorder.write(frame))?;
            self.simulation.step(frame);
            Ok(())
        };
        let Some(take) = &mut self.playback else { return step(live) };
        let pause_ends = take.due().map_or(0.0, |due| due - LONGEST_PAUSE_SECONDS);
        self.skipped_seconds = self.skipped_seconds.max(pause_ends - live.time);
        take.play_to(live.time + self.skipped_seconds, step)
    }

    pub fn obey(&mut self, command: Command) {
        let overlays = &mut self.simulation.overlays;
        match command {
            Command::Quit => self.stop.store(true, Ordering::Relaxed),
            Command::ToggleSkeleton => overlays.skeleton ^= true,
            Command::ToggleTargets => overlays.targets ^= true,
            Command::ToggleRays => overlays.rays ^= true,
            Command::ToggleColliders => overlays.colliders ^= true,
            Command::Open(path) => self.wardrobe.request(path),
        }
    }

    /// Takes up a dropped file once it has loaded. One that fails changes nothing.
    pub fn change(&mut self, renderer: &mut Renderer) {
        let Change { scene, simulation, models, surroundings } = match self.wardrobe.poll(&self.scene) {
            Some(Ok(change)) => change,
            Some(Err(error)) => return tracing::error!("{error:#}"),
            None => return,
        };
        match simulation {
            Some(mut new) => {
                self.simulation.calibration().into_iter().for_each(|known| new.set_calibration(known));
                new.overlays = self.simulation.overlays;
                self.simulation = new;
            }
            None => self.simulation.change_avatar(&scene),
        }
        self.scene = scene;
        renderer.expect(models, surroundings);
    }
}

/// The first Ctrl-C ends the run in good order. A second ends it at once, in case a runtime or driver has hung.
pub fn stop_on_interrupt() -> Arc<AtomicBool> {
    let stop = Arc::new(AtomicBool::new(false));
    let (asked, mut again) = (stop.clone(), false);
    let handled = ctrlc::set_handler(move || {
        if std::mem::replace(&mut again, true) {
            std::process::exit(INTERRUPTED);
        }
        asked.store(true, Ordering::Relaxed);
    });
    if let Err(error) = handled {
        tracing::warn!("Ctrl-C will end the program abruptly: {error}");
    }
    stop
}
