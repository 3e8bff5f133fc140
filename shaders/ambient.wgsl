// The light that comes from all around: from the environment, bounced off the scenery, and from baked lamps.
//
// build.rs joins this file to light.wgsl, material.wgsl and vertex.wgsl. The loops here test their condition last and
// are not nested, because lavapipe would otherwise run each body once more than it needs to.

// What fixed scenery does to the ambient light on one surface.
struct Surroundings {
    // The radiance that bounced light and baked lamps give to a white matt surface.
    bounce: vec3f,
    // The share of the environment's light that arrives.
    sky: f32,
}

// Less of the environment than this is not worth looking up.
const MIN_SKY = 0.002;

// Reads the light probes for a surface. Each probe holds the light on a surface that faces along each axis, and the
// three that the normal leans towards are blended.
fn surroundings_at(position: vec3f, normal: vec3f) -> Surroundings {
    // Outside the grid, the light turns into that of the open sky over this many metres.
    const FADE_METRES = 1.5;
    // An axis with less weight than this is left out, so a wall or a floor needs only one lookup.
    const MIN_WEIGHT = 0.01;
    let volume = light.volume;
    if volume.spacing == 0.0 {
        return Surroundings(vec3f(), 1.0);
    }
    // Moving a whole cell off the surface keeps the probes behind it out of the blend.
    let cell = (position - volume.origin) / volume.spacing + normal;
    let clamped = clamp(cell, vec3f(), volume.counts - 1.0);
    let uvw = (clamped + 0.5) / (volume.counts * vec3f(6.0, 1.0, 1.0));
    let weights = max(normal * normal - MIN_WEIGHT, vec3f());
    let offsets = (vec3f(0.0, 2.0, 4.0) + vec3f(normal < vec3f())) / 6.0;
    var sum = vec4f();
    var remaining = weights;
    loop {
        let axis = nearest_axis(remaining);
        let texel = textureSampleLevel(probes, clamped_sampler, vec3f(uvw.x + dot(axis, offsets), uvw.yz), 0.0);
        sum += dot(axis, remaining) * texel;
        remaining *= 1.0 - axis;
        if !any(remaining > vec3f()) {
            break;
        }
    }
    sum /= max(weights.x + weights.y + weights.z, 1e-4);
    // The step off the surface may leave the grid by a cell and a half without the surface doing so.
    let outside = saturate((distance(cell, clamped) - 1.5) * volume.spacing / FADE_METRES);
    return Surroundings(sum.rgb * (1.0 - outside), mix(sum.a, 1.0, outside));
}

// Returns how much ambient light the bodies leave to a surface, from 0 to 1.
fn body_occlusion(position: vec3f, normal: vec3f) -> f32 {
    if draw.is_body != 0 || light.capsule_count == 0 {
        return 1.0;
    }
    var visibility = 1.0;
    var index = 0u;
    loop {
        let capsule = light.capsules[index];
        let along = saturate(dot(position - capsule.start, capsule.axis) / max(dot(capsule.axis, capsule.axis), 1e-8));
        let to_axis = capsule.start + capsule.axis * along - position;
        if index % CAPSULES_PER_BODY == 0 {
            // This capsule bounds a body, whose other capsules are skipped if the surface is outside it.
            index += select(CAPSULES_PER_BODY, 1u, dot(to_axis, to_axis) < capsule.radius * capsule.radius);
        } else {
            visibility *= 1.0 - sphere_occlusion(to_axis, capsule.radius, normal);
            index++;
        }
        if index >= light.capsule_count {
            break;
        }
    }
    return visibility;
}

// Returns the share of ambient light that a sphere hides, which is about (radius / distance) squared of the light that
// comes from its direction. A capsule counts as the sphere at its nearest point.
fn sphere_occlusion(to_centre: vec3f, radius: f32, normal: vec3f) -> f32 {
    // This matches `REACH_IN_RADII` in src/render/lighting/occluders.rs.
    const REACH_IN_RADII = 4.5;
    const AT_REACH = 1.0 / (REACH_IN_RADII * REACH_IN_RADII);
    let inverse_distance = inverseSqrt(max(dot(to_centre, to_centre), 1e-8));
    let size = radius * inverse_distance;
    let facing = saturate(dot(normal, to_centre) * inverse_distance * 0.7 + 0.3);
    return facing * saturate(size * size - AT_REACH) * 0.9;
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
    return textureSampleLevel(prefiltered_sky, clamped_sampler, direction, level).rgb * light.ambient;
}
