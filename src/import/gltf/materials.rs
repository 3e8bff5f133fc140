//! Materials and their textures.

use glam::{Affine2, Vec3};
use serde_json::Value;

use super::{Document, Lenient, mtoon};
use crate::import::{AlphaMode, Material, Sampler, Shading, Slot, Texture, Wrap};

const NEAREST: usize = 9728;
const CLAMP_TO_EDGE: usize = 33071;
const MIRRORED_REPEAT: usize = 33648;

/// The file's materials, then the default one.
pub fn read(document: &Document) -> Vec<Material> {
    let own = document.raw["materials"].list().iter().enumerate().map(|(index, raw)| {
        let mut material = standard(document, raw);
        mtoon::apply(document, index, &mut material);
        material
    });
    own.chain([Material::default()]).collect()
}

fn standard(document: &Document, raw: &Value) -> Material {
    let (pbr, extensions) = (&raw["pbrMetallicRoughness"], &raw["extensions"]);
    let gloss = &extensions["KHR_materials_pbrSpecularGlossiness"];
    let (color, color_map, surface_map, shading) = if gloss.is_object() {
        let specular = gloss["specularFactor"].numbers([1.0; 3]).into();
        let shading = Shading::SpecularGlossiness { specular, glossiness: gloss["glossinessFactor"].number(1.0) };
        (&gloss["diffuseFactor"], &gloss["diffuseTexture"], &gloss["specularGlossinessTexture"], shading)
    } else {
        let [metallic, roughness] = ["metallicFactor", "roughnessFactor"].map(|key| pbr[key].number(1.0));
        let shading = Shading::MetallicRoughness { metallic, roughness };
        (&pbr["baseColorFactor"], &pbr["baseColorTexture"], &pbr["metallicRoughnessTexture"], shading)
    };
    let mut material = Material {
        name: raw["name"].text().to_owned(),
        shading: if extensions["KHR_materials_unlit"].is_object() { Shading::Unlit } else { shading },
        base_color: color.numbers([1.0; 4]).into(),
        emissive: Vec3::from(raw["emissiveFactor"].numbers([0.0; 3]))
            * extensions["KHR_materials_emissive_strength"]["emissiveStrength"].number(1.0),
        normal_scale: raw["normalTexture"]["scale"].number(1.0),
        occlusion_strength: raw["occlusionTexture"]["strength"].number(1.0),
        alpha: match raw["alphaMode"].text() {
            "MASK" => AlphaMode::Mask { cutoff: raw["alphaCutoff"].number(0.5) },
            "BLEND" => AlphaMode::Blend { writes_depth: false },
            _ => AlphaMode::Opaque,
        },
        double_sided: raw["doubleSided"] == true,
        ..Material::default()
    };
    for (slot, info) in [
        (Slot::BaseColor, color_map),
        (Slot::Surface, surface_map),
        (Slot::Normal, &raw["normalTexture"]),
        (Slot::Mask, &raw["occlusionTexture"]),
        (Slot::Emissive, &raw["emissiveTexture"]),
    ] {
        material.textures[slot as usize] = texture(document, info);
    }
    material
}

/// The texture that a glTF `textureInfo` names.
pub fn texture(document: &Document, info: &Value) -> Option<Texture> {
    let raw = &document.raw["textures"][info["index"].index()?];
    let image = raw["extensions"]["EXT_texture_webp"]["source"].index().or(raw["source"].index())?;
    let sampler = raw["sampler"].index().map_or(&Value::Null, |sampler| &document.raw["samplers"][sampler]);
    let wrap = ["wrapS", "wrapT"].map(|key| match sampler[key].index() {
        Some(CLAMP_TO_EDGE) => Wrap::Clamp,
        Some(MIRRORED_REPEAT) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    let transform = &info["extensions"]["KHR_texture_transform"];
    Some(Texture {
        image,
        sampler: Sampler { wrap, nearest: sampler["magFilter"].index() == Some(NEAREST) },
        second_uvs: transform["texCoord"].index().or(info["texCoord"].index()) == Some(1),
        // V runs downwards, so glTF's anticlockwise turn is a negative angle.
        transform: Affine2::from_scale_angle_translation(
            transform["scale"].numbers([1.0; 2]).into(),
            -transform["rotation"].number(0.0),
            transform["offset"].numbers([0.0; 2]).into(),
        ),
    })
}
