//! A material as the shaders read it.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use strum::EnumCount;

use crate::gpu::{Buffer, Coverage, Depth, Image, Sampler};
use crate::import::{AlphaMode, Material, Shading, Slot, Texture};

/// Which shaders draw a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Program {
    Physical,
    Unlit,
    Toon,
    Outline,
}

pub struct GpuMaterial {
    pub program: Program,
    pub coverage: Coverage,
    pub depth: Depth,
    pub double_sided: bool,
    pub queue: i32,
    /// How far an outline can stand out from the mesh; zero for none.
    pub outline_reach_metres: f32,
    pub textures: [(Arc<Image>, Arc<Sampler>); Slot::COUNT],
}

impl GpuMaterial {
    pub fn new(material: &Material, textures: [(Arc<Image>, Arc<Sampler>); Slot::COUNT]) -> Self {
        let (program, outline_reach_metres) = match material.shading {
            Shading::MetallicRoughness { .. } | Shading::SpecularGlossiness { .. } => (Program::Physical, 0.0),
            Shading::Unlit => (Program::Unlit, 0.0),
            // A width on the screen grows with distance. This covers it out to where the model is a speck.
            Shading::Toon(toon) if toon.outline_on_screen => (Program::Toon, toon.outline_width.max(0.0) * 1000.0),
            Shading::Toon(toon) => (Program::Toon, toon.outline_width.max(0.0)),
        };
        let (coverage, depth) = match material.alpha {
            AlphaMode::Opaque => (Coverage::Opaque, Depth::TestAndWrite),
            AlphaMode::Mask { .. } => (Coverage::Masked, Depth::TestAndWrite),
            AlphaMode::Blend { writes_depth: true } => (Coverage::Blended, Depth::TestAndWrite),
            AlphaMode::Blend { writes_depth: false } => (Coverage::Blended, Depth::Test),
        };
        let Material { double_sided, queue, .. } = *material;
        Self { program, coverage, depth, double_sided, queue, outline_reach_metres, textures }
    }
}

/// Whether the texture in `slot` holds colours, which are stored as sRGB, rather than numbers.
pub fn holds_color(material: &Material, slot: usize) -> bool {
    let metal_and_roughness =
        slot == Slot::Surface as usize && matches!(material.shading, Shading::MetallicRoughness { .. });
    !(metal_and_roughness || slot == Slot::Normal as usize || slot == Slot::Mask as usize)
}

/// `Material` of `material.wgsl`, padded so that each of an array can be bound.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MaterialUniform {
    base_color: Vec4,
    emissive: Vec3,
    normal_scale: f32,
    surface: Vec4,
    textures: u32,
    specular_glossiness: u32,
    occlusion_strength: f32,
    alpha_cutoff: f32,
    matcap: Vec3,
    toony: f32,
    rim: Vec3,
    rim_power: f32,
    outline: Vec3,
    outline_lighting: f32,
    rim_lift: f32,
    outline_metres: f32,
    outline_picture_share: f32,
    least_alpha: f32,
    uv_transforms: [[Vec4; 3]; 5],
    _padding: [Vec4; 9],
}

const _: () = assert!(size_of::<MaterialUniform>().is_multiple_of(Buffer::ALIGNMENT));

impl MaterialUniform {
    pub fn new(material: &Material) -> Self {
        let common = Self {
            base_color: material.base_color,
            emissive: material.emissive,
            normal_scale: material.normal_scale,
            textures: (0..).zip(&material.textures).map(|(slot, texture)| u32::from(texture.is_some()) << slot).sum(),
            occlusion_strength: material.occlusion_strength,
            alpha_cutoff: if let AlphaMode::Mask { cutoff } = material.alpha { cutoff.max(0.0) } else { -1.0 },
            least_alpha: matches!(material.alpha, AlphaMode::Opaque).into(),
            uv_transforms: std::array::from_fn(|slot| material.textures[slot].map(uv_transform).unwrap_or_default()),
            ..Self::zeroed()
        };
        match material.shading {
            Shading::MetallicRoughness { metallic, roughness } => {
                Self { surface: Vec4::new(0.0, roughness, metallic, 0.0), ..common }
            }
            Shading::SpecularGlossiness { specular, glossiness } => {
                Self { surface: specular.extend(glossiness), specular_glossiness: 1, ..common }
            }
            Shading::Unlit => common,
            Shading::Toon(toon) => Self {
                surface: toon.shade.extend(toon.shift),
                matcap: toon.matcap,
                toony: toon.toony,
                rim: toon.rim,
                rim_power: toon.rim_power,
                outline: toon.outline,
                outline_lighting: toon.outline_lighting,
                rim_lift: toon.rim_lift,
                outline_metres: if toon.outline_on_screen { 0.0 } else { toon.outline_width },
                outline_picture_share: if toon.outline_on_screen { toon.outline_width } else { 0.0 },
                ..common
            },
        }
    }
}

/// Rows that are zero over the set of coordinates that the texture does not use.
fn uv_transform(texture: Texture) -> [Vec4; 3] {
    let spread = |row: Vec2| Vec4::from(if texture.second_uvs { (Vec2::ZERO, row) } else { (row, Vec2::ZERO) });
    let (linear, offset) = (texture.transform.matrix2, texture.transform.translation);
    [spread(linear.row(0)), spread(linear.row(1)), (offset, Vec2::ZERO).into()]
}
