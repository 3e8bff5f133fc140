//! The tables that choose what is shown: `[view]` and `[debug]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::settings;

/// The window's camera. "eye" shows what you see, "third" shows you from behind, and "spectator" shows you from the
/// front.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WindowView {
    #[default]
    Eye,
    Third,
    Spectator,
}

/// What the spectator camera shows behind the avatar. "plain" is grey, "green" is a green screen, and "scene" is the
/// whole scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Background {
    #[default]
    Plain,
    Green,
    Scene,
}

/// The window's camera and the headset's resolution.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ViewSettings {
    /// The window's camera. By default it is "eye" beside a headset, and otherwise "third".
    pub window: Option<WindowView>,
    /// The spectator camera's background.
    pub background: Background,
    /// The headset's resolution, as a multiple of the recommended width and height. "auto" lowers it while frames run
    /// late.
    // "auto" is read as `None`.
    #[serde(deserialize_with = "settings::resolution")]
    #[schemars(schema_with = "settings::resolution_schema")]
    pub render_scale: Option<f32>,
    /// Gives the runtime each pixel's depth. Some runtimes reproject better with it, and others are misled by the mirror.
    pub submit_depth: bool,
}

impl Default for ViewSettings {
    fn default() -> Self {
        Self { window: None, background: Background::default(), render_scale: Some(1.0), submit_depth: false }
    }
}

/// Which debug drawings are on. F1 to F4 switch them during a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DebugOverlays {
    /// Draws the skeleton.
    pub skeleton: bool,
    /// Draws the IK targets, and the pole targets that elbows and knees point at.
    pub targets: bool,
    /// Draws the rays with which the feet find the ground.
    pub rays: bool,
    /// Draws the physics colliders.
    pub colliders: bool,
}

impl DebugOverlays {
    /// Applies a change in the scene's `[debug]` table, from `before` to `after`, to the overlays that are now on.
    ///
    /// Only the switches that the change affects are set. The others stay as F1 to F4 have left them.
    pub fn apply_change(&mut self, before: Self, after: Self) {
        let merge = |current: bool, before: bool, after: bool| if before == after { current } else { after };
        self.skeleton = merge(self.skeleton, before.skeleton, after.skeleton);
        self.targets = merge(self.targets, before.targets, after.targets);
        self.rays = merge(self.rays, before.rays, after.rays);
        self.colliders = merge(self.colliders, before.colliders, after.colliders);
    }
}
