// Linear blend skinning, from a mesh's own space into the world.

@group(0) @binding(0) var<storage, read> unposed: array<Vertex>;
// Eight a vertex, heaviest first: the joint in the high half and the weight in the low.
@group(0) @binding(1) var<storage, read> influences: array<u32>;
// Affine matrices. The spare w of the first column is 1 for a joint of the head, so it blends with the rest.
@group(0) @binding(2) var<storage, read> joints: array<mat4x4f>;
@group(0) @binding(3) var<storage, read_write> posed: array<Vertex>;

@compute @workgroup_size(128)
fn skin(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&unposed) {
        return;
    }
    var blend = mat4x4f();
    for (var slot = 0u; slot < 8; slot++) {
        let influence = influences[id.x * 8 + slot];
        if (influence & 0xffff) == 0 {
            break;
        }
        blend += joints[influence >> 16] * f32(influence & 0xffff);
    }
    // The corner has summed the weights.
    blend *= 1.0 / blend[3].w;

    let vertex = unposed[id.x];
    let linear = mat3x3f(blend[0].xyz, blend[1].xyz, blend[2].xyz);
    let tangent = unpack_direction(vertex.tangent);
    posed[id.x] = Vertex(
        linear * vertex.position + blend[3].xyz,
        blend[0].w,
        pack_direction(normal_matrix(linear) * unpack_direction(vertex.normal).xyz, 0.0),
        pack_direction(linear * tangent.xyz, tangent.w * handedness(linear)),
    );
}
