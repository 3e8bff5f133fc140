// glTF's physically based shading, in its metallic-roughness and specular-glossiness workflows, with the
// specular and clear coat extensions.
//
// In names such as `n_dot_l`, n is the normal, l points to a light, v points to the eye, and h is halfway between l and
// v. Roughness is perceptual, and GGX's alpha is its square.
//
// build.rs joins this file to surface.wgsl, direct.wgsl, ambient.wgsl and tone_map.wgsl.

// The fraction of light that a non-metal reflects when it is seen head on.
const DIELECTRIC_F0 = 0.04;

// One layer of a surface, in the form that both workflows are reduced to.
struct Layer {
    diffuse: vec3f,
    // The specular colour when the layer is seen head on, and its strength when the layer is seen edge on.
    f0: vec3f,
    f90: f32,
    roughness: f32,
    normal: vec3f,
}

// Returns the layer under any clear coat. `specular` is the colour and the strength of `KHR_materials_specular`.
fn base_layer(in: Fragment, base: vec3f, specular: vec4f) -> Layer {
    let factors = saturate(material.surface_factors * sample_or_white(SURFACE, surface_map, surface_sampler, in.uvs));
    var layer: Layer;
    if material.is_specular_glossiness != 0 {
        let strongest_specular = max(factors.r, max(factors.g, factors.b));
        layer = Layer(base * (1.0 - strongest_specular), factors.rgb, 1.0, 1.0 - factors.a, vec3f());
    } else {
        let metalness = factors.b;
        let f0 = mix(min(DIELECTRIC_F0 * specular.rgb, vec3f(1.0)) * specular.a, base, metalness);
        layer = Layer(base * (1.0 - metalness), f0, mix(specular.a, 1.0, metalness), factors.g, vec3f());
    }
    layer.roughness = antialiased_roughness(layer.roughness, facing_normal(in));
    layer.normal = shading_normal(in);
    return layer;
}

// Geometric specular anti-aliasing: raises the roughness where the normal changes quickly from pixel to pixel.
// Otherwise a highlight that is smaller than a pixel would sparkle as the head moves.
fn antialiased_roughness(roughness: f32, normal: vec3f) -> f32 {
    // The variance of the pixel's filter, in square pixels.
    const FILTER_VARIANCE = 0.25;
    // The most that is added to alpha squared, so that silhouettes do not turn matt.
    const MAX_VARIANCE = 0.1;
    // A perfectly smooth surface would reflect the sun as an infinitely small and bright point.
    const MIN_ALPHA = 0.004;
    let variance = FILTER_VARIANCE * (dot(dpdx(normal), dpdx(normal)) + dot(dpdy(normal), dpdy(normal)));
    let alpha = max(roughness * roughness, MIN_ALPHA);
    return sqrt(sqrt(saturate(alpha * alpha + min(variance, MAX_VARIANCE))));
}

// The specular BRDF without its Fresnel term: the GGX distribution times an approximation of height-correlated Smith
// visibility. The distribution's usual division by pi is left out, because `light.sun` includes that division.
fn specular_lobe(roughness: f32, n_dot_h: f32, n_dot_l: f32, n_dot_v: f32) -> f32 {
    let alpha = roughness * roughness;
    let sqrt_distribution = alpha / (n_dot_h * n_dot_h * (alpha * alpha - 1.0) + 1.0);
    let visibility_denominator = max(mix(2.0 * n_dot_l * n_dot_v, n_dot_l + n_dot_v, alpha), 1e-4);
    return sqrt_distribution * sqrt_distribution * 0.5 / visibility_denominator;
}

// Returns the fraction of the prefiltered environment that a surface reflects.
//
// This is the BRDF half of the split-sum approximation. Karis's analytic fit, whose constants these are, stands in for
// the usual look-up table, and gives a scale and a bias to apply to `f0`.
fn ambient_reflectance(layer: Layer, n_dot_v: f32) -> vec3f {
    let fit = layer.roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    let grazing = min(fit.x * fit.x, exp2(-9.28 * n_dot_v)) * fit.x + fit.y;
    let scale = fit.z - 1.04 * grazing;
    let bias = fit.w + 1.04 * grazing;
    // Energy compensation restores the light that scatters more than once. Without it, rough metal looks too dark.
    let energy_compensation = 1.0 + layer.f0 * (1.0 / (scale + bias) - 1.0);
    return (layer.f0 * scale + layer.f90 * bias) * energy_compensation;
}

// Returns the share of one light that `layer` sends to the eye, with Schlick's approximation of the Fresnel term.
fn direct_response(layer: Layer, towards_light: vec3f, towards_eye: vec3f) -> vec3f {
    let halfway = normalize_or_zero(towards_eye + towards_light);
    let n_dot_v = saturate(abs(dot(layer.normal, towards_eye)));
    let n_dot_l = saturate(dot(layer.normal, towards_light));
    let n_dot_h = saturate(dot(layer.normal, halfway));
    let fresnel = mix(layer.f0, vec3f(layer.f90), fifth_power(saturate(1.0 - dot(halfway, towards_eye))));
    return (layer.diffuse + fresnel * specular_lobe(layer.roughness, n_dot_h, n_dot_l, n_dot_v)) * n_dot_l;
}

// Returns the light of the lamp with this index that `layer` sends to the eye, before any shadow.
fn lamp_response(point: ShadedPoint, layer: Layer, index: u32) -> vec3f {
    let lamp = lamp_light(index, point.position);
    return direct_response(layer, lamp.towards_lamp, point.towards_eye) * lamp.color;
}

