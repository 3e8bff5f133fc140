//! The Calibrate, Record, Save and Quit buttons, which both the panel and the menu show at their top.

use egui::{Button, Label, Ui, vec2};

use super::{Command, Status};

const BUTTON_COUNT: f32 = 4.0;
/// The height of these buttons, as a multiple of an ordinary button's.
const HEIGHT_FACTOR: f32 = 1.5;

/// Shows the buttons in one row that fills the width, with a line below that says whether the changes are saved.
pub fn show(ui: &mut Ui, status: &Status, commands: &mut Vec<Command>) {
    let gaps = (BUTTON_COUNT - 1.0) * ui.spacing().item_spacing.x;
    let width = (ui.available_width() - gaps) / BUTTON_COUNT;
    let size = vec2(width.floor(), HEIGHT_FACTOR * ui.spacing().interact_size.y);

    let is_live = status.timeline.is_none();
    let is_recording = status.recorded_seconds.is_some();
    let record_label = if is_recording { "Stop" } else { "Record" };
    let can_save = status.unsaved && status.loaded && status.setup.scene.is_some();
    let buttons = [
        ("Calibrate", is_live, Command::Calibrate),
        (record_label, is_live || is_recording, Command::Record(!is_recording)),
        ("Save", can_save, Command::Save),
        ("Quit", true, Command::Quit),
    ];
    ui.horizontal(|ui| {
        for (label, enabled, command) in buttons {
            let response = ui.add_enabled_ui(enabled, |ui| ui.add_sized(size, Button::new(label))).inner;
            if response.clicked() {
                commands.push(command);
            }
        }
    });
    ui.add(Label::new(describe_saving(status)).truncate());
}

/// A sentence that tells the user what will become of their changes.
fn describe_saving(status: &Status) -> String {
    let scene_file = status.setup.scene.as_deref().and_then(|path| path.file_name());
    match scene_file.map(|name| name.to_string_lossy()) {
        Some(name) if status.fault.is_some() => format!("{name} cannot be saved until the mistake is mended."),
        Some(name) if status.unsaved => format!("{name} has changes to save."),
        Some(name) => format!("{name} is saved."),
        None if status.remembers => "Changes are remembered.".to_owned(),
        None => "Changes last for this run only.".to_owned(),
    }
}
