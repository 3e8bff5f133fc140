//! Messages to the user, each on a coloured card: a prompt or a countdown to calibrate, an error in the scene, what
//! has lately been logged, and the length of the take that is being recorded.

use egui::{Color32, Frame, RichText, Ui};
use tracing::Level;

use super::{CalibrationPrompt, RunStatus};
use crate::log::notice;
use crate::tracking::Action;

const ERROR_COLOR: Color32 = Color32::from_rgb(140, 20, 25);
const WARNING_COLOR: Color32 = Color32::from_rgb(100, 80, 30);
const INFO_COLOR: Color32 = Color32::from_rgb(45, 75, 110);
const GUIDE_COLOR: Color32 = Color32::from_rgb(15, 95, 60);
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
        show_card(ui, INFO_COLOR, prompt_text(prompt, status).into());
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

/// Shows why the worn avatar's bones may be wrong, if they may.
pub fn show_doubt(ui: &mut Ui, status: &RunStatus) {
    if let Some(doubt) = &status.scene.avatar.humanoid.doubt {
        show_card(ui, WARNING_COLOR, abridged(doubt));
    }
}

/// Shows how to do the first things that a new wearer needs, with whatever they have in their hands.
pub fn show_guide(ui: &mut Ui, status: &RunStatus) {
    let topics = [
        (Action::Menu, "For the menu"),
        (Action::MoveForward, "To walk"),
        (Action::Teleport, "To teleport"),
        (Action::Wheel, "For expressions, push the left stick as you"),
        (Action::Calibrate, "If the avatar does not fit, stand upright and"),
    ];
    let mut text = String::from("Look down, or in the mirror, to see yourself.");
    for (action, purpose) in topics {
        if let Some(instruction) = status.scene.settings.input.instruction(action, status.hand_devices) {
            let comma = if matches!(action, Action::Calibrate | Action::Wheel) { "" } else { "," };
            text += &format!("\n{purpose}{comma} {instruction}.");
        }
    }
    Frame::new()
        .fill(GUIDE_COLOR)
        .corner_radius(4)
        .inner_margin(6)
        .show(ui, |ui| ui.colored_label(Color32::WHITE, text));
}

/// The words of `prompt`, which say how to calibrate with whatever the wearer has in their hands.
fn prompt_text(prompt: CalibrationPrompt, status: &RunStatus) -> String {
    let sources = status.scene.settings.input.sources(Action::Calibrate).iter();
    // The answer to a question needs no hold.
    let mut sources =
        sources.map(|&source| if prompt == CalibrationPrompt::SizeInDoubt { source.without_hold() } else { source });
    let instruction = sources.find_map(|source| source.instruction(status.hand_devices));
    let calibrate = instruction.as_deref().unwrap_or("choose Calibrate in the menu");
    match prompt {
        CalibrationPrompt::SizeInDoubt => {
            format!("Are you standing? Then {calibrate} to fit the avatar to you. If you are sitting, carry on.")
        }
        CalibrationPrompt::UnassignedTrackers => {
            format!("To use your body trackers, stand upright, look ahead and {calibrate}.")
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