fn fifth_power(x: f32) -> f32 {
    let squared = x * x;
    return squared * squared * x;
}

// Which lights a shader is compiled for. Each entry point passes a constant, so the code for the rest is left out.
// The constants are the variants of `LightSet` in src/render/lighting/mod.rs.
struct LightSet {
    sun: bool,
    first_two_lamps: bool,
    other_lamps: bool,
}

const SUN_ONLY = LightSet(true, false, false);
const TWO_LAMPS_ONLY = LightSet(false, true, false);
const ALL_LIGHTS = LightSet(true, true, true);

// A point that is being lit, in world space.
struct ShadedPoint {
    position: vec3f,
    // The unit normal of the side that is seen, ignoring any normal map.
    face_normal: vec3f,
    towards_eye: vec3f,
    // The share of the ambient light that bodies leave to it.
    contact: f32,
}

fn shaded_point(position: vec3f, face_normal: vec3f, towards_eye: vec3f) -> ShadedPoint {
    return ShadedPoint(position, face_normal, normalize(towards_eye), body_occlusion(position, face_normal));
}

// Returns the light of the sun and the lamps that `layer` sends to the eye.
fn direct_light(point: ShadedPoint, layer: Layer, lights: LightSet) -> vec3f {
    var sum = vec3f();
    if lights.sun && is_lit(light.sun) {
        let visibility = sun_visibility(point.position, point.face_normal);
        sum += direct_response(layer, light.towards_sun, point.towards_eye) * light.sun * visibility;
    }
    // Only the first two lamps can have shadow maps. They are kept out of the loop, which then needs no code for
    // shadows. A lamp with no shadow map is blocked as ambient light is.
    if lights.first_two_lamps && (draw.lamp_bits & 1) != 0 {
        sum += lamp_response(point, layer, 0) * lamp_visibility(0, point.position, point.face_normal, point.contact);
    }
    if lights.first_two_lamps && (draw.lamp_bits & 2) != 0 {
        sum += lamp_response(point, layer, 1) * lamp_visibility(1, point.position, point.face_normal, point.contact);
    }
    if lights.other_lamps {
        for (var bits = draw.lamp_bits & ~3u; bits != 0; bits &= bits - 1) {
            sum += lamp_response(point, layer, firstTrailingBit(bits)) * point.contact;
        }
    }
    return sum;
}

// Returns all the light that `layer` sends to the eye.
fn shade_layer(in: Fragment, layer: Layer) -> vec3f {
    let point = shaded_point(in.position, facing_normal(in), in.towards_eye);
    // What the surface reflects of the ambient light is not available for it to diffuse.
    let reflected = ambient_reflectance(layer, saturate(abs(dot(layer.normal, point.towards_eye))));
    let diffused = layer.diffuse * (1.0 - reflected);
    let surroundings = surroundings_at(point.position, point.face_normal);
    var ambient = (diffused + reflected) * surroundings.bounce;
    if surroundings.sky > MIN_SKY {
        let reflection = specular_ambient(reflect(-point.towards_eye, layer.normal), layer.roughness);
        ambient += (diffused * diffuse_ambient(layer.normal) + reflected * reflection) * surroundings.sky;
    }
    let occlusion = mix(1.0, sample_or_white(MASK, mask_map, mask_sampler, in.uvs).r, material.occlusion_strength);
    return direct_light(point, layer, ALL_LIGHTS) + ambient * (occlusion * point.contact);
}

@fragment
fn physical_fragment(in: Fragment) -> @location(0) vec4f {
    let base = base_color(in);
    let layer = base_layer(in, base.rgb, vec4f(material.specular_color, material.specular_strength));
    return vec4f(dither(tone_map(shade_layer(in, layer) + emission(in)), in.pixel.xy), base.a);
}

// Like `physical_fragment`, with the textures of `KHR_materials_specular` and with `KHR_materials_clearcoat`.
@fragment
fn layered_fragment(in: Fragment) -> @location(0) vec4f {
    let base = base_color(in);
    let color = sample_or_white(SPECULAR_COLOR, rim_or_specular_color_map, rim_or_specular_color_sampler, in.uvs).rgb;
    let strength = sample_or_white(SPECULAR, shift_or_specular_map, shift_or_specular_sampler, in.uvs).a;
    let specular = vec4f(material.specular_color * color, material.specular_strength * strength);
    var radiance = shade_layer(in, base_layer(in, base.rgb, specular)) + emission(in);

    if material.coat_strength > 0.0 {
        let coverage = material.coat_strength * sample_or_white(COAT, matcap_or_coat_map, matcap_or_coat_sampler, in.uvs).r;
        let texel = sample_or_white(COAT_ROUGHNESS, uv_mask_or_coat_roughness_map, uv_mask_or_coat_roughness_sampler, in.uvs);
        let roughness = antialiased_roughness(material.coat_roughness * texel.g, facing_normal(in));
        let normal = mapped_normal(in, COAT_NORMAL, coat_normal_map, coat_normal_sampler, material.coat_normal_scale);
        let coat = shade_layer(in, Layer(vec3f(), vec3f(DIELECTRIC_F0), 1.0, roughness, normal));
        // What the coat reflects does not reach the layer under it.
        let fresnel = mix(DIELECTRIC_F0, 1.0, fifth_power(1.0 - saturate(abs(dot(normal, normalize(in.towards_eye))))));
        radiance = radiance * (1.0 - coverage * fresnel) + coat * coverage;
    }
    return vec4f(dither(tone_map(radiance), in.pixel.xy), base.a);
}
