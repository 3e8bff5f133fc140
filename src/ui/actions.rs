//! The buttons that the panel and the menu share.

use egui::{Button, Ui};

use super::Status;
use crate::ui::Command;

pub fn show(ui: &mut Ui, status: &Status, commands: &mut Vec<Command>) {
    let (live, recording) = (status.timeline.is_none(), status.recorded_seconds.is_some());
    let width = (ui.available_width() - 3.0 * ui.spacing().item_spacing.x) / 4.0;
    let size = egui::vec2(width.floor(), 1.5 * ui.spacing().interact_size.y);
    let buttons = [
        ("Calibrate", live, Command::Calibrate),
        (if recording { "Stop" } else { "Record" }, live || recording, Command::Record(!recording)),
        ("Save", status.unsaved && status.loaded && status.setup.scene.is_some(), Command::Save),
        ("Quit", true, Command::Quit),
    ];
    ui.horizontal(|ui| {
        for (label, enabled, command) in buttons {
            if ui.add_enabled_ui(enabled, |ui| ui.add_sized(size, Button::new(label))).inner.clicked() {
                commands.push(command);
            }
        }
    });
    let name = status.setup.scene.as_deref().and_then(|path| path.file_name()).map(|name| name.to_string_lossy());
    let keeping = match name {
        Some(name) if status.fault.is_some() => format!("{name} cannot be saved until the mistake is mended."),
        Some(name) if status.unsaved => format!("{name} has changes to save."),
        Some(name) => format!("{name} is saved."),
        None if status.remembers => "Changes are remembered.".to_owned(),
        None => "Changes last for this run only.".to_owned(),
    };
    ui.add(egui::Label::new(keeping).truncate());
}
