//! The expressions that the wearer has at hand: the graph's moods and emotes, and the avatar's own toggles. The wheel,
//! the menu and the panel all offer the same ones.

use egui::{Button, Ui};

use super::{RunCommand, RunStatus, knob_groups, knob_widgets};

/// One thing that can be chosen.
pub struct ExpressionChoice {
    pub label: String,
    pub is_on: bool,
    pub command: RunCommand,
}

pub fn moods_and_emotes(status: &RunStatus) -> Vec<ExpressionChoice> {
    let choice = |(name, is_on): (&str, bool)| ExpressionChoice {
        label: name.replace('_', " "),
        is_on,
        command: RunCommand::Choose(name.to_owned()),
    };
    status.simulation.animator().choices().map(choice).collect()
}

pub fn toggles(status: &RunStatus) -> Vec<ExpressionChoice> {
    let rig = &status.scene.avatar.face_rig;
    let choice = |name: &str| {
        let weight = status.scene.settings.morphs.get(name).copied().or(rig.resting_weight(name));
        let is_on = weight >= Some(0.5);
        ExpressionChoice {
            label: name.to_owned(),
            is_on,
            command: RunCommand::Toggle(name.to_owned(), f32::from(!is_on)),
        }
    };
    rig.toggle_names().map(choice).collect()
}

/// Shows the controls of face tracking, and a button for each expression.
pub fn show(ui: &mut Ui, status: &RunStatus, commands: &mut Vec<RunCommand>) {
    ui.horizontal(|ui| {
        knob_widgets::show(ui, knob_groups::FACE, status, commands);
        if ui.add_enabled(status.is_face_tracked, Button::new("This is my resting face")).clicked() {
            commands.push(RunCommand::SetRestingFace);
        }
    });
    for choices in [moods_and_emotes(status), toggles(status)] {
        ui.horizontal_wrapped(|ui| {
            for choice in choices {
                if ui.add(Button::new(choice.label).selected(choice.is_on)).clicked() {
                    commands.push(choice.command);
                }
            }
        });
    }
}
