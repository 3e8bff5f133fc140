// What every kind of mesh shading shares: the vertex stage, base colour, emission and normal mapping. Unlit shading,
// which needs nothing more, is here too.
//
// build.rs joins this file to view.wgsl, vertex.wgsl and material.wgsl.

// The locations match `VERTEX_STREAMS` in src/render/mesh.rs.
struct Attributes {
    // The w is the fraction of the vertex's skin weight that is on the wearer's head.
    @location(0) position_and_head_weight: vec4f,
    @location(1) normal: vec4f,
    // The w is the sign of the bitangent, or 0 if the file has no tangents.
    @location(2) tangent: vec4f,
    // Both sets of texture coordinates: (u0, v0, u1, v1).
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
}

// The vertex stage's output. Positions and directions, other than `clip`, are in world space.
struct VertexOutput {
    @builtin(position) clip: vec4f,
    // A surface is clipped where either is negative. The first is for the view's clip plane, and the second hides the
    // wearer's head.
    @builtin(clip_distances) clip_distances: array<f32, 2>,
    @location(0) position: vec3f,
    @location(1) towards_eye: vec3f,
    @location(2) normal: vec3f,
    @location(3) tangent: vec4f,
    @location(4) uvs: vec4f,
    // The product of the vertex's colour, the material's base colour and the instance's tint.
    @location(5) color: vec4f,
}

// `VertexOutput` after interpolation. Its directions need normalising.
struct Fragment {
    @builtin(position) pixel: vec4f,
    @builtin(front_facing) front_facing: bool,
    @location(0) position: vec3f,
    @location(1) towards_eye: vec3f,
    @location(2) normal: vec3f,
    @location(3) tangent: vec4f,
    @location(4) uvs: vec4f,
    @location(5) color: vec4f,
}

fn world_position(vertex: Attributes) -> vec3f {
    return (draw.world_from_vertices * vec4f(vertex.position_and_head_weight.xyz, 1.0)).xyz;
}

// Transforms a vertex for one eye, after moving the vertex along its normal by `inflate_metres`.
fn transform_vertex(vertex: Attributes, eye: u32, inflate_metres: f32) -> VertexOutput {
    let linear = mat3x3f(
        draw.world_from_vertices[0].xyz,
        draw.world_from_vertices[1].xyz,
        draw.world_from_vertices[2].xyz,
    );
    let normal = normalize_or_zero(normal_matrix(linear) * vertex.normal.xyz);
    let position = vec4f(world_position(vertex) + normal * inflate_metres, 1.0);
    var out: VertexOutput;
    out.clip = view.eyes[eye].clip_from_world * position;
    out.clip_distances[0] = dot(view.clip_plane, position);
    out.clip_distances[1] = view.max_head_weight - vertex.position_and_head_weight.w;
    out.position = position.xyz;
    out.towards_eye = eye_position(eye) - position.xyz;
    out.normal = normal;
    out.tangent = vec4f(normalize_or_zero(linear * vertex.tangent.xyz), vertex.tangent.w * handedness(linear));
    out.uvs = vertex.uvs;
    out.color = vertex.color * material.base_color * draw.tint;
    return out;
}

@vertex
fn surface_vertex(vertex: Attributes, @builtin(view_index) eye: u32) -> VertexOutput {
    return transform_vertex(vertex, eye, 0.0);
}

// Returns the fragment's base colour, with the alpha that the fragment shader should output.
fn base_color(in: Fragment) -> vec4f {
    var color = in.color * sample_or_white(BASE_COLOR, base_color_map, base_color_sampler, in.uvs);
    if material.alpha_cutoff >= 0.0 {
        // A masked material uses alpha-to-coverage. Sharpening its alpha into a ramp one pixel wide, centred on the
        // cutoff, gives an anti-aliased edge. The added 1e-4 makes an alpha that equals the cutoff count as opaque.
        let above_cutoff = color.a - material.alpha_cutoff + 1e-4;
        color.a = saturate(above_cutoff / max(fwidth(color.a), 1e-4) + 0.5);
    }
    return vec4f(color.rgb, max(color.a, material.min_alpha));
}

fn emission(in: Fragment) -> vec3f {
    return material.emissive * sample_or_white(EMISSIVE, emissive_map, emissive_sampler, in.uvs).rgb;
}

// Returns the unit normal of the side of the surface that is seen, ignoring any normal map.
fn facing_normal(in: Fragment) -> vec3f {
    return normalize_or_zero(select(-in.normal, in.normal, in.front_facing));
}

// Returns the unit normal of the side of the surface that is seen, with any normal map applied.
fn shading_normal(in: Fragment) -> vec3f {
    if !has_texture(NORMAL) {
        return facing_normal(in);
    }
    let normal = normalize_or_zero(in.normal);
    let uv = texture_uv(NORMAL, in.uvs);

    // In case the file has no tangents, derive a tangent frame from screen-space derivatives. A glTF normal map has its
    // x along increasing u, and its y along decreasing v.
    let uv_dx = dpdx(uv);
    let uv_dy = dpdy(uv);
    let uv_winding = sign(uv_dx.x * uv_dy.y - uv_dy.x * uv_dx.y);
    let derived_tangent = (dpdx(in.position) * uv_dy.y - dpdy(in.position) * uv_dx.y) * uv_winding;
    let derived_bitangent = (dpdx(in.position) * uv_dy.x - dpdy(in.position) * uv_dx.x) * uv_winding;

    // Make the chosen tangent perpendicular to the normal (Gram-Schmidt), and complete the frame.
    let file_has_tangent = in.tangent.w != 0.0;
    let chosen_tangent = select(derived_tangent, in.tangent.xyz, file_has_tangent);
    let tangent = normalize_or_zero(chosen_tangent - normal * dot(normal, chosen_tangent));
    let bitangent = cross(normal, tangent);
    let bitangent_sign = sign(select(dot(bitangent, derived_bitangent), in.tangent.w, file_has_tangent));

    let in_tangent_space = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
    let tilt = tangent * in_tangent_space.x + bitangent * bitangent_sign * in_tangent_space.y;
    let mapped = tilt * material.normal_scale + normal * in_tangent_space.z;
    return normalize_or_zero(select(-mapped, mapped, in.front_facing));
}

// Shows the base colour as it was authored, with no lighting, exposure or tone mapping.
@fragment
fn unlit_fragment(in: Fragment) -> @location(0) vec4f {
    return base_color(in);
}
