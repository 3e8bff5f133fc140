//! Turns an imported model into the GPU meshes, materials and textures that all its instances share.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use glam::UVec2;
use image::imageops::{self, FilterType};

use super::material::{GpuMaterial, GpuTexture, MaterialUniform, ShadingProgram, texture_is_srgb};
use super::mesh::GpuMesh;
use crate::gpu::{Buffer, BufferSlice, Gpu, GpuImage, GpuSampler, ImageShape, Upload};
use crate::import::{self, DecodedTextures, Material, Model, Wrap};

/// A model on the GPU. Its meshes and materials have the same indices as in `source`.
pub struct GpuModel {
    /// Models are identified by address. Holding the `Arc` stops another model from being given the same address.
    pub source: Arc<Model>,
    pub meshes: Vec<GpuMesh>,
    pub materials: Vec<GpuMaterial>,
    /// A [`MaterialUniform`] for each material.
    material_uniforms: Arc<Buffer>,
}

/// A model whose buffers and textures exist, and whose data waits in staging buffers for a frame to copy it.
pub struct StagedModel {
    pub(super) model: GpuModel,
    pub(super) upload: Upload,
}

impl StagedModel {
    /// Packs the meshes and decodes the textures. This is the slow part of an upload, and any thread may do it.
    pub fn new(gpu: &Arc<Gpu>, source: &Arc<Model>) -> Result<Self> {
        let mut upload = Upload::new(gpu);
        let meshes = source.meshes.iter().map(|mesh| GpuMesh::new(&mut upload, mesh)).collect::<Result<_>>()?;
        let DecodedTextures { materials, images } = source.decode_textures();
        let uniforms: Vec<_> = materials.iter().map(MaterialUniform::new).collect();
        let material_uniforms = upload.buffer("a model's materials", &uniforms)?;
        let mut textures = TextureCache::new(&mut upload, &images)?;
        let materials = materials.iter().map(|material| textures.create_material(material)).collect::<Result<_>>()?;
        Ok(Self { model: GpuModel { source: source.clone(), meshes, materials, material_uniforms }, upload })
    }
}

impl GpuModel {
    pub fn is_made_from(&self, model: &Arc<Model>) -> bool {
        Arc::ptr_eq(&self.source, model)
    }

    /// Returns the [`MaterialUniform`] of the material with this index.
    pub fn material_uniform(&self, material: usize) -> BufferSlice {
        self.material_uniforms.slice(material * size_of::<MaterialUniform>(), size_of::<MaterialUniform>())
    }
}

/// Creates each of a model's images and samplers once, however many materials use it.
struct TextureCache<'a> {
    upload: &'a mut Upload,
    /// The model's decoded images.
    sources: &'a [import::Image],
    images: HashMap<ImageKey, Arc<GpuImage>>,
    samplers: HashMap<import::Sampler, Arc<GpuSampler>>,
    /// A one-texel texture for the slots that a material leaves empty. No shader reads it, but every slot must be
    /// bound.
    placeholder: GpuTexture,
}

/// An image that is used both as colour and as data is uploaded twice, in different formats.
#[derive(PartialEq, Eq, Hash)]
struct ImageKey {
    /// An index into [`TextureCache::sources`].
    source: usize,
    srgb: bool,
}

impl<'a> TextureCache<'a> {
    fn new(upload: &'a mut Upload, sources: &'a [import::Image]) -> Result<Self> {
        let placeholder = GpuTexture {
            image: stage_image(upload, &import::Image::from_pixel(1, 1, image::Rgba([u8::MAX; 4])), false)?,
            sampler: create_sampler(upload.gpu(), import::Sampler::default())?,
        };
        Ok(Self { upload, sources, images: HashMap::new(), samplers: HashMap::new(), placeholder })
    }

    /// Returns the GPU's version of `material`, with an image and a sampler in every slot that its shaders have.
    fn create_material(&mut self, material: &Material) -> Result<GpuMaterial> {
        let mut textures = Vec::new();
        for &slot in ShadingProgram::of(material).slots() {
            textures.push(match &material.textures[slot as usize] {
                Some(texture) => GpuTexture {
                    image: self.image(texture.image, texture_is_srgb(material, slot))?,
                    sampler: self.sampler(texture.sampler)?,
                },
                None => self.placeholder.clone(),
            });
        }
        Ok(GpuMaterial::new(material, textures))
    }

    fn image(&mut self, source: usize, srgb: bool) -> Result<Arc<GpuImage>> {
        Ok(match self.images.entry(ImageKey { source, srgb }) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => entry.insert(stage_image(self.upload, &self.sources[source], srgb)?).clone(),
        })
    }

    fn sampler(&mut self, sampler: import::Sampler) -> Result<Arc<GpuSampler>> {
        Ok(match self.samplers.entry(sampler) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => entry.insert(create_sampler(self.upload.gpu(), sampler)?).clone(),
        })
    }
}

/// Stages `source` as a texture with a full chain of mip levels, shrinking it first if it is too large for the GPU.
fn stage_image(upload: &mut Upload, source: &import::Image, srgb: bool) -> Result<Arc<GpuImage>> {
    let source_size = UVec2::from(source.dimensions());
    let size = source_size.clamp(UVec2::ONE, UVec2::splat(upload.gpu().adapter.max_image_side()));
    let resized = (size != source_size).then(|| imageops::resize(source, size.x, size.y, FilterType::Triangle));
    let format = if srgb { vk::Format::R8G8B8A8_SRGB } else { vk::Format::R8G8B8A8_UNORM };
    let shape = ImageShape { levels: size.max_element().ilog2() + 1, ..ImageShape::flat(format, size) };
    upload.texture("a texture", shape, &[resized.as_ref().unwrap_or(source)])
}

fn create_sampler(gpu: &Arc<Gpu>, sampler: import::Sampler) -> Result<Arc<GpuSampler>> {
    let [wrap_u, wrap_v] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
    });
    let mag_filter = if sampler.nearest { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
    Ok(Arc::new(GpuSampler::new(gpu, mag_filter, wrap_u, wrap_v)?))
}
