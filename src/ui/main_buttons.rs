//! The Calibrate, Record, Save and Quit buttons, which both the panel and the menu show at their top.

use egui::{Button, Label, Ui, vec2};

use super::{RunCommand, RunStatus};

const BUTTON_COUNT: f32 = 4.0;
/// The height of these buttons, as a multiple of an ordinary button's.
const HEIGHT_FACTOR: f32 = 1.5;

/// Shows the buttons in one row that fills the width, with a line below that says whether edits are saved.
pub fn show(ui: &mut Ui, status: &RunStatus, commands: &mut Vec<RunCommand>) {
    let gaps = (BUTTON_COUNT - 1.0) * ui.spacing().item_spacing.x;
    let width = (ui.available_width() - gaps) / BUTTON_COUNT;
    let size = vec2(width.floor(), HEIGHT_FACTOR * ui.spacing().interact_size.y);

    let is_live = status.replay.is_none();
    let is_recording = status.recorded_seconds.is_some();
    let record_label = if is_recording { "Stop" } else { "Record" };
    // The built-in scene has no file to save to, so its `setup.scene` is `None`.
    let can_save = status.has_unsaved_changes && status.changes_have_loaded && status.setup.scene.is_some();
    let buttons = [
        ("Calibrate", is_live, RunCommand::Calibrate),
        (record_label, is_live || is_recording, RunCommand::Record(!is_recording)),
        ("Save", can_save, RunCommand::Save),
        ("Quit", true, RunCommand::Quit),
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

/// A sentence that tells the user what will become of the settings that they have changed.
fn describe_saving(status: &RunStatus) -> String {
    let scene_file = status.setup.scene.as_deref().and_then(|path| path.file_name());
    match scene_file.map(|name| name.to_string_lossy()) {
        Some(name) if status.load_error.is_some() => format!("{name} cannot be saved until the mistake is mended."),
        Some(name) if status.has_unsaved_changes => format!("{name} has changes to save."),
        Some(name) => format!("{name} is saved."),
        None if status.remembers_changes => "Changes are remembered.".to_owned(),
        None => "Changes last for this run only.".to_owned(),
    }
}
