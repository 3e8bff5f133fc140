// What fills the whole picture: the sky behind everything, and the comfort vignette in front.

struct Ray {
    @builtin(position) clip: vec4f,
    @location(0) in_eye: vec3f,
    @location(1) in_world: vec3f,
}

// One triangle that covers the picture, at the far plane.
@vertex
fn ray_vertex(@builtin(vertex_index) corner: u32, @builtin(view_index) eye: u32) -> Ray {
    let uv = vec2f(f32(corner & 1), f32(corner >> 1)) * 2.0;
    let in_eye = vec3f(mix(view.eyes[eye].tangents.xy, view.eyes[eye].tangents.zw, uv), -1.0);
    return Ray(vec4f(uv * 2.0 - 1.0, 0.0, 1.0), in_eye, (view.eyes[eye].world_from_eye * vec4f(in_eye, 0.0)).xyz);
}

@fragment
fn sky_fragment(ray: Ray) -> @location(0) vec4f {
    if !worth_shading() {
        return vec4f();
    }
    let direction = normalize(ray.in_world);
    let from_sun = distance(direction, light.towards_sun);
    let sun = 8.0 * (1.0 - smoothstep(0.012, 0.018, from_sun)) + 0.6 * exp(-9.0 * from_sun);
    let surroundings = textureSampleLevel(sky, sky_sampler, direction, 0.0).rgb * light.ambient;
    return vec4f(dither(tone_map(surroundings + light.sun * sun * light.sun_disc), ray.clip.xy), 1.0);
}

// By angle rather than by pixel, so that the two eyes agree on where the edge is.
@fragment
fn vignette_fragment(ray: Ray) -> @location(0) vec4f {
    let clear_radians = mix(1.2, 0.3, view.vignette);
    let dark = smoothstep(clear_radians, clear_radians + 0.3, atan(length(ray.in_eye.xy)));
    return vec4f(0.0, 0.0, 0.0, dark);
}
