//! Materials and the images that they use. Colours are linear.

use glam::{Affine2, Vec3, Vec4};
use strum::EnumCount;

#[derive(Clone, Debug)]
pub struct Material {
    pub name: String,
    pub shading: Shading,
    pub base_color: Vec4,
    pub emissive: Vec3,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub alpha: AlphaMode,
    pub double_sided: bool,
    /// Blended surfaces with a lower number draw first.
    pub queue: i32,
    pub textures: [Option<Texture>; Slot::COUNT],
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            shading: Shading::MetallicRoughness { metallic: 0.0, roughness: 0.8 },
            base_color: Vec4::ONE,
            emissive: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha: AlphaMode::Opaque,
            double_sided: false,
            queue: 0,
            textures: [None; Slot::COUNT],
        }
    }
}

/// What each of a material's textures is for.
#[derive(Clone, Copy, Debug, EnumCount)]
pub enum Slot {
    BaseColor,
    /// Metal and roughness, specular colour and gloss, or MToon's shade colour.
    Surface,
    Normal,
    /// Occlusion, or MToon's outline width.
    Mask,
    Emissive,
    Matcap,
}

#[derive(Clone, Copy, Debug)]
pub enum Shading {
    MetallicRoughness { metallic: f32, roughness: f32 },
    SpecularGlossiness { specular: Vec3, glossiness: f32 },
    Unlit,
    Toon(Toon),
}

/// MToon, in VRM 1.0's terms.
#[derive(Clone, Copy, Debug)]
pub struct Toon {
    pub shade: Vec3,
    pub shift: f32,
    pub toony: f32,
    pub matcap: Vec3,
    pub rim: Vec3,
    pub rim_power: f32,
    pub rim_lift: f32,
    pub outline: Vec3,
    /// In metres, or as a share of the picture's height; zero for none.
    pub outline_width: f32,
    pub outline_on_screen: bool,
    /// How much the light affects the outline.
    pub outline_lighting: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    Opaque,
    Mask { cutoff: f32 },
    Blend { writes_depth: bool },
}

#[derive(Clone, Copy, Debug)]
pub struct Texture {
    pub image: usize,
    pub sampler: Sampler,
    pub second_uvs: bool,
    pub transform: Affine2,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampler {
    pub wrap: [Wrap; 2],
    pub nearest: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
}

pub type Image = image::RgbaImage;
