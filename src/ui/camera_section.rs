//! The panel's section for the window: which camera it shows, saving that view as a camera, and capturing it.

use egui::Ui;
use glam::Vec3;
use toml::{Table, Value};

use super::knob_widgets::{self, round_numbers};
use super::{RunCommand, RunStatus, knob_groups};
use crate::render::View;
use crate::scene::{Background, WindowView};

/// The camera that the window shows.
pub struct ShownCamera<'a> {
    /// The user may change this in the panel.
    pub choice: &'a mut WindowView,
    pub view: View,
}

pub fn show(ui: &mut Ui, camera: &mut ShownCamera, status: &RunStatus, commands: &mut Vec<RunCommand>) {
    // A click changes the camera at once, and also sets the scene's key so that the choice can be saved.
    ui.horizontal_wrapped(|ui| {
        for (choice, name) in WindowView::all(&status.scene.settings.cameras) {
            if ui.selectable_value(camera.choice, choice, name).clicked() {
                commands.push(RunCommand::Set("view.window", Some(name.into())));
            }
        }
    });
    if ui.add_enabled(status.changes_have_loaded, egui::Button::new("Keep this view as a camera")).clicked() {
        commands.push(RunCommand::AddCamera(camera_table(camera.view, status)));
    }
    knob_widgets::show(ui, knob_groups::CAPTURE, status, commands);
    let mut color = match status.scene.settings.view.background {
        Some(Background::Key(color)) => (color * 255.0).round().as_u8vec3().to_array(),
        _ => [0; 3],
    };
    if knob_widgets::labelled_row(ui, "Key colour", |ui| ui.color_edit_button_srgb(&mut color)).changed() {
        let [red, green, blue] = color;
        commands.push(RunCommand::Set("view.background", Some(format!("#{red:02x}{green:02x}{blue:02x}").into())));
    }
}

/// One of `[[cameras]]` that stands where `view` does, under a name that the scene does not use yet.
fn camera_table(view: View, status: &RunStatus) -> Table {
    const LOOK_AT_METRES: f32 = 2.0;

    let is_free = |name: &String| status.scene.settings.cameras.iter().all(|camera| camera.name != *name);
    let name = (1..).map(|number| format!("camera {number}")).find(is_free).unwrap_or_default();
    let point = |point: Vec3| round_numbers(&point.to_array().to_vec().into());
    Table::from_iter([
        ("name".to_owned(), Value::from(name)),
        ("position".to_owned(), point(view.world_from_eye.position)),
        ("look_at".to_owned(), point(view.world_from_eye * (Vec3::NEG_Z * LOOK_AT_METRES))),
        ("fov_degrees".to_owned(), (2.0 * view.fov.up.atan().to_degrees()).round().into()),
    ])
}
