//! The user interface, made with egui: the [`Panel`] in the window and the [`Menu`] in the headset.
//!
//! **In, every frame:** a [`RunStatus`], with the window's events for the panel and the controllers' rays for the menu.
//!
//! **Out:** triangles for the renderer to draw, and a list of [`RunCommand`]s. The interface never changes the
//! simulation or its settings directly.
//!
//! egui is an immediate-mode library: each `show` function here lays out its widgets and handles their clicks in one
//! call, every frame. Lengths are in *points*, egui's unit, which it multiplies by a scale factor to get pixels.
//! A *knob* is a key of the scene file that the interface lets the user edit, and a *change* is such an edit. It takes
//! effect by loading the scene again, and reaches the file only when it is saved.

mod browser;
mod camera_section;
mod command;
mod expressions;
mod frame_times;
mod graph_view;
mod knob;
mod knob_groups;
mod knob_widgets;
mod laser_pointer;
mod main_buttons;
mod menu;
mod menu_pages;
mod messages;
mod microphones;
mod mirror_clearance;
mod panel;
mod panel_sections;
mod stream_section;
mod surface;
mod timeline;
mod wheel;

use std::time::Duration;

pub use camera_section::ShownCamera;
pub use command::RunCommand;
pub use frame_times::FrameTimes;
pub use menu::Menu;
pub use panel::Panel;

use crate::playback::ReplayProgress;
use crate::reload::Setup;
use crate::scene::Scene;
use crate::simulation::Simulation;
use crate::tracking::{Controller, Hand};
use crate::vmc::VmcStatus;
use crate::voice::Voice;

/// A reason to ask the wearer to calibrate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CalibrationPrompt {
    /// The wearer may be short and standing, or taller and sitting.
    SizeInDoubt,
    UnassignedTrackers,
}

/// A read-only view of a live run in the current frame, for the interface to display.
pub struct RunStatus<'a> {
    /// The scene that is running.
    pub scene: &'a Scene,
    /// The scene file, avatar and changed settings that the user has asked for. Loading takes time, so `scene` may not
    /// reflect them yet.
    pub setup: &'a Setup,
    pub simulation: &'a Simulation,
    /// The right hand's latest input. The wrist sliders need it, because their defaults depend on the controller.
    pub right_hand: &'a Hand,
    /// What each hand holds, which decides how messages name the controls.
    pub hand_devices: [Controller; 2],
    /// Why `setup` failed to load, if it did. The last scene that loaded goes on running.
    pub load_error: Option<&'a str>,
    /// Whether changes are kept for the next run without being saved, as they can be when there is no scene file.
    pub remembers_changes: bool,
    /// Whether there are changes that will be lost unless they are saved.
    pub has_unsaved_changes: bool,
    /// Whether all the changes have loaded without an error, so that saving them cannot break the scene file.
    pub changes_have_loaded: bool,
    /// The length so far of the take that is being recorded, if one is.
    pub recorded_seconds: Option<f64>,
    pub is_face_tracked: bool,
    pub voice: &'a Voice,
    pub vmc: VmcStatus<'a>,
    /// The time left before the wearer is measured, if they have asked to be.
    pub calibration_countdown: Option<Duration>,
    /// Why the wearer should be asked to calibrate, if they should.
    pub calibration_prompt: Option<CalibrationPrompt>,
    /// How far the replay has got, if the run is replaying a take.
    pub replay: Option<ReplayProgress>,
}
