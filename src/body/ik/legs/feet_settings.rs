//! The scene's `[feet.left]` and `[feet.right]` tables.
//!
//! Doc comments on these types become descriptions in the scene's JSON schema, so notes on the code are plain comments.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::settings::{Extent, Offset, Share};

// How one foot meets the ground. Distances are in metres. Each `with` names the range that the value must lie in.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FootSettings {
    // How much the foot is planted on the ground, from 0 (as animated) to 1.
    #[serde(with = "Share::<f32>")]
    pub position_weight: f32,
    // How much the foot tilts to the slope of the ground, from 0 to 1.
    #[serde(with = "Share::<f32>")]
    pub rotation_weight: f32,
    /// How far above the foot its rays start, which is the highest step that it takes.
    #[serde(with = "Extent::<f32>")]
    pub ray_offset: f32,
    /// Raises the sole off the ground.
    #[serde(with = "Offset::<f32>")]
    pub sole_offset: f32,
}

impl Default for FootSettings {
    fn default() -> Self {
        Self { position_weight: 1.0, rotation_weight: 1.0, ray_offset: 0.35, sole_offset: 0.0 }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FeetSettings {
    pub left: FootSettings,
    pub right: FootSettings,
}
