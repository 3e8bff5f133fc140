// MToon, the toon shading of VRM avatars, as the VRMC_materials_mtoon 1.0 extension defines it, and its outlines.
//
// build.rs joins this file to surface.wgsl, direct.wgsl, ambient.wgsl and tone_map.wgsl.

// The share of its shade colour that a lamp gives to the side that faces away. The sun gives all of it.
const LAMP_SHADE = 0.5;
// The radius of the disc that is sampled in a matcap texture. It stops just short of the texture's edges.
const MATCAP_RADIUS = 0.495;

// MToon's UV animation, which turns the coordinates about their centre and scrolls them, before each texture's own
// transform.
fn animate_uvs(uvs: vec4f) -> vec4f {
    if material.uv_spin == 0.0 && all(material.uv_scroll == vec2f()) {
        return uvs;
    }
    var seconds = view.seconds;
    if has_texture(UV_ANIMATION_MASK) {
        let uv = texture_uv(UV_ANIMATION_MASK, uvs);
        seconds *= textureSampleLevel(uv_mask_or_coat_roughness_map, uv_mask_or_coat_roughness_sampler, uv, 0.0).b;
    }
    let angle = material.uv_spin * seconds;
    // The turn is anticlockwise as a picture is seen, with V running downwards.
    let turn = mat2x2f(cos(angle), -sin(angle), sin(angle), cos(angle));
    let offset = 0.5 + material.uv_scroll * seconds;
    return vec4f(turn * (uvs.xy - 0.5) + offset, turn * (uvs.zw - 0.5) + offset);
}

// A ramp over the angle to a light, from 0 for the shade colour to 1 for the base colour. The shading shift moves the
// ramp, and `toony` narrows it.
fn toon_ramp(n_dot_l: f32, shading_shift: f32) -> f32 {
    let half_width = max(1.0 - material.toony, 1e-3);
    return saturate((n_dot_l + shading_shift + half_width) / (2.0 * half_width));
}

// Returns the rim light, which grows towards the silhouette. MToon counts the matcap as part of it.
fn rim_light(in: Fragment, normal: vec3f) -> vec3f {
    let towards_eye = normalize(in.towards_eye);
    let towards_silhouette = saturate(1.0 - dot(normal, towards_eye) + material.rim_lift);
    var rim = material.rim * pow(max(towards_silhouette, 1e-6), max(material.rim_power, 1e-3));
    if has_texture(MATCAP) {
        // The matcap is looked up by the normal, in an upright frame that faces the eye, so it does not roll with the
        // head.
        let right = normalize_or_zero(vec3f(towards_eye.z, 0.0, -towards_eye.x));
        let up = cross(towards_eye, right);
        let uv = vec2f(dot(right, normal), -dot(up, normal)) * MATCAP_RADIUS + 0.5;
        rim += material.matcap * textureSample(matcap_or_coat_map, matcap_or_coat_sampler, uv).rgb;
    }
    return rim * sample_or_white(RIM, rim_or_specular_color_map, rim_or_specular_color_sampler, in.uvs).rgb;
}

// Returns the displayed colour of a fragment whose base colour is `base`.
fn toon_color(in: Fragment, base: vec3f) -> vec3f {
    let normal = shading_normal(in);
    let face_normal = facing_normal(in);
    var shift = material.surface_factors.a;
    if has_texture(SHADING_SHIFT) {
        let uv = texture_uv(SHADING_SHIFT, in.uvs);
        shift += material.shift_texture_scale * textureSample(shift_or_specular_map, shift_or_specular_sampler, uv).r;
    }
    let shade_texel = sample_or_white(SURFACE, surface_map, surface_sampler, in.uvs).rgb;
    let shade = material.surface_factors.rgb * in.color.rgb * shade_texel;

    // The surroundings are evened out by reading them as if the surface faced the eye.
    let even_normal = normalize_or_zero(mix(face_normal, normalize(in.towards_eye), material.ambient_equalization * 0.7));
    let surroundings = surroundings_at(in.position, even_normal);
    let environment = mix(diffuse_ambient(normal), average_ambient(), material.ambient_equalization);
    var lit = base * (environment * surroundings.sky + surroundings.bounce);
    var total_light = average_ambient() * surroundings.sky + surroundings.bounce;
    if is_lit(light.sun) {
        let visibility = sun_visibility(in.position, face_normal);
        // The sun lights even the shade, unless a roof keeps it out.
        let sun = light.sun * max(visibility, saturate(2.0 * surroundings.sky));
        lit += mix(shade, base, toon_ramp(dot(normal, light.towards_sun), shift) * visibility) * sun;
        total_light += sun;
    }
    for (var bits = draw.lamp_bits; bits != 0; bits &= bits - 1) {
        let index = firstTrailingBit(bits);
        let lamp = lamp_light(index, in.position);
        if is_lit(lamp.color) {
            let ramp = toon_ramp(dot(normal, lamp.towards_lamp), shift);
            var visibility = 1.0;
            if index < 2 {
                visibility = lamp_visibility(index, in.position, face_normal, 1.0);
            }
            lit += mix(shade * LAMP_SHADE, base, ramp * visibility) * lamp.color;
            total_light += lamp.color * saturate(0.75 + 0.25 * dot(even_normal, lamp.towards_lamp));
        }
    }

    // MToon materials are authored for a total light of 1. Brighter light is scaled back, or it would wash them out.
    let overexposure = max(1.0, max(total_light.r, max(total_light.g, total_light.b)));
    let rim = rim_light(in, normal) * mix(vec3f(1.0), total_light / overexposure, material.rim_lighting);
    return compress_highlights((lit / overexposure + rim + emission(in)) * light.exposure);
}

// Like `transform_vertex`, but MToon ignores vertex colours.
fn transform_toon_vertex(vertex: Attributes, eye: u32, inflate_metres: f32) -> VertexOutput {
    var out = transform_vertex(vertex, eye, inflate_metres);
    out.color = vec4f(vertex.tint, 1.0);
    return out;
}

@vertex
fn toon_vertex(vertex: Attributes, @builtin(view_index) eye: u32) -> VertexOutput {
    return transform_toon_vertex(vertex, eye, 0.0);
}

@fragment
fn toon_fragment(still: Fragment) -> @location(0) vec4f {
    var in = still;
    in.uvs = animate_uvs(still.uvs);
    let base = base_color(in);
    return vec4f(toon_color(in, base.rgb), base.a);
}

// The outline is an inverted hull: this shader inflates the mesh along its normals, and only back faces are drawn.
@vertex
fn outline_vertex(vertex: Attributes, @builtin(view_index) eye: u32) -> VertexOutput {
    // A material gives the width either in metres or as a fraction of the picture, so one of the two terms is 0.
    let metres_from_fraction = material.outline_picture_fraction * picture_height_at(world_position(vertex), eye);
    var width = material.outline_metres + metres_from_fraction;
    if has_texture(MASK) {
        let uv = texture_uv(MASK, animate_uvs(vertex.uvs + vertex.uv_shift));
        width *= textureSampleLevel(mask_map, mask_sampler, uv, 0.0).g;
    }
    return transform_toon_vertex(vertex, eye, width);
}

@fragment
fn outline_fragment(inside: Fragment) -> @location(0) vec4f {
    // The hull is seen from inside, but is lit as the outside of the surface would be.
    var in = inside;
    in.front_facing = true;
    in.uvs = animate_uvs(inside.uvs);
    let base = base_color(in);
    let lighting = mix(vec3f(1.0), toon_color(in, base.rgb), material.outline_lighting);
    return vec4f(material.outline * lighting, base.a);
}
