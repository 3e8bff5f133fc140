// The material, textures and push constants of one draw, and helpers for sampling the textures.

// The texture slots, in the order of the enum in src/import/material.rs.
const BASE_COLOR = 0u;
// The texture that multiplies `Material.surface_factors`.
const SURFACE = 1u;
const NORMAL = 2u;
// Occlusion in the red channel, or MToon's outline width in the green channel.
const MASK = 3u;
const EMISSIVE = 4u;
const MATCAP = 5u;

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
    // Bit n is set if the material has a texture in slot n.
    texture_bits: u32,
    // This is 1 for the specular-glossiness workflow, and otherwise 0.
    is_specular_glossiness: u32,
    // How much the occlusion map darkens ambient light, from 0 to 1.
    occlusion_strength: f32,
    // A masked material is transparent where its alpha is below this value. The value is negative for other materials.
    alpha_cutoff: f32,

    // The fields from here to `outline_picture_fraction` are MToon's.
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

    // This is 1 for an opaque material, to override any alpha in its textures, and otherwise 0.
    min_alpha: f32,
    // A transform for every slot but the matcap, which is looked up by the normal instead.
    uv_transforms: array<UvTransform, 5>,
}

// What differs from one instance to another. The layout matches `DrawConstants` in src/render/draw_list.rs.
struct Draw {
    // This is the identity for a skinned mesh, whose vertices are in world space already.
    world_from_vertices: mat4x4f,
    // A colour that multiplies the base colour.
    tint: vec4f,
    // The two columns, and then the translation, of a transform of texture coordinates that follows the material's own.
    uv_axes: vec4f,
    uv_offset: vec2f,
}

// An immediate is WGSL's name for a push constant.
var<immediate> draw: Draw;
@group(0) @binding(7) var<uniform> material: Material;
@group(0) @binding(8) var base_color_map: texture_2d<f32>;
@group(0) @binding(9) var base_color_sampler: sampler;
@group(0) @binding(10) var surface_map: texture_2d<f32>;
@group(0) @binding(11) var surface_sampler: sampler;
@group(0) @binding(12) var normal_map: texture_2d<f32>;
@group(0) @binding(13) var normal_sampler: sampler;
@group(0) @binding(14) var mask_map: texture_2d<f32>;
@group(0) @binding(15) var mask_sampler: sampler;
@group(0) @binding(16) var emissive_map: texture_2d<f32>;
@group(0) @binding(17) var emissive_sampler: sampler;
@group(0) @binding(18) var matcap_map: texture_2d<f32>;
@group(0) @binding(19) var matcap_sampler: sampler;

fn has_texture(slot: u32) -> bool {
    return (material.texture_bits & (1u << slot)) != 0;
}

// Returns the coordinates at which to sample the texture in `slot`. `uvs` holds both of a vertex's sets of coordinates.
fn texture_uv(slot: u32, uvs: vec4f) -> vec2f {
    let transform = material.uv_transforms[slot];
    let uv = vec2f(dot(transform.u_row, uvs), dot(transform.v_row, uvs)) + transform.offset.xy;
    return draw.uv_axes.xy * uv.x + draw.uv_axes.zw * uv.y + draw.uv_offset;
}

// Samples `map`, which must be the texture in `slot`. Returns white if the material has no such texture.
fn sample_or_white(slot: u32, map: texture_2d<f32>, map_sampler: sampler, uvs: vec4f) -> vec4f {
    if has_texture(slot) {
        return textureSample(map, map_sampler, texture_uv(slot, uvs));
    }
    return vec4f(1.0);
}
