// A cheaper form of physically based shading, for what fills most of a picture: walls, floors and furniture. It draws
// rough, opaque, one-sided non-metals whose only texture is their base colour.
//
// Such a surface blurs its reflection so much that the diffuse ambient light stands in for it. That light, and all that
// the material alone decides, is worked out at the vertices.
//
// build.rs joins this file to physical.wgsl.

// The fields without comments are as in `VertexOutput` and `Fragment` of surface.wgsl.
struct MatteVertexOutput {
    @builtin(position) clip: vec4f,
    @builtin(clip_distances) clip_distances: array<f32, 2>,
    @location(0) position: vec3f,
    @location(1) towards_eye: vec3f,
    @location(2) normal: vec3f,
    @location(3) uv: vec2f,
    @location(4) color: vec3f,
    @location(5) environment: vec3f,
}

struct MatteFragment {
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    @location(1) towards_eye: vec3f,
    @location(2) normal: vec3f,
    // The coordinates in the base colour's texture.
    @location(3) uv: vec2f,
    // All that multiplies that texture.
    @location(4) color: vec3f,
    // The diffuse light of the environment, where nothing blocks it.
    @location(5) environment: vec3f,
}

@vertex
fn matte_vertex(vertex: Attributes, @builtin(view_index) eye: u32) -> MatteVertexOutput {
    let out = transform_vertex(vertex, eye, 0.0);
    return MatteVertexOutput(
        out.clip,
        out.clip_distances,
        out.position,
        out.towards_eye,
        out.normal,
        texture_uv(BASE_COLOR, out.uvs),
        out.color.rgb * material.base_color.rgb,
        diffuse_ambient(out.normal),
    );
}

fn matte_color(in: MatteFragment, lights: LightSet) -> vec4f {
    // A material with no texture is given a white one.
    let base = in.color * textureSample(base_color_map, base_color_sampler, in.uv).rgb;
    let point = shaded_point(in.position, normalize_or_zero(in.normal), in.towards_eye);
    let layer = Layer(base, vec3f(DIELECTRIC_F0), 1.0, saturate(material.surface_factors.g), point.face_normal);

    let reflected = ambient_reflectance(layer, saturate(abs(dot(layer.normal, point.towards_eye))));
    let surroundings = surroundings_at(point.position, point.face_normal);
    let incoming = (surroundings.bounce + in.environment * surroundings.sky) * point.contact;
    let ambient = (base * (1.0 - reflected) + reflected) * incoming;
    let radiance = direct_light(point, layer, lights) + ambient + material.emissive;
    return vec4f(dither(tone_map(radiance), in.pixel.xy), 1.0);
}

@fragment
fn matte_sun_fragment(in: MatteFragment) -> @location(0) vec4f {
    return matte_color(in, SUN_ONLY);
}

@fragment
fn matte_two_lamps_fragment(in: MatteFragment) -> @location(0) vec4f {
    return matte_color(in, TWO_LAMPS_ONLY);
}

@fragment
fn matte_fragment(in: MatteFragment) -> @location(0) vec4f {
    return matte_color(in, ALL_LIGHTS);
}
