// The part of a vertex that morphs and skinning change.

struct Vertex {
    position: vec3f,
    // How much of the vertex's weight is on the wearer's head.
    head_share: f32,
    normal: vec2u,
    tangent: vec2u,
}

fn unpack_direction(packed: vec2u) -> vec4f {
    return vec4f(unpack2x16snorm(packed.x), unpack2x16snorm(packed.y));
}

fn pack_direction(direction: vec3f, w: f32) -> vec2u {
    let unit = normalize_or_zero(direction);
    return vec2u(pack2x16snorm(unit.xy), pack2x16snorm(vec2f(unit.z, w)));
}

fn normalize_or_zero(direction: vec3f) -> vec3f {
    return direction * inverseSqrt(max(dot(direction, direction), 1e-36));
}

// -1 if the matrix mirrors.
fn handedness(m: mat3x3f) -> f32 {
    return select(1.0, -1.0, determinant(m) < 0.0);
}

// The inverse transpose but for its size, so that normals stay true under uneven scale.
fn normal_matrix(m: mat3x3f) -> mat3x3f {
    return mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])) * handedness(m);
}
