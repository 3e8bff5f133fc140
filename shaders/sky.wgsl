// The two draws that cover the whole picture: the sky behind everything, and the comfort vignette in front.
//
// build.rs joins this file to view.wgsl, light.wgsl and tone_map.wgsl.

// The ray from the eye through a pixel. Neither direction is normalised.
struct ViewRay {
    @builtin(position) clip: vec4f,
    // The direction in the eye's space, scaled so that z is -1.
    @location(0) in_eye: vec3f,
    @location(1) in_world: vec3f,
}

// A `ViewRay` that is clipped where the floor hides the sky.
struct SkyRay {
    @builtin(position) clip: vec4f,
    @builtin(clip_distances) clip_distances: array<f32, 1>,
    @location(0) in_eye: vec3f,
    @location(1) in_world: vec3f,
}

// Makes one triangle, at the far plane, that is large enough to cover the picture. It needs no vertex buffer.
fn ray_through(corner: u32, eye: u32) -> ViewRay {
    // The corners are at (0, 0), (2, 0) and (0, 2), where the picture runs from 0 to 1.
    let uv = vec2f(f32(corner & 1), f32(corner >> 1)) * 2.0;
    let top_left = view.eyes[eye].tangents.xy;
    let bottom_right = view.eyes[eye].tangents.zw;
    let in_eye = vec3f(mix(top_left, bottom_right, uv), -1.0);
    let in_world = (view.eyes[eye].world_from_eye * vec4f(in_eye, 0.0)).xyz;
    return ViewRay(vec4f(uv * 2.0 - 1.0, 0.0, 1.0), in_eye, in_world);
}

@vertex
fn fullscreen_vertex(@builtin(vertex_index) corner: u32, @builtin(view_index) eye: u32) -> ViewRay {
    return ray_through(corner, eye);
}

// Leaves out the rays that must meet the floor. A GPU's early depth test would reject them, but a software renderer
// shades them first.
@vertex
fn sky_vertex(@builtin(vertex_index) corner: u32, @builtin(view_index) eye: u32) -> SkyRay {
    // From any lower, the near plane could cut the floor away.
    const MIN_HEIGHT_METRES = 0.5;
    let ray = ray_through(corner, eye);
    let from_centre = eye_position(eye) - view.floor.xyz;
    let metres_to_edge = view.floor.w - max(abs(from_centre.x), abs(from_centre.z));
    // No ray of the picture is longer than that of its furthest corner, so none that descends enough can pass the edge.
    let tangents = abs(view.eyes[eye].tangents);
    let longest_ray = length(vec3f(max(tangents.xy, tangents.zw), 1.0));
    let above_horizon = ray.in_world.y + longest_ray * from_centre.y / max(metres_to_edge, 1.0);
    let is_over_floor = metres_to_edge > 1.0 && from_centre.y > MIN_HEIGHT_METRES;
    return SkyRay(ray.clip, array(select(1.0, above_horizon, is_over_floor)), ray.in_eye, ray.in_world);
}

@fragment
fn sky_fragment(ray: ViewRay) -> @location(0) vec4f {
    // The sun is drawn as a disc with a soft edge, inside a glow. Each brightness is a multiple of `light.sun`.
    const DISC_BRIGHTNESS = 8.0;
    const DISC_INNER_RADIANS = 0.012;
    const DISC_OUTER_RADIANS = 0.018;
    const GLOW_BRIGHTNESS = 0.6;
    const GLOW_DECAY_PER_RADIAN = 9.0;
    let direction = normalize(ray.in_world);
    // The distance between two unit vectors is close to the angle between them, as long as that angle is small.
    let radians_from_sun = distance(direction, light.towards_sun);
    let disc = DISC_BRIGHTNESS * (1.0 - smoothstep(DISC_INNER_RADIANS, DISC_OUTER_RADIANS, radians_from_sun));
    let glow = GLOW_BRIGHTNESS * exp(-GLOW_DECAY_PER_RADIAN * radians_from_sun);
    let environment = textureSampleLevel(sky, clamped_sampler, direction, 0.0).rgb * light.ambient;
    let radiance = environment + light.sun * (disc + glow) * light.sun_disc;
    return vec4f(dither(tone_map(radiance), ray.clip.xy), 1.0);
}

// Fades the edges of the view to black. The fade depends on the angle from straight ahead rather than on the pixel, so
// that the two eyes agree on where it is.
@fragment
fn vignette_fragment(ray: ViewRay) -> @location(0) vec4f {
    // The radius of the clear centre, for the weakest and the strongest vignette.
    const WIDEST_RADIANS = 1.2;
    const NARROWEST_RADIANS = 0.3;
    const FADE_RADIANS = 0.3;
    let clear_radians = mix(WIDEST_RADIANS, NARROWEST_RADIANS, view.vignette);
    let radians_from_ahead = atan(length(ray.in_eye.xy));
    let darkness = smoothstep(clear_radians, clear_radians + FADE_RADIANS, radians_from_ahead);
    return vec4f(0.0, 0.0, 0.0, darkness);
}
