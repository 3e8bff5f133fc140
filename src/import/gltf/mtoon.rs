//! Reading MToon, which is VRM's toon shading.
//!
//! VRM 1.0 has a glTF extension for it. VRM 0.x has the properties of a Unity material instead, which are first
//! converted into the JSON of that extension, so that one function reads both.

use glam::{FloatExt, Vec3};
use serde_json::{Value, json};

use super::materials::read_texture;
use super::{GltfFile, LenientJson};
use crate::import::{AlphaMode, Material, Shading, Slot, Toon};

/// Blended surfaces that write depth are moved this far ahead in the render queue, so that they are drawn first.
const DEPTH_WRITING_QUEUE_LEAD: i32 = 500;
/// The furthest ahead in the render queue that a VRM 0.x material may ask to be. It is smaller in size than
/// [`DEPTH_WRITING_QUEUE_LEAD`], so that a surface that writes no depth does not overtake those that do.
const MIN_QUEUE_OFFSET: f32 = -400.0;
/// Where Unity's render queue starts for blended MToon materials that write depth, and for those that do not.
const UNITY_DEPTH_WRITING_QUEUE: f32 = 2501.0;
const UNITY_TRANSPARENT_QUEUE: f32 = 3000.0;

/// Changes `material`, which was read from the file's material `index`, into MToon if the file says that it is.
pub fn apply(file: &GltfFile, index: usize, material: &mut Material) {
    let extension = &file.json["materials"][index]["extensions"]["VRMC_materials_mtoon"];
    let unity = &file.json["extensions"]["VRM"]["materialProperties"][index];
    if extension.is_object() {
        apply_extension(file, extension, material);
    } else if unity["shader"] == "VRM/MToon" {
        // VRM 0.x exporters wrongly wrote the glTF base colour in gamma space, so Unity's own colour is used.
        let color = &unity["vectorProperties"]["_Color"];
        if color.is_array() {
            material.base_color = linear_from_gamma(color).extend(color[3].number_or(1.0));
        }
        apply_extension(file, &extension_from_unity(unity), material);
    }
}

/// Sets the shading, textures and draw order of `material` from a `VRMC_materials_mtoon` object.
fn apply_extension(file: &GltfFile, mtoon: &Value, material: &mut Material) {
    let color = |key: &str, default: f32| Vec3::from(mtoon[key].numbers_or([default; 3]));
    // The mode is "none", "worldCoordinates" or "screenCoordinates".
    let outline_mode = mtoon["outlineWidthMode"].text();
    let has_outline = outline_mode.ends_with("Coordinates");
    material.shading = Shading::Toon(Toon {
        shade: color("shadeColorFactor", 0.0),
        shift: mtoon["shadingShiftFactor"].number_or(0.0),
        toony: mtoon["shadingToonyFactor"].number_or(0.9),
        matcap: color("matcapFactor", 1.0),
        rim: color("parametricRimColorFactor", 0.0),
        rim_power: mtoon["parametricRimFresnelPowerFactor"].number_or(5.0),
        rim_lift: mtoon["parametricRimLiftFactor"].number_or(0.0),
        outline: color("outlineColorFactor", 0.0),
        outline_width: if has_outline { mtoon["outlineWidthFactor"].number_or(0.0) } else { 0.0 },
        outline_on_screen: outline_mode == "screenCoordinates",
        outline_lighting: mtoon["outlineLightingMixFactor"].number_or(1.0),
    });
    for (slot, key) in [
        (Slot::Surface, "shadeMultiplyTexture"),
        (Slot::Mask, "outlineWidthMultiplyTexture"),
        (Slot::Matcap, "matcapTexture"),
    ] {
        material.textures[slot as usize] = read_texture(file, &mtoon[key]);
    }
    if let AlphaMode::Blend { writes_depth } = &mut material.alpha {
        *writes_depth = mtoon["transparentWithZWrite"] == true;
        material.queue = mtoon["renderQueueOffsetNumber"].number_or(0.0) as i32;
        if *writes_depth {
            material.queue -= DEPTH_WRITING_QUEUE_LEAD;
        }
    }
}

/// The `VRMC_materials_mtoon` object that matches a VRM 0.x material's Unity properties.
fn extension_from_unity(unity: &Value) -> Value {
    let number = |key: &str, default: f32| unity["floatProperties"][key].number_or(default);
    let color = |key: &str| linear_from_gamma(&unity["vectorProperties"][key]).to_array();
    let texture = |key: &str| json!({ "index": unity["textureProperties"][key] });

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
    let writes_depth = number("_ZWrite", 0.0) > 0.0;
    let first_in_queue = if writes_depth { UNITY_DEPTH_WRITING_QUEUE } else { UNITY_TRANSPARENT_QUEUE };
    let queue_offset = (unity["renderQueue"].number_or(-1.0) - first_in_queue).max(MIN_QUEUE_OFFSET);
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
fn linear_from_gamma(color: &Value) -> Vec3 {
    Vec3::from(color.numbers_or([0.0; 3])).max(Vec3::ZERO).powf(2.2)
}
