// Draws meshes into the sun's shadow map. The bound view is the sun's.
//
// build.rs joins this file to surface.wgsl.

// A blended surface casts a shadow wherever its alpha is at least this value.
const BLENDED_SHADOW_CUTOFF = 0.5;

struct ShadowOutput {
    @builtin(position) clip: vec4f,
    @location(0) uvs: vec4f,
    @location(1) alpha: f32,
}

@vertex
fn shadow_vertex(vertex: Attributes) -> ShadowOutput {
    let clip = view.eyes[0].clip_from_world * vec4f(world_position(vertex), 1.0);
    return ShadowOutput(clip, vertex.uvs, vertex.color.a * material.base_color.a);
}

// Discards the transparent parts of masked and blended surfaces. Opaque surfaces are drawn with no fragment shader.
@fragment
fn shadow_fragment(in: ShadowOutput) {
    let alpha = in.alpha * sample_or_white(BASE_COLOR, base_color_map, base_color_sampler, in.uvs).a;
    let is_masked = material.alpha_cutoff >= 0.0;
    if alpha < select(BLENDED_SHADOW_CUTOFF, material.alpha_cutoff, is_masked) {
        discard;
    }
}
