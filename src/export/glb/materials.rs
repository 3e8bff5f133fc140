//! Materials and their textures. MToon has no like in plain glTF, and becomes a matt surface of its lit colour.

use std::collections::hash_map::{Entry, HashMap};

use anyhow::Result;
use glam::{Affine2, Vec3, Vec4};
use image::codecs::png::PngEncoder;
use serde_json::{Value, json};

use crate::export::container::Container;
use crate::export::tracks::Tracks;
use crate::import::{AlphaMode, Material, Model, Sampler, Shading, Slot, Texture, Wrap};

const GLOSS: &str = "KHR_materials_pbrSpecularGlossiness";
const TRANSFORM: &str = "KHR_texture_transform";

/// One texture of one material.
pub struct Map {
    pub material: usize,
    texture: Texture,
    /// The keys that lead to it from the material.
    path: &'static [&'static str],
}

pub fn maps(model: &Model) -> Vec<Map> {
    let of_material = |index: usize| {
        textures(&model.materials[index]).map(move |(texture, path)| Map { material: index, texture, path })
    };
    (0..model.materials.len()).flat_map(of_material).collect()
}

/// How many sets of texture coordinates a mesh needs to wear `material`.
pub fn uv_sets(material: &Material) -> usize {
    textures(material).map(|(texture, _)| 1 + usize::from(texture.second_uvs)).max().unwrap_or(0)
}

fn textures(material: &Material) -> impl Iterator<Item = (Texture, &'static [&'static str])> {
    let slots = [Slot::BaseColor, Slot::Surface, Slot::Normal, Slot::Mask, Slot::Emissive];
    slots.into_iter().filter_map(|slot| {
        let path: &[&str] = match (slot, material.shading) {
            (Slot::BaseColor, Shading::SpecularGlossiness { .. }) => &["extensions", GLOSS, "diffuseTexture"],
            (Slot::BaseColor, _) => &["pbrMetallicRoughness", "baseColorTexture"],
            (_, Shading::Unlit) | (Slot::Surface | Slot::Mask, Shading::Toon(_)) | (Slot::Matcap, _) => return None,
            (Slot::Surface, Shading::SpecularGlossiness { .. }) => &["extensions", GLOSS, "specularGlossinessTexture"],
            (Slot::Surface, _) => &["pbrMetallicRoughness", "metallicRoughnessTexture"],
            (Slot::Normal, _) => &["normalTexture"],
            (Slot::Mask, _) => &["occlusionTexture"],
            (Slot::Emissive, _) => &["emissiveTexture"],
        };
        Some((material.textures[slot as usize]?, path))
    })
}

/// Adds every material, in the model's order.
pub fn write(file: &mut Container, model: &Model, maps: &[Map]) -> Result<()> {
    for material in &model.materials {
        let entry = factors(file, material);
        file.add("materials", entry);
    }
    let mut images = HashMap::new();
    for map in maps {
        let Texture { image, sampler, second_uvs, transform } = map.texture;
        let source = match images.entry(image) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                let view = file.view(|out| {
                    Ok(model.images[image].decode()?.into_rgba8().write_with_encoder(PngEncoder::new(out))?)
                })?;
                *new.insert(file.add("images", json!({ "bufferView": view, "mimeType": "image/png" })))
            }
        };
        let sampler = file.share("samplers", filters(sampler));
        let index = file.share("textures", json!({ "source": source, "sampler": sampler }));
        let (entry, material) = (map.entry(file), &model.materials[map.material]);
        *entry = json!({ "index": index, "texCoord": u8::from(second_uvs) });
        match map.path {
            ["normalTexture"] => entry["scale"] = material.normal_scale.into(),
            ["occlusionTexture"] => entry["strength"] = material.occlusion_strength.clamp(0.0, 1.0).into(),
            _ => {}
        }
        if transform != Affine2::IDENTITY {
            map.write_transform(file);
        }
    }
    Ok(())
}

