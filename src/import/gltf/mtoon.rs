//! Reading MToon, which is VRM's toon shading, from the glTF extension `VRMC_materials_mtoon`.

use glam::{Vec2, Vec3};
use serde_json::Value;

use super::materials::read_texture;
use super::{GltfFile, LenientJson};
use crate::import::{AlphaMode, Material, Shading, Slot, Toon};

/// Blended surfaces that write depth are moved this far ahead in the render queue, so that they are drawn first.
const DEPTH_WRITING_QUEUE_LEAD: i32 = 500;

/// Sets the shading, textures and draw order of `material` from the extension's object, `mtoon`.
pub fn apply(file: &GltfFile, mtoon: &Value, material: &mut Material) {
    let color = |key: &str, default: f32| Vec3::from(mtoon[key].numbers_or([default; 3]));
    // The mode is "none", "worldCoordinates" or "screenCoordinates".
    let outline_mode = mtoon["outlineWidthMode"].text();
    let has_outline = outline_mode.ends_with("Coordinates");
    material.shading = Shading::Toon(Toon {
        shade: color("shadeColorFactor", 0.0),
        shift: mtoon["shadingShiftFactor"].number_or(0.0),
        shift_texture_scale: mtoon["shadingShiftTexture"]["scale"].number_or(1.0),
        ambient_equalization: mtoon["giEqualizationFactor"].number_or(0.9).clamp(0.0, 1.0),
        toony: mtoon["shadingToonyFactor"].number_or(0.9),
        matcap: color("matcapFactor", 1.0),
        rim: color("parametricRimColorFactor", 0.0),
        rim_power: mtoon["parametricRimFresnelPowerFactor"].number_or(5.0),
        rim_lift: mtoon["parametricRimLiftFactor"].number_or(0.0),
        rim_lighting: mtoon["rimLightingMixFactor"].number_or(1.0).clamp(0.0, 1.0),
        uv_scroll: Vec2::from(
            ["uvAnimationScrollXSpeedFactor", "uvAnimationScrollYSpeedFactor"].map(|key| mtoon[key].number_or(0.0)),
        ),
        uv_spin: mtoon["uvAnimationRotationSpeedFactor"].number_or(0.0),
        outline: color("outlineColorFactor", 0.0),
        outline_width: if has_outline { mtoon["outlineWidthFactor"].number_or(0.0) } else { 0.0 },
        outline_on_screen: outline_mode == "screenCoordinates",
        outline_lighting: mtoon["outlineLightingMixFactor"].number_or(1.0),
    });
    for (slot, key) in [
        (Slot::Surface, "shadeMultiplyTexture"),
        (Slot::Mask, "outlineWidthMultiplyTexture"),
        (Slot::Matcap, "matcapTexture"),
        (Slot::Rim, "rimMultiplyTexture"),
        (Slot::ShadingShift, "shadingShiftTexture"),
        (Slot::UvAnimationMask, "uvAnimationMaskTexture"),
    ] {
        material.textures[slot as usize] = read_texture(file, &mtoon[key]);
    }
    if let AlphaMode::Blend { writes_depth } = &mut material.alpha {
        *writes_depth = mtoon["transparentWithZWrite"] == true;
        material.queue = mtoon["renderQueueOffsetNumber"].number_or(0.0) as i32;
        if *writes_depth {
            material.queue = material.queue.saturating_sub(DEPTH_WRITING_QUEUE_LEAD);
        }
    }
}
