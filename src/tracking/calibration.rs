//! The wearer's measurements, as they state them and as they are remembered between runs and stored in takes.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::settings::Stature;

/// The `[calibration]` table: what the user states about themselves, in place of what would be measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CalibrationSettings {
    /// The wearer's height to the top of the head, in metres.
    #[serde(with = "Stature::<Option<f32>>")]
    pub height: Option<f32>,
    /// The wearer's span from fingertip to fingertip, in metres.
    #[serde(with = "Stature::<Option<f32>>")]
    pub arm_span: Option<f32>,
    /// Seated mode, in which the avatar stands while the wearer sits.
    pub seated: bool,
}

/// What has been measured of a wearer: their eye height and, if they have spread their arms, their wrist span.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    #[serde(deserialize_with = "deserialize_version")]
    version: u32,
    /// The height of the eyes when standing, in metres. `Stature` refuses a stored value that no person could have.
    #[serde(with = "Stature::<f32>")]
    pub(crate) eye_height: f32,
    /// The distance from wrist to wrist with the arms spread, in metres.
    #[serde(default, with = "Stature::<Option<f32>>", skip_serializing_if = "Option::is_none")]
    pub(crate) wrist_span: Option<f32>,
}

impl Calibration {
    /// The number of the stored format.
    pub(crate) const VERSION: u32 = 1;

    pub(crate) fn new(eye_height: f32, wrist_span: Option<f32>) -> Self {
        Self { version: Self::VERSION, eye_height, wrist_span }
    }
}

/// Reads the format's number, and refuses any but [`Calibration::VERSION`].
fn deserialize_version<'de, D: Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
    match u32::deserialize(input)? {
        Calibration::VERSION => Ok(Calibration::VERSION),
        other => Err(serde::de::Error::custom(format_args!("format {other} is from another release; update inhabit"))),
    }
}
