//! The choice of microphone, with a meter that shows whether it hears anything.

use egui::{Button, Color32, ProgressBar, Ui};

use super::{RunCommand, RunStatus};
use crate::audio::microphone_names;
use crate::io::Pending;

/// The meter is empty at this level, in decibels relative to full scale.
const QUIETEST_DB: f32 = -70.0;

#[derive(Default)]
pub struct MicrophonePicker {
    /// `None` until the picker is first shown.
    listing: Option<Pending<Vec<String>>>,
    names: Vec<String>,
}

impl MicrophonePicker {
    pub fn show(&mut self, ui: &mut Ui, status: &RunStatus, commands: &mut Vec<RunCommand>) {
        let settings = &status.scene.settings.voice;
        let level = status.voice.level_db();
        let is_heard = level > Some(settings.silence_db);
        let meter = ProgressBar::new(level.map_or(0.0, |level| 1.0 - level / QUIETEST_DB))
            .fill(if is_heard { Color32::from_rgb(30, 150, 80) } else { Color32::from_gray(90) })
            .text(level.map_or("The microphone is off".into(), |level| format!("{level:.0} dB")));
        ui.add(meter);

        let listing = self.listing.get_or_insert_with(|| Pending::spawn(|| microphone_names().unwrap_or_default()));
        if let Some(names) = listing.poll() {
            self.names = names;
        }
        // An empty name stands for the usual microphone.
        let chosen = settings.device.as_deref().unwrap_or_default();
        for name in [""].into_iter().chain(self.names.iter().map(String::as_str)) {
            let label = if name.is_empty() { "The usual microphone" } else { name };
            if ui.add(Button::new(label).truncate().selected(name == chosen)).clicked() {
                commands.push(RunCommand::Set("voice.device", Some(name.into())));
            }
        }
        if ui.button("Look again").clicked() {
            self.listing = None;
        }
    }
}
