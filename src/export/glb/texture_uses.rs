//! Says which textures of a material are exported, and writes the transform of each one's texture coordinates.
//!
//! The transforms can be animated, because some avatars show an expression or move their eyes by sliding a texture.

use anyhow::Result;
use glam::{Affine2, Vec2};
use serde::Serialize;
use strum::VariantArray;

use crate::export::gltf_writer::{AnimationBuilder, ChannelTarget, GltfBuilder, SpooledTrack, Tolerance};
use crate::import::{DecodedTextures, Material, Shading, Slot, Texture};

const TRANSFORM_EXTENSION: &str = "KHR_texture_transform";

/// The JSON path from a glTF material to the texture in `slot`, or `None` if such a texture is not exported.
fn json_path(shading: Shading, slot: Slot) -> Option<&'static str> {
    Some(match (slot, shading) {
        (Slot::BaseColor, Shading::SpecularGlossiness { .. }) => {
            "extensions/KHR_materials_pbrSpecularGlossiness/diffuseTexture"
        }
        (Slot::BaseColor, _) => "pbrMetallicRoughness/baseColorTexture",
        // An unlit material shows only its base colour. MToon's own textures are lost.
        (_, Shading::Unlit)
        | (Slot::Surface | Slot::Mask, Shading::Toon(_))
        | (Slot::Matcap | Slot::Rim | Slot::ShadingShift | Slot::UvAnimationMask, _) => return None,
        (Slot::Surface, Shading::SpecularGlossiness { .. }) => {
            "extensions/KHR_materials_pbrSpecularGlossiness/specularGlossinessTexture"
        }
        (Slot::Surface, _) => "pbrMetallicRoughness/metallicRoughnessTexture",
        (Slot::Normal, _) => "normalTexture",
        (Slot::Mask, _) => "occlusionTexture",
        (Slot::Emissive, _) => "emissiveTexture",
        (Slot::Specular, _) => "extensions/KHR_materials_specular/specularTexture",
        (Slot::SpecularColor, _) => "extensions/KHR_materials_specular/specularColorTexture",
        (Slot::Clearcoat, _) => "extensions/KHR_materials_clearcoat/clearcoatTexture",
        (Slot::ClearcoatRoughness, _) => "extensions/KHR_materials_clearcoat/clearcoatRoughnessTexture",
        (Slot::ClearcoatNormal, _) => "extensions/KHR_materials_clearcoat/clearcoatNormalTexture",
    })
}

/// The texture in `slot`, if the material has one there and it is exported.
pub fn exported_texture(material: &Material, slot: Slot) -> Option<Texture> {
    json_path(material.shading, slot).and(material.textures[slot as usize])
}

/// How many sets of texture coordinates a mesh needs for the exported textures of `material`.
pub fn uv_sets_needed(material: &Material) -> usize {
    let textures = Slot::VARIANTS.iter().filter_map(|&slot| exported_texture(material, slot));
    textures.map(|texture| if texture.second_uvs { 2 } else { 1 }).max().unwrap_or(0)
}

/// One exported texture in one slot of one material.
pub struct TextureUse {
    /// The material's index, which is the same in the model and in the file.
    material: usize,
    slot: Slot,
    /// The transform of the texture coordinates when the face is at rest.
    rest: Affine2,
    /// The JSON pointer to the material's reference to the texture.
    pointer: String,
}

/// The JSON of `KHR_texture_transform`.
#[derive(Serialize)]
struct TextureTransformJson {
    offset: Vec2,
    rotation: f32,
    scale: Vec2,
}

impl TextureUse {
    /// The number of values that [`Self::sample`] gives.
    pub const COLUMNS: usize = 4;

    /// Lists every exported texture of every material.
    pub fn all(materials: &[Material]) -> Vec<Self> {
        let mut uses = Vec::new();
        for (index, material) in materials.iter().enumerate() {
            for &slot in Slot::VARIANTS {
                if let Some(texture) = material.textures[slot as usize]
                    && let Some(path) = json_path(material.shading, slot)
                {
                    let pointer = format!("/materials/{index}/{path}");
                    uses.push(Self { material: index, slot, rest: texture.transform, pointer });
                }
            }
        }
        uses
    }

    /// The texture's offset and then its scale. Its rotation is left out, because expressions do not animate that.
    /// `uv_transforms` has, for each material, the transform that the expressions apply after `rest`.
    pub fn sample(&self, uv_transforms: &[Affine2]) -> [f32; Self::COLUMNS] {
        let (scale, _, offset) = (uv_transforms[self.material] * self.rest).to_scale_angle_translation();
        [offset.x, offset.y, scale.x, scale.y]
    }

    /// Whether the texture was left out of the file because its image could not be decoded.
    pub fn is_damaged(&self, textures: &DecodedTextures) -> bool {
        textures.materials[self.material].textures[self.slot as usize].is_none()
    }

    /// Writes the transform and its channels, unless it is the identity throughout. The material must already be in the
    /// file. The values of [`Self::sample`] are in the spool (the stored frames of `animation`) from `first_column` on.
    pub fn write_transform(
        &self,
        file: &mut GltfBuilder,
        animation: &mut AnimationBuilder,
        first_column: usize,
    ) -> Result<()> {
        let (scale, angle, offset) = self.rest.to_scale_angle_translation();
        let mut animate = |property: &str, column: usize, rest: Vec2| {
            let pointer = format!("{}/extensions/{TRANSFORM_EXTENSION}/{property}", self.pointer);
            let track = SpooledTrack { columns: column..column + 2, tolerance: Tolerance::TEXTURE_COORDINATES };
            animation.add_channel_if_moving(file, ChannelTarget::Pointer(pointer), &track, &rest.to_array())
        };
        let offset_moves = animate("offset", first_column, offset)?;
        let scale_moves = animate("scale", first_column + 2, scale)?;
        if offset_moves || scale_moves || self.rest != Affine2::IDENTITY {
            // The V axis points down, so a turn that is anticlockwise in glTF is a negative angle in glam.
            let transform = TextureTransformJson { offset, rotation: -angle, scale };
            file.add_extension(&self.pointer, TRANSFORM_EXTENSION, transform)?;
        }
        Ok(())
    }
}
