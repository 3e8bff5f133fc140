// The vertex format that morphing and skinning read and write, and helpers for transforming normals and tangents.

// The layout matches `DeformableVertex` in src/render/mesh.rs.
struct Vertex {
    position: vec3f,
    // The fraction of the vertex's skin weight that is on the wearer's head.
    head_weight: f32,
    // The normal and the tangent are each four signed normalised 16-bit numbers. The normal's w is unused, and the
    // tangent's w is the sign of the bitangent.
    normal: vec2u,
    tangent: vec2u,
}

fn unpack_direction(packed: vec2u) -> vec4f {
    return vec4f(unpack2x16snorm(packed.x), unpack2x16snorm(packed.y));
}

// Normalises `direction`, and packs the result together with `w`.
fn pack_direction(direction: vec3f, w: f32) -> vec2u {
    let unit = normalize_or_zero(direction);
    return vec2u(pack2x16snorm(unit.xy), pack2x16snorm(vec2f(unit.z, w)));
}

// Like `normalize`, but a zero vector stays zero instead of becoming NaN.
fn normalize_or_zero(direction: vec3f) -> vec3f {
    return direction * inverseSqrt(max(dot(direction, direction), 1e-36));
}

// Returns the unit vector along X, Y or Z, whichever is the largest component of `direction` in size.
fn nearest_axis(direction: vec3f) -> vec3f {
    let size = abs(direction);
    let y_or_z = select(vec3f(0.0, 0.0, 1.0), vec3f(0.0, 1.0, 0.0), size.y >= size.z);
    return select(y_or_z, vec3f(1.0, 0.0, 0.0), size.x >= max(size.y, size.z));
}

// Returns -1 if the matrix includes a reflection, and otherwise 1.
fn handedness(m: mat3x3f) -> f32 {
    return select(1.0, -1.0, determinant(m) < 0.0);
}

// Returns the matrix that keeps normals perpendicular to a surface that `m` transforms, even under uneven scale.
//
// The cofactor matrix is the inverse transpose times the determinant. The handedness cancels the determinant's sign,
// and the caller's normalisation cancels its size.
fn normal_matrix(m: mat3x3f) -> mat3x3f {
    let cofactors = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return cofactors * handedness(m);
}
