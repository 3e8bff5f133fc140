// What every kind of mesh shading shares: the vertex stage, base colour, emission and normal mapping. Unlit shading,
// which needs nothing more, is here too.
//
// build.rs joins this file to view.wgsl, vertex.wgsl and material.wgsl.

// The deformed vertices of all the instances of a draw. Each instance has its own, so they cannot be attributes.
@group(0) @binding(9) var<storage, read> vertices: array<Vertex>;

// The locations match `VERTEX_STREAMS` in src/render/mesh.rs.
struct Attributes {
    @builtin(vertex_index) index: u32,
    // Both sets of texture coordinates: (u0, v0, u1, v1).
    @location(0) uvs: vec4f,
    @location(1) color: vec4f,
    // The rest belong to the instance. These are the rows of its matrix from the vertices to the world.
    @location(2) row_x: vec4f,
    @location(3) row_y: vec4f,
    @location(4) row_z: vec4f,
    @location(5) tint: vec3f,
    @location(6) first_vertex: u32,
    @location(7) uv_shift: vec4f,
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
    // The product of the vertex's colour and the instance's tint.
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

fn world_position(in: Attributes) -> vec3f {
    let position = vec4f(vertices[in.first_vertex + in.index].position, 1.0);
    return position * mat3x4f(in.row_x, in.row_y, in.row_z);
}

// Transforms a vertex for one eye, after moving the vertex along its normal by `inflate_metres`.
fn transform_vertex(in: Attributes, eye: u32, inflate_metres: f32) -> VertexOutput {
    let vertex = vertices[in.first_vertex + in.index];
    let linear = transpose(mat3x3f(in.row_x.xyz, in.row_y.xyz, in.row_z.xyz));
    let normal = normalize_or_zero(normal_matrix(linear) * unpack_direction(vertex.normal).xyz);
    let tangent = unpack_direction(vertex.tangent);
    let position = vec4f(world_position(in) + normal * inflate_metres, 1.0);
    var out: VertexOutput;
    out.clip = view.eyes[eye].clip_from_world * position;
    out.clip_distances[0] = dot(view.clip_plane, position);
    out.clip_distances[1] = view.max_head_weight - vertex.head_weight;
    out.position = position.xyz;
    out.towards_eye = eye_position(eye) - position.xyz;
    out.normal = normal;
    out.tangent = vec4f(normalize_or_zero(linear * tangent.xyz), tangent.w * handedness(linear));
    out.uvs = in.uvs + in.uv_shift;
    out.color = in.color * vec4f(in.tint, 1.0);
    return out;
}

@vertex
fn surface_vertex(vertex: Attributes, @builtin(view_index) eye: u32) -> VertexOutput {
    return transform_vertex(vertex, eye, 0.0);
}

// Returns the fragment's base colour, with the alpha that the fragment shader should output.
fn base_color(in: Fragment) -> vec4f {
    var color = in.color * material.base_color * sample_or_white(BASE_COLOR, base_color_map, base_color_sampler, in.uvs);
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
    return mapped_normal(in, NORMAL, normal_map, normal_sampler, material.normal_scale);
}

// Returns `facing_normal`, tilted by `scale` times as much as `map` says. `map` must be the texture in `unit`.
fn mapped_normal(in: Fragment, unit: u32, map: texture_2d<f32>, map_sampler: sampler, scale: f32) -> vec3f {
    if !has_texture(unit) {
        return facing_normal(in);
    }
    let normal = normalize_or_zero(in.normal);
    let uv = texture_uv(unit, in.uvs);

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

    let in_tangent_space = textureSample(map, map_sampler, uv).xyz * 2.0 - 1.0;
    let tilt = tangent * in_tangent_space.x + bitangent * bitangent_sign * in_tangent_space.y;
    let mapped = tilt * scale + normal * in_tangent_space.z;
    return normalize_or_zero(select(-mapped, mapped, in.front_facing));
}

// Shows the base colour as it was authored, with no lighting, exposure or tone mapping.
@fragment
fn unlit_fragment(in: Fragment) -> @location(0) vec4f {
    return base_color(in);
}
