//! Writes materials, with their textures as PNG images.
//!
//! Plain glTF has no toon shading, so an MToon material becomes a matt surface in its lit colour.

use std::collections::HashMap;

use anyhow::Result;
use glam::{Vec3, Vec4};
use gltf::json::material::{
    AlphaCutoff, EmissiveFactor, NormalTexture, OcclusionTexture, PbrBaseColorFactor, PbrMetallicRoughness,
    StrengthFactor,
};
use gltf::json::texture::{Info, MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use image::codecs::png::PngEncoder;
use serde::Serialize;

use super::texture_uses::exported_texture;
use crate::export::gltf_writer::GltfBuilder;
use crate::import::{AlphaMode, DecodedTextures, Image, Material, Sampler, Shading, Slot, Specular, Wrap};

/// Adds every material in the model's order, so that each keeps its index.
pub fn write(file: &mut GltfBuilder, textures: &DecodedTextures) -> Result<()> {
    let mut writer = MaterialWriter {
        file,
        pixels: &textures.images,
        images: HashMap::new(),
        samplers: HashMap::new(),
        textures: HashMap::new(),
    };
    for material in &textures.materials {
        writer.write_material(material)?;
    }
    Ok(())
}

/// Writes materials, and remembers the images, samplers and textures so far so that each is written once.
struct MaterialWriter<'a> {
    file: &'a mut GltfBuilder,
    /// The model's decoded images.
    pixels: &'a [Image],
    /// The key is the image's index in the model.
    images: HashMap<usize, Index<json::Image>>,
    samplers: HashMap<Sampler, Index<json::texture::Sampler>>,
    textures: HashMap<(Index<json::Image>, Index<json::texture::Sampler>), Index<json::Texture>>,
}

impl MaterialWriter<'_> {
    fn write_material(&mut self, material: &Material) -> Result<()> {
        let pointer = format!("/materials/{}", self.file.root.materials.len());
        let color = material.base_color.clamp(Vec4::ZERO, Vec4::ONE);
        let color_texture = self.texture_info(material, Slot::BaseColor)?;
        let surface_texture = self.texture_info(material, Slot::Surface)?;

        // The surface is matt unless its shading says otherwise.
        let mut pbr = PbrMetallicRoughness {
            base_color_factor: PbrBaseColorFactor(color.into()),
            metallic_factor: StrengthFactor(0.0),
            roughness_factor: StrengthFactor(1.0),
            ..Default::default()
        };
        match material.shading {
            Shading::MetallicRoughness { metallic, roughness } => {
                pbr.metallic_factor = StrengthFactor(saturate(metallic));
                pbr.roughness_factor = StrengthFactor(saturate(roughness));
                pbr.base_color_texture = color_texture;
                pbr.metallic_roughness_texture = surface_texture;
                self.write_specular_and_clearcoat(material, &pointer)?;
            }
            Shading::SpecularGlossiness { specular, glossiness } => {
                let extension = SpecularGlossinessJson {
                    diffuse_factor: color,
                    diffuse_texture: color_texture,
                    specular_factor: specular.map(saturate),
                    glossiness_factor: saturate(glossiness),
                    specular_glossiness_texture: surface_texture,
                };
                self.file.add_extension(&pointer, "KHR_materials_pbrSpecularGlossiness", extension)?;
            }
            Shading::Unlit => {
                pbr.base_color_texture = color_texture;
                self.file.add_extension(&pointer, "KHR_materials_unlit", UnlitJson {})?;
            }
            Shading::Toon(_) => pbr.base_color_texture = color_texture,
        }

        // glTF's emissive colour stops at 1, and an extension holds the factor by which a brighter one exceeds that.
        let is_unlit = matches!(material.shading, Shading::Unlit);
        let emissive = if is_unlit { Vec3::ZERO } else { material.emissive.max(Vec3::ZERO) };
        let emissive_strength = emissive.max_element().max(1.0);
        if emissive_strength > 1.0 {
            let extension = EmissiveStrengthJson { emissive_strength };
            self.file.add_extension(&pointer, "KHR_materials_emissive_strength", extension)?;
        }

        let mut written = json::Material {
            name: Some(material.name.clone()),
            pbr_metallic_roughness: pbr,
            double_sided: material.double_sided,
            normal_texture: self.normal_texture(material, Slot::Normal, material.normal_scale)?,
            occlusion_texture: self.occlusion_texture(material)?,
            emissive_texture: self.texture_info(material, Slot::Emissive)?,
            emissive_factor: EmissiveFactor((emissive / emissive_strength).into()),
            ..Default::default()
        };
        match material.alpha {
            AlphaMode::Opaque => {}
            AlphaMode::Blend { .. } => written.alpha_mode = Valid(json::material::AlphaMode::Blend),
            AlphaMode::Mask { cutoff } => {
                written.alpha_mode = Valid(json::material::AlphaMode::Mask);
                written.alpha_cutoff = Some(AlphaCutoff(cutoff.max(0.0)));
            }
        }
        self.file.root.push(written);
        Ok(())
    }

    /// Adds those two extensions to the material at the JSON `pointer`, if it uses them.
    fn write_specular_and_clearcoat(&mut self, material: &Material, pointer: &str) -> Result<()> {
        let Material { specular, clearcoat, .. } = material;
        let extension = SpecularJson {
            specular_factor: specular.strength,
            specular_texture: self.texture_info(material, Slot::Specular)?,
            specular_color_factor: specular.color,
            specular_color_texture: self.texture_info(material, Slot::SpecularColor)?,
        };
        if *specular != Specular::default()
            || extension.specular_texture.is_some()
            || extension.specular_color_texture.is_some()
        {
            self.file.add_extension(pointer, "KHR_materials_specular", extension)?;
        }
        if clearcoat.strength > 0.0 {
            let extension = ClearcoatJson {
                clearcoat_factor: clearcoat.strength,
                clearcoat_texture: self.texture_info(material, Slot::Clearcoat)?,
                clearcoat_roughness_factor: clearcoat.roughness,
                clearcoat_roughness_texture: self.texture_info(material, Slot::ClearcoatRoughness)?,
                clearcoat_normal_texture: self.normal_texture(
                    material,
                    Slot::ClearcoatNormal,
                    clearcoat.normal_scale,
                )?,
            };
            self.file.add_extension(pointer, "KHR_materials_clearcoat", extension)?;
        }
        Ok(())
    }

    fn normal_texture(&mut self, material: &Material, slot: Slot, scale: f32) -> Result<Option<NormalTexture>> {
        let Some(Info { index, tex_coord, .. }) = self.texture_info(material, slot)? else { return Ok(None) };
        Ok(Some(NormalTexture { index, tex_coord, scale, extensions: None, extras: Default::default() }))
    }

    fn occlusion_texture(&mut self, material: &Material) -> Result<Option<OcclusionTexture>> {
        let Some(Info { index, tex_coord, .. }) = self.texture_info(material, Slot::Mask)? else { return Ok(None) };
        let strength = StrengthFactor(saturate(material.occlusion_strength));
        Ok(Some(OcclusionTexture { index, tex_coord, strength, extensions: None, extras: Default::default() }))
    }

    /// Adds the texture in the material's `slot` to the file, and returns a reference to it. Returns `None` if the
    /// slot is empty or is not exported.
    fn texture_info(&mut self, material: &Material, slot: Slot) -> Result<Option<Info>> {
        let Some(texture) = exported_texture(material, slot) else { return Ok(None) };
        let source = self.image(texture.image)?;
        let root = &mut self.file.root;
        let sampler = *self.samplers.entry(texture.sampler).or_insert_with(|| root.push(sampler_json(texture.sampler)));
        let index = *self.textures.entry((source, sampler)).or_insert_with(|| {
            let sampler = Some(sampler);
            root.push(json::Texture { source, sampler, name: None, extensions: None, extras: Default::default() })
        });
        let tex_coord = if texture.second_uvs { 1 } else { 0 };
        Ok(Some(Info { index, tex_coord, extensions: None, extras: Default::default() }))
    }

    /// Adds the model's image with the index `image` to the file, unless it is there already.
    fn image(&mut self, image: usize) -> Result<Index<json::Image>> {
        if let Some(&written) = self.images.get(&image) {
            return Ok(written);
        }
        let view = self.file.add_view(None, |out| Ok(self.pixels[image].write_with_encoder(PngEncoder::new(out))?))?;
        let written = self.file.root.push(json::Image {
            buffer_view: Some(view),
            mime_type: Some(json::image::MimeType("image/png".into())),
            uri: None,
            name: None,
            extensions: None,
            extras: Default::default(),
        });
        self.images.insert(image, written);
        Ok(written)
    }
}

