// The panel and the menu: flat, tinted triangles over a finished picture.

struct Sheet {
    clip_from_points: array<mat4x4f, 2>,
}

// A scissor cannot follow a sheet that stands in the world, so each fragment tests itself.
struct Bounds {
    least: vec2f,
    most: vec2f,
}

var<immediate> bounds: Bounds;
@group(0) @binding(0) var<uniform> sheet: Sheet;
@group(0) @binding(1) var atlas: texture_2d<f32>;
@group(0) @binding(2) var atlas_sampler: sampler;

struct Corner {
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
) -> Corner {
    return Corner(sheet.clip_from_points[eye] * vec4f(point, 0.0, 1.0), point, uv, color);
}

// Egui's colours are sRGB, and premultiplied.
@fragment
fn overlay_fragment(in: Corner) -> @location(0) vec4f {
    let color = in.color * textureSample(atlas, atlas_sampler, in.uv);
    let srgb = saturate(color.rgb / max(color.a, 1e-4));
    let linear = select(pow((srgb + 0.055) / 1.055, vec3f(2.4)), srgb / 12.92, srgb < vec3f(0.04045));
    let inside = all(in.point >= bounds.least) && all(in.point <= bounds.most);
    return vec4f(linear, select(0.0, color.a, inside));
}
