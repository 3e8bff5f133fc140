//! Live settings. Saved files, sliders and remembered settings go in, and newly loaded scenes come out.

mod edit;
mod live_settings;
mod loader;
mod preferences;
mod reloader;
mod setup;
mod watch;

pub use live_settings::LiveSettings;
pub use loader::{Change, stage};
pub use preferences::Preferences;
pub use reloader::{Reloader, WorldChange};
pub use setup::Setup;
