//! Converts a material of VRM 0.x, which is the properties of a Unity material, into the JSON of a VRM 1.0 material.
//!
//! The file has a glTF material too, but exporters filled that in loosely, so Unity's properties win where they exist.

use std::f32::consts::TAU;

use glam::{FloatExt, Vec3};
use serde_json::{Value, json};

use super::LenientJson;

/// The furthest ahead in the render queue that a material may ask to be. It is less than the lead that `mtoon` gives
/// to surfaces that write depth, so that others do not overtake those.
const MIN_QUEUE_OFFSET: f32 = -400.0;
/// Where Unity's render queue starts for blended MToon materials that write depth, and for those that do not.
const UNITY_DEPTH_WRITING_QUEUE: f32 = 2501.0;
const UNITY_TRANSPARENT_QUEUE: f32 = 3000.0;
/// The values of the property `_BlendMode`, and of `_CullMode` for a one-sided surface.
const OPAQUE: i32 = 0;
const CUTOUT: i32 = 1;
const TRANSPARENT: i32 = 2;
const TRANSPARENT_WITH_DEPTH: i32 = 3;
const CULL_BACK: f64 = 2.0;

/// Returns the glTF `material` as its `unity` properties amend it, or `None` if they are not of MToon or an unlit shader.
pub fn convert(material: &Value, unity: &Value) -> Option<Value> {
    let shader = unity["shader"].text();
    let is_mtoon = shader == "VRM/MToon";
    if !is_mtoon && !shader.contains("Unlit") {
        return None;
    }
    let mut converted = Value::Object(material.as_object()?.clone());
    let floats = &unity["floatProperties"];
    let vectors = &unity["vectorProperties"];

    let own_base = &material["pbrMetallicRoughness"];
    let color = match &vectors["_Color"] {
        Value::Null => own_base["baseColorFactor"].clone(),
        color => json!(linear_from_gamma(color).extend(color[3].number_or(1.0))),
    };
    let texture_or = |key: &str, own: &Value| {
        if unity["textureProperties"][key].is_u64() { texture_info(unity, key) } else { own.clone() }
    };
    converted["pbrMetallicRoughness"] =
        json!({ "baseColorFactor": color, "baseColorTexture": texture_or("_MainTex", &own_base["baseColorTexture"]) });

    let blend_mode = match shader {
        "VRM/UnlitTexture" => Some(OPAQUE),
        "VRM/UnlitCutout" => Some(CUTOUT),
        "VRM/UnlitTransparent" => Some(TRANSPARENT),
        "VRM/UnlitTransparentZWrite" => Some(TRANSPARENT_WITH_DEPTH),
        _ => floats["_BlendMode"].as_f64().map(|mode| mode as i32),
    };
    if let Some(mode) = blend_mode {
        converted["alphaMode"] = json!(match mode {
            OPAQUE => "OPAQUE",
            CUTOUT => "MASK",
            _ => "BLEND",
        });
    }
    if let Some(cutoff) = floats.get("_Cutoff") {
        converted["alphaCutoff"] = cutoff.clone();
    }
    // glTF cannot cull front faces, so a material that does is drawn from both sides.
    if let Some(cull_mode) = floats["_CullMode"].as_f64() {
        converted["doubleSided"] = json!(cull_mode != CULL_BACK);
    }
    if !is_mtoon {
        converted["extensions"] = json!({ "KHR_materials_unlit": {} });
        return Some(converted);
    }

    // Unity keeps a colour of high dynamic range, as this one is, in linear light.
    if let Some(emission) = vectors.get("_EmissionColor") {
        converted["emissiveFactor"] = emission.clone();
    }
    converted["emissiveTexture"] = texture_or("_EmissionMap", &material["emissiveTexture"]);
    if unity["textureProperties"]["_BumpMap"].is_u64() {
        converted["normalTexture"] = texture_info(unity, "_BumpMap");
        converted["normalTexture"]["scale"] = floats["_BumpScale"].clone();
    }
    let writes_depth = blend_mode == Some(TRANSPARENT_WITH_DEPTH) || floats["_ZWrite"].number_or(0.0) > 0.0;
    converted["extensions"] = json!({ "VRMC_materials_mtoon": mtoon_extension(unity, writes_depth) });
    Some(converted)
}

