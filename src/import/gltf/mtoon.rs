//! MToon materials, from VRM 1.0's extension or VRM 0.x's Unity properties.

use glam::{FloatExt, Vec3};
use serde_json::{Value, json};

use super::materials::texture;
use super::{Document, Lenient};
use crate::import::{AlphaMode, Material, Shading, Slot, Toon};

/// Turns material `index` into MToon if the file says so.
pub fn apply(document: &Document, index: usize, material: &mut Material) {
    let current = &document.raw["materials"][index]["extensions"]["VRMC_materials_mtoon"];
    let legacy = &document.raw["extensions"]["VRM"]["materialProperties"][index];
    if current.is_object() {
        read(document, current, material);
    } else if legacy["shader"] == "VRM/MToon" {
        // Exporters of that time wrote the glTF colour in gamma space, so Unity's own is the one to trust.
        if legacy["vectorProperties"]["_Color"].is_array() {
            let color = &legacy["vectorProperties"]["_Color"];
            material.base_color = linear(color).extend(color[3].number(1.0));
        }
        read(document, &upgrade(legacy), material);
    }
}

fn read(document: &Document, raw: &Value, material: &mut Material) {
    let color = |key: &str, default: f32| Vec3::from(raw[key].numbers([default; 3]));
    let outline_mode = raw["outlineWidthMode"].text();
    material.shading = Shading::Toon(Toon {
        shade: color("shadeColorFactor", 0.0),
        shift: raw["shadingShiftFactor"].number(0.0),
        toony: raw["shadingToonyFactor"].number(0.9),
        matcap: color("matcapFactor", 1.0),
        rim: color("parametricRimColorFactor", 0.0),
        rim_power: raw["parametricRimFresnelPowerFactor"].number(5.0),
        rim_lift: raw["parametricRimLiftFactor"].number(0.0),
        outline: color("outlineColorFactor", 0.0),
        outline_width: if outline_mode.ends_with("Coordinates") { raw["outlineWidthFactor"].number(0.0) } else { 0.0 },
        outline_on_screen: outline_mode == "screenCoordinates",
        outline_lighting: raw["outlineLightingMixFactor"].number(1.0),
    });
    for (slot, key) in [
        (Slot::Surface, "shadeMultiplyTexture"),
        (Slot::Mask, "outlineWidthMultiplyTexture"),
        (Slot::Matcap, "matcapTexture"),
    ] {
        material.textures[slot as usize] = texture(document, &raw[key]);
    }
    if let AlphaMode::Blend { writes_depth } = &mut material.alpha {
        *writes_depth = raw["transparentWithZWrite"] == true;
        material.queue = raw["renderQueueOffsetNumber"].number(0.0) as i32 - if *writes_depth { 500 } else { 0 };
    }
}

/// VRM 0.x's properties as the 1.0 extension would have them.
fn upgrade(legacy: &Value) -> Value {
    let number = |key: &str, default: f32| legacy["floatProperties"][key].number(default);
    let color = |key: &str| linear(&legacy["vectorProperties"][key]).to_array();
    let map = |key: &str| json!({ "index": legacy["textureProperties"][key] });
    // 0.x gives the two ends of the ramp from shade to light; 1.0 gives its middle and its sharpness.
    let dark = number("_ShadeShift", 0.0);
    let light = 1.0.lerp(dark, number("_ShadeToony", 0.9));
    let (mode, metres) = match number("_OutlineWidthMode", 0.0) as i32 {
        1 => ("worldCoordinates", 0.01),
        2 => ("screenCoordinates", 0.005),
        _ => ("none", 0.0),
    };
    let writes_depth = number("_ZWrite", 0.0) > 0.0;
    let first_in_queue = if writes_depth { 2501.0 } else { 3000.0 };
    let has_shade_map = legacy["textureProperties"]["_ShadeTexture"].is_u64();
    json!({
        "shadeColorFactor": color("_ShadeColor"),
        "shadeMultiplyTexture": map(if has_shade_map { "_ShadeTexture" } else { "_MainTex" }),
        "shadingShiftFactor": -(light + dark) / 2.0,
        "shadingToonyFactor": 1.0 - (light - dark) / 2.0,
        "matcapTexture": map("_SphereAdd"),
        "parametricRimColorFactor": color("_RimColor"),
        "parametricRimFresnelPowerFactor": number("_RimFresnelPower", 1.0),
        "parametricRimLiftFactor": number("_RimLift", 0.0),
        "outlineWidthMode": mode,
        "outlineWidthFactor": number("_OutlineWidth", 0.0) * metres,
        "outlineWidthMultiplyTexture": map("_OutlineWidthTexture"),
        "outlineColorFactor": color("_OutlineColor"),
        "outlineLightingMixFactor": number("_OutlineColorMode", 0.0) * number("_OutlineLightingMix", 1.0),
        "transparentWithZWrite": writes_depth,
        "renderQueueOffsetNumber": (legacy["renderQueue"].number(-1.0) - first_in_queue).max(-400.0),
    })
}

fn linear(gamma: &Value) -> Vec3 {
    Vec3::from(gamma.numbers([0.0; 3])).max(Vec3::ZERO).powf(2.2)
}
