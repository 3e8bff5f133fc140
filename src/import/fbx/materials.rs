//! Reading an FBX file's materials, and finding their textures inside the file or beside it.
//!
//! ufbx has already translated each program's shading model into physically based terms. In FBX a texture replaces its
//! colour, whereas in glTF it multiplies it.

use std::borrow::Cow;
use std::collections::HashMap;

use anyhow::{Context, Result};
use glam::{Affine2, DAffine2, DVec4, Vec2, Vec3, Vec4};

use crate::import::folder::ModelFolder;
use crate::import::textures::left_out_warning;
use crate::import::{AlphaMode, EncodedImage, Material, Model, Sampler, Shading, Slot, Texture, Wrap};
use crate::io::limits::{self, Budget};

/// The folders below the model's in which a texture is looked for by its bare name.
const TEXTURE_FOLDERS: [&str; 3] = ["", "textures/", "Textures/"];
/// The roughness of a material that states none, and the least for one that states only a Phong exponent. Such a
/// material was not meant to mirror its surroundings.
const DEFAULT_ROUGHNESS: f32 = 0.7;
const MIN_PHONG_ROUGHNESS: f32 = 0.5;

/// Adds the file's materials to `model`, then a default one, and the images that they use.
pub fn read(scene: &ufbx::Scene, folder: &ModelFolder, model: &mut Model) -> Result<()> {
    limits::ITEMS.check(scene.materials.len())?;
    let mut reader = MaterialReader { folder, model, budget: limits::TEXTURES.budget(), known_images: HashMap::new() };
    for material in &scene.materials {
        limits::NAME.check(material.element.name.len())?;
        let material = reader.read_material(material)?;
        reader.model.materials.push(material);
    }
    model.materials.push(Material { double_sided: true, ..Material::default() });
    Ok(())
}

struct MaterialReader<'a> {
    folder: &'a ModelFolder<'a>,
    model: &'a mut Model,
    budget: Budget,
    /// The index in the model of the image for each file, together with any file of opacity. The keys are ufbx's numbers
    /// for the files, and `None` stands for an image that was left out.
    known_images: HashMap<(u32, Option<u32>), Option<usize>>,
}

