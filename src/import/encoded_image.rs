//! An image as its file holds it. Only a command that draws or exports it pays for decoding it.

use std::io::Cursor;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use image::imageops::FilterType;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use crate::io::limits;

const KTX2_SIGNATURE: &[u8] = b"\xabKTX 20\xbb";

/// An image whose header has been read. Clones share the bytes.
#[derive(Clone, Debug)]
pub struct EncodedImage {
    /// What messages call the image, such as "image 3".
    pub name: String,
    bytes: Arc<[u8]>,
    encoding: ImageEncoding,
    width: u32,
    height: u32,
    /// The memory that the image needs: the greatest of its sizes as RGBA, as its own pixel format and as encoded.
    pub memory_bytes: u64,
    /// An opacity map, which replaces this image's alpha.
    pub opacity: Option<Box<EncodedImage>>,
}

#[derive(Clone, Copy, Debug)]
enum ImageEncoding {
    Plain(ImageFormat),
    /// Basis Universal's ETC1S or UASTC.
    Ktx2,
}

impl EncodedImage {
    /// Reads only the header. The format is told from the bytes, because a declared MIME type is often wrong. TGA has no
    /// signature, so for that the `name` must end in `.tga`.
    pub fn new(name: String, bytes: &[u8]) -> Result<Self> {
        let (encoding, (width, height), own_bytes) = if bytes.starts_with(KTX2_SIGNATURE) {
            (ImageEncoding::Ktx2, open_ktx2(bytes)?.base_dimensions(), 0)
        } else {
            let by_name = name.to_lowercase().ends_with(".tga").then_some(ImageFormat::Tga);
            let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled).or(by_name);
            let format = format.context("it is not a PNG, JPEG, WebP, KTX2, TGA, BMP or HDR picture")?;
            let decoder = reader(bytes, format).into_decoder()?;
            (ImageEncoding::Plain(format), decoder.dimensions(), decoder.total_bytes())
        };
        ensure!(width > 0 && height > 0, "it has no pixels");
        let rgba_bytes = (u64::from(width) * u64::from(height)).saturating_mul(4);
        let memory_bytes = rgba_bytes.max(own_bytes).max(bytes.len() as u64);
        Ok(Self { name, bytes: bytes.into(), encoding, width, height, memory_bytes, opacity: None })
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
        let image = match self.encoding {
            ImageEncoding::Plain(format) => reader(&self.bytes, format).decode()?,
            ImageEncoding::Ktx2 => {
                let texels =
                    open_ktx2(&self.bytes)?.transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE);
                let image = texels.ok().and_then(|texels| RgbaImage::from_raw(self.width, self.height, texels));
                image.context("its KTX2 data is damaged")?.into()
            }
        };
        match &self.opacity {
            Some(opacity) => Ok(with_opacity(image.into_rgba8(), &opacity.decode()?).into()),
            None => Ok(image),
        }
    }
}

fn open_ktx2(bytes: &[u8]) -> Result<basisu::Transcoder<'_>> {
    basisu::Transcoder::new(bytes).ok().context("it is a KTX2 file that is damaged, or is neither ETC1S nor UASTC")
}

/// A reader with a limit on the memory that it may take.
fn reader(encoded: &[u8], format: ImageFormat) -> ImageReader<Cursor<&[u8]>> {
    let mut reader = ImageReader::with_format(Cursor::new(encoded), format);
    let mut allowed = image::Limits::default();
    allowed.max_alloc = Some(limits::TEXTURES.max as u64);
    reader.limits(allowed);
    reader
}

/// Gives `image` the alpha of `opacity`, or its brightness if it is opaque throughout.
fn with_opacity(mut image: RgbaImage, opacity: &DynamicImage) -> RgbaImage {
    let opacity = opacity.resize_exact(image.width(), image.height(), FilterType::Triangle).into_luma_alpha8();
    let channel = usize::from(opacity.pixels().any(|texel| texel[1] < u8::MAX));
    for (texel, opacity) in image.pixels_mut().zip(opacity.pixels()) {
        texel[3] = opacity[channel];
    }
    image
}
