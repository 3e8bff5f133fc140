//! Runs a session for a moment with no pictures, to see which devices are really there.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Headset, Runtime, SessionStatus};
use crate::tracking::{TrackerSource, TrackingFrame, is_usable_palm};

/// The survey ends after this many frames with input focus, or else after this long.
const FOCUSED_FRAMES: u32 = 30;
const TIME_LIMIT: Duration = Duration::from_secs(4);
const IDLE_SLEEP: Duration = Duration::from_millis(20);

/// One line of a survey, for the user to read.
pub struct Finding {
    pub subject: &'static str,
    pub details: String,
}

impl Headset {
    /// Reports on the sensors and the devices, and ends the session.
    pub fn survey(mut self, runtime: &Runtime) -> Result<Vec<Finding>> {
        let frame = self.await_focused_frame()?;
        let has = |is_there: bool| if is_there { "yes" } else { "no" }.to_owned();
        // A runtime hides the controllers and the trackers from a program without focus.
        let if_focused = |details: String| match frame {
            Some(_) => details,
            None => "unknown; put the headset on, and close the runtime's own menu".to_owned(),
        };
        let [left, right] = self.devices.controller_names().map(|name| name.unwrap_or("none"));
        let has_palm = frame.iter().flat_map(|frame| &frame.hands).any(|hand| hand.palm.is_some_and(is_usable_palm));
        let trackers = match (self.trackers().0.len(), self.devices.are_trackers_estimated()) {
            (0, _) => "none".to_owned(),
            (count, false) => count.to_string(),
            (count, true) => format!("none, but the headset estimates {count} joints"),
        };
        let findings = [
            ("controllers", if_focused(format!("left {left}, right {right}"))),
            ("palm pose", if_focused(has(has_palm))),
            ("body trackers", if_focused(trackers)),
            ("hand tracking", has(runtime.capabilities.hand_tracking)),
            ("eye gaze", has(runtime.capabilities.eye_gaze)),
            (
                "face tracking",
                has(runtime.capabilities.meta_face || runtime.capabilities.htc_eyes || runtime.capabilities.htc_lips),
            ),
            ("presence sensor", has(runtime.capabilities.user_presence)),
            ("lens mask", has(self.layer.has_visibility_mask())),
            ("depth layer", has(runtime.extensions.khr_composition_layer_depth)),
        ];
        self.shut_down();
        Ok(findings.into_iter().map(|(subject, details)| Finding { subject, details }).collect())
    }

    /// Runs frames until the devices have had time to appear. Returns the last frame that had focus, if any did.
    fn await_focused_frame(&mut self) -> Result<Option<TrackingFrame>> {
        let start = Instant::now();
        let mut focused_frames = 0;
        let mut last_focused = None;
        while focused_frames < FOCUSED_FRAMES && start.elapsed() < TIME_LIMIT {
            if self.poll_events()? != SessionStatus::Running {
                std::thread::sleep(IDLE_SLEEP);
                continue;
            }
            let (pending, frame) = self.wait_frame()?;
            self.skip_frame(pending)?;
            if self.state.focused {
                focused_frames += 1;
                last_focused = Some(frame);
            }
        }
        Ok(last_focused)
    }
}