impl MaterialReader<'_> {
    fn read_material(&mut self, source: &ufbx::Material) -> Result<Material> {
        let ufbx::Material { pbr, fbx, shader_type, .. } = source;
        let is_phong = matches!(
            shader_type,
            ufbx::ShaderType::FbxPhong | ufbx::ShaderType::FbxLambert | ufbx::ShaderType::Unknown
        );
        let min_roughness = if is_phong { MIN_PHONG_ROUGHNESS } else { 0.0 };
        // A metal's map has nowhere to go, and all metal would look worse than none.
        let metallic = if file_of(&pbr.metalness).is_some() { 0.0 } else { share_or(&pbr.metalness, 0.0) };
        let roughness = if file_of(&pbr.roughness).is_some() {
            DEFAULT_ROUGHNESS
        } else {
            share_or(&pbr.roughness, DEFAULT_ROUGHNESS)
        };
        let mut material = Material {
            name: source.element.name.to_string(),
            shading: Shading::MetallicRoughness { metallic, roughness: roughness.max(min_roughness) },
            // FBX does not say which faces are culled.
            double_sided: true,
            ..Material::default()
        };

        let opacity = [&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor].into_iter().find_map(file_of);
        let base_texture = self.texture(&pbr.base_color, opacity)?;
        let color = if base_texture.is_some() { Vec3::ONE } else { color_or(&pbr.base_color, Vec3::splat(0.8)) };
        let alpha = if opacity.is_some() { 1.0 } else { share_or(&pbr.opacity, classic_opacity(source)) };
        material.base_color = color.extend(alpha);
        material.textures[Slot::BaseColor as usize] = base_texture;
        // An opacity map is often on a whole body for the sake of its eyelashes. Blending would sort that body wrongly.
        if opacity.is_some() {
            material.alpha = AlphaMode::Mask { cutoff: 0.5 };
        } else if alpha < 1.0 {
            material.alpha = AlphaMode::Blend { writes_depth: false };
        }

        let emissive_texture = self.texture(&pbr.emission_color, None)?;
        let emissive = if emissive_texture.is_some() { Vec3::ONE } else { color_or(&pbr.emission_color, Vec3::ZERO) };
        material.emissive = emissive * share_or(&pbr.emission_factor, 1.0);
        material.textures[Slot::Emissive as usize] = emissive_texture;
        material.textures[Slot::Normal as usize] = self.texture(&pbr.normal_map, None)?;
        Ok(material)
    }

    /// The texture of `map`, with its alpha taken from any `opacity` map. Returns `None` if it has no usable image.
    fn texture(&mut self, map: &ufbx::MaterialMap, opacity: Option<&ufbx::Texture>) -> Result<Option<Texture>> {
        let Some(file) = file_of(map) else { return Ok(None) };
        let opacity = opacity.filter(|opacity| opacity.file_index != file.file_index);
        let key = (file.file_index, opacity.map(|opacity| opacity.file_index));
        if !self.known_images.contains_key(&key) {
            let mut index = None;
            if let Some(mut image) = self.load_image(file)? {
                image.opacity = opacity.map(|opacity| self.load_image(opacity)).transpose()?.flatten().map(Box::new);
                index = Some(self.model.images.len());
                self.model.images.push(image);
            }
            self.known_images.insert(key, index);
        }
        let wrap = [file.wrap_u, file.wrap_v]
            .map(|mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
        let sampler = Sampler { wrap, nearest: false };
        Ok(self.known_images[&key].map(|image| Texture {
            image,
            sampler,
            second_uvs: false,
            transform: uv_transform(file),
        }))
    }

    /// Reads the header of a texture's image. One that is missing or damaged is `None`, and one over a limit is an error.
    fn load_image(&mut self, texture: &ufbx::Texture) -> Result<Option<EncodedImage>> {
        let stated_path =
            if texture.relative_filename.is_empty() { &texture.filename } else { &texture.relative_filename };
        limits::NAME.check(stated_path.len())?;
        let stated_path = stated_path.replace('\\', "/");
        let bare_name = stated_path.rsplit('/').next().unwrap_or_default();
        let bytes = if texture.content.is_empty() {
            // The path is usually one on the artist's own computer.
            let mut candidates =
                [stated_path.clone()].into_iter().chain(TEXTURE_FOLDERS.map(|folder| format!("{folder}{bare_name}")));
            let found = candidates.find(|candidate| self.folder.has(candidate));
            self.folder.read(found.as_deref().unwrap_or(bare_name)).map(Cow::from).context("put it beside the model")
        } else {
            Ok(Cow::from(&*texture.content))
        };
        self.folder.bytes_read.check()?;
        let name = format!("texture {bare_name}");
        let encoded_size = bytes.as_ref().map_or(0, |bytes| bytes.len());
        match bytes.and_then(|bytes| EncodedImage::new(name.clone(), &bytes)) {
            Ok(image) => {
                image.check_size().context(name)?;
                self.budget.spend(image.memory_bytes)?;
                Ok(Some(image))
            }
            Err(error) => {
                self.budget.spend(encoded_size)?;
                self.model.warnings.push(left_out_warning(&name, &error));
                Ok(None)
            }
        }
    }
}

/// The opacity of a Phong or Lambert material. Most programs write it out beside the transparency that it comes from.
fn classic_opacity(material: &ufbx::Material) -> f32 {
    if let Some(stated) = material.element.props.find_prop("Opacity") {
        return (stated.value_vec4.x as f32).clamp(0.0, 1.0);
    }
    let color = color_or(&material.fbx.transparency_color, Vec3::ZERO);
    let transparency = share_or(&material.fbx.transparency_factor, 0.0) * color.element_sum() / 3.0;
    // Some programs leave both at 1 on a solid surface.
    if transparency < 1.0 { 1.0 - transparency } else { 1.0 }
}

/// The first image file that `map` uses. Its texture may be a stack of layers, or a graph of them.
fn file_of(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    map.texture.as_ref()?.file_textures.iter().map(|file| &**file).find(|file| file.has_file)
}

fn value_of(map: &ufbx::MaterialMap) -> Option<Vec4> {
    let ufbx::Vec4 { x, y, z, w } = map.value_vec4;
    map.has_value.then(|| DVec4::new(x, y, z, w).as_vec4().max(Vec4::ZERO).min(Vec4::ONE))
}

fn share_or(map: &ufbx::MaterialMap, default: f32) -> f32 {
    value_of(map).map_or(default, |value| value.x)
}

fn color_or(map: &ufbx::MaterialMap, default: Vec3) -> Vec3 {
    value_of(map).map_or(default, Vec4::truncate)
}

/// The texture's transform, for coordinates whose V runs downwards.
fn uv_transform(texture: &ufbx::Texture) -> Affine2 {
    let ufbx::Matrix { m00, m10, m01, m11, m03, m13, .. } = texture.texture_to_uv;
    let transform = DAffine2::from_cols_array(&[m00, m10, m01, m11, m03, m13]).as_affine2();
    let flip_v = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
    if texture.has_uv_transform && transform.is_finite() { flip_v * transform * flip_v } else { Affine2::IDENTITY }
}
