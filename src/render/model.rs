//! A model on the GPU: the one copy of its meshes and textures that all of its instances share.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use glam::UVec2;
use image::imageops::{self, FilterType};

use super::material::{GpuMaterial, MaterialUniform, holds_color};
use super::mesh::GpuMesh;
use crate::gpu::{Buffer, Gpu, Image, ImageShape, Sampler, Span, Upload};
use crate::import::{self, DecodedTextures, Material, Model, Wrap};

pub struct GpuModel {
    /// Kept so that no other model can take its address.
    pub source: Arc<Model>,
    pub meshes: Vec<GpuMesh>,
    pub materials: Vec<GpuMaterial>,
    uniforms: Arc<Buffer>,
}

/// A model that is ready for one frame to copy to the GPU. Making it is the slow part, and any thread can.
pub struct StagedModel {
    pub(super) model: GpuModel,
    pub(super) upload: Upload,
}

impl StagedModel {
    pub fn new(gpu: &Arc<Gpu>, source: &Arc<Model>) -> Result<Self> {
        let mut upload = Upload::new(gpu);
        let meshes = source.meshes.iter().map(|mesh| GpuMesh::new(&mut upload, mesh)).collect::<Result<_>>()?;
        let DecodedTextures { materials, images } = source.decode_textures();
        let uniforms: Vec<_> = materials.iter().map(MaterialUniform::new).collect();
        let uniforms = upload.buffer("a model's materials", &uniforms)?;
        let mut textures = Textures::new(&mut upload, &images)?;
        let materials = materials.iter().map(|material| textures.bind_textures(material)).collect::<Result<_>>()?;
        Ok(Self { model: GpuModel { source: source.clone(), meshes, materials, uniforms }, upload })
    }
}

impl GpuModel {
    pub fn is(&self, model: &Arc<Model>) -> bool {
        Arc::ptr_eq(&self.source, model)
    }

    pub fn uniform(&self, material: usize) -> Span {
        self.uniforms.span(material * size_of::<MaterialUniform>(), size_of::<MaterialUniform>())
    }
}

/// Makes each image and sampler once, however many materials use it.
struct Textures<'a> {
    upload: &'a mut Upload,
    sources: &'a [import::Image],
    images: HashMap<(usize, bool), Arc<Image>>,
    samplers: HashMap<import::Sampler, Arc<Sampler>>,
    /// Fills the slots that a material leaves empty. No shader reads it, but each must be bound.
    blank: (Arc<Image>, Arc<Sampler>),
}

impl<'a> Textures<'a> {
    fn new(upload: &'a mut Upload, sources: &'a [import::Image]) -> Result<Self> {
        let blank = (image(upload, &import::Image::new(1, 1), false)?, sampler(upload.gpu(), Default::default())?);
        Ok(Self { upload, sources, images: HashMap::new(), samplers: HashMap::new(), blank })
    }

    fn bind_textures(&mut self, material: &Material) -> Result<GpuMaterial> {
        use std::collections::hash_map::Entry::{Occupied, Vacant};
        let mut textures = std::array::from_fn(|_| self.blank.clone());
        for (slot, texture) in material.textures.iter().enumerate() {
            let Some(texture) = texture else { continue };
            let srgb = holds_color(material, slot);
            textures[slot].0 = match self.images.entry((texture.image, srgb)) {
                Occupied(known) => known.get().clone(),
                Vacant(new) => new.insert(image(self.upload, &self.sources[texture.image], srgb)?).clone(),
            };
            textures[slot].1 = match self.samplers.entry(texture.sampler) {
                Occupied(known) => known.get().clone(),
                Vacant(new) => new.insert(sampler(self.upload.gpu(), texture.sampler)?).clone(),
            };
        }
        Ok(GpuMaterial::new(material, textures))
    }
}

fn image(upload: &mut Upload, source: &import::Image, srgb: bool) -> Result<Arc<Image>> {
    let given = UVec2::from(source.dimensions());
    let size = given.clamp(UVec2::ONE, UVec2::splat(upload.gpu().adapter.largest_image()));
    let fitted = (size != given).then(|| imageops::resize(source, size.x, size.y, FilterType::Triangle));
    let format = if srgb { vk::Format::R8G8B8A8_SRGB } else { vk::Format::R8G8B8A8_UNORM };
    let shape = ImageShape { levels: size.max_element().ilog2() + 1, ..ImageShape::flat(format, size) };
    upload.texture("a texture", shape, &[fitted.as_ref().unwrap_or(source)])
}

fn sampler(gpu: &Arc<Gpu>, sampler: import::Sampler) -> Result<Arc<Sampler>> {
    let wrap = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
    });
    Sampler::new(gpu, if sampler.nearest { vk::Filter::NEAREST } else { vk::Filter::LINEAR }, wrap).map(Arc::new)
}
