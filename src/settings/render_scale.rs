//! The value of `view.render_scale`, which is either a number or `"auto"`.

use std::ops::RangeInclusive;

use schemars::{Schema, SchemaGenerator, json_schema};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

const SCALES: RangeInclusive<f64> = 0.1..=2.0;

/// Reads the factor on a picture's width and height, or `None` for `"auto"`.
pub fn resolution<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f32>, D::Error> {
    let value = toml::Value::deserialize(input)?;
    let number = value.as_float().or(value.as_integer().map(|whole| whole as f64));
    match number {
        Some(scale) if SCALES.contains(&scale) => Ok(Some(scale as f32)),
        None if value.as_str() == Some("auto") => Ok(None),
        _ => {
            Err(D::Error::custom(format!("expected a number from {} to {}, or \"auto\"", SCALES.start(), SCALES.end())))
        }
    }
}

/// The JSON Schema of the values that [`resolution`] accepts.
pub fn resolution_schema(_: &mut SchemaGenerator) -> Schema {
    let number = json_schema!({ "type": "number", "minimum": SCALES.start(), "maximum": SCALES.end() });
    json_schema!({ "anyOf": [number, { "const": "auto" }] })
}
