//! The images that materials use. One that is damaged or missing costs only itself; too much refuses the file.

use std::borrow::Cow;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::{Document, item};
use crate::import::{Image, Material, Picture, Texture};
use crate::io::limits;

/// Decodes the images, and renumbers the textures to match.
pub fn read(document: &Document, materials: &mut [Material], warnings: &mut Vec<String>) -> Result<Vec<Image>> {
    let mut used: Vec<usize> = materials.iter().flat_map(|m| m.textures.iter().flatten()).map(|t| t.image).collect();
    used.sort_unstable();
    used.dedup();
    let sources = used.iter().map(|&index| encoded(document, index));
    let (mut weighed, budget) = (Vec::new(), limits::TEXTURES.budget());
    for (index, source) in used.iter().zip(sources) {
        document.folder.read.check()?;
        if let Ok(bytes) = &source {
            let picture = Picture::measure(bytes).ok();
            picture.iter().try_for_each(Picture::check).with_context(|| format!("image {index}"))?;
            budget.spend(picture.map_or(0, |picture| picture.bytes).max(bytes.len() as u64))?;
        }
        weighed.push(source);
    }

    let decode = |source: Result<Cow<[u8]>>| Ok(Picture::decode(&source?)?.into_rgba8());
    let decoded: Vec<Result<Image>> = weighed.into_par_iter().map(decode).collect();
    let (mut kept, mut images) = (Vec::new(), Vec::new());
    for (index, result) in used.into_iter().zip(decoded) {
        match result {
            Ok(image) => {
                kept.push(index);
                images.push(image);
            }
            Err(error) => warnings.push(format!("image {index} is left out: {error:#}")),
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
