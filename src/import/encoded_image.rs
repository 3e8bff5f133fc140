//! An image as its file holds it. Only a command that draws or exports it pays for decoding it.

use std::io::Cursor;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use crate::io::limits;

/// A PNG, JPEG, WebP or HDR image whose header has been read. Clones share the bytes.
#[derive(Clone, Debug)]
pub struct EncodedImage {
    /// What messages call the image, such as "image 3".
    pub name: String,
    bytes: Arc<[u8]>,
    width: u32,
    height: u32,
    /// The memory that the image needs: the greatest of its sizes as RGBA, as its own pixel format and as encoded.
    pub memory_bytes: u64,
}

impl EncodedImage {
    /// Reads only the header. The format is told from the bytes, because a declared MIME type is often wrong.
    pub fn new(name: String, bytes: &[u8]) -> Result<Self> {
        let decoder = reader(bytes)?.into_decoder()?;
        let (width, height) = decoder.dimensions();
        ensure!(width > 0 && height > 0, "it has no pixels");
        let rgba_bytes = (u64::from(width) * u64::from(height)).saturating_mul(4);
        let memory_bytes = rgba_bytes.max(decoder.total_bytes()).max(bytes.len() as u64);
        Ok(Self { name, bytes: bytes.into(), width, height, memory_bytes })
    }

    /// Encodes a generated image as PNG. It panics if the image is empty.
    pub fn from_pixels(name: &str, pixels: &RgbaImage) -> Self {
        let mut png = Cursor::new(Vec::new());
        pixels.write_to(&mut png, ImageFormat::Png).expect("a PNG can be written to memory");
        Self::new(name.to_owned(), png.get_ref()).expect("our own PNG has a valid header")
    }

    /// Fails if the image is wider, higher or larger than any one image may be.
    pub fn check_size(&self) -> Result<()> {
        let Self { width, height, .. } = *self;
        let side = limits::PICTURE_SIDE.check(width.max(height));
        let area = limits::PICTURE_AREA.check(u64::from(width) * u64::from(height));
        side.and(area).map_err(|error| anyhow!("at {width} by {height}, {error}"))
    }

    /// Decodes the pixels. Damage after the header is first found here.
    pub fn decode(&self) -> Result<DynamicImage> {
        self.check_size()?;
        Ok(reader(&self.bytes)?.decode()?)
    }
}

/// A reader for whichever format `encoded` is in, with a limit on the memory that it may take.
fn reader(encoded: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>> {
    let format = image::guess_format(encoded).ok().filter(|format| format.reading_enabled());
    let format = format.context("it is not a PNG, JPEG, WebP or HDR picture")?;
    let mut reader = ImageReader::with_format(Cursor::new(encoded), format);
    let mut allowed = image::Limits::default();
    allowed.max_alloc = Some(limits::TEXTURES.max as u64);
    reader.limits(allowed);
    Ok(reader)
}
