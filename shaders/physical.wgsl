// glTF's physically based shading, in its metallic-roughness and specular-glossiness forms.

struct Reflectance {
    diffuse: vec3f,
    // Seen head on.
    specular: vec3f,
    roughness: f32,
}

fn reflectance(base: vec3f, uvs: vec4f) -> Reflectance {
    let surface = saturate(material.surface * texel(SURFACE, surface_map, surface_sampler, uvs));
    if material.specular_glossiness != 0 {
        return Reflectance(base * (1.0 - max(surface.r, max(surface.g, surface.b))), surface.rgb, 1.0 - surface.a);
    }
    return Reflectance(base * (1.0 - surface.b), mix(vec3f(0.04), base, surface.b), surface.g);
}

// Widens a highlight that is smaller than a pixel, which would sparkle as the head moves.
fn filtered_roughness(roughness: f32, normal: vec3f) -> f32 {
    let variance = 0.25 * (dot(dpdx(normal), dpdx(normal)) + dot(dpdy(normal), dpdy(normal)));
    let alpha = max(roughness * roughness, 0.004);
    return sqrt(sqrt(saturate(alpha * alpha + min(variance, 0.1))));
}

// GGX with height-correlated masking, times pi: the sun's unit has that factor in it.
fn highlight(roughness: f32, n_h: f32, n_l: f32, n_v: f32) -> f32 {
    let alpha = roughness * roughness;
    let spread = alpha / (n_h * n_h * (alpha * alpha - 1.0) + 1.0);
    return spread * spread * 0.5 / max(mix(2.0 * n_l * n_v, n_l + n_v, alpha), 1e-4);
}

// The share of the surroundings that is reflected: Karis's fit to the split-sum table.
fn ambient_reflectance(specular: vec3f, roughness: f32, n_v: f32) -> vec3f {
    let r = roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    let grazing = min(r.x * r.x, exp2(-9.28 * n_v)) * r.x + r.y;
    let scale = r.z - 1.04 * grazing;
    let bias = r.w + 1.04 * grazing;
    // Put back the light that bounces more than once, or rough metal looks dark.
    return (specular * scale + bias) * (1.0 + specular * (1.0 / (scale + bias) - 1.0));
}

@fragment
fn physical_fragment(in: Fragment) -> @location(0) vec4f {
    if !worth_shading() {
        return vec4f();
    }
    let base = base_color(in);
    let surface = reflectance(base.rgb, in.uvs);
    let normal = shading_normal(in);
    let roughness = filtered_roughness(surface.roughness, facing_normal(in));
    let towards_eye = normalize(in.towards_eye);
    let halfway = normalize_or_zero(towards_eye + light.towards_sun);
    let n_v = saturate(abs(dot(normal, towards_eye)));
    let n_l = saturate(dot(normal, light.towards_sun));

    let fresnel = mix(surface.specular, vec3f(1.0), pow(saturate(1.0 - dot(halfway, towards_eye)), 5.0));
    let gloss = fresnel * highlight(roughness, saturate(dot(normal, halfway)), n_l, n_v);
    let direct = (surface.diffuse + gloss) * light.sun * (n_l * sunlight(in.position, facing_normal(in)));

    let reflected = ambient_reflectance(surface.specular, roughness, n_v);
    let ambient = surface.diffuse * (1.0 - reflected) * diffuse_ambient(normal)
        + reflected * specular_ambient(reflect(-towards_eye, normal), roughness);
    let occlusion = mix(1.0, texel(MASK, mask_map, mask_sampler, in.uvs).r, material.occlusion_strength);

    return vec4f(dither(tone_map(direct + ambient * occlusion + emission(in)), in.pixel.xy), base.a);
}
