// MToon, the toon shading of VRM avatars, as the VRMC_materials_mtoon 1.0 extension defines it, and its outlines.
//
// build.rs joins this file to surface.wgsl, light.wgsl and tone_map.wgsl.

// How far ambient light is evened out over all normals, from 0 to 1. A high value keeps the colours flat.
const AMBIENT_EQUALIZATION = 0.9;
// The radius of the disc that is sampled in a matcap texture. It stops just short of the texture's edges.
const MATCAP_RADIUS = 0.495;

// Returns the displayed colour of a fragment whose base colour is `base`.
fn toon_color(in: Fragment, base: vec3f) -> vec3f {
    let normal = shading_normal(in);
    let towards_eye = normalize(in.towards_eye);

    // A ramp over the angle to the sun blends from the shade colour to the base colour. The shading shift moves the
    // ramp, and `toony` narrows it.
    let shading_shift = material.surface_factors.a;
    let ramp_half_width = max(1.0 - material.toony, 1e-3);
    let ramp = saturate((dot(normal, light.towards_sun) + shading_shift + ramp_half_width) / (2.0 * ramp_half_width));
    let shade_texel = sample_or_white(SURFACE, surface_map, surface_sampler, in.uvs).rgb;
    let shade = material.surface_factors.rgb * draw.tint.rgb * shade_texel;
    let direct = mix(shade, base, ramp * sun_visibility(in.position, facing_normal(in))) * light.sun;
    let ambient = base * mix(diffuse_ambient(normal), average_ambient(), AMBIENT_EQUALIZATION);

    // The rim light grows towards the silhouette. MToon counts the matcap as part of the rim light.
    let towards_silhouette = saturate(1.0 - dot(normal, towards_eye) + material.rim_lift);
    var rim = material.rim * pow(max(towards_silhouette, 1e-6), max(material.rim_power, 1e-3));
    if has_texture(MATCAP) {
        // The matcap is looked up by the normal, in an upright frame that faces the eye, so it does not roll with the
        // head.
        let right = normalize_or_zero(vec3f(towards_eye.z, 0.0, -towards_eye.x));
        let up = cross(towards_eye, right);
        let uv = vec2f(dot(right, normal), -dot(up, normal)) * MATCAP_RADIUS + 0.5;
        rim += material.matcap * textureSample(matcap_map, matcap_sampler, uv).rgb;
    }

    // MToon materials are authored for a total light of 1. Brighter light is scaled back, or it would wash them out.
    let total_light = light.sun + average_ambient();
    let overexposure = max(1.0, max(total_light.r, max(total_light.g, total_light.b)));
    let lit = (direct + ambient + rim * total_light) / overexposure;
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

// The outline is an inverted hull: this shader inflates the mesh along its normals, and only back faces are drawn.
@vertex
fn outline_vertex(vertex: Attributes, @builtin(view_index) eye: u32) -> VertexOutput {
    // A material gives the width either in metres or as a fraction of the picture, so one of the two terms is 0.
    let metres_from_fraction = material.outline_picture_fraction * picture_height_at(world_position(vertex), eye);
    var width = material.outline_metres + metres_from_fraction;
    if has_texture(MASK) {
        width *= textureSampleLevel(mask_map, mask_sampler, texture_uv(MASK, vertex.uvs), 0.0).g;
    }
    return transform_vertex(vertex, eye, width);
}

@fragment
fn outline_fragment(in: Fragment) -> @location(0) vec4f {
    if !worth_shading() {
        return vec4f();
    }
    // The hull is seen from inside, but is lit as the outside of the surface would be.
    var outside = in;
    outside.front_facing = true;
    let base = base_color(in);
    let lighting = mix(vec3f(1.0), toon_color(outside, base.rgb), material.outline_lighting);
    return vec4f(material.outline * lighting, base.a);
}
