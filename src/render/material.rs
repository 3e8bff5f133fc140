//! Converts an imported material into the pipeline state that draws it and the uniform that its shaders read.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use crate::gpu::{BlendMode, Buffer, DepthMode, GpuImage, GpuSampler};
use crate::import::{AlphaMode, ColorBind, Material, MaterialColor, Shading, Slot, Specular, Texture};

/// Some outlines have a width that is a fraction of the picture's height, so their width in metres grows with distance.
/// Culling needs an upper limit, and uses the width at the distance where the picture's height spans this many metres.
/// A model that far away is only a speck.
const FURTHEST_PICTURE_HEIGHT_METRES: f32 = 1000.0;
/// Any negative cutoff tells the shaders that a material is not masked.
const NO_ALPHA_CUTOFF: f32 = -1.0;

/// How many textures a draw can bind.
pub const TEXTURE_UNITS: usize = 10;
/// The slot in each texture unit, for physically based and for toon shading. `material.wgsl` has the same orders.
const PHYSICAL_SLOTS: [Slot; TEXTURE_UNITS] = [
    Slot::BaseColor,
    Slot::Surface,
    Slot::Normal,
    Slot::Mask,
    Slot::Emissive,
    Slot::Clearcoat,
    Slot::SpecularColor,
    Slot::Specular,
    Slot::ClearcoatRoughness,
    Slot::ClearcoatNormal,
];
const TOON_SLOTS: [Slot; 9] = [
    Slot::BaseColor,
    Slot::Surface,
    Slot::Normal,
    Slot::Mask,
    Slot::Emissive,
    Slot::Matcap,
    Slot::Rim,
    Slot::ShadingShift,
    Slot::UvAnimationMask,
];
/// The first so many of [`PHYSICAL_SLOTS`] are those of glTF without extensions.
const CORE_SLOT_COUNT: usize = 5;

/// Which pair of vertex and fragment shaders draws a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ShadingProgram {
    /// A cheaper form of `Physical`, for the materials that [`is_matte`] accepts.
    Matte,
    /// glTF's physically based shading.
    Physical,
    /// The same with a clear coat and specular textures, which cost more.
    Layered,
    Unlit,
    /// VRM's MToon shading.
    Toon,
    /// MToon's outline, which is a second draw of a toon surface.
    Outline,
}

impl ShadingProgram {
    pub fn of(material: &Material) -> Self {
        let has_texture = |slot: &Slot| material.textures[*slot as usize].is_some();
        match material.shading {
            Shading::Unlit => Self::Unlit,
            Shading::Toon(_) => Self::Toon,
            _ if material.clearcoat.strength > 0.0 || PHYSICAL_SLOTS[CORE_SLOT_COUNT..].iter().any(has_texture) => {
                Self::Layered
            }
            _ if is_matte(material) => Self::Matte,
            _ => Self::Physical,
        }
    }

    /// The slot in each texture unit that the program reads.
    pub fn slots(self) -> &'static [Slot] {
        match self {
            Self::Matte | Self::Unlit => &PHYSICAL_SLOTS[..1],
            Self::Physical => &PHYSICAL_SLOTS[..CORE_SLOT_COUNT],
            Self::Layered => &PHYSICAL_SLOTS,
            Self::Toon | Self::Outline => &TOON_SLOTS,
        }
    }
}

/// Whether `material` is a rough, opaque, one-sided non-metal, with no texture but that of its base colour.
fn is_matte(material: &Material) -> bool {
    /// A smoother surface shows a recognisable reflection of the environment.
    const MIN_ROUGHNESS: f32 = 0.5;

    matches!(material.shading, Shading::MetallicRoughness { metallic: 0.0, roughness: MIN_ROUGHNESS..=1.0 })
        && material.alpha == AlphaMode::Opaque
        && !material.double_sided
        && material.specular == Specular::default()
        && PHYSICAL_SLOTS[1..].iter().all(|&slot| material.textures[slot as usize].is_none())
}

#[derive(Clone)]
pub struct GpuTexture {
    pub image: Arc<GpuImage>,
    pub sampler: Arc<GpuSampler>,
}

