//! The frame loops, and the choice between them.

mod desktop;
mod dynamic_resolution;
mod headset;
mod interrupt;
mod offline;
mod output;
mod playback;
mod recorder;
mod replay;
mod session;
mod window_presenter;

use std::path::PathBuf;

use anyhow::{Context, Result};
use glam::UVec2;

pub use interrupt::stop_on_interrupt;
pub use offline::OfflineRenderer;
pub use playback::Playback;

use crate::camera::Camera;
use crate::desktop::Display;
use crate::log::say;
use crate::reload::{Preferences, Reloader};
use crate::scene::Scene;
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
pub struct RunOptions {
    pub reloader: Reloader,
    pub preferences: Option<Preferences>,
    /// Moves the avatar in place of the live devices.
    pub playback: Option<Playback>,
    /// In place of the scene's.
    pub voice: Option<VoiceSource>,
    pub record: Option<PathBuf>,
    pub record_sound: Option<PathBuf>,
    /// From the first frame.
    pub seconds: Option<f64>,
}

impl RunOptions {
    fn scene(&self) -> Scene {
        let mut scene = self.reloader.scene().clone();
        scene.voice.source = self.voice.clone().unwrap_or(scene.voice.source);
        scene
    }
}

/// Must be called on the main thread.
pub fn run(mode: Mode, options: RunOptions) -> Result<()> {
    let runtime = match mode {
        Mode::Best => {
            crate::xr::quieten_loader();
            Runtime::find().inspect_err(|reason| tracing::warn!("not using a headset: {reason:#}")).ok()
        }
        Mode::Headset => Some(Runtime::find()?),
        Mode::Desktop => None,
    };
    match (runtime, Display::connect()) {
        (Some(runtime), Ok(display)) => display.run(move |window| headset::run(&runtime, options, Some(window))),
        (Some(runtime), Err(_)) => headset::run(&runtime, options, None),
        (None, Ok(display)) => display.run(move |window| desktop::run(options, window)),
        (None, Err(reason)) if mode == Mode::Desktop => Err(reason),
        (None, Err(reason)) if options.record.is_some() => Err(reason.context("there is nothing to record")),
        (None, Err(reason)) => {
            tracing::warn!("not opening a window: {reason:#}");
            leave_picture(options)
        }
    }
}

fn leave_picture(options: RunOptions) -> Result<()> {
    let at = options.seconds.unwrap_or(0.0);
    let picture =
        OfflineRenderer::new(&options.scene(), options.playback, Camera::Stereo, UVec2::new(1600, 900), false)?
            .strip(&[at], |_| Ok(()))?;
    let folder = dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("inhabit");
    std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let path = folder.join("stereo.png");
    crate::export::save_picture(&picture, &path)?;
    say(format_args!("What the two eyes would see is in {}", path.display()));
    Ok(())
}
