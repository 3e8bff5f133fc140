//! Messages to the user, each on a coloured card: a prompt or a countdown to calibrate, an error in the scene, what
//! has lately been logged, and the length of the take that is being recorded.

use egui::{Color32, Frame, RichText, Ui};
use tracing::Level;

use super::{CalibrationPrompt, RunStatus};
use crate::log::notice;
use crate::tracking::{Action, InputSettings};

const ERROR_COLOR: Color32 = Color32::from_rgb(140, 20, 25);
const WARNING_COLOR: Color32 = Color32::from_rgb(100, 80, 30);
const INFO_COLOR: Color32 = Color32::from_rgb(45, 75, 110);
/// A message is cut to this many lines, each of this many characters. The log has the whole of it.
const MAX_LINES: usize = 8;
const MAX_LINE_LENGTH: usize = 320;

/// Whether [`show`] has anything to show.
pub fn any(status: &RunStatus) -> bool {
    status.load_error.is_some()
        || status.calibration_countdown.is_some()
        || status.calibration_prompt.is_some()
        || notice::recent(|notices| !notices.is_empty())
}

/// Shows what concerns calibration, then the reason that the scene failed to load, then the recent log messages.
pub fn show(ui: &mut Ui, status: &RunStatus) {
    if let Some(prompt) = status.calibration_prompt {
        show_card(ui, INFO_COLOR, prompt_text(prompt, &status.scene.settings.input).into());
    }
    if let Some(time_left) = status.calibration_countdown {
        let verb = if status.scene.settings.calibration.seated { "Sit" } else { "Stand" };
        // Adding one makes the count go 3, 2, 1 and not 2, 1, 0.
        let seconds = time_left.as_secs() + 1;
        show_card(ui, INFO_COLOR, RichText::new(format!("{verb} upright and look ahead: {seconds}")).heading());
    }
    if let Some(error) = status.load_error {
        show_card(ui, ERROR_COLOR, abridged(error));
    }
    // The log messages (notices) are copied out before they are drawn, so that the log is not locked while egui runs.
    let cards: Vec<_> = notice::recent(|notices| {
        notices.iter().map(|notice| (level_color(notice.level), abridged(&notice.text))).collect()
    });
    for (color, text) in cards {
        show_card(ui, color, text);
    }
}

/// Shows the length so far of the take that is being recorded, if one is.
pub fn show_recording_time(ui: &mut Ui, status: &RunStatus) {
    if let Some(seconds) = status.recorded_seconds {
        let seconds = seconds as u64;
        show_card(ui, INFO_COLOR, format!("Recording {}:{:02}", seconds / 60, seconds % 60).into());
    }
}

/// The words of `prompt`, which name the first button that `input` binds to calibrating.
fn prompt_text(prompt: CalibrationPrompt, input: &InputSettings) -> String {
    let press = match input.sources(Action::Calibrate).first() {
        Some(source) => format!("press {}", source.name().replace('_', " ")),
        None => "choose Calibrate in the menu".to_owned(),
    };
    match prompt {
        CalibrationPrompt::SizeInDoubt => {
            format!("Are you standing? Then {press} to fit the avatar to you. If you are sitting, carry on.")
        }
        CalibrationPrompt::UnassignedTrackers => {
            format!("To use your body trackers, stand upright, look ahead and {press}.")
        }
    }
}

fn level_color(level: Level) -> Color32 {
    match level {
        Level::ERROR => ERROR_COLOR,
        Level::WARN => WARNING_COLOR,
        _ => INFO_COLOR,
    }
}

fn show_card(ui: &mut Ui, fill: Color32, text: RichText) {
    Frame::new().fill(fill).corner_radius(4).inner_margin(6).show(ui, |ui| ui.label(text.color(Color32::WHITE)));
}

/// Cuts `message` down to fit a card. A message of several lines is set in a monospace font, because it usually quotes
/// a line of a file with a marker underneath that must line up.
fn abridged(message: &str) -> RichText {
    let lines: Vec<String> =
        message.lines().take(MAX_LINES).map(|line| line.chars().take(MAX_LINE_LENGTH).collect()).collect();
    let text = RichText::new(lines.join("\n"));
    if lines.len() > 1 { text.monospace() } else { text }
}
