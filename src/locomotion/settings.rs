//! The `[locomotion]` table of a scene.
//!
//! The comments here are plain ones, because a doc comment would become part of the scene's JSON Schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::settings::{Amount, Degrees, Share};

// The part of the body whose direction counts as forward for the movement stick.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Steering {
    Head,
    LeftHand,
    RightHand,
}

// Whether the turn stick turns by a fixed angle at each flick, or continuously while it is held.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Turning {
    Snap,
    Smooth,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LocomotionSettings {
    // The walking speed at full stick, in metres per second.
    #[serde(with = "Amount::<f32>")]
    pub speed: f32,
    pub relative_to: Steering,
    pub turn: Turning,
    // The angle of one snap turn.
    #[serde(with = "Degrees::<f32>")]
    pub snap_degrees: f32,
    // The rate of a smooth turn at full stick.
    #[serde(with = "Amount::<f32>")]
    pub turn_degrees_per_second: f32,
    // Whether the wearer may teleport.
    pub teleport: bool,
    // How strongly the edges of the view darken during artificial movement, which eases motion sickness.
    #[serde(with = "Share::<f32>")]
    pub vignette: f32,
}

impl Default for LocomotionSettings {
    fn default() -> Self {
        Self {
            speed: 2.0,
            relative_to: Steering::Head,
            turn: Turning::Snap,
            snap_degrees: 45.0,
            turn_degrees_per_second: 120.0,
            teleport: true,
            vignette: 0.0,
        }
    }
}
