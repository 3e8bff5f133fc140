//! The contents of the window's panel: a column of collapsible sections.

use egui::{CollapsingHeader, Ui};

use super::browser::AvatarBrowser;
use super::microphones::MicrophonePicker;
use super::{
    FrameTimes, RunCommand, RunStatus, ShownCamera, camera_section, expressions, graph_view, knob_groups, knob_widgets,
    stream_section,
};

/// In points. It leaves room in the panel for a slider's label, buttons and number.
const SLIDER_WIDTH: f32 = 105.0;

/// What the sections remember from frame to frame.
#[derive(Default)]
pub struct SectionStates {
    browser: AvatarBrowser,
    microphones: MicrophonePicker,
}

/// Shows every section.
pub fn show(
    ui: &mut Ui,
    status: &RunStatus,
    frame_times: &FrameTimes,
    states: &mut SectionStates,
    camera: &mut ShownCamera,
    commands: &mut Vec<RunCommand>,
) {
    ui.spacing_mut().slider_width = SLIDER_WIDTH;
    CollapsingHeader::new("Wrists")
        .default_open(true)
        .show(ui, |ui| knob_widgets::show_with_reset(ui, knob_groups::WRISTS, status, commands));
    ui.collapsing("Avatar", |ui| states.browser.show(ui, status, commands));
    let knob_sections = [
        ("Viewpoint and size", knob_groups::VIEWPOINT),
        ("Seated and voice", knob_groups::SEATED_AND_VOICE),
        ("Turning and comfort", knob_groups::COMFORT),
        ("Proportions", knob_groups::PROPORTIONS),
        ("Feet", knob_groups::FEET),
        ("IK", knob_groups::IK),
        ("Gaze", knob_groups::GAZE),
        ("Ragdoll", knob_groups::RAGDOLL),
    ];
    for (title, knobs) in knob_sections {
        ui.collapsing(title, |ui| knob_widgets::show_with_reset(ui, knobs, status, commands));
    }
    ui.collapsing("Window", |ui| camera_section::show(ui, camera, status, commands));
    ui.collapsing("Face", |ui| expressions::show(ui, status, commands));
    ui.collapsing("Microphone and volume", |ui| {
        states.microphones.show(ui, status, commands);
        knob_widgets::show(ui, knob_groups::SOUND, status, commands);
    });
    ui.collapsing("Streaming (VMC)", |ui| stream_section::show(ui, status, commands));
    ui.collapsing("Debug drawings", |ui| show_debug_switches(ui, status, commands));
    let animator = status.simulation.animator();
    ui.collapsing("Graph states", |ui| graph_view::show_states(ui, animator));
    ui.collapsing("Graph parameters", |ui| graph_view::show_parameters(ui, animator));
    ui.collapsing("Blend spaces", |ui| graph_view::show_blend_spaces(ui, animator));
    CollapsingHeader::new("Frame times").default_open(true).show(ui, |ui| frame_times.show(ui));
}

/// Shows a checkbox for each debug drawing. A click toggles the drawing at once, as its F key does, and also sets the
/// scene's key so that the choice can be saved.
fn show_debug_switches(ui: &mut Ui, status: &RunStatus, commands: &mut Vec<RunCommand>) {
    let overlays = status.simulation.overlays;
    let switches = [
        ("Skeleton (F1)", "debug.skeleton", overlays.skeleton, RunCommand::ToggleSkeleton),
        ("IK and joint targets (F2)", "debug.targets", overlays.targets, RunCommand::ToggleTargets),
        ("Foot rays (F3)", "debug.rays", overlays.rays, RunCommand::ToggleRays),
        ("Colliders (F4)", "debug.colliders", overlays.colliders, RunCommand::ToggleColliders),
    ];
    for (label, key, mut is_on, toggle) in switches {
        if ui.checkbox(&mut is_on, label).changed() {
            commands.extend([toggle, RunCommand::Set(key, Some(is_on.into()))]);
        }
    }
}
