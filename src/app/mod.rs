//! The frame loops, and the choice between them.

mod desktop;
mod dynamic_resolution;
mod headset;
mod interrupt;
mod offline;
mod output;
mod recorder;
mod session;
mod window_presenter;

use std::path::PathBuf;

use anyhow::{Context, Result};
use glam::UVec2;

pub use interrupt::stop_on_interrupt;
pub use offline::OfflineRenderer;

use crate::camera::Camera;
use crate::desktop::Display;
use crate::log::say;
use crate::playback::TakePlayer;
use crate::reload::{LoadedSetup, Preferences};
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
    pub loaded: LoadedSetup,
    /// What is remembered from one run to the next. A replay has none.
    pub preferences: Option<Preferences>,
    /// A take that moves the avatar in place of the live devices.
    pub player: Option<TakePlayer>,
    /// Where to record a take, from the first frame.
    pub record: Option<PathBuf>,
    /// Where to save the microphone, in step with that take.
    pub record_sound: Option<PathBuf>,
    /// The run ends this many seconds after its first frame.
    pub seconds: Option<f64>,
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
        OfflineRenderer::new(options.loaded.timeline, options.player, Camera::Stereo, UVec2::new(1600, 900), false)?
            .strip(&[at], |_| Ok(()))?;
    let folder = dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("inhabit");
    std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let path = folder.join("stereo.png");
    crate::export::save_picture(&picture, &path)?;
    say(format_args!("What the two eyes would see is in {}", path.display()));
    Ok(())
}
