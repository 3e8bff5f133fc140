//! The frame loops, which connect the simulation to devices and to the renderer.
//!
//! [`RunOptions`] go in: a loaded scene, and perhaps a take to replay. Pictures come out, in the headset, in a window
//! or as images, along with any take that is recorded.
//!
//! `headset` and `desktop` are the two live loops, and `switching` moves a run between them as a headset comes and goes.
//! In each frame, a loop reads a `TrackingFrame` from its devices, steps the simulation (`session`) and draws the result
//! (`frame_output`). Each loop has a Vulkan device of its own, while the session and the window (`window_interface`)
//! last for the whole run. Beside a headset, the window's pictures go through `window_relay`. `offline` draws pictures with no devices, for `inhabit render`.

mod desktop;
mod dynamic_resolution;
mod frame_output;
mod headset;
mod headset_output;
mod interrupt;
mod offline;
mod recorder;
mod session;
mod switching;
mod tracker_setup;
mod window_camera;
mod window_interface;
mod window_painter;
mod window_relay;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use glam::UVec2;

pub use headset::eye_image_settings;
pub use interrupt::stop_on_interrupt;
pub use offline::{OfflineRenderer, PictureSettings};

use crate::camera::Camera;
use crate::desktop::Display;
use crate::log::say;
use crate::playback::TakePlayer;
use crate::reload::{LoadedSetup, Preferences};
use crate::voice::Recording;
use crate::xr::HeadsetSearch;
use switching::HeadsetStatus;

/// The size in pixels of the picture that is saved when there is neither a headset nor a display.
const FALLBACK_PICTURE_SIZE: UVec2 = UVec2::new(1600, 900);

/// Which devices a run uses.
#[derive(Clone, Copy, PartialEq)]
pub enum RunMode {
    /// Uses the headset whenever there is one, and otherwise a window. With neither, saves a picture.
    Automatic,
    /// Uses the headset, and fails if there is none.
    Headset,
    /// Uses a window even if there is a headset, and fails if there is no display.
    Desktop,
}

/// What a run is asked to do.
pub struct RunOptions {
    /// The scene to start in, and the setup that it was loaded from: the scene file, avatar and changed settings.
    pub loaded: LoadedSetup,
    /// The choices and settings that are remembered from one run to the next. A replay has none.
    pub preferences: Option<Preferences>,
    /// Plays a take, which moves the avatar in place of the live devices.
    pub player: Option<TakePlayer>,
    /// The sound that was recorded with that take, to be played aloud.
    pub replay_voice: Option<Arc<Recording>>,
    /// Where to record a take, from the first frame.
    pub record: Option<PathBuf>,
    /// Where to save the microphone's sound, in step with the recorded take.
    pub record_sound: Option<PathBuf>,
    /// The run ends this many seconds after its first frame.
    pub seconds: Option<f64>,
}

/// Runs the frame loop that suits `mode` and this computer, until the run is over.
///
/// This must be called on the main thread, which the window needs for its events.
pub fn run(mode: RunMode, options: RunOptions) -> Result<()> {
    let headset = match mode {
        RunMode::Automatic => {
            crate::xr::quieten_loader();
            let search = HeadsetSearch::start()?;
            match search.first_outcome() {
                Ok(runtime) => HeadsetStatus::Found(runtime),
                Err(reason) => {
                    tracing::warn!("not using a headset: {reason:#}");
                    HeadsetStatus::Awaited(search)
                }
            }
        }
        RunMode::Headset => HeadsetStatus::Found(HeadsetSearch::start()?.first_outcome()?),
        RunMode::Desktop => HeadsetStatus::Unwanted,
    };
    match Display::connect() {
        Ok(display) => display.run(move |window| switching::run(mode, options, headset, Some(window))),
        Err(_) if matches!(headset, HeadsetStatus::Found(_)) => switching::run(mode, options, headset, None),
        Err(reason) if mode == RunMode::Desktop => Err(reason),
        Err(reason) if options.record.is_some() => Err(reason.context("there is nothing to record")),
        Err(reason) => {
            drop(headset);
            tracing::warn!("not opening a window: {reason:#}");
            save_fallback_picture(options)
        }
    }
}

/// Saves a picture of what the two eyes would see, in the user's cache folder. It shows the moment of the run's time
/// limit if there is one, and otherwise the first frame.
fn save_fallback_picture(options: RunOptions) -> Result<()> {
    let seconds = options.seconds.unwrap_or(0.0);
    let settings = PictureSettings { camera: Camera::Stereo, size: FALLBACK_PICTURE_SIZE, transparent: false };
    let mut renderer = OfflineRenderer::new(options.loaded.timeline, options.player, settings)?;
    let picture = renderer.strip(&[seconds], |_| Ok(()))?;
    let folder = dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("inhabit");
    std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let path = folder.join("stereo.png");
    crate::export::save_picture(&picture, &path)?;
    say(format_args!("What the two eyes would see is in {}", path.display()));
    Ok(())
}
