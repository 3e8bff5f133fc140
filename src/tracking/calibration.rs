//! The wearer's measurements, as they are stored.

use serde::{Deserialize, Deserializer, Serialize};

use crate::settings::Stature;

const VERSION: u32 = 1;

/// What has been measured of a wearer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    #[serde(with = "Stature::<f32>")]
    pub(super) eye_height: f32,
    /// From wrist to wrist, with the arms spread.
    #[serde(default, with = "Stature::<Option<f32>>", skip_serializing_if = "Option::is_none")]
    pub(super) wrist_span: Option<f32>,
}

fn known_version<'de, D: Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
    match u32::deserialize(input)? {
        VERSION => Ok(VERSION),
        other => Err(serde::de::Error::custom(format_args!("format {other} is from another release; update inhabit"))),
    }
}

impl Calibration {
    pub(crate) fn new(eye_height: f32, wrist_span: Option<f32>) -> Self {
        Self { version: VERSION, eye_height, wrist_span }
    }
}
