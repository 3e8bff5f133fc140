// What every kind of shading shares: the vertex stage, base colour and the normal.

struct Attributes {
    @location(0) position_and_head_share: vec4f,
    @location(1) normal: vec4f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
}

struct Projected {
    @builtin(position) clip: vec4f,
    @builtin(clip_distances) kept: array<f32, 2>,
    @location(0) position: vec3f,
    @location(1) towards_eye: vec3f,
    @location(2) normal: vec3f,
    @location(3) tangent: vec4f,
    @location(4) uvs: vec4f,
    @location(5) color: vec4f,
}

struct Fragment {
    @builtin(position) pixel: vec4f,
    @builtin(front_facing) front: bool,
    @location(0) position: vec3f,
    @location(1) towards_eye: vec3f,
    @location(2) normal: vec3f,
    @location(3) tangent: vec4f,
    @location(4) uvs: vec4f,
    @location(5) color: vec4f,
}

fn world_position(vertex: Attributes) -> vec3f {
    return (draw.world_from_mesh * vec4f(vertex.position_and_head_share.xyz, 1.0)).xyz;
}

// `swell` moves the vertex along its normal, in metres.
fn project(vertex: Attributes, eye: u32, swell: f32) -> Projected {
    let linear = mat3x3f(draw.world_from_mesh[0].xyz, draw.world_from_mesh[1].xyz, draw.world_from_mesh[2].xyz);
    let normal = normalize_or_zero(normal_matrix(linear) * vertex.normal.xyz);
    let position = vec4f(world_position(vertex) + normal * swell, 1.0);
    var out: Projected;
    out.clip = view.eyes[eye].clip_from_world * position;
    out.kept[0] = dot(view.clip_plane, position);
    out.kept[1] = view.head_limit - vertex.position_and_head_share.w;
    out.position = position.xyz;
    out.towards_eye = eye_position(eye) - position.xyz;
    out.normal = normal;
    out.tangent = vec4f(normalize_or_zero(linear * vertex.tangent.xyz), vertex.tangent.w * handedness(linear));
    out.uvs = vertex.uvs;
    out.color = vertex.color * material.base_color * draw.tint;
    return out;
}

@vertex
fn surface_vertex(vertex: Attributes, @builtin(view_index) eye: u32) -> Projected {
    return project(vertex, eye, 0.0);
}

fn base_color(in: Fragment) -> vec4f {
    var color = in.color * texel(BASE_COLOR, base_color_map, base_color_sampler, in.uvs);
    if material.alpha_cutoff >= 0.0 {
        // Alpha becomes coverage, so a ramp one pixel wide gives the cut a smooth edge.
        let excess = color.a - material.alpha_cutoff + 1e-4;
        color.a = saturate(excess / max(fwidth(color.a), 1e-4) + 0.5);
    }
    return vec4f(color.rgb, max(color.a, material.least_alpha));
}

fn emission(in: Fragment) -> vec3f {
    return material.emissive * texel(EMISSIVE, emissive_map, emissive_sampler, in.uvs).rgb;
}

// The side of the surface that is seen, before any normal map.
fn facing_normal(in: Fragment) -> vec3f {
    return normalize_or_zero(select(-in.normal, in.normal, in.front));
}

fn shading_normal(in: Fragment) -> vec3f {
    if !has(NORMAL) {
        return facing_normal(in);
    }
    let normal = normalize_or_zero(in.normal);
    let uv = uv_of(NORMAL, in.uvs);
    // Where the file has no tangents, find the directions in which u grows and v shrinks.
    let across = dpdx(uv);
    let down = dpdy(uv);
    let winding = sign(across.x * down.y - down.x * across.y);
    let along_u = (dpdx(in.position) * down.y - dpdy(in.position) * across.y) * winding;
    let against_v = (dpdx(in.position) * down.x - dpdy(in.position) * across.x) * winding;
    let given = in.tangent.w != 0.0;
    let rough_tangent = select(along_u, in.tangent.xyz, given);
    let tangent = normalize_or_zero(rough_tangent - normal * dot(normal, rough_tangent));
    let bitangent = cross(normal, tangent);
    let side = sign(select(dot(bitangent, against_v), in.tangent.w, given));

    let bump = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
    let bent = (tangent * bump.x + bitangent * side * bump.y) * material.normal_scale + normal * bump.z;
    return normalize_or_zero(select(-bent, bent, in.front));
}

@fragment
fn unlit_fragment(in: Fragment) -> @location(0) vec4f {
    return base_color(in);
}

struct Caster {
    @builtin(position) clip: vec4f,
    @location(0) uvs: vec4f,
    @location(1) alpha: f32,
}

@vertex
fn shadow_vertex(vertex: Attributes) -> Caster {
    let clip = view.eyes[0].clip_from_world * vec4f(world_position(vertex), 1.0);
    return Caster(clip, vertex.uvs, vertex.color.a * material.base_color.a);
}

// For masked and blended surfaces. Opaque ones need no fragment stage.
@fragment
fn shadow_fragment(in: Caster) {
    let alpha = in.alpha * texel(BASE_COLOR, base_color_map, base_color_sampler, in.uvs).a;
    if alpha < select(0.5, material.alpha_cutoff, material.alpha_cutoff >= 0.0) {
        discard;
    }
}
