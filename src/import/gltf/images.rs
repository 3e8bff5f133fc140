//! Collecting the images that a glTF file's materials use, without decoding their pixels.
//!
//! A damaged or missing image is left out with a warning. An image over a size limit makes the whole file fail.

use std::borrow::Cow;
use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::{GltfFile, checked_item};
use crate::import::textures::left_out_warning;
use crate::import::{EncodedImage, Material};
use crate::io::limits;

/// Reads the header of each image that a material uses. The textures of `materials` are renumbered to index the list
/// that is returned, and those whose image was left out are removed.
pub fn read(file: &GltfFile, materials: &mut [Material], warnings: &mut Vec<String>) -> Result<Vec<EncodedImage>> {
    let textures = materials.iter().flat_map(|material| material.textures.iter().flatten());
    let used_images: BTreeSet<usize> = textures.map(|texture| texture.image).collect();
    let budget = limits::TEXTURES.budget();
    let mut images = Vec::new();
    // The index that each of `images` has in the file. These rise, because `used_images` is sorted.
    let mut file_indices = Vec::new();
    for index in used_images {
        let name = format!("image {index}");
        let bytes = encoded_bytes(file, index);
        // If the read failed because the model's files are too large together, that is an error and not a warning.
        file.folder.bytes_read.check()?;
        let encoded_size = bytes.as_ref().map_or(0, |bytes| bytes.len());
        match bytes.and_then(|bytes| EncodedImage::new(name.clone(), &bytes)) {
            Ok(image) => {
                image.check_size().context(name)?;
                budget.spend(image.memory_bytes)?;
                file_indices.push(index);
                images.push(image);
            }
            Err(error) => {
                // A damaged image is charged too. Any number of images may share one source, and each read takes time.
                budget.spend(encoded_size)?;
                warnings.push(left_out_warning(&name, &error));
            }
        }
    }
    for slot in materials.iter_mut().flat_map(|material| &mut material.textures) {
        let Some(texture) = slot else { continue };
        match file_indices.binary_search(&texture.image) {
            Ok(new_index) => texture.image = new_index,
            Err(_) => *slot = None,
        }
    }
    Ok(images)
}

/// The bytes of image `index`, from a buffer view or a URI.
fn encoded_bytes<'a>(file: &'a GltfFile, index: usize) -> Result<Cow<'a, [u8]>> {
    let image = checked_item(&file.root.images, index, "image")?;
    match image.buffer_view {
        Some(view) => file.views.get(view.value()).map(Cow::from),
        None => file.folder.fetch(image.uri.as_ref().context("it has no data")?).map(Cow::from),
    }
}
