// One draw's material and textures.

const BASE_COLOR = 0u;
const SURFACE = 1u;
const NORMAL = 2u;
const MASK = 3u;
const EMISSIVE = 4u;
const MATCAP = 5u;

// An affine map, from both sets of texture coordinates at once.
struct UvTransform {
    u: vec4f,
    v: vec4f,
    offset: vec4f,
}

struct Material {
    base_color: vec4f,
    emissive: vec3f,
    normal_scale: f32,
    // Roughness in y and metalness in z; or specular colour and gloss; or MToon's shade colour and shift.
    surface: vec4f,
    // One bit for each texture that the material has.
    textures: u32,
    specular_glossiness: u32,
    occlusion_strength: f32,
    // Negative where the material is not masked.
    alpha_cutoff: f32,
    matcap: vec3f,
    toony: f32,
    rim: vec3f,
    rim_power: f32,
    outline: vec3f,
    outline_lighting: f32,
    rim_lift: f32,
    outline_metres: f32,
    outline_picture_share: f32,
    // 1 for an opaque material, whose textures may still hold any alpha.
    least_alpha: f32,
    uv_transforms: array<UvTransform, 5>,
}

struct Draw {
    world_from_mesh: mat4x4f,
    tint: vec4f,
    // The columns of the instance's own transform of texture coordinates.
    uv_axes: vec4f,
    uv_offset: vec2f,
}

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

fn has(slot: u32) -> bool {
    return (material.textures & (1u << slot)) != 0;
}

fn uv_of(slot: u32, uvs: vec4f) -> vec2f {
    let transform = material.uv_transforms[slot];
    let uv = vec2f(dot(transform.u, uvs), dot(transform.v, uvs)) + transform.offset.xy;
    return draw.uv_axes.xy * uv.x + draw.uv_axes.zw * uv.y + draw.uv_offset;
}

// White where the material lacks the texture.
fn texel(slot: u32, map: texture_2d<f32>, map_sampler: sampler, uvs: vec4f) -> vec4f {
    if has(slot) {
        return textureSample(map, map_sampler, uv_of(slot, uvs));
    }
    return vec4f(1.0);
}
