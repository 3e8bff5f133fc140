// The light that falls on a surface: the sun with its shadow map, and ambient light from the environment map.

// The layout matches `LightUniform` in src/render/light.rs.
struct Light {
    // The projection into the shadow map's clip space, where a depth of 1 is nearest the sun.
    shadow_from_world: mat4x4f,
    // A unit vector in world space.
    towards_sun: vec3f,
    // The width of one texel of the shadow map.
    shadow_texel_metres: f32,
    // The sun's colour and strength. At 1, a white matt surface that faces the sun shows as 1 before tone mapping.
    sun: vec3f,
    // A factor on the brightness of the environment.
    ambient: f32,
    // The RGB coefficients of the polynomial in `diffuse_ambient`. The first is the average over all directions.
    irradiance: array<vec4f, 9>,
    // A factor on all light, applied before tone mapping.
    exposure: f32,
    // This is 1 to draw the sun in the generated sky, and 0 for a panorama, which shows its own sun.
    sun_disc: f32,
}

@group(0) @binding(1) var<uniform> light: Light;
@group(0) @binding(2) var shadow_map: texture_depth_2d;
@group(0) @binding(3) var shadow_sampler: sampler_comparison;
// The environment as it is drawn in the background.
@group(0) @binding(4) var sky: texture_cube<f32>;
// The environment for reflections. Its mip levels are blurred for roughnesses that are evenly spaced from 0 to 1.
@group(0) @binding(5) var prefiltered_sky: texture_cube<f32>;
@group(0) @binding(6) var sky_sampler: sampler;

// Returns how much of the sun reaches a surface, from 0 in full shadow to 1. Both arguments are in world space.
fn sun_visibility(position: vec3f, normal: vec3f) -> f32 {
    // Normal-offset bias prevents shadow acne. The point moves a texel towards the sun, and off the surface by half a
    // texel to two and a half: the more the surface slopes away from the sun, the more of the filter it would shade.
    let slope = length(cross(normal, light.towards_sun));
    let offset_texels = normal * (0.5 + 2.0 * slope) + light.towards_sun;
    let biased_position = position + offset_texels * light.shadow_texel_metres;
    let clip = (light.shadow_from_world * vec4f(biased_position, 1.0)).xyz;
    let visibility = filter_shadow(clip.xy * 0.5 + 0.5, clip.z);

    // Shadows fade out over the last tenth of the way from the centre of the map to its sides and to its far end.
    let towards_edge = max(max(abs(clip.x), abs(clip.y)), 1.0 - 2.0 * clip.z);
    return mix(visibility, 1.0, smoothstep(0.9, 1.0, towards_edge));
}

// Percentage-closer filtering of the shadow map, with a cubic B-spline over 4x4 texels.
//
// Along each axis the four texels form a low pair and a high pair. One bilinear lookup, placed between the texels of a
// pair in the ratio of their weights, filters the whole pair. So four lookups cover all sixteen texels.
fn filter_shadow(uv: vec2f, depth: f32) -> f32 {
    let size = vec2f(textureDimensions(shadow_map));
    let texel = uv * size - 0.5;
    let t = fract(texel);
    let s = 1.0 - t;
    // These are the spline's weights. The third is not needed, because all four sum to 1.
    let first_weight = s * s * s / 6.0;
    let second_weight = 2.0 / 3.0 - t * t * (1.0 - 0.5 * t);
    let fourth_weight = t * t * t / 6.0;
    let low_weight = first_weight + second_weight;
    let high_weight = 1.0 - low_weight;
    let low = (floor(texel) - 0.5 + second_weight / low_weight) / size;
    let high = (floor(texel) + 1.5 + fourth_weight / high_weight) / size;

    let high_row = mix(compare_shadow(high, depth), compare_shadow(vec2f(low.x, high.y), depth), low_weight.x);
    let low_row = mix(compare_shadow(vec2f(high.x, low.y), depth), compare_shadow(low, depth), low_weight.x);
    return mix(high_row, low_row, low_weight.y);
}

// One bilinear lookup in the shadow map, which gives 1 where nothing is nearer the sun than `depth`.
fn compare_shadow(uv: vec2f, depth: f32) -> f32 {
    return textureSampleCompareLevel(shadow_map, shadow_sampler, uv, min(depth, 1.0));
}

// Returns the radiance of a white matt surface with the unit normal `n`, lit only by the environment. The polynomial is
// the first three bands of spherical harmonics.
fn diffuse_ambient(n: vec3f) -> vec3f {
    let sum = light.irradiance[0]
        + light.irradiance[1] * n.x + light.irradiance[2] * n.y + light.irradiance[3] * n.z
        + light.irradiance[4] * (n.x * n.y) + light.irradiance[5] * (n.y * n.z) + light.irradiance[6] * (n.z * n.x)
        + light.irradiance[7] * (3.0 * n.z * n.z - 1.0) + light.irradiance[8] * (n.x * n.x - n.y * n.y);
    return max(sum.rgb, vec3f()) * light.ambient;
}

// Returns `diffuse_ambient` averaged over all normals.
fn average_ambient() -> vec3f {
    return light.irradiance[0].rgb * light.ambient;
}

// Returns the environment's radiance in `direction`, blurred as a surface of this roughness reflects it.
fn specular_ambient(direction: vec3f, roughness: f32) -> vec3f {
    let level = roughness * f32(textureNumLevels(prefiltered_sky) - 1);
    return textureSampleLevel(prefiltered_sky, sky_sampler, direction, level).rgb * light.ambient;
}
