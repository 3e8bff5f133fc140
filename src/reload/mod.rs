//! Where a run's settings come from, and how they change while it runs.
//!
//! A scene file, an avatar, sliders, remembered settings and a take's notes go in, gathered in a [`Setup`]. A
//! [`LoadedSetup`] comes out, which has the scene. In a live run [`LiveSettings`] owns the setup, and loads it again on
//! another thread whenever a slider moves or a file is saved.

mod builder;
mod edit;
mod live_settings;
mod loaded;
mod loader;
mod preferences;
mod reloader;
mod setup;
mod stored;
mod take_setup;
#[cfg(test)]
mod tests;
mod unsaved;
mod watch;

pub use live_settings::LiveSettings;
pub use loaded::LoadedSetup;
pub use preferences::Preferences;
pub use reloader::{SceneUpdate, WorldChange};
pub use setup::Setup;
pub use stored::StoredCalibration;
