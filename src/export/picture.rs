//! Writes one picture as a PNG file that names inhabit as its software.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use image::RgbaImage;

use super::signature::{SIGNATURE, is_signature};

/// The PNG specification's keyword for the program that made an image.
const SOFTWARE: &str = "Software";
/// Every PNG starts with these bytes.
pub const PNG_MAGIC: &[u8] = b"\x89PNG\r\n\x1a\n";

/// Writes `picture` to `path`. The file appears whole or not at all.
pub fn save_picture(picture: &RgbaImage, path: &Path) -> Result<()> {
    crate::io::write_whole(path, |file| {
        encode(picture, file).with_context(|| format!("cannot write {}", path.display()))
    })
}

fn encode(picture: &RgbaImage, out: &mut dyn Write) -> Result<()> {
    let mut encoder = png::Encoder::new(out, picture.width(), picture.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Adaptive);
    encoder.add_text_chunk(SOFTWARE.into(), SIGNATURE.into())?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(picture)?;
    writer.finish()?;
    Ok(())
}

/// Whether `start`, the first bytes of a PNG, is what [`save_picture`] writes.
///
/// Some editors carry a `Software` text over to the file that they save, but they add chunks of their own. The text
/// must therefore be the only chunk between the header and the pixels.
pub fn is_our_png(start: &[u8]) -> bool {
    let mut rest = start.get(PNG_MAGIC.len()..).unwrap_or_default();
    if take_chunk(&mut rest, b"IHDR").is_none() {
        return false;
    }
    let Some(text) = take_chunk(&mut rest, b"tEXt") else { return false };
    let text = String::from_utf8_lossy(text);
    let is_signed = text.split_once('\0').is_some_and(|(keyword, value)| keyword == SOFTWARE && is_signature(value));
    // The pixels may run on past `start`, so only their chunk's type is read. It follows a four-byte length.
    is_signed && rest.get(4..8) == Some(b"IDAT")
}

/// If `bytes` starts with a whole chunk of `chunk_type`, moves `bytes` past that chunk and returns the chunk's data.
fn take_chunk<'a>(bytes: &mut &'a [u8], chunk_type: &[u8; 4]) -> Option<&'a [u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (data, rest) = rest.strip_prefix(chunk_type)?.split_at_checked(u32::from_be_bytes(*length) as usize)?;
    let (_checksum, rest) = rest.split_first_chunk::<4>()?;
    *bytes = rest;
    Some(data)
}
