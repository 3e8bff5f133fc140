//! Image-based lighting: turns a panorama, or a generated sky, into a background and a source of ambient light.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk;
use glam::{UVec2, Vec3A, Vec4};
use image::{DynamicImage, Rgb, Rgb32FImage};

use super::cube_map::CubeMap;
use crate::gpu::{GpuImage, ImageShape, Upload};
use crate::import::EncodedImage;
use crate::math::{linear_from_srgb, smoothstep};

// Each size below is the width of a cube map's face, in texels.
const MAX_SKY_SIZE: usize = 1024;
const GENERATED_SKY_SIZE: usize = 128;
const PREFILTERED_SIZE: usize = 64;
/// The filters visit every texel of their source, so they work from a copy of this small size.
const FILTER_SOURCE_SIZE: usize = 16;

/// The prefiltered map has a mip level for each of this many roughnesses, evenly spaced from 0 to 1.
const PREFILTERED_LEVELS: usize = 5;
/// A panorama is clamped to this radiance, which fits well within a half float and is enough for any highlight.
const MAX_RADIANCE: f32 = 1000.0;

/// The scene's distant surroundings, in the three forms that the shaders need.
pub struct EnvironmentMap {
    /// The cube map that is drawn as the background.
    pub sky: Arc<GpuImage>,
    /// The cube map for specular reflections. Each mip level is blurred for a greater roughness.
    pub prefiltered_sky: Arc<GpuImage>,
    /// The diffuse light, as spherical-harmonic coefficients.
    pub irradiance: [Vec4; 9],
}

impl EnvironmentMap {
    /// Filters an equirectangular `panorama`, or else the generated sky. The maps are staged in `upload`.
    pub fn new(upload: &mut Upload, panorama: Option<&Arc<EncodedImage>>) -> Result<Self> {
        let background;
        let light_source;
        if let Some(panorama) = panorama {
            let pixels = decode_linear(panorama)?;
            // Four faces go round the horizon, so each takes a quarter of the panorama's width.
            let size = (pixels.width() as usize / 4).next_power_of_two().clamp(PREFILTERED_SIZE, MAX_SKY_SIZE);
            background = CubeMap::from_fn(size, |direction| sample_panorama(&pixels, direction));
            light_source = background.downsampled(PREFILTERED_SIZE);
        } else {
            background = CubeMap::from_fn(GENERATED_SKY_SIZE, generated_sky);
            light_source = CubeMap::from_fn(PREFILTERED_SIZE, generated_light);
        }

        let filter_source = light_source.downsampled(FILTER_SOURCE_SIZE);
        // Level 0 is for a roughness of 0, which needs no blurring.
        let mut levels = vec![light_source];
        for level in 1..PREFILTERED_LEVELS {
            let roughness = level as f32 / (PREFILTERED_LEVELS - 1) as f32;
            levels.push(filter_source.prefiltered(PREFILTERED_SIZE >> level, roughness));
        }

        Ok(Self {
            sky: stage_cube_map(upload, "the sky", &[background])?,
            prefiltered_sky: stage_cube_map(upload, "the sky's reflections", &levels)?,
            irradiance: filter_source.irradiance(),
        })
    }
}

/// Decodes an image into linear radiance. An HDR file is linear already, and any other is taken to be sRGB.
fn decode_linear(image: &EncodedImage) -> Result<Rgb32FImage> {
    match image.decode().with_context(|| format!("cannot light the scene with {}", image.name))? {
        DynamicImage::ImageRgb32F(linear) => Ok(linear),
        srgb => {
            let mut pixels = srgb.into_rgb32f();
            for Rgb(color) in pixels.pixels_mut() {
                *color = linear_from_srgb((*color).into()).into();
            }
            Ok(pixels)
        }
    }
}

/// Stages a half-float cube map whose mip levels are `levels`, starting with the largest.
fn stage_cube_map(upload: &mut Upload, name: &str, levels: &[CubeMap]) -> Result<Arc<GpuImage>> {
    let face = ImageShape::flat(vk::Format::R16G16B16A16_SFLOAT, UVec2::splat(levels[0].size as u32));
    let shape = ImageShape { layers: ImageShape::CUBE_LAYERS, levels: levels.len() as u32, ..face };
    let level_bytes: Vec<Vec<u8>> = levels.iter().map(CubeMap::to_rgba16f).collect();
    let level_slices: Vec<&[u8]> = level_bytes.iter().map(Vec::as_slice).collect();
    upload.texture(name, shape, &level_slices)
}

/// Returns the radiance in a unit `direction`, from an equirectangular panorama that has -Z at its centre.
fn sample_panorama(panorama: &Rgb32FImage, direction: Vec3A) -> Vec3A {
    let u = 0.5 + direction.x.atan2(-direction.z) / TAU;
    let v = direction.y.clamp(-1.0, 1.0).acos() / PI;
    let texel = image::imageops::sample_bilinear(panorama, u.clamp(0.0, 1.0), v);
    let radiance = texel.map_or(Vec3A::ZERO, |Rgb(color)| color.into());
    if radiance.is_nan() { Vec3A::ZERO } else { radiance.clamp(Vec3A::ZERO, Vec3A::splat(MAX_RADIANCE)) }
}

/// Returns how the generated sky looks in a unit `direction`: blue overhead, pale at the horizon and brown below.
fn generated_sky(direction: Vec3A) -> Vec3A {
    const ZENITH: Vec3A = Vec3A::new(0.24, 0.42, 0.78);
    const HORIZON: Vec3A = Vec3A::new(0.76, 0.81, 0.86);
    const GROUND: Vec3A = Vec3A::new(0.40, 0.37, 0.33);
    // The fourth power keeps the haze close to the horizon. The ground fades in over about 15 degrees below it.
    let haze = (1.0 - direction.y.max(0.0)).powi(4);
    let ground_weight = smoothstep(0.0, -0.25, direction.y);
    ZENITH.lerp(HORIZON, haze).lerp(GROUND, ground_weight)
}

/// Returns the light that the generated sky casts from a unit `direction`.
///
/// Above the horizon this light is brighter and far less blue than the sky looks. Outdoors the eye adapts to blue
/// skylight, but on a display blue light makes skin look grey.
fn generated_light(direction: Vec3A) -> Vec3A {
    const WARM_WHITE: Vec3A = Vec3A::new(0.80, 0.77, 0.72);
    const MAX_WHITE_WEIGHT: f32 = 0.75;
    let above_horizon = smoothstep(-0.2, 0.2, direction.y);
    generated_sky(direction).lerp(WARM_WHITE, MAX_WHITE_WEIGHT * above_horizon)
}
