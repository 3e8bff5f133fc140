//! The panel's section for the VMC protocol: its two addresses, and what is happening at each.

use egui::{Id, TextEdit, Ui};

use super::{RunCommand, RunStatus, knob_groups, knob_widgets};
use crate::settings::StreamAddress;

pub fn show(ui: &mut Ui, status: &RunStatus, commands: &mut Vec<RunCommand>) {
    let settings = &status.scene.settings.stream;
    let vmc = status.vmc;
    edit_address(ui, "Send to", "stream.vmc", settings.vmc.as_ref(), "127.0.0.1:39539", commands);
    if settings.vmc.is_some() {
        ui.label(if vmc.is_sending { "Sending." } else { "Not sending." });
    }
    knob_widgets::show(ui, knob_groups::STREAM, status, commands);
    edit_address(ui, "Listen on", "stream.vmc_listen", settings.vmc_listen.as_ref(), "39540", commands);
    if vmc.is_receiving {
        ui.label("Packets are arriving.");
    } else if settings.vmc_listen.is_some() {
        ui.label(if vmc.is_listening { "No packets are arriving." } else { "Not listening." });
    }
    if !vmc.ignored_names.is_empty() {
        ui.label(format!("Ignored: {}", vmc.ignored_names.join(", ")));
    }
}

/// Shows a text field for the address at `key`, which is set when the user has finished typing. An empty field is off.
fn edit_address(
    ui: &mut Ui,
    label: &str,
    key: &'static str,
    address: Option<&StreamAddress>,
    example: &str,
    commands: &mut Vec<RunCommand>,
) {
    let id = Id::unique(key);
    let current = address.map(StreamAddress::to_string).unwrap_or_default();
    let mut text = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| current.clone());
    let field = knob_widgets::labelled_row(ui, label, |ui| ui.add(TextEdit::singleline(&mut text).hint_text(example)));
    if field.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text));
    } else if field.lost_focus() && text != current {
        match StreamAddress::try_from(toml::Value::from(text.as_str())) {
            Err(expected) if !text.trim().is_empty() => tracing::error!("\"{text}\" is not an address: {expected}"),
            _ => commands.push(RunCommand::Set(key, Some(text.into()))),
        }
    }
}
