//! Pictures whose size is known, and allowed, before they are decoded.

use std::io::Cursor;

use anyhow::{Context, Result, anyhow, ensure};
use image::{DynamicImage, ImageDecoder, ImageReader};

use crate::io::limits;

/// What a picture's header says.
pub struct Picture {
    width: u32,
    height: u32,
    /// Once decoded to at least RGBA.
    pub bytes: u64,
}

impl Picture {
    /// The content tells the format, since a declared type is often wrong.
    pub fn measure(encoded: &[u8]) -> Result<Self> {
        let decoder = reader(encoded)?.into_decoder()?;
        let (width, height) = decoder.dimensions();
        let bytes = (u64::from(width) * u64::from(height)).saturating_mul(4).max(decoder.total_bytes());
        Ok(Self { width, height, bytes })
    }

    pub fn check(&self) -> Result<()> {
        let Self { width, height, .. } = *self;
        let allowed = limits::PICTURE_SIDE.check(width.max(height));
        let allowed = allowed.and(limits::PICTURE_AREA.check(u64::from(width) * u64::from(height)));
        allowed.map_err(|error| anyhow!("at {width} by {height}, {error}"))
    }

    pub fn decode(encoded: &[u8]) -> Result<DynamicImage> {
        Self::measure(encoded)?.check()?;
        let image = reader(encoded)?.decode()?;
        ensure!(image.width() > 0 && image.height() > 0, "it has no pixels");
        Ok(image)
    }
}

fn reader(encoded: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>> {
    let format = image::guess_format(encoded).ok().filter(|format| format.reading_enabled());
    let format = format.context("it is not a PNG, JPEG, WebP or HDR picture")?;
    let mut reader = ImageReader::with_format(Cursor::new(encoded), format);
    let mut allowed = image::Limits::default();
    allowed.max_alloc = Some(limits::TEXTURES.most as u64);
    reader.limits(allowed);
    Ok(reader)
}
