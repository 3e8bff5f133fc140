// The sun, its shadow, the light from the surroundings, and the way from light to colour.

struct Light {
    shadow_from_world: mat4x4f,
    towards_sun: vec3f,
    shadow_texel_metres: f32,
    sun: vec3f,
    ambient: f32,
    // The coefficients of the polynomial in `diffuse_ambient`.
    irradiance: array<vec4f, 9>,
    exposure: f32,
    // 1 if the sky has no sun of its own.
    sun_disc: f32,
}

@group(0) @binding(1) var<uniform> light: Light;
@group(0) @binding(2) var shadow_map: texture_depth_2d;
@group(0) @binding(3) var shadow_sampler: sampler_comparison;
@group(0) @binding(4) var sky: texture_cube<f32>;
// Each level is blurred for a greater roughness.
@group(0) @binding(5) var reflections: texture_cube<f32>;
@group(0) @binding(6) var sky_sampler: sampler;

// The share of the sun that reaches a surface.
fn sunlight(position: vec3f, normal: vec3f) -> f32 {
    // Step off the surface by the filter's reach, or a slope would shade itself.
    let slope = length(cross(normal, light.towards_sun));
    let lifted = position + (normal * (0.5 + 2.0 * slope) + light.towards_sun) * light.shadow_texel_metres;
    let clip = (light.shadow_from_world * vec4f(lifted, 1.0)).xyz;

    // A cubic B-spline over 4x4 texels, from four bilinear comparisons.
    let size = vec2f(textureDimensions(shadow_map));
    let texel = (clip.xy * 0.5 + 0.5) * size - 0.5;
    let t = fract(texel);
    let s = 1.0 - t;
    let second = 2.0 / 3.0 - t * t * (1.0 - 0.5 * t);
    let fourth = t * t * t / 6.0;
    let low_weight = s * s * s / 6.0 + second;
    let low = (floor(texel) - 0.5 + second / low_weight) / size;
    let high = (floor(texel) + 1.5 + fourth / (1.0 - low_weight)) / size;
    let lit = mix(
        mix(compare(high, clip.z), compare(vec2f(low.x, high.y), clip.z), low_weight.x),
        mix(compare(vec2f(high.x, low.y), clip.z), compare(low, clip.z), low_weight.x),
        low_weight.y,
    );
    let outside = max(max(abs(clip.x), abs(clip.y)), 1.0 - 2.0 * clip.z);
    return mix(lit, 1.0, smoothstep(0.9, 1.0, outside));
}

fn compare(uv: vec2f, depth: f32) -> f32 {
    return textureSampleCompareLevel(shadow_map, shadow_sampler, uv, min(depth, 1.0));
}

// What a white matt surface shows under the surroundings: spherical harmonics of order 2.
fn diffuse_ambient(n: vec3f) -> vec3f {
    let sum = light.irradiance[0]
        + light.irradiance[1] * n.x + light.irradiance[2] * n.y + light.irradiance[3] * n.z
        + light.irradiance[4] * (n.x * n.y) + light.irradiance[5] * (n.y * n.z) + light.irradiance[6] * (n.z * n.x)
        + light.irradiance[7] * (3.0 * n.z * n.z - 1.0) + light.irradiance[8] * (n.x * n.x - n.y * n.y);
    return max(sum.rgb, vec3f()) * light.ambient;
}

fn specular_ambient(direction: vec3f, roughness: f32) -> vec3f {
    let level = roughness * f32(textureNumLevels(reflections) - 1);
    return textureSampleLevel(reflections, sky_sampler, direction, level).rgb * light.ambient;
}

// Khronos PBR Neutral, which shows a base colour as it was painted.
fn tone_map(radiance: vec3f) -> vec3f {
    let color = radiance * light.exposure;
    let least = min(color.r, min(color.g, color.b));
    let fresnel = select(0.04, least - 6.25 * least * least, least < 0.08);
    return compress_highlights(color - fresnel);
}

// The upper half of that curve, for colours with no Fresnel reflection to take out.
fn compress_highlights(color: vec3f) -> vec3f {
    const KNEE = 0.76;
    const ROOM = 1.0 - KNEE;
    let peak = max(max(color.r, color.g), max(color.b, KNEE));
    let compressed = 1.0 - ROOM * ROOM / (peak + ROOM - KNEE);
    return mix(vec3f(compressed), color * compressed / peak, 1.0 / (0.15 * (peak - compressed) + 1.0));
}

// Noise of about one step of an 8-bit sRGB picture, which breaks up the bands in a sky or on a plain wall.
fn dither(color: vec3f, pixel: vec2f) -> vec3f {
    let noise = fract(52.9829189 * fract(dot(pixel, vec2f(0.06711056, 0.00583715)))) - 0.5;
    return color + sqrt(max(color, vec3f())) * (noise * 2.0 / 255.0);
}
