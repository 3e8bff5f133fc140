// MToon, as VRMC_materials_mtoon 1.0 defines it.

fn toon_color(in: Fragment, base: vec3f) -> vec3f {
    let normal = shading_normal(in);
    let towards_eye = normalize(in.towards_eye);

    let half_ramp = max(1.0 - material.toony, 1e-3);
    let ramp = saturate((dot(normal, light.towards_sun) + material.surface.w + half_ramp) / (2.0 * half_ramp));
    let shade = material.surface.rgb * draw.tint.rgb * texel(SURFACE, surface_map, surface_sampler, in.uvs).rgb;
    let direct = mix(shade, base, ramp * sunlight(in.position, facing_normal(in))) * light.sun;
    // Nearly the same from every side, to keep the colours flat.
    let ambient = base * mix(diffuse_ambient(normal), light.irradiance[0].rgb * light.ambient, 0.9);

    let edge = saturate(1.0 - dot(normal, towards_eye) + material.rim_lift);
    var rim = material.rim * pow(max(edge, 1e-6), max(material.rim_power, 1e-3));
    if has(MATCAP) {
        let right = normalize_or_zero(vec3f(towards_eye.z, 0.0, -towards_eye.x));
        let uv = vec2f(dot(right, normal), -dot(cross(towards_eye, right), normal)) * 0.495 + 0.5;
        rim += material.matcap * textureSample(matcap_map, matcap_sampler, uv).rgb;
    }
    // MToon is authored for a light of 1 in all, so brighter light must not wash it out.
    let total = light.sun + light.irradiance[0].rgb * light.ambient;
    let lit = (direct + ambient + rim * total) / max(1.0, max(total.r, max(total.g, total.b)));
    return compress_highlights((lit + emission(in)) * light.exposure);
}

@fragment
fn toon_fragment(in: Fragment) -> @location(0) vec4f {
    if !worth_shading() {
        return vec4f();
    }
    let base = base_color(in);
    return vec4f(toon_color(in, base.rgb), base.a);
}

// The outline is the inside of a swollen copy of the mesh.
@vertex
fn outline_vertex(vertex: Attributes, @builtin(view_index) eye: u32) -> Projected {
    let on_screen = material.outline_picture_share * picture_height_at(world_position(vertex), eye);
    var width = material.outline_metres + on_screen;
    if has(MASK) {
        width *= textureSampleLevel(mask_map, mask_sampler, uv_of(MASK, vertex.uvs), 0.0).g;
    }
    return project(vertex, eye, width);
}

@fragment
fn outline_fragment(in: Fragment) -> @location(0) vec4f {
    if !worth_shading() {
        return vec4f();
    }
    var outside = in;
    outside.front = true;
    let base = base_color(in);
    return vec4f(material.outline * mix(vec3f(1.0), toon_color(outside, base.rgb), material.outline_lighting), base.a);
}
