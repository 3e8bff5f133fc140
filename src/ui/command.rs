//! The commands that the window's keys, the panel and the menu give to a live run.

use std::path::PathBuf;

/// A request from the user, which the live session carries out. Moving the wearer is not among these, because
/// movement is part of the `TrackingFrame`.
#[derive(Clone, Debug, PartialEq)]
pub enum RunCommand {
    Quit,
    /// Shows or hides the debug drawing of the skeleton.
    ToggleSkeleton,
    /// Shows or hides the debug drawing of the IK targets and pole targets.
    ToggleTargets,
    /// Shows or hides the debug drawing of the rays with which the feet find the ground.
    ToggleRays,
    /// Shows or hides the debug drawing of the colliders.
    ToggleColliders,
    /// Opens a `.toml` file as the scene, or wears any other file as the avatar.
    Open(PathBuf),
    /// Takes off the avatar that the user chose, and goes back to the scene's own.
    ResetAvatar,
    /// Sets a dotted key of the scene, such as `locomotion.speed`, to a value. `None` undoes an unsaved change to it.
    Set(&'static str, Option<toml::Value>),
    /// Writes the settings that have been changed with `Set` into the scene file.
    Save,
    /// Adds a table to the scene's `[[cameras]]`.
    AddCamera(toml::Table),
    /// Fires the graph's trigger of this name, or switches its bool over.
    Choose(String),
    /// Gives a weight to one of the avatar's own morph targets or expressions.
    Toggle(String, f32),
    /// Takes the wearer's tracked face, as it is now, for their face at rest.
    SetRestingFace,
    /// Measures the wearer, after a countdown that gives them time to stand up straight.
    Calibrate,
    /// Starts (`true`) or stops (`false`) recording a take.
    Record(bool),
    /// Pauses (`true`) or resumes (`false`) a replay.
    Pause(bool),
    /// Moves a replay on by one frame.
    StepForward,
    /// Moves a replay back by one frame.
    StepBack,
    /// Moves a replay to this many seconds from its start.
    Seek(f64),
}
