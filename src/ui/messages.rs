//! What the user must be told: a mistake in a file, what was lately logged, and that a take is being recorded.

use egui::{Color32, Frame, RichText, Ui};
use tracing::Level;

use super::Status;
use crate::log::notice;

const ERROR: Color32 = Color32::from_rgb(140, 20, 25);
const WARNING: Color32 = Color32::from_rgb(100, 80, 30);
const NEWS: Color32 = Color32::from_rgb(45, 75, 110);
/// The rest is in the log.
const MOST_LINES: usize = 8;
const MOST_LETTERS: usize = 320;

pub fn any(status: &Status) -> bool {
    status.fault.is_some() || status.countdown.is_some() || notice::recent(|notices| !notices.is_empty())
}

pub fn show(ui: &mut Ui, status: &Status) {
    if let Some(left) = status.countdown {
        let pose = if status.scene.settings.calibration.seated { "Sit" } else { "Stand" };
        card(ui, NEWS, RichText::new(format!("{pose} upright and look ahead: {}", left.as_secs() + 1)).heading());
    }
    status.fault.into_iter().for_each(|fault| card(ui, ERROR, abridged(fault)));
    let notices = notice::recent(|notices| notices.iter().map(|it| (it.level, abridged(&it.text))).collect::<Vec<_>>());
    for (level, text) in notices {
        card(
            ui,
            if level == Level::ERROR {
                ERROR
            } else if level == Level::WARN {
                WARNING
            } else {
                NEWS
            },
            text,
        );
    }
}

pub fn show_recording(ui: &mut Ui, status: &Status) {
    if let Some(seconds) = status.recorded_seconds.map(|seconds| seconds as u64) {
        card(ui, NEWS, format!("Recording {}:{:02}", seconds / 60, seconds % 60).into());
    }
}

fn card(ui: &mut Ui, fill: Color32, text: RichText) {
    Frame::new().fill(fill).corner_radius(4).inner_margin(6).show(ui, |ui| ui.label(text.color(Color32::WHITE)));
}

/// A message of several lines points at a place in a file, and lines up only in letters of one width.
fn abridged(message: &str) -> RichText {
    let lines: Vec<String> =
        message.lines().take(MOST_LINES).map(|line| line.chars().take(MOST_LETTERS).collect()).collect();
    let text = RichText::new(lines.join("\n"));
    if lines.len() > 1 { text.monospace() } else { text }
}
