//! Where a run's settings come from, and how they change while it runs.
//!
//! A [`Setup`] goes in. It gathers a scene file, an avatar, the sliders' values, the settings remembered from earlier
//! runs, and those recorded in a take. A [`LoadedSetup`] comes out, which has the scene. In a live run [`LiveSettings`]
//! owns the setup, and loads it again on another thread whenever a slider moves or a file is saved.

mod builder;
mod edit;
mod live_settings;
mod loaded;
mod loader;
mod preferences;
mod reloader;
mod setup;
mod stored;
mod stored_trackers;
mod take_setup;
#[cfg(test)]
mod tests;
mod toggles;
mod unsaved;
mod watch;

pub use live_settings::LiveSettings;
pub use loaded::LoadedSetup;
pub use preferences::Preferences;
pub use reloader::{SceneUpdate, WorldChange};
pub use setup::Setup;
pub use stored::{StoredCalibration, note_guide_shown, was_guide_shown};
pub use stored_trackers::StoredTrackers;
