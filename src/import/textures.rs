//! Decoding a model's textures, for the commands that use them. A damaged image is left out with a warning.

use rayon::prelude::*;

use super::{EncodedImage, Image, Material, Model};

/// A model's images as pixels, with the materials that refer to them.
pub struct DecodedTextures {
    /// The model's materials, without any texture whose image is damaged.
    pub materials: Vec<Material>,
    /// The pixels of each of the model's images. A damaged image is empty, and no material refers to it.
    pub images: Vec<Image>,
}

impl Model {
    /// Decodes every image, and logs a warning for each damaged one.
    pub fn decode_textures(&self) -> DecodedTextures {
        let decode = |image: &EncodedImage| match image.decode() {
            Ok(pixels) => pixels.into_rgba8(),
            Err(error) => {
                tracing::warn!("{}", left_out_warning(&image.name, &error));
                Image::default()
            }
        };
        let images: Vec<Image> = self.images.par_iter().map(decode).collect();
        let mut materials = self.materials.clone();
        for slot in materials.iter_mut().flat_map(|material| &mut material.textures) {
            slot.take_if(|texture| images[texture.image].is_empty());
        }
        DecodedTextures { materials, images }
    }

    /// Decodes the images one at a time, to save memory, and returns a warning for each damaged one.
    pub fn check_textures(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for image in &self.images {
            if let Err(error) = image.decode() {
                warnings.push(left_out_warning(&image.name, &error));
            }
        }
        warnings
    }
}

/// The warning for an image that cannot be used.
pub(super) fn left_out_warning(name: &str, error: &anyhow::Error) -> String {
    format!("{name} is left out: {error:#}")
}
