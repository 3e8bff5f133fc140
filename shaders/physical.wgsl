// glTF's physically based shading, in its metallic-roughness and specular-glossiness workflows.
//
// In names such as `n_dot_l`, n is the normal, l points to the sun, v points to the eye, and h is halfway between l and
// v. Roughness is perceptual, and GGX's alpha is its square.
//
// build.rs joins this file to surface.wgsl, light.wgsl and tone_map.wgsl.

// The fraction of light that a non-metal reflects when it is seen head on.
const DIELECTRIC_F0 = 0.04;

// The form that both workflows are reduced to.
struct Reflectance {
    diffuse: vec3f,
    // The specular colour when the surface is seen head on.
    f0: vec3f,
    roughness: f32,
}

fn material_reflectance(base: vec3f, uvs: vec4f) -> Reflectance {
    let factors = saturate(material.surface_factors * sample_or_white(SURFACE, surface_map, surface_sampler, uvs));
    if material.is_specular_glossiness != 0 {
        let specular = factors.rgb;
        let glossiness = factors.a;
        let strongest_specular = max(factors.r, max(factors.g, factors.b));
        return Reflectance(base * (1.0 - strongest_specular), specular, 1.0 - glossiness);
    }
    let roughness = factors.g;
    let metalness = factors.b;
    return Reflectance(base * (1.0 - metalness), mix(vec3f(DIELECTRIC_F0), base, metalness), roughness);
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
fn ambient_reflectance(f0: vec3f, roughness: f32, n_dot_v: f32) -> vec3f {
    let fit = roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    let grazing = min(fit.x * fit.x, exp2(-9.28 * n_dot_v)) * fit.x + fit.y;
    let scale = fit.z - 1.04 * grazing;
    let bias = fit.w + 1.04 * grazing;
    // Energy compensation restores the light that scatters more than once. Without it, rough metal looks too dark.
    let energy_compensation = 1.0 + f0 * (1.0 / (scale + bias) - 1.0);
    return (f0 * scale + bias) * energy_compensation;
}

@fragment
fn physical_fragment(in: Fragment) -> @location(0) vec4f {
    if !worth_shading() {
        return vec4f();
    }
    let base = base_color(in);
    let surface = material_reflectance(base.rgb, in.uvs);
    let normal = shading_normal(in);
    let roughness = antialiased_roughness(surface.roughness, facing_normal(in));
    let towards_eye = normalize(in.towards_eye);
    let halfway = normalize_or_zero(towards_eye + light.towards_sun);
    let n_dot_v = saturate(abs(dot(normal, towards_eye)));
    let n_dot_l = saturate(dot(normal, light.towards_sun));
    let n_dot_h = saturate(dot(normal, halfway));

    // Direct light from the sun, with Schlick's approximation of the Fresnel term.
    let fresnel = mix(surface.f0, vec3f(1.0), pow(saturate(1.0 - dot(halfway, towards_eye)), 5.0));
    let specular = fresnel * specular_lobe(roughness, n_dot_h, n_dot_l, n_dot_v);
    let direct = (surface.diffuse + specular) * light.sun * (n_dot_l * sun_visibility(in.position, facing_normal(in)));

    // Ambient light from the environment. What the surface reflects is not available for it to diffuse.
    let reflected = ambient_reflectance(surface.f0, roughness, n_dot_v);
    let ambient = surface.diffuse * (1.0 - reflected) * diffuse_ambient(normal)
        + reflected * specular_ambient(reflect(-towards_eye, normal), roughness);
    let occlusion = mix(1.0, sample_or_white(MASK, mask_map, mask_sampler, in.uvs).r, material.occlusion_strength);

    let radiance = direct + ambient * occlusion + emission(in);
    return vec4f(dither(tone_map(radiance), in.pixel.xy), base.a);
}
