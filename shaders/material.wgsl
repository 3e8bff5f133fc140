// The material, textures and push constants of one draw, and helpers for sampling the textures.

// The texture units, in the orders that src/render/material.rs gives.
const BASE_COLOR = 0u;
// The texture that multiplies `Material.surface_factors`.
const SURFACE = 1u;
const NORMAL = 2u;
// Occlusion in the red channel, or MToon's outline width in the green channel.
const MASK = 3u;
const EMISSIVE = 4u;
// The remaining units have one use in MToon,
const MATCAP = 5u;
const RIM = 6u;
const SHADING_SHIFT = 7u;
const UV_ANIMATION_MASK = 8u;
// and another in physically based shading.
const COAT = 5u;
const SPECULAR_COLOR = 6u;
const SPECULAR = 7u;
const COAT_ROUGHNESS = 8u;
const COAT_NORMAL = 9u;

// Both selects a texture's set of coordinates and transforms it. Each row is dotted with the two sets together,
// (u0, v0, u1, v1), and the half of the row that belongs to the unused set is zero.
struct UvTransform {
    u_row: vec4f,
    v_row: vec4f,
    // Only x and y are used.
    offset: vec4f,
}

// The layout matches `MaterialUniform` in src/render/material.rs. Colours are linear.
struct Material {
    base_color: vec4f,
    emissive: vec3f,
    // A factor on how far the normal map tilts the normal.
    normal_scale: f32,
    // The meaning depends on the kind of material:
    // - metallic-roughness has roughness in g and metalness in b;
    // - specular-glossiness has the specular colour in rgb and glossiness in a;
    // - MToon has the shade colour in rgb and the shading shift in a.
    surface_factors: vec4f,
    // Bit n is set if the material has a texture in unit n.
    texture_bits: u32,
    // This is 1 for the specular-glossiness workflow, and otherwise 0.
    is_specular_glossiness: u32,
    // How much the occlusion map darkens ambient light, from 0 to 1.
    occlusion_strength: f32,
    // A masked material is transparent where its alpha is below this value. The value is negative for other materials.
    alpha_cutoff: f32,

    // Factors on what a non-metal reflects when it is seen head on, and at every angle.
    specular_color: vec3f,
    specular_strength: f32,
    // The clear coat, whose strength is 0 if there is none.
    coat_strength: f32,
    coat_roughness: f32,
    coat_normal_scale: f32,
    // This is 1 for an opaque material, to override any alpha in its textures, and otherwise 0.
    min_alpha: f32,

    // The fields from here to `uv_spin` are MToon's.
    // A colour that multiplies the matcap texture.
    matcap: vec3f,
    // The sharpness of the edge between the lit and shade colours, from 0 for a smooth ramp to 1 for a hard step.
    toony: f32,
    // The colour of the rim light.
    rim: vec3f,
    // A greater power makes the rim light narrower.
    rim_power: f32,
    // The colour of the outline.
    outline: vec3f,
    // How much the outline takes on the surface's lit colour, from 0 to 1.
    outline_lighting: f32,
    // A greater lift spreads the rim light further in from the silhouette.
    rim_lift: f32,
    // The outline's width is given either in metres or as a fraction of the picture's height. The other field is 0.
    outline_metres: f32,
    outline_picture_fraction: f32,
    // How much the light affects the rim light, from 0 to 1.
    rim_lighting: f32,
    // The factor on the shading shift's texture.
    shift_texture_scale: f32,
    // How far ambient light is evened out over all normals, from 0 to 1. A high value keeps the colours flat.
    ambient_equalization: f32,
    // How fast the textures scroll, and turn in radians, each second.
    uv_scroll: vec2f,
    uv_spin: f32,

    uv_transforms: array<UvTransform, 10>,
}

// What the instances of one draw share. The layout matches `DrawConstants` in src/render/batch.rs.
struct Draw {
    // The two columns, and then the translation, of a transform of texture coordinates that follows the material's own.
    uv_axes: vec4f,
    uv_offset: vec2f,
    // Bit n is set if lamp n may reach the instances.
    lamp_bits: u32,
    // This is 1 for an avatar, which the capsules of bodies do not darken.
    is_body: u32,
}

// An immediate is WGSL's name for a push constant.
var<immediate> draw: Draw;
@group(0) @binding(10) var<uniform> material: Material;
@group(0) @binding(11) var base_color_map: texture_2d<f32>;
@group(0) @binding(12) var base_color_sampler: sampler;
@group(0) @binding(13) var surface_map: texture_2d<f32>;
@group(0) @binding(14) var surface_sampler: sampler;
@group(0) @binding(15) var normal_map: texture_2d<f32>;
@group(0) @binding(16) var normal_sampler: sampler;
@group(0) @binding(17) var mask_map: texture_2d<f32>;
@group(0) @binding(18) var mask_sampler: sampler;
@group(0) @binding(19) var emissive_map: texture_2d<f32>;
@group(0) @binding(20) var emissive_sampler: sampler;
@group(0) @binding(21) var matcap_or_coat_map: texture_2d<f32>;
@group(0) @binding(22) var matcap_or_coat_sampler: sampler;
@group(0) @binding(23) var rim_or_specular_color_map: texture_2d<f32>;
@group(0) @binding(24) var rim_or_specular_color_sampler: sampler;
@group(0) @binding(25) var shift_or_specular_map: texture_2d<f32>;
@group(0) @binding(26) var shift_or_specular_sampler: sampler;
@group(0) @binding(27) var uv_mask_or_coat_roughness_map: texture_2d<f32>;
@group(0) @binding(28) var uv_mask_or_coat_roughness_sampler: sampler;
@group(0) @binding(29) var coat_normal_map: texture_2d<f32>;
@group(0) @binding(30) var coat_normal_sampler: sampler;

fn has_texture(unit: u32) -> bool {
    return (material.texture_bits & (1u << unit)) != 0;
}

// Returns the coordinates at which to sample the texture in `unit`. `uvs` holds both of a vertex's sets of coordinates.
fn texture_uv(unit: u32, uvs: vec4f) -> vec2f {
    let transform = material.uv_transforms[unit];
    let uv = vec2f(dot(transform.u_row, uvs), dot(transform.v_row, uvs)) + transform.offset.xy;
    return draw.uv_axes.xy * uv.x + draw.uv_axes.zw * uv.y + draw.uv_offset;
}

// Samples `map`, which must be the texture in `unit`. Returns white if the material has no such texture.
fn sample_or_white(unit: u32, map: texture_2d<f32>, map_sampler: sampler, uvs: vec4f) -> vec4f {
    if has_texture(unit) {
        return textureSample(map, map_sampler, texture_uv(unit, uvs));
    }
    return vec4f(1.0);
}
