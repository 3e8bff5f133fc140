//! Reading a glTF file's materials and their textures. The default values here are those of the glTF specification.

use glam::{Affine2, Vec3};
use serde_json::Value;

use super::{GltfFile, LenientJson, mtoon, unity_materials};
use crate::import::{AlphaMode, Clearcoat, Material, Sampler, Shading, Slot, Specular, Texture, Wrap};

// glTF's samplers use OpenGL's codes for filters and wrap modes.
const NEAREST: usize = 9728;
const CLAMP_TO_EDGE: usize = 33071;
const MIRRORED_REPEAT: usize = 33648;

/// The file's materials, followed by a default one for the primitives that name none.
pub fn read(file: &GltfFile) -> Vec<Material> {
    let mut materials = Vec::new();
    for (index, json) in file.json["materials"].list().iter().enumerate() {
        let converted = unity_materials::convert(json, &file.json["extensions"]["VRM"]["materialProperties"][index]);
        let json = converted.as_ref().unwrap_or(json);
        let mut material = read_material(file, json);
        if let Some(extension) = json["extensions"].get("VRMC_materials_mtoon") {
            mtoon::apply(file, extension, &mut material);
        }
        materials.push(material);
    }
    materials.push(Material::default());
    materials
}

/// Reads one material's `json`, apart from MToon.
fn read_material(file: &GltfFile, json: &Value) -> Material {
    let extensions = &json["extensions"];
    let emissive_strength = extensions["KHR_materials_emissive_strength"]["emissiveStrength"].number_or(1.0);
    let mut material = Material {
        name: json["name"].text().to_owned(),
        emissive: Vec3::from(json["emissiveFactor"].numbers_or([0.0; 3])) * emissive_strength,
        normal_scale: json["normalTexture"]["scale"].number_or(1.0),
        occlusion_strength: json["occlusionTexture"]["strength"].number_or(1.0),
        alpha: match json["alphaMode"].text() {
            "MASK" => AlphaMode::Mask { cutoff: json["alphaCutoff"].number_or(0.5) },
            "BLEND" => AlphaMode::Blend { writes_depth: false },
            _ => AlphaMode::Opaque,
        },
        double_sided: json["doubleSided"] == true,
        ..Material::default()
    };
    let mut set_texture = |slot: Slot, info: &Value| material.textures[slot as usize] = read_texture(file, info);
    set_texture(Slot::Normal, &json["normalTexture"]);
    set_texture(Slot::Mask, &json["occlusionTexture"]);
    set_texture(Slot::Emissive, &json["emissiveTexture"]);

    // The base colour and the surface come from whichever of the two PBR workflows the material uses.
    let specular_glossiness = &extensions["KHR_materials_pbrSpecularGlossiness"];
    if specular_glossiness.is_object() {
        set_texture(Slot::BaseColor, &specular_glossiness["diffuseTexture"]);
        set_texture(Slot::Surface, &specular_glossiness["specularGlossinessTexture"]);
        material.base_color = specular_glossiness["diffuseFactor"].numbers_or([1.0; 4]).into();
        material.shading = Shading::SpecularGlossiness {
            specular: specular_glossiness["specularFactor"].numbers_or([1.0; 3]).into(),
            glossiness: specular_glossiness["glossinessFactor"].number_or(1.0),
        };
    } else {
        let metallic_roughness = &json["pbrMetallicRoughness"];
        set_texture(Slot::BaseColor, &metallic_roughness["baseColorTexture"]);
        set_texture(Slot::Surface, &metallic_roughness["metallicRoughnessTexture"]);
        material.base_color = metallic_roughness["baseColorFactor"].numbers_or([1.0; 4]).into();
        material.shading = Shading::MetallicRoughness {
            metallic: metallic_roughness["metallicFactor"].number_or(1.0),
            roughness: metallic_roughness["roughnessFactor"].number_or(1.0),
        };
    }
    if extensions["KHR_materials_unlit"].is_object() {
        material.shading = Shading::Unlit;
    }
    if matches!(material.shading, Shading::MetallicRoughness { .. }) && extensions.get("VRMC_materials_mtoon").is_none()
    {
        read_specular_and_clearcoat(file, extensions, &mut material);
    }
    material
}

fn read_specular_and_clearcoat(file: &GltfFile, extensions: &Value, material: &mut Material) {
    let specular = &extensions["KHR_materials_specular"];
    material.specular = Specular {
        strength: specular["specularFactor"].number_or(1.0).clamp(0.0, 1.0),
        color: Vec3::from(specular["specularColorFactor"].numbers_or([1.0; 3])).max(Vec3::ZERO),
    };
    let clearcoat = &extensions["KHR_materials_clearcoat"];
    material.clearcoat = Clearcoat {
        strength: clearcoat["clearcoatFactor"].number_or(0.0).clamp(0.0, 1.0),
        roughness: clearcoat["clearcoatRoughnessFactor"].number_or(0.0).clamp(0.0, 1.0),
        normal_scale: clearcoat["clearcoatNormalTexture"]["scale"].number_or(1.0),
    };
    // A coat of no strength has no use for its textures.
    let clearcoat = if material.clearcoat.strength > 0.0 { clearcoat } else { &Value::Null };
    for (slot, info) in [
        (Slot::Specular, &specular["specularTexture"]),
        (Slot::SpecularColor, &specular["specularColorTexture"]),
        (Slot::Clearcoat, &clearcoat["clearcoatTexture"]),
        (Slot::ClearcoatRoughness, &clearcoat["clearcoatRoughnessTexture"]),
        (Slot::ClearcoatNormal, &clearcoat["clearcoatNormalTexture"]),
    ] {
        material.textures[slot as usize] = read_texture(file, info);
    }
}

/// The texture that a glTF `textureInfo` object names, if any. Its `image` is still the file's index, which
/// `images::read` checks and renumbers.
pub fn read_texture(file: &GltfFile, info: &Value) -> Option<Texture> {
    let texture = &file.json["textures"][info["index"].as_usize()?];
    // KTX2 comes last, because it is the most lossy.
    let extensions = &texture["extensions"];
    let choices = [&extensions["EXT_texture_webp"], texture, &extensions["KHR_texture_basisu"]];
    let image = choices.into_iter().find_map(|choice| choice["source"].as_usize())?;
    let sampler = texture["sampler"].as_usize().map_or(&Value::Null, |sampler| &file.json["samplers"][sampler]);
    let wrap = ["wrapS", "wrapT"].map(|key| match sampler[key].as_usize() {
        Some(CLAMP_TO_EDGE) => Wrap::Clamp,
        Some(MIRRORED_REPEAT) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    let transform = &info["extensions"]["KHR_texture_transform"];
    let uv_set = transform["texCoord"].as_usize().or(info["texCoord"].as_usize());
    Some(Texture {
        image,
        sampler: Sampler { wrap, nearest: sampler["magFilter"].as_usize() == Some(NEAREST) },
        second_uvs: uv_set == Some(1),
        // V runs downwards, so glTF's anticlockwise turn is a negative angle.
        transform: Affine2::from_scale_angle_translation(
            transform["scale"].numbers_or([1.0; 2]).into(),
            -transform["rotation"].number_or(0.0),
            transform["offset"].numbers_or([0.0; 2]).into(),
        ),
    })
}
