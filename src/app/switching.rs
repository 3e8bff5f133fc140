//! Moves a live run into the headset when one appears, and back to the window when it goes.
//!
//! An OpenXR runtime must create the Vulkan device itself, so each switch drops one frame loop, with all that it has on
//! the GPU, and starts the other. The scene, the settings and any recording carry on.

use anyhow::{Context, Result};

use super::desktop::DesktopLoop;
use super::headset::HeadsetLoop;
use super::session::LiveSession;
use super::window_interface::WindowInterface;
use super::{RunMode, RunOptions};
use crate::desktop::Window;
use crate::scene::ViewSettings;
use crate::tracking::Calibration;
use crate::xr::{HeadsetLost, HeadsetSearch, Runtime};

/// After this many sessions in a row have failed to start, the run stays in the window.
const MAX_FAILED_STARTS: u32 = 3;

pub enum HeadsetStatus {
    Found(Runtime),
    Awaited(HeadsetSearch),
    /// The run stays in the window.
    Unwanted,
}

enum FrameLoop {
    Headset(Box<HeadsetLoop>),
    Desktop(Box<DesktopLoop>),
}

/// What every frame loop of a run starts with.
struct LoopStarter {
    window: Option<WindowInterface>,
    /// Whether the run goes on in the window when the headset fails.
    may_fall_back: bool,
    /// Whether the avatar follows the devices, and not a take.
    is_live: bool,
    failed_starts: u32,
}

/// Runs frames until the run is over. Without a `window`, the `headset` must have been found.
pub fn run(mode: RunMode, options: RunOptions, headset: HeadsetStatus, window: Option<Window>) -> Result<()> {
    let view_settings = options.loaded.scene().settings.view;
    let mut starter = LoopStarter {
        may_fall_back: mode == RunMode::Automatic && window.is_some(),
        window: window.map(|window| WindowInterface::new(window, view_settings)),
        is_live: options.player.is_none(),
        failed_starts: 0,
    };
    let mut frame_loop = starter.start(headset, view_settings)?;
    let mut session = LiveSession::new(options, frame_loop.calibration(), frame_loop.microphone_id())?;
    loop {
        let outcome = starter.run(frame_loop, &mut session);
        session.detach_gpu();
        let Some(headset) = outcome? else { return session.finish_recording() };
        frame_loop = starter.start(headset, session.scene().settings.view)?;
        session.change_wearer(frame_loop.calibration(), frame_loop.microphone_id());
    }
}

impl LoopStarter {
    fn start(&mut self, headset: HeadsetStatus, settings: ViewSettings) -> Result<FrameLoop> {
        let search = match headset {
            HeadsetStatus::Found(runtime) => {
                match HeadsetLoop::start(runtime, self.window.as_mut(), settings, self.is_live) {
                    Ok(frame_loop) => {
                        self.failed_starts = 0;
                        return Ok(FrameLoop::Headset(Box::new(frame_loop)));
                    }
                    Err(error) if self.may_fall_back => {
                        tracing::error!("not using the headset: {error:#}");
                        self.failed_starts += 1;
                        // Only a lost headset is worth trying again.
                        let may_mend = error.is::<HeadsetLost>() && self.failed_starts < MAX_FAILED_STARTS;
                        may_mend.then(HeadsetSearch::restart).transpose()?
                    }
                    Err(error) => return Err(error),
                }
            }
            HeadsetStatus::Awaited(search) => Some(search),
            HeadsetStatus::Unwanted => None,
        };
        let window = self.window.as_mut().context("there is no window")?;
        Ok(FrameLoop::Desktop(Box::new(DesktopLoop::start(window, settings, search)?)))
    }

    /// Runs `frame_loop` to its end. Returns what has become of the headset, or `None` if the run is over.
    fn run(&mut self, frame_loop: FrameLoop, session: &mut LiveSession) -> Result<Option<HeadsetStatus>> {
        match frame_loop {
            FrameLoop::Desktop(frame_loop) => {
                let window = self.window.as_mut().context("there is no window")?;
                Ok(frame_loop.run(session, window)?.map(HeadsetStatus::Found))
            }
            FrameLoop::Headset(frame_loop) => match frame_loop.run(session, self.window.as_mut()) {
                Err(error) if error.is::<HeadsetLost>() && self.may_fall_back => {
                    tracing::warn!("{HeadsetLost}; using the window until it is back");
                    Ok(Some(HeadsetStatus::Awaited(HeadsetSearch::restart()?)))
                }
                Err(error) if error.is::<HeadsetLost>() => {
                    Err(anyhow::anyhow!("{error:#}; start it again, and then this program"))
                }
                outcome => outcome.map(|()| None),
            },
        }
    }
}

impl FrameLoop {
    /// What is remembered of this loop's wearer. The emulated wearer is not the person who was measured in a headset.
    fn calibration(&self) -> Option<Calibration> {
        match self {
            Self::Headset(frame_loop) => frame_loop.recalled_calibration(),
            Self::Desktop(_) => None,
        }
    }

    fn microphone_id(&self) -> Option<String> {
        match self {
            Self::Headset(frame_loop) => frame_loop.microphone_id(),
            Self::Desktop(_) => None,
        }
    }
}
