//! Pausing, stepping and scrubbing a replay.

use egui::{Button, Slider, SliderClamping, Ui};

use crate::ui::Command;

/// In seconds.
#[derive(Clone, Copy)]
pub struct Timeline {
    pub position: f64,
    /// Once the take has been read through.
    pub length: Option<f64>,
    pub paused: bool,
    pub seeking: bool,
}

impl Timeline {
    /// While the replay is itself being recorded it can only go forwards.
    pub(super) fn show(self, ui: &mut Ui, recording: bool, commands: &mut Vec<Command>) {
        let buttons = [
            (if self.paused { "Play" } else { "Pause" }, true, Command::Pause(!self.paused)),
            ("Back", !recording, Command::StepBack),
            ("Step", true, Command::StepForward),
        ];
        ui.horizontal(|ui| {
            for (label, enabled, command) in buttons {
                if ui.add_enabled(enabled, Button::new(label).min_size(egui::vec2(48.0, 0.0))).clicked() {
                    commands.push(command);
                }
            }
            ui.spacing_mut().slider_width = (ui.available_width() - 130.0).max(40.0);
            let (mut position, length) = (self.position, self.length.unwrap_or(self.position));
            let slider = Slider::new(&mut position, 0.0..=length).clamping(SliderClamping::Edits).smart_aim(false);
            let slider = slider.custom_formatter(|seconds, _| format!("{seconds:.3}")).suffix(" s");
            if ui.add_enabled(!recording && self.length.is_some(), slider.update_while_editing(false)).changed() {
                commands.extend([Command::Pause(true), Command::Seek(position)]);
            }
            if self.seeking {
                ui.label("seeking");
            }
        });
    }
}
