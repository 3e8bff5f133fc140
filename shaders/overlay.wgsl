// Draws the user interface: egui's textured, tinted triangles, blended over a finished picture.
//
// Positions are in points, which are egui's unit of length.

struct Projections {
    // A matrix for each eye. A window uses only the first.
    clip_from_points: array<mat4x4f, 2>,
}

// Egui's clipping rectangle, in points. A scissor cannot clip a menu that stands at an angle in the world, so each
// fragment tests its own position against this rectangle instead.
struct ClipRect {
    top_left: vec2f,
    bottom_right: vec2f,
}

// An immediate is WGSL's name for a push constant.
var<immediate> clip_rect: ClipRect;
@group(0) @binding(0) var<uniform> projections: Projections;
// Egui's font atlas, or whichever other texture the triangles use.
@group(0) @binding(1) var atlas: texture_2d<f32>;
@group(0) @binding(2) var atlas_sampler: sampler;

struct OverlayOutput {
    @builtin(position) clip: vec4f,
    @location(0) point: vec2f,
    @location(1) uv: vec2f,
    @location(2) color: vec4f,
}

@vertex
fn overlay_vertex(
    @location(0) point: vec2f,
    @location(1) uv: vec2f,
    @location(2) color: vec4f,
    @builtin(view_index) eye: u32,
) -> OverlayOutput {
    return OverlayOutput(projections.clip_from_points[eye] * vec4f(point, 0.0, 1.0), point, uv, color);
}

// Egui's colours are sRGB with premultiplied alpha. The pipeline blends linear colours with straight alpha.
@fragment
fn overlay_fragment(in: OverlayOutput) -> @location(0) vec4f {
    let premultiplied = in.color * textureSample(atlas, atlas_sampler, in.uv);
    let srgb = saturate(premultiplied.rgb / max(premultiplied.a, 1e-4));
    // This is the standard sRGB transfer function.
    let linear = select(pow((srgb + 0.055) / 1.055, vec3f(2.4)), srgb / 12.92, srgb < vec3f(0.04045));
    let inside = all(in.point >= clip_rect.top_left) && all(in.point <= clip_rect.bottom_right);
    return vec4f(linear, select(0.0, premultiplied.a, inside));
}
