//! The frame loops, and the choice between them.

mod camera;
mod desktop;
mod governor;
mod headset;
mod interrupt;
mod loader;
mod memory;
mod monitor;
mod output;
mod playback;
mod recorder;
mod replay;
mod still;
mod tuner;
mod world;

use std::path::PathBuf;

use anyhow::{Context, Result};
use glam::UVec2;

pub use camera::Camera;
pub use interrupt::stop_on_interrupt;
pub use memory::Memory;
pub use playback::Playback;
pub use still::Shoot;

use crate::cli::say;
use crate::desktop::Display;
use crate::scene::{Reloader, Scene};
use crate::voice::VoiceSource;
use crate::xr::Runtime;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// The headset, else a window, else a picture.
    Best,
    Headset,
    Desktop,
}

/// What a run is asked to do.
pub struct Plan {
    pub reloader: Reloader,
    pub memory: Option<Memory>,
    /// Moves the avatar in place of the live devices.
    pub playback: Option<Playback>,
    /// In place of the scene's.
    pub voice: Option<VoiceSource>,
    pub record: Option<PathBuf>,
    pub record_sound: Option<PathBuf>,
    /// From the first frame.
    pub seconds: Option<f64>,
}

impl Plan {
    fn scene(&self) -> Scene {
        let mut scene = self.reloader.scene().clone();
        scene.voice.source = self.voice.clone().unwrap_or(scene.voice.source);
        scene
    }
}

/// Must be called on the main thread.
pub fn run(mode: Mode, plan: Plan) -> Result<()> {
    let runtime = match mode {
        Mode::Best => {
            crate::xr::quieten_loader();
            Runtime::find().inspect_err(|reason| tracing::warn!("not using a headset: {reason:#}")).ok()
        }
        Mode::Headset => Some(Runtime::find()?),
        Mode::Desktop => None,
    };
    match (runtime, Display::connect()) {
        (Some(runtime), Ok(display)) => display.run(move |window| headset::run(&runtime, plan, Some(window))),
        (Some(runtime), Err(_)) => headset::run(&runtime, plan, None),
        (None, Ok(display)) => display.run(move |window| desktop::run(plan, window)),
        (None, Err(reason)) if mode == Mode::Desktop => Err(reason),
        (None, Err(reason)) if plan.record.is_some() => Err(reason.context("there is nothing to record")),
        (None, Err(reason)) => {
            tracing::warn!("not opening a window: {reason:#}");
            leave_picture(plan)
        }
    }
}

fn leave_picture(plan: Plan) -> Result<()> {
    let at = plan.seconds.unwrap_or(0.0);
    let picture = Shoot::new(&plan.scene(), plan.playback, Camera::Stereo, UVec2::new(1600, 900), false)?
        .strip(&[at], |_| Ok(()))?;
    let folder = dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("inhabit");
    std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let path = folder.join("stereo.png");
    crate::export::save_picture(&picture, &path)?;
    say(format_args!("What the two eyes would see is in {}", path.display()));
    Ok(())
}