/// What the CPU needs in order to sort, bind and draw a material's surfaces.
pub struct GpuMaterial {
    pub program: ShadingProgram,
    pub blend_mode: BlendMode,
    pub depth_mode: DepthMode,
    pub double_sided: bool,
    /// Among surfaces with the same blend mode, those with a lower number are drawn first.
    pub render_queue: i32,
    /// How far the outline can stand out from the mesh, or 0 if there is no outline.
    pub max_outline_metres: f32,
    /// A texture for each of the program's slots, with a white one wherever the material has none.
    pub textures: Vec<GpuTexture>,
    /// The CPU's copy of the uniform, for an instance whose expressions change a colour.
    pub uniform: MaterialUniform,
}

impl GpuMaterial {
    pub fn new(material: &Material, textures: Vec<GpuTexture>) -> Self {
        let max_outline_metres = match material.shading {
            Shading::Toon(toon) if toon.outline_on_screen => {
                toon.outline_width.max(0.0) * FURTHEST_PICTURE_HEIGHT_METRES
            }
            Shading::Toon(toon) => toon.outline_width.max(0.0),
            _ => 0.0,
        };
        let blend_mode = match material.alpha {
            AlphaMode::Opaque => BlendMode::Opaque,
            AlphaMode::Mask { .. } => BlendMode::Masked,
            AlphaMode::Blend { .. } => BlendMode::Blended,
        };
        let depth_mode = match material.alpha {
            AlphaMode::Blend { writes_depth: false } => DepthMode::Test,
            _ => DepthMode::TestAndWrite,
        };
        Self {
            program: ShadingProgram::of(material),
            uniform: MaterialUniform::new(material),
            blend_mode,
            depth_mode,
            double_sided: material.double_sided,
            render_queue: material.queue,
            max_outline_metres,
            textures,
        }
    }
}

/// Whether the texture in `slot` holds colours, which are stored as sRGB, rather than linear data such as normals.
pub fn texture_is_srgb(material: &Material, slot: Slot) -> bool {
    match slot {
        Slot::BaseColor | Slot::Emissive | Slot::Matcap | Slot::Rim | Slot::SpecularColor => true,
        // This slot holds metalness and roughness, or else a specular or shade colour.
        Slot::Surface => !matches!(material.shading, Shading::MetallicRoughness { .. }),
        _ => false,
    }
}

/// A material's parameters. The layout matches `Material` in `material.wgsl`, which explains each field at length.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MaterialUniform {
    base_color: Vec4,
    emissive: Vec3,
    normal_scale: f32,
    /// Roughness and metalness, or specular colour and glossiness, or MToon's shade colour and shading shift.
    surface_factors: Vec4,
    /// Bit `n` is set if the material has a texture in unit `n`.
    texture_bits: u32,
    /// This is 1 for the specular-glossiness workflow, and otherwise 0.
    is_specular_glossiness: u32,
    occlusion_strength: f32,
    alpha_cutoff: f32,
    specular_color: Vec3,
    specular_strength: f32,
    coat_strength: f32,
    coat_roughness: f32,
    coat_normal_scale: f32,
    /// This is 1 for an opaque material, to override any alpha in its textures, and otherwise 0.
    min_alpha: f32,
    // The fields from here to `uv_spin` are MToon's, and are 0 for other materials.
    matcap: Vec3,
    toony: f32,
    rim: Vec3,
    rim_power: f32,
    outline: Vec3,
    outline_lighting: f32,
    rim_lift: f32,
    outline_metres: f32,
    outline_picture_fraction: f32,
    rim_lighting: f32,
    shift_texture_scale: f32,
    ambient_equalization: f32,
    uv_scroll: Vec2,
    uv_spin: f32,
    _padding: [f32; 3],
    uv_transforms: [UvTransformUniform; TEXTURE_UNITS],
    /// The padding makes the size a multiple of any buffer offset alignment, so each uniform of an array can be bound.
    _end_padding: [Vec4; 6],
}

