//! Generates the textures of a scene's shapes and floor. Each is a grey picture that tiles, which the surface's colour
//! multiplies.

use std::f32::consts::TAU;
use std::sync::OnceLock;

use glam::{IVec2, Vec2};
use schemars::JsonSchema;
use serde::Deserialize;
use strum::EnumCount;

use crate::import::{EncodedImage, Image};
use crate::math::smoothstep;

/// Every pattern repeats a whole number of times in this distance.
pub const FLOOR_PERIOD_METRES: f32 = 2.0;

/// A generated texture. "grid" has a line every metre, and "wood" and "planks" have their grain along X.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema, EnumCount)]
#[serde(rename_all = "lowercase")]
pub enum SurfacePattern {
    Grid,
    Planks,
    Wood,
    Plaster,
    Fabric,
}

impl SurfacePattern {
    /// The width and height that the picture covers.
    pub fn metres(self) -> f32 {
        match self {
            Self::Planks => FLOOR_PERIOD_METRES,
            Self::Grid | Self::Wood | Self::Plaster => 1.0,
            Self::Fabric => 0.25,
        }
    }

    pub fn image(self) -> EncodedImage {
        static IMAGES: [OnceLock<Image>; SurfacePattern::COUNT] = [const { OnceLock::new() }; SurfacePattern::COUNT];

        let texels = if self == Self::Planks { 768 } else { 256 };
        let generate = || {
            Image::from_fn(texels, texels, |x, y| {
                let uv = (Vec2::new(x as f32, y as f32) + 0.5) / texels as f32;
                let grey = (self.brightness(uv) * 255.0).round() as u8;
                image::Rgba([grey, grey, grey, u8::MAX])
            })
        };
        EncodedImage::from_pixels("a pattern", IMAGES[self as usize].get_or_init(generate))
    }

    /// The brightness in sRGB, up to 1, at `uv` in the unit square.
    fn brightness(self, uv: Vec2) -> f32 {
        match self {
            Self::Grid if uv.min(1.0 - uv).min_element() < 1.0 / 256.0 => 0.843,
            Self::Grid => 1.0,
            Self::Planks => planks(uv),
            Self::Wood => grain(uv),
            Self::Plaster => 1.0 - 0.025 * noise(uv, 6, 6) - 0.03 * noise(uv, 40, 40) - 0.025 * noise(uv, 128, 128),
            Self::Fabric => {
                let weave = (uv.x * TAU * 32.0).sin() * (uv.y * TAU * 32.0).sin();
                0.93 + 0.07 * weave - 0.08 * noise(uv, 8, 64) - 0.08 * noise(uv, 64, 8)
            }
        }
    }
}

/// Growth rings that run along U and wander across it, with fine fibres between them.
fn grain(uv: Vec2) -> f32 {
    let rings = (uv.y * 36.0 + 3.0 * noise(uv, 3, 8)).fract();
    1.0 - 0.07 * smoothstep(0.3, 1.0, rings) - 0.07 * noise(uv, 6, 128) - 0.06 * noise(uv, 2, 12)
}

/// Rows of boards with staggered ends. Each board has its own shade and its own piece of the grain.
fn planks(uv: Vec2) -> f32 {
    const ROWS: f32 = 12.0;

    let row = (uv.y * ROWS) as i32;
    let random = |which: i32| hash(IVec2::new(row, which));
    let along = (uv.x + random(0)).fract();
    let across = (uv.y * ROWS).fract();
    let from_joint = (across.min(1.0 - across) / ROWS).min(along.min(1.0 - along));
    let joint = 0.62 + 0.38 * smoothstep(0.0, 0.0016, from_joint);
    grain(Vec2::new(along, (uv.y * 2.0 + random(1)).fract())) * (1.0 - 0.13 * random(2)) * joint
}

/// Value noise from 0 to 1 that tiles over the unit square, with this many cells across and down it.
fn noise(uv: Vec2, columns: i32, rows: i32) -> f32 {
    let cells = IVec2::new(columns, rows);
    let point = uv * cells.as_vec2();
    let corner = |x: i32, y: i32| hash((point.as_ivec2() + IVec2::new(x, y)) % cells);
    let blend = point.fract().map(|fraction| smoothstep(0.0, 1.0, fraction));
    let row = |y: i32| corner(0, y) + (corner(1, y) - corner(0, y)) * blend.x;
    row(0) + (row(1) - row(0)) * blend.y
}

/// A number from 0 to 1 that looks random, and is the same for the same `cell`.
fn hash(cell: IVec2) -> f32 {
    fastrand::Rng::with_seed((cell.x as u64) << 32 | cell.y as u64).f32()
}