/// A glTF `textureInfo` for the Unity texture `key`. Every texture has the offset and the scale of the main one.
fn texture_info(unity: &Value, key: &str) -> Value {
    let [offset_u, offset_v, scale_u, scale_v] = unity["vectorProperties"]["_MainTex"].numbers_or([0.0, 0.0, 1.0, 1.0]);
    // V runs upwards in Unity and downwards in glTF.
    let transform = json!({ "offset": [offset_u, 1.0 - offset_v - scale_v], "scale": [scale_u, scale_v] });
    json!({ "index": unity["textureProperties"][key], "extensions": { "KHR_texture_transform": transform } })
}

/// The `VRMC_materials_mtoon` object that matches a VRM 0.x material's Unity properties.
fn mtoon_extension(unity: &Value, writes_depth: bool) -> Value {
    let number = |key: &str, default: f32| unity["floatProperties"][key].number_or(default);
    let color = |key: &str| linear_from_gamma(&unity["vectorProperties"][key]).to_array();
    let texture = |key: &str| texture_info(unity, key);

    // Shade fades to light along a ramp in N·L. VRM 0.x gives the ramp's ends, and 1.0 its middle and sharpness.
    let ramp_start = number("_ShadeShift", 0.0);
    let ramp_end = 1.0.lerp(ramp_start, number("_ShadeToony", 0.9));
    // VRM 0.x measures an outline in centimetres, or in hundredths of half the picture's height.
    let (outline_mode, outline_unit) = match number("_OutlineWidthMode", 0.0) as i32 {
        1 => ("worldCoordinates", 0.01),
        2 => ("screenCoordinates", 0.005),
        _ => ("none", 0.0),
    };
    // The colour mode is 0 for an outline of a fixed colour, and 1 for one that is lit.
    let outline_lighting = number("_OutlineColorMode", 0.0) * number("_OutlineLightingMix", 1.0);
    let first_in_queue = if writes_depth { UNITY_DEPTH_WRITING_QUEUE } else { UNITY_TRANSPARENT_QUEUE };
    // Unity writes -1 for a material that has its shader's usual place in the queue.
    let queue = Some(unity["renderQueue"].number_or(-1.0)).filter(|&queue| queue >= 0.0);
    let queue_offset = queue.map_or(0.0, |queue| (queue - first_in_queue).max(MIN_QUEUE_OFFSET));
    let has_shade_texture = unity["textureProperties"]["_ShadeTexture"].is_u64();
    json!({
        "shadeColorFactor": color("_ShadeColor"),
        "shadeMultiplyTexture": texture(if has_shade_texture { "_ShadeTexture" } else { "_MainTex" }),
        "shadingShiftFactor": -(ramp_end + ramp_start) / 2.0,
        "shadingToonyFactor": 1.0 - (ramp_end - ramp_start) / 2.0,
        "matcapTexture": texture("_SphereAdd"),
        "parametricRimColorFactor": color("_RimColor"),
        "parametricRimFresnelPowerFactor": number("_RimFresnelPower", 1.0),
        "parametricRimLiftFactor": number("_RimLift", 0.0),
        "rimMultiplyTexture": texture("_RimTexture"),
        "rimLightingMixFactor": number("_RimLightingMix", 0.0),
        "giEqualizationFactor": 1.0 - number("_IndirectLightIntensity", 0.1),
        "uvAnimationMaskTexture": texture("_UvAnimMaskTexture"),
        "uvAnimationScrollXSpeedFactor": number("_UvAnimScrollX", 0.0),
        "uvAnimationScrollYSpeedFactor": -number("_UvAnimScrollY", 0.0),
        "uvAnimationRotationSpeedFactor": number("_UvAnimRotation", 0.0) * TAU,
        "outlineWidthMode": outline_mode,
        "outlineWidthFactor": number("_OutlineWidth", 0.0) * outline_unit,
        "outlineWidthMultiplyTexture": texture("_OutlineWidthTexture"),
        "outlineColorFactor": color("_OutlineColor"),
        "outlineLightingMixFactor": outline_lighting,
        "transparentWithZWrite": writes_depth,
        "renderQueueOffsetNumber": queue_offset,
    })
}

/// The linear RGB of one of Unity's colours, which have a gamma of 2.2.
pub fn linear_from_gamma(color: &Value) -> Vec3 {
    Vec3::from(color.numbers_or([0.0; 3])).max(Vec3::ZERO).powf(2.2)
}
