//! The sky, as a background and as a source of light.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk;
use glam::{UVec2, Vec2, Vec3A, Vec4};
use image::{DynamicImage, Rgb32FImage};

use super::cube::Cube;
use crate::gpu::{Gpu, Image, ImageShape, Upload};
use crate::import::EncodedImage;
use crate::math::{linear_from_srgb, smoothstep};

const REFLECTION_SIZE: usize = 64;
const REFLECTION_LEVELS: usize = 5;
/// Well within a half float, and enough for any highlight.
const BRIGHTEST: f32 = 1000.0;

pub struct EnvironmentMap {
    picture: Option<Arc<EncodedImage>>,
    pub sky: Arc<Image>,
    pub reflections: Arc<Image>,
    pub irradiance: [Vec4; 9],
    /// Until the first frame that uses them.
    pub(super) upload: Option<Upload>,
}

impl EnvironmentMap {
    /// This is slow, and may be done on any thread.
    pub fn new(gpu: &Arc<Gpu>, picture: Option<&Arc<EncodedImage>>) -> Result<Self> {
        let (sky, light) = match picture {
            Some(picture) => {
                let picture = &radiance(picture)?;
                let size = (picture.width() as usize / 4).next_power_of_two().clamp(REFLECTION_SIZE, 1024);
                let sky = Cube::new(size, |direction| look_up(picture, direction));
                let light = sky.shrunk(REFLECTION_SIZE);
                (sky, light)
            }
            None => (Cube::new(128, clear_sky), Cube::new(REFLECTION_SIZE, daylight)),
        };
        let coarse = light.shrunk(16);
        let blurred = (1..REFLECTION_LEVELS)
            .map(|level| coarse.blurred(REFLECTION_SIZE >> level, level as f32 / (REFLECTION_LEVELS - 1) as f32));
        let levels: Vec<Cube> = [light].into_iter().chain(blurred).collect();

        let mut upload = Upload::new(gpu);
        let sky = stage(&mut upload, "the sky", &[sky])?;
        let reflections = stage(&mut upload, "the sky's reflections", &levels)?;

        Ok(Self { picture: picture.cloned(), sky, reflections, irradiance: coarse.irradiance(), upload: Some(upload) })
    }

    pub fn are(&self, picture: Option<&Arc<EncodedImage>>) -> bool {
        self.picture.as_ref().map(Arc::as_ptr) == picture.map(Arc::as_ptr)
    }
}

/// Decodes an image into linear light. Only an HDR file holds that already.
fn radiance(image: &EncodedImage) -> Result<Rgb32FImage> {
    match image.decode().with_context(|| format!("cannot light the scene with {}", image.name))? {
        DynamicImage::ImageRgb32F(linear) => Ok(linear),
        srgb => {
            let mut pixels = srgb.into_rgb32f();
            for pixel in pixels.pixels_mut() {
                pixel.0 = linear_from_srgb(pixel.0.into()).into();
            }
            Ok(pixels)
        }
    }
}

fn stage(upload: &mut Upload, name: &str, levels: &[Cube]) -> Result<Arc<Image>> {
    let flat = ImageShape::flat(vk::Format::R16G16B16A16_SFLOAT, UVec2::splat(levels[0].size as u32));
    let bytes: Vec<_> = levels.iter().map(Cube::bytes).collect();
    let bytes: Vec<_> = bytes.iter().map(Vec::as_slice).collect();
    upload.texture(name, ImageShape { layers: 6, levels: levels.len() as u32, ..flat }, &bytes)
}

fn look_up(equirectangular: &Rgb32FImage, direction: Vec3A) -> Vec3A {
    let uv = Vec2::new(0.5 + direction.x.atan2(-direction.z) / TAU, direction.y.clamp(-1.0, 1.0).acos() / PI);
    let texel = image::imageops::sample_bilinear(equirectangular, uv.x.clamp(0.0, 1.0), uv.y);
    let radiance = texel.map_or(Vec3A::ZERO, |texel| texel.0.into());
    if radiance.is_nan() { Vec3A::ZERO } else { radiance.clamp(Vec3A::ZERO, Vec3A::splat(BRIGHTEST)) }
}

fn clear_sky(direction: Vec3A) -> Vec3A {
    const ZENITH: Vec3A = Vec3A::new(0.24, 0.42, 0.78);
    const HORIZON: Vec3A = Vec3A::new(0.76, 0.81, 0.86);
    const GROUND: Vec3A = Vec3A::new(0.40, 0.37, 0.33);
    let above = ZENITH.lerp(HORIZON, (1.0 - direction.y.max(0.0)).powi(4));
    above.lerp(GROUND, smoothstep(0.0, -0.25, direction.y))
}

/// Brighter overhead than the sky looks, and far less blue: an eye adapts to that blue, but on a display it greys skin.
fn daylight(direction: Vec3A) -> Vec3A {
    let sky = clear_sky(direction);
    sky.lerp(Vec3A::new(0.80, 0.77, 0.72), 0.75 * smoothstep(-0.2, 0.2, direction.y))
}
