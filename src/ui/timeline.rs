//! The bar at the foot of the window that pauses, steps and scrubs a replay.

use egui::{Button, Slider, SliderClamping, Ui, vec2};

use super::RunCommand;
use crate::playback::ReplayProgress;

/// All the buttons are this wide, in points, so that nothing shifts when Pause becomes Play.
const BUTTON_WIDTH: f32 = 48.0;
/// The width, in points, that is kept free to the slider's right for the time and the word "seeking".
const READOUT_WIDTH: f32 = 130.0;
const MIN_SLIDER_WIDTH: f32 = 40.0;

/// Shows the buttons and the slider. A replay that is itself being recorded can only go forwards, so Back and the
/// slider are disabled if `is_recording`.
pub fn show(ui: &mut Ui, progress: ReplayProgress, is_recording: bool, commands: &mut Vec<RunCommand>) {
    let pause_label = if progress.paused { "Play" } else { "Pause" };
    let buttons = [
        (pause_label, true, RunCommand::Pause(!progress.paused)),
        ("Back", !is_recording, RunCommand::StepBack),
        ("Step", true, RunCommand::StepForward),
    ];
    ui.horizontal(|ui| {
        for (label, enabled, command) in buttons {
            if ui.add_enabled(enabled, Button::new(label).min_size(vec2(BUTTON_WIDTH, 0.0))).clicked() {
                commands.push(command);
            }
        }
        ui.spacing_mut().slider_width = (ui.available_width() - READOUT_WIDTH).max(MIN_SLIDER_WIDTH);
        let mut position = progress.position;
        let slider = Slider::new(&mut position, 0.0..=progress.length)
            .clamping(SliderClamping::Edits)
            .smart_aim(false)
            .custom_formatter(|seconds, _| format!("{seconds:.3}"))
            .suffix(" s")
            .update_while_editing(false);
        if ui.add_enabled(!is_recording, slider).changed() {
            commands.extend([RunCommand::Pause(true), RunCommand::Seek(position)]);
        }
        if progress.seeking {
            ui.label("seeking");
        }
    });
}
