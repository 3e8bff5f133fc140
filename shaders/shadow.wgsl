// Draws meshes into a shadow map. The bound view is the light's.
//
// build.rs joins this file to surface.wgsl.

// A blended surface casts a shadow wherever its alpha is at least this value.
const BLENDED_SHADOW_CUTOFF = 0.5;

struct OpaqueShadowOutput {
    @builtin(position) clip: vec4f,
    @builtin(clip_distances) clip_distances: array<f32, 1>,
}

struct ShadowOutput {
    @builtin(position) clip: vec4f,
    @builtin(clip_distances) clip_distances: array<f32, 1>,
    @location(0) uvs: vec4f,
    @location(1) alpha: f32,
}

@vertex
fn opaque_shadow_vertex(vertex: Attributes) -> OpaqueShadowOutput {
    let position = vec4f(world_position(vertex), 1.0);
    return OpaqueShadowOutput(view.eyes[0].clip_from_world * position, array(dot(view.clip_plane, position)));
}

@vertex
fn shadow_vertex(vertex: Attributes) -> ShadowOutput {
    let position = vec4f(world_position(vertex), 1.0);
    let clip_distances = array(dot(view.clip_plane, position));
    let uvs = vertex.uvs + vertex.uv_shift;
    return ShadowOutput(view.eyes[0].clip_from_world * position, clip_distances, uvs, vertex.color.a);
}

// Discards the transparent parts of masked and blended surfaces. Opaque surfaces are drawn with no fragment shader.
@fragment
fn shadow_fragment(@location(0) uvs: vec4f, @location(1) vertex_alpha: f32) {
    let texel = sample_or_white(BASE_COLOR, base_color_map, base_color_sampler, uvs);
    let alpha = vertex_alpha * material.base_color.a * texel.a;
    let is_masked = material.alpha_cutoff >= 0.0;
    if alpha < select(BLENDED_SHADOW_CUTOFF, material.alpha_cutoff, is_masked) {
        discard;
    }
}
