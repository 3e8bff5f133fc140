//! The wearer's measurements, in the form in which they are remembered between runs and stored in takes.

use serde::{Deserialize, Deserializer, Serialize};

use crate::settings::Stature;

/// The number of the stored format.
const VERSION: u32 = 1;

/// What has been measured of a wearer: their eye height and, if they have spread their arms, their wrist span.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    #[serde(deserialize_with = "deserialize_version")]
    version: u32,
    /// The height of the eyes when standing, in metres. `Stature` refuses a stored value that no person could have.
    #[serde(with = "Stature::<f32>")]
    pub(super) eye_height: f32,
    /// The distance from wrist to wrist with the arms spread, in metres.
    #[serde(default, with = "Stature::<Option<f32>>", skip_serializing_if = "Option::is_none")]
    pub(super) wrist_span: Option<f32>,
}

impl Calibration {
    pub(crate) fn new(eye_height: f32, wrist_span: Option<f32>) -> Self {
        Self { version: VERSION, eye_height, wrist_span }
    }
}

/// Reads the format's number, and refuses any but [`VERSION`].
fn deserialize_version<'de, D: Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
    match u32::deserialize(input)? {
        VERSION => Ok(VERSION),
        other => Err(serde::de::Error::custom(format_args!("format {other} is from another release; update inhabit"))),
    }
}
