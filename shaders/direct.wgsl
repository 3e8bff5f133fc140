// The light that comes straight from the sun and the lamps, and their shadows. Everything is in world space.
//
// build.rs joins this file to light.wgsl and vertex.wgsl.

// The light of one lamp at one point, before any shadow.
struct LampLight {
    towards_lamp: vec3f,
    color: vec3f,
}

// The light of the lamp with this index, as `KHR_lights_punctual` defines it.
fn lamp_light(index: u32, position: vec3f) -> LampLight {
    // The light stops growing within 10 cm of the lamp.
    const MIN_DISTANCE_SQUARED = 0.01;
    let lamp = light.lamps[index];
    let to_lamp = lamp.position - position;
    let distance_squared = max(dot(to_lamp, to_lamp), MIN_DISTANCE_SQUARED);
    let inverse_distance = inverseSqrt(distance_squared);
    let towards_lamp = to_lamp * inverse_distance;
    let in_cone = saturate(lamp.cone_offset - dot(towards_lamp, lamp.direction) * lamp.cone_scale);
    let share_of_range = distance_squared * lamp.inverse_range_squared;
    let in_range = saturate(1.0 - share_of_range * share_of_range);
    return LampLight(towards_lamp, lamp.color * (in_cone * in_cone * in_range * inverse_distance * inverse_distance));
}

// Returns how much of one of the first two lamps reaches a surface, from 0 in full shadow to 1. A lamp with no shadow
// map gives `unmapped`.
fn lamp_visibility(index: u32, position: vec3f, normal: vec3f, unmapped: f32) -> f32 {
    // These match src/render/lighting/shadows.rs.
    const TILES_PER_LAMP = vec2f(3.0, 2.0);
    const ATLAS_TILES = vec2f(3.0, 4.0);
    const SPOT_TILES = 2.0;
    let shadow = light.lamp_shadows[index];
    if shadow.strength == 0.0 {
        return unmapped;
    }
    let is_cube = shadow.is_cube != 0;
    let view_tiles = select(SPOT_TILES, 1.0, is_cube);
    let view_texels = view_tiles * f32(textureDimensions(lamp_shadow_atlas).x) / ATLAS_TILES.x;
    let to_lamp = light.lamps[index].position - position;
    let texel_metres = 2.0 * shadow.tangent / view_texels * length(to_lamp);
    let from_lamp = shadow_bias(normal, normalize(to_lamp)) * texel_metres - to_lamp;

    var forward = light.lamps[index].direction;
    var corner = vec2f(0.0, f32(index) * TILES_PER_LAMP.y);
    if is_cube {
        // The column is that of the axis which is nearest to the direction, and the row is that of its sign.
        let axis = nearest_axis(from_lamp);
        forward = axis * sign(from_lamp);
        corner += vec2f(axis.y + 2.0 * axis.z, f32(dot(axis, from_lamp) < 0.0));
    }
    let in_view = from_lamp * axes_along(forward);
    let distance_ahead = max(in_view.z, shadow.near_metres);
    let uv = in_view.xy / (distance_ahead * shadow.tangent) * 0.5 + 0.5;
    let atlas_uv = (corner + uv * view_tiles) / ATLAS_TILES;
    let visibility = filter_shadow(lamp_shadow_atlas, atlas_uv, shadow.near_metres / distance_ahead);
    return mix(unmapped, visibility, shadow.strength);
}

// Returns the axes of a lamp's view along the unit vector `forward`: right, down and forward. This is the orthonormal
// basis of Duff and others, which src/render/lighting/shadows.rs also builds.
fn axes_along(forward: vec3f) -> mat3x3f {
    let side = select(1.0, -1.0, forward.z < 0.0);
    let a = -1.0 / (side + forward.z);
    let b = forward.x * forward.y * a;
    let right = vec3f(1.0 + side * forward.x * forward.x * a, side * b, -side * forward.x);
    return mat3x3f(right, cross(forward, right), forward);
}

// Normal-offset bias, in texels, which prevents shadow acne. The point moves a texel towards the light, and off the
// surface by half a texel to two and a half: the more the surface slopes away, the more of the filter it would shade.
fn shadow_bias(normal: vec3f, towards_light: vec3f) -> vec3f {
    let slope = length(cross(normal, towards_light));
    return normal * (0.5 + 2.0 * slope) + towards_light;
}

fn is_lit(color: vec3f) -> bool {
    return color.r + color.g + color.b > 0.0;
}

// Returns how much of the sun reaches a surface, from 0 in full shadow to 1. Both arguments are in world space.
fn sun_visibility(position: vec3f, normal: vec3f) -> f32 {
    let biased_position = position + shadow_bias(normal, light.towards_sun) * light.shadow_texel_metres;
    let clip = (light.shadow_from_world * vec4f(biased_position, 1.0)).xyz;
    let visibility = filter_shadow(sun_shadow_map, clip.xy * 0.5 + 0.5, clip.z);

    // Shadows fade out over the last tenth of the way from the centre of the map to its sides and to its far end.
    let towards_edge = max(max(abs(clip.x), abs(clip.y)), 1.0 - 2.0 * clip.z);
    return mix(visibility, 1.0, smoothstep(0.9, 1.0, towards_edge));
}

// Percentage-closer filtering of a shadow map, with a cubic B-spline over 4x4 texels.
//
// Along each axis the four texels form a low pair and a high pair. One bilinear lookup, placed between the texels of a
// pair in the ratio of their weights, filters the whole pair. So four lookups cover all sixteen texels.
fn filter_shadow(map: texture_depth_2d, uv: vec2f, depth: f32) -> f32 {
    let size = vec2f(textureDimensions(map));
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

    let low_high = compare_shadow(map, vec2f(low.x, high.y), depth);
    let high_low = compare_shadow(map, vec2f(high.x, low.y), depth);
    let high_row = mix(compare_shadow(map, high, depth), low_high, low_weight.x);
    let low_row = mix(high_low, compare_shadow(map, low, depth), low_weight.x);
    return mix(high_row, low_row, low_weight.y);
}

// One bilinear lookup in a shadow map, which gives 1 where nothing is nearer the light than `depth`.
fn compare_shadow(map: texture_depth_2d, uv: vec2f, depth: f32) -> f32 {
    return textureSampleCompareLevel(map, shadow_sampler, uv, min(depth, 1.0));
}