const _: () = assert!(size_of::<MaterialUniform>().is_multiple_of(Buffer::ALIGNMENT));

impl MaterialUniform {
    pub fn new(material: &Material) -> Self {
        let mut uniform = Self {
            base_color: material.base_color,
            emissive: material.emissive,
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            specular_color: material.specular.color,
            specular_strength: material.specular.strength,
            coat_strength: material.clearcoat.strength,
            coat_roughness: material.clearcoat.roughness,
            coat_normal_scale: material.clearcoat.normal_scale,
            alpha_cutoff: match material.alpha {
                AlphaMode::Mask { cutoff } => cutoff.max(0.0),
                _ => NO_ALPHA_CUTOFF,
            },
            min_alpha: if material.alpha == AlphaMode::Opaque { 1.0 } else { 0.0 },
            ..Self::zeroed()
        };
        for (unit, &slot) in ShadingProgram::of(material).slots().iter().enumerate() {
            if let Some(texture) = &material.textures[slot as usize] {
                uniform.texture_bits |= 1 << unit;
                uniform.uv_transforms[unit] = UvTransformUniform::new(texture);
            }
        }
        match material.shading {
            Shading::MetallicRoughness { metallic, roughness } => {
                // A glTF texture has roughness in green and metalness in blue, and the factors multiply its texels.
                uniform.surface_factors = Vec4::new(0.0, roughness, metallic, 0.0);
            }
            Shading::SpecularGlossiness { specular, glossiness } => {
                uniform.surface_factors = specular.extend(glossiness);
                uniform.is_specular_glossiness = 1;
            }
            Shading::Unlit => {}
            Shading::Toon(toon) => {
                uniform.surface_factors = toon.shade.extend(toon.shift);
                uniform.matcap = toon.matcap;
                uniform.toony = toon.toony;
                uniform.rim = toon.rim;
                uniform.rim_power = toon.rim_power;
                uniform.rim_lift = toon.rim_lift;
                uniform.rim_lighting = toon.rim_lighting;
                uniform.shift_texture_scale = toon.shift_texture_scale;
                uniform.ambient_equalization = toon.ambient_equalization;
                uniform.uv_scroll = toon.uv_scroll;
                uniform.uv_spin = toon.uv_spin;
                uniform.outline = toon.outline;
                uniform.outline_lighting = toon.outline_lighting;
                if toon.outline_on_screen {
                    uniform.outline_picture_fraction = toon.outline_width;
                } else {
                    uniform.outline_metres = toon.outline_width;
                }
            }
        }
        uniform
    }

    /// Adds what an expression does to one of the colours.
    pub fn change_color(&mut self, bind: &ColorBind) {
        let rgb = bind.change.truncate();
        match bind.color {
            MaterialColor::Base => self.base_color += bind.change,
            MaterialColor::Emissive => self.emissive += rgb,
            MaterialColor::Shade => self.surface_factors += rgb.extend(0.0),
            MaterialColor::Matcap => self.matcap += rgb,
            MaterialColor::Rim => self.rim += rgb,
            MaterialColor::Outline => self.outline += rgb,
        }
    }
}

/// Both selects a texture's set of coordinates and transforms it. The layout matches `UvTransform` in `material.wgsl`.
///
/// The shader holds the two sets in one vector, `(u0, v0, u1, v1)`, and takes its dot product with each row. The half
/// of a row that belongs to the unused set is zero.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct UvTransformUniform {
    u_row: Vec4,
    v_row: Vec4,
    /// Only x and y are used.
    offset: Vec4,
}

impl UvTransformUniform {
    fn new(texture: &Texture) -> Self {
        let widen = |row: Vec2| {
            if texture.second_uvs { Vec4::new(0.0, 0.0, row.x, row.y) } else { Vec4::new(row.x, row.y, 0.0, 0.0) }
        };
        let linear = texture.transform.matrix2;
        let offset = texture.transform.translation;
        Self {
            u_row: widen(linear.row(0)),
            v_row: widen(linear.row(1)),
            offset: Vec4::new(offset.x, offset.y, 0.0, 0.0),
        }
    }
}