fn factors(file: &mut Container, material: &Material) -> Value {
    let (color, share) = (material.base_color.clamp(Vec4::ZERO, Vec4::ONE), |value: f32| value.clamp(0.0, 1.0));
    let (metallic, roughness) = match material.shading {
        Shading::MetallicRoughness { metallic, roughness } => (share(metallic), share(roughness)),
        _ => (0.0, 1.0),
    };
    let mut entry = json!({
        "name": material.name,
        "pbrMetallicRoughness": { "baseColorFactor": color, "metallicFactor": metallic, "roughnessFactor": roughness },
        "doubleSided": material.double_sided,
    });
    match material.alpha {
        AlphaMode::Opaque => {}
        AlphaMode::Blend { .. } => entry["alphaMode"] = "BLEND".into(),
        AlphaMode::Mask { cutoff } => {
            entry["alphaMode"] = "MASK".into();
            entry["alphaCutoff"] = cutoff.max(0.0).into();
        }
    }
    match material.shading {
        Shading::Unlit => {
            entry["extensions"][file.uses("KHR_materials_unlit")] = json!({});
            return entry;
        }
        Shading::SpecularGlossiness { specular, glossiness } => {
            let (specular, glossiness) = (specular.map(share), share(glossiness));
            entry["extensions"][file.uses(GLOSS)] =
                json!({ "diffuseFactor": color, "specularFactor": specular, "glossinessFactor": glossiness });
        }
        Shading::MetallicRoughness { .. } | Shading::Toon(_) => {}
    }
    let strength = material.emissive.max_element().max(1.0);
    entry["emissiveFactor"] = json!(material.emissive.max(Vec3::ZERO) / strength);
    if strength > 1.0 {
        entry["extensions"][file.uses("KHR_materials_emissive_strength")] = json!({ "emissiveStrength": strength });
    }
    entry
}

/// In OpenGL's numbers.
fn filters(sampler: Sampler) -> Value {
    let [across, down] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => 10497,
        Wrap::Clamp => 33071,
        Wrap::Mirror => 33648,
    });
    let (enlarged, reduced) = if sampler.nearest { (9728, 9986) } else { (9729, 9987) };
    json!({ "wrapS": across, "wrapT": down, "magFilter": enlarged, "minFilter": reduced })
}

impl Map {
    /// Its offset and scale, once the face has moved it by `shift`.
    pub fn shifted(&self, shift: Affine2) -> [[f32; 2]; 2] {
        let (scale, _, offset) = (shift * self.texture.transform).to_scale_angle_translation();
        [offset.into(), scale.into()]
    }

    /// Some faces are pictures that slide. The four columns from `first` are what [`Self::shifted`] gave.
    pub fn animate(&self, file: &mut Container, tracks: &mut Tracks, first: usize) -> Result<()> {
        const POINTER: &str = "KHR_animation_pointer";
        for ((property, first), rest) in
            [("offset", first), ("scale", first + 2)].into_iter().zip(self.shifted(Affine2::IDENTITY))
        {
            let pointer =
                format!("/materials/{}/{}/extensions/{TRANSFORM}/{property}", self.material, self.path.join("/"));
            let target = json!({ "path": "pointer", "extensions": { POINTER: { "pointer": pointer } } });
            if tracks.add(file, target, first, &rest)? {
                file.uses(POINTER);
                self.write_transform(file);
            }
        }
        Ok(())
    }

    fn write_transform(&self, file: &mut Container) {
        let (scale, angle, offset) = self.texture.transform.to_scale_angle_translation();
        file.uses(TRANSFORM);
        // V runs downwards, so glTF's anticlockwise turn is a negative angle.
        self.entry(file)["extensions"][TRANSFORM] = json!({ "offset": offset, "rotation": -angle, "scale": scale });
    }

    fn entry<'a>(&self, file: &'a mut Container) -> &'a mut Value {
        self.path.iter().fold(&mut file.json["materials"][self.material], |value, &key| &mut value[key])
    }
}
