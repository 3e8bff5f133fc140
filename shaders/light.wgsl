// The light of one frame. The layouts match the uniforms in src/render/lighting/.

// A point light or a spot light.
struct Lamp {
    position: vec3f,
    inverse_range_squared: f32,
    // The colour and strength at a distance of one metre, in the unit of `Light.sun`.
    color: vec3f,
    // The scale and the offset take the cosine of an angle from `direction` to 0 and 1 at the edges of the cone.
    cone_scale: f32,
    direction: vec3f,
    cone_offset: f32,
}

// How one lamp's block of the shadow atlas is drawn. src/render/lighting/shadows.rs describes the layout.
struct LampShadow {
    // How far the shadow has faded in, from 0 to 1. It is 0 for a lamp with no shadow map.
    strength: f32,
    is_cube: u32,
    // The tangent of half the field of view.
    tangent: f32,
    // The depth in the map is this over the distance along the view.
    near_metres: f32,
}

// The grid of light probes.
struct ProbeVolume {
    // The position of the first probe.
    origin: vec3f,
    // The distance between neighbouring probes, or 0 if nothing blocks the light.
    spacing: f32,
    // The number of probes along each axis.
    counts: vec3f,
}

struct Capsule {
    start: vec3f,
    radius: f32,
    // The way from the start to the end.
    axis: vec3f,
}

// The rough shape of an avatar is seven capsules. Before them comes one more, outside which they darken nothing.
const CAPSULES_PER_BODY = 8u;

struct Light {
    // The projection into the clip space of the sun's shadow map, where a depth of 1 is nearest the sun.
    shadow_from_world: mat4x4f,
    // A unit vector in world space.
    towards_sun: vec3f,
    // The width of one texel of the sun's shadow map.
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
    capsule_count: u32,
    volume: ProbeVolume,
    lamps: array<Lamp, 32>,
    // The shadows of the first two lamps.
    lamp_shadows: array<LampShadow, 2>,
    capsules: array<Capsule, 16 * CAPSULES_PER_BODY>,
}

@group(0) @binding(1) var<uniform> light: Light;
@group(0) @binding(2) var sun_shadow_map: texture_depth_2d;
@group(0) @binding(3) var lamp_shadow_atlas: texture_depth_2d;
@group(0) @binding(4) var shadow_sampler: sampler_comparison;
// The environment as it is drawn in the background.
@group(0) @binding(5) var sky: texture_cube<f32>;
// The environment for reflections. Its mip levels are blurred for roughnesses that are evenly spaced from 0 to 1.
@group(0) @binding(6) var prefiltered_sky: texture_cube<f32>;
// The grid of light probes once for each of +X, -X, +Y, -Y, +Z and -Z, side by side along X.
@group(0) @binding(7) var probes: texture_3d<f32>;
@group(0) @binding(8) var clamped_sampler: sampler;
