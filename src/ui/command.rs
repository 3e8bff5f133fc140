//! What the window, the panel and the menu ask of a live run, apart from moving the wearer.

use std::path::PathBuf;

#[derive(Debug, PartialEq)]
pub enum Command {
    Quit,
    ToggleSkeleton,
    ToggleTargets,
    ToggleRays,
    ToggleColliders,
    /// Wears an avatar, or opens a scene.
    Open(PathBuf),
    /// Goes back to the scene's own avatar.
    Undress,
    /// Gives the scene's dotted key a value, or takes an unsaved one back.
    Set(&'static str, Option<toml::Value>),
    Save,
    /// After time to stand up straight.
    Calibrate,
    Record(bool),
    Pause(bool),
    StepForward,
    StepBack,
    /// To so many seconds into the replay.
    Seek(f64),
}
