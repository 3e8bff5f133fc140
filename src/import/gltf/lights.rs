//! Reading the lights of `KHR_lights_punctual`.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use anyhow::{Result, bail};
use glam::Vec3;
use serde::Deserialize;
use serde_json::Value;

use super::{LenientJson, checked_item};
use crate::import::{LightKind, PunctualLight};

const EXTENSION: &str = "KHR_lights_punctual";
/// The illuminance at which a white matt surface shows as 1. Blender converts with 683 lumens to the watt, and a matt
/// surface spreads its light over pi steradians, so a level is as bright here as it is there.
const LUX_FOR_WHITE: f32 = 683.0 * PI;
/// No light is brighter than this, so that sums of lights stay finite.
const MAX_BRIGHTNESS: f32 = 1e6;

/// Reads the light of each node that has one, and that is `in_scene`.
pub fn read(json: &Value, in_scene: &[bool]) -> Result<Vec<PunctualLight>> {
    let definitions = json["extensions"][EXTENSION]["lights"].list();
    let mut lights = Vec::new();
    for (node, node_json) in json["nodes"].list().iter().enumerate().filter(|&(node, _)| in_scene[node]) {
        if let Some(index) = node_json["extensions"][EXTENSION]["light"].as_u64() {
            lights.push(read_light(checked_item(definitions, index as usize, "light")?, node)?);
        }
    }
    Ok(lights)
}

fn read_light(light: &Value, node: usize) -> Result<PunctualLight> {
    let number = |value: &Value| value.as_f64().map(|number| number as f32);
    let kind = match light["type"].text() {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => {
            let outer_angle = number(&light["spot"]["outerConeAngle"]).unwrap_or(FRAC_PI_4).clamp(0.01, FRAC_PI_2);
            let inner_angle = number(&light["spot"]["innerConeAngle"]).unwrap_or(0.0).clamp(0.0, outer_angle);
            LightKind::Spot { inner_angle, outer_angle }
        }
        other => bail!("it has a light of the unknown type \"{other}\"; export it again"),
    };
    let color = Vec3::deserialize(&light["color"]).unwrap_or(Vec3::ONE).clamp(Vec3::ZERO, Vec3::ONE);
    let brightness = (number(&light["intensity"]).unwrap_or(1.0) / LUX_FOR_WHITE).clamp(0.0, MAX_BRIGHTNESS);
    let range = number(&light["range"]).filter(|range| *range > 0.0 && range.is_finite());
    Ok(PunctualLight { node, kind, color: color * brightness, range })
}