fn sampler_json(sampler: Sampler) -> json::texture::Sampler {
    let [wrap_s, wrap_t] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => Valid(WrappingMode::Repeat),
        Wrap::Clamp => Valid(WrappingMode::ClampToEdge),
        Wrap::Mirror => Valid(WrappingMode::MirroredRepeat),
    });
    let mag_filter = if sampler.nearest { MagFilter::Nearest } else { MagFilter::Linear };
    let min_filter = if sampler.nearest { MinFilter::NearestMipmapLinear } else { MinFilter::LinearMipmapLinear };
    json::texture::Sampler {
        wrap_s,
        wrap_t,
        mag_filter: Some(Valid(mag_filter)),
        min_filter: Some(Valid(min_filter)),
        ..Default::default()
    }
}

fn saturate(value: f32) -> f32 {
    value.clamp(0.0, 1.0)
}

/// The JSON of `KHR_materials_pbrSpecularGlossiness`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SpecularGlossinessJson {
    diffuse_factor: Vec4,
    #[serde(skip_serializing_if = "Option::is_none")]
    diffuse_texture: Option<Info>,
    specular_factor: Vec3,
    glossiness_factor: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    specular_glossiness_texture: Option<Info>,
}

/// The JSON of `KHR_materials_specular`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SpecularJson {
    specular_factor: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    specular_texture: Option<Info>,
    specular_color_factor: Vec3,
    #[serde(skip_serializing_if = "Option::is_none")]
    specular_color_texture: Option<Info>,
}

/// The JSON of `KHR_materials_clearcoat`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ClearcoatJson {
    clearcoat_factor: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    clearcoat_texture: Option<Info>,
    clearcoat_roughness_factor: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    clearcoat_roughness_texture: Option<Info>,
    #[serde(skip_serializing_if = "Option::is_none")]
    clearcoat_normal_texture: Option<NormalTexture>,
}

/// The JSON of `KHR_materials_unlit`, which is an empty object.
#[derive(Serialize)]
struct UnlitJson {}

/// The JSON of `KHR_materials_emissive_strength`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct EmissiveStrengthJson {
    emissive_strength: f32,
}
