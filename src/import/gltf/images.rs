//! The images that materials use. One that is damaged or missing costs only itself; too much refuses the file.

use std::borrow::Cow;
use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::{Document, item};
use crate::import::textures::left_out;
use crate::import::{EncodedImage, Material, Texture};
use crate::io::limits;

/// Reads the header of each image that a material uses, and renumbers the textures to match the list that it returns.
pub fn read(document: &Document, materials: &mut [Material], warnings: &mut Vec<String>) -> Result<Vec<EncodedImage>> {
    let textures = materials.iter().flat_map(|material| material.textures.iter().flatten());
    let used: BTreeSet<usize> = textures.map(|texture| texture.image).collect();
    let budget = limits::TEXTURES.budget();
    let mut kept = Vec::new();
    let mut images = Vec::new();
    for index in used {
        let name = format!("image {index}");
        let bytes = encoded(document, index);
        document.folder.read.check()?;
        let encoded_size = bytes.as_ref().map_or(0, |bytes| bytes.len());
        match bytes.and_then(|bytes| EncodedImage::new(name.clone(), &bytes)) {
            Ok(image) => {
                image.check_size().context(name)?;
                budget.spend(image.memory_bytes)?;
                kept.push(index);
                images.push(image);
            }
            Err(error) => {
                // Any number of images may share one damaged source, and reading each takes time.
                budget.spend(encoded_size)?;
                warnings.push(left_out(&name, &error));
            }
        }
    }
    for slot in materials.iter_mut().flat_map(|material| &mut material.textures) {
        *slot = slot.and_then(|texture| Some(Texture { image: kept.binary_search(&texture.image).ok()?, ..texture }));
    }
    Ok(images)
}

fn encoded<'a>(document: &'a Document, index: usize) -> Result<Cow<'a, [u8]>> {
    let source = item(&document.root.images, index, "image")?;
    match source.buffer_view {
        Some(view) => document.views.get(view.value()).map(Cow::from),
        None => document.folder.fetch(source.uri.as_ref().context("it has no data")?).map(Cow::from),
    }
}
