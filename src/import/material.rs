//! Materials and the images that they use. Colours are linear.

use glam::{Affine2, Vec2, Vec3, Vec4};
use strum::{EnumCount, VariantArray};

/// How a surface looks. As in glTF, each colour or factor is multiplied by its texture, if there is one.
#[derive(Clone, Debug)]
pub struct Material {
    pub name: String,
    pub shading: Shading,
    /// RGB and alpha.
    pub base_color: Vec4,
    pub emissive: Vec3,
    /// A multiplier on the normal map's X and Y.
    pub normal_scale: f32,
    /// How much of the occlusion map applies, from 0 to 1.
    pub occlusion_strength: f32,
    pub specular: Specular,
    pub clearcoat: Clearcoat,
    pub alpha: AlphaMode,
    pub double_sided: bool,
    /// The render queue: among blended surfaces, those with a lower number are drawn first.
    pub queue: i32,
    /// The texture for each [`Slot`], indexed by `slot as usize`.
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
            specular: Specular::default(),
            clearcoat: Clearcoat::default(),
            alpha: AlphaMode::Opaque,
            double_sided: false,
            queue: 0,
            textures: [None; Slot::COUNT],
        }
    }
}

impl Material {
    /// One of the colours that an expression can change. It is zero if the material's shading has no such colour.
    pub fn color(&self, which: MaterialColor) -> Vec4 {
        let rgb = match (which, self.shading) {
            (MaterialColor::Base, _) => return self.base_color,
            (MaterialColor::Emissive, _) => self.emissive,
            (MaterialColor::Shade, Shading::Toon(toon)) => toon.shade,
            (MaterialColor::Matcap, Shading::Toon(toon)) => toon.matcap,
            (MaterialColor::Rim, Shading::Toon(toon)) => toon.rim,
            (MaterialColor::Outline, Shading::Toon(toon)) => toon.outline,
            _ => Vec3::ZERO,
        };
        rgb.extend(0.0)
    }
}

/// The colours of a material that a VRM's expression can change. Only the base colour has an alpha.
#[derive(Clone, Copy, Debug, PartialEq, EnumCount)]
pub enum MaterialColor {
    Base,
    Emissive,
    Shade,
    Matcap,
    Rim,
    Outline,
}

/// `KHR_materials_specular`, which changes how much a non-metal reflects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Specular {
    /// A factor on the reflection at every angle, from 0 to 1.
    pub strength: f32,
    /// A factor on the reflection of a surface that is seen head on.
    pub color: Vec3,
}

impl Default for Specular {
    fn default() -> Self {
        Self { strength: 1.0, color: Vec3::ONE }
    }
}

/// `KHR_materials_clearcoat`: a layer of varnish over the surface.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clearcoat {
    /// From 0, for no coat, to 1.
    pub strength: f32,
    pub roughness: f32,
    /// A multiplier on the X and Y of the coat's own normal map.
    pub normal_scale: f32,
}

/// What each of a material's textures is for. The meaning of `Surface` and `Mask` depends on the [`Shading`].
#[derive(Clone, Copy, Debug, PartialEq, EnumCount, VariantArray)]
pub enum Slot {
    BaseColor,
    /// The metallic-roughness map, the specular-glossiness map, or MToon's shade colour.
    Surface,
    Normal,
    /// The ambient occlusion map, or MToon's outline width.
    Mask,
    Emissive,
    /// MToon's sphere map, which is looked up by the surface's normal in view space.
    Matcap,
    /// The colour that multiplies MToon's rim light and matcap.
    Rim,
    /// What is added to MToon's shading shift, in red.
    ShadingShift,
    /// The factor on the speed of MToon's UV animation, in blue.
    UvAnimationMask,
    /// The specular strength, in alpha.
    Specular,
    SpecularColor,
    /// The clear coat's strength, in red.
    Clearcoat,
    /// The clear coat's roughness, in green.
    ClearcoatRoughness,
    ClearcoatNormal,
}

/// The lighting model, with the factors that only it has.
#[derive(Clone, Copy, Debug)]
pub enum Shading {
    MetallicRoughness { metallic: f32, roughness: f32 },
    SpecularGlossiness { specular: Vec3, glossiness: f32 },
    Unlit,
    Toon(Toon),
}

/// The parameters of MToon, which is VRM's toon shading, in VRM 1.0's terms.
#[derive(Clone, Copy, Debug, Default)]
pub struct Toon {
    /// The colour of the side that faces away from the light.
    pub shade: Vec3,
    /// Moves the boundary between light and shade. A greater value leaves more of the surface lit.
    pub shift: f32,
    /// The factor on the shading shift's texture.
    pub shift_texture_scale: f32,
    /// How far ambient light is evened out over all normals, from 0 to 1.
    pub ambient_equalization: f32,
    /// The sharpness of the boundary, from 0 for a smooth ramp to 1 for a hard edge.
    pub toony: f32,
    /// The colour that the matcap texture is multiplied by.
    pub matcap: Vec3,
    /// The colour of the rim light, which brightens the silhouette.
    pub rim: Vec3,
    /// The Fresnel exponent of the rim light. A greater value makes the rim thinner.
    pub rim_power: f32,
    /// An offset on the Fresnel term, before the exponent. A greater value makes the rim wider.
    pub rim_lift: f32,
    /// How much the light affects the rim light, from 0 to 1.
    pub rim_lighting: f32,
    /// How fast the textures scroll, in texture coordinates a second.
    pub uv_scroll: Vec2,
    /// How fast the textures turn about their centre, in radians a second.
    pub uv_spin: f32,
    /// The outline's colour.
    pub outline: Vec3,
    /// The outline's width, or zero for no outline.
    pub outline_width: f32,
    /// Whether `outline_width` is a share of the picture's height. Otherwise it is in metres.
    pub outline_on_screen: bool,
    /// How much the light affects the outline's colour, from 0 to 1.
    pub outline_lighting: f32,
}

/// What the base colour's alpha does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Alpha is ignored.
    Opaque,
    /// A fragment whose alpha is below `cutoff` is discarded.
    Mask { cutoff: f32 },
    /// The surface is blended over what is behind it. Only MToon can ask for it to write depth as well.
    Blend { writes_depth: bool },
}

/// An image, and how a material samples it.
#[derive(Clone, Copy, Debug)]
pub struct Texture {
    /// An index into the model's images.
    pub image: usize,
    pub sampler: Sampler,
    /// Whether the mesh's second set of texture coordinates is used in place of its first.
    pub second_uvs: bool,
    /// The transform applied to the texture coordinates before sampling.
    pub transform: Affine2,
}

/// How a texture is addressed and filtered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// The wrapping along each axis, U and then V.
    pub wrap: [Wrap; 2],
    /// Whether magnification shows the nearest texel, without linear filtering.
    pub nearest: bool,
}

/// What a texture coordinate outside 0..1 samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
}

/// A decoded image, with 8 bits for each of R, G, B and A.
pub type Image = image::RgbaImage;
