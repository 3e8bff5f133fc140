//! Pausing, stepping and scrubbing a replay.

use egui::{Button, Slider, SliderClamping, Ui};

use super::Command;
use crate::playback::ReplayProgress;

/// Shows the buttons and the slider. While the replay is itself being recorded it can only go forwards.
pub fn show(ui: &mut Ui, progress: ReplayProgress, recording: bool, commands: &mut Vec<Command>) {
    let buttons = [
        (if progress.paused { "Play" } else { "Pause" }, true, Command::Pause(!progress.paused)),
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
        let mut position = progress.position;
        let slider = Slider::new(&mut position, 0.0..=progress.length).clamping(SliderClamping::Edits).smart_aim(false);
        let slider = slider.custom_formatter(|seconds, _| format!("{seconds:.3}")).suffix(" s");
        if ui.add_enabled(!recording, slider.update_while_editing(false)).changed() {
            commands.extend([Command::Pause(true), Command::Seek(position)]);
        }
        if progress.seeking {
            ui.label("seeking");
        }
    });
}
