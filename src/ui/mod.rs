//! The panel in the window and the menu in the headset. Both read a [`Status`], and only ever issue commands.

mod actions;
mod browser;
mod command;
mod graph;
mod knobs;
mod menu;
mod messages;
mod meter;
mod panel;
mod pointer;
mod sheet;
mod timeline;
mod tuning;

use std::time::Duration;

pub use command::Command;
pub use menu::Menu;
pub use meter::Meter;
pub use panel::Panel;

use crate::playback::ReplayProgress;
use crate::reload::Setup;
use crate::scene::Scene;
use crate::simulation::Simulation;
use crate::tracking::Hand;

/// A live run, as of this frame.
pub struct Status<'a> {
    pub scene: &'a Scene,
    /// With the changes that `scene` has yet to catch up on.
    pub setup: &'a Setup,
    pub simulation: &'a Simulation,
    /// Its controller settles where the wrist is until that is set.
    pub right_hand: &'a Hand,
    /// Why a saved file is not in use.
    pub fault: Option<&'a str>,
    /// Changes are kept without being saved.
    pub remembers: bool,
    pub unsaved: bool,
    /// The changes have loaded, so saving them cannot break the file.
    pub loaded: bool,
    pub recorded_seconds: Option<f64>,
    /// Until the wearer is measured.
    pub countdown: Option<Duration>,
    pub timeline: Option<ReplayProgress>,
}
