// Linear blend skinning from a mesh's own space into world space, with one thread for each vertex.
//
// build.rs joins this file to vertex.wgsl.

// The count matches `Influences::MAX` in src/import/mesh.rs.
const INFLUENCES_PER_VERTEX = 8u;

@group(0) @binding(0) var<storage, read> unskinned: array<Vertex>;
// Each vertex's influences, heaviest first. The high 16 bits of an influence are an index into `palette`, and the low
// 16 bits are the weight. A weight of 0 ends the vertex's list.
@group(0) @binding(1) var<storage, read> influences: array<u32>;
// The affine skinning matrices. The spare w of each first column is 1 for a joint of the wearer's head, and otherwise
// 0, so blending the matrices also gives the fraction of a vertex's weight that is on the head.
@group(0) @binding(2) var<storage, read> palette: array<mat4x4f>;
@group(0) @binding(3) var<storage, read_write> skinned: array<Vertex>;

// The workgroup size matches `WORKGROUP_SIZE` in src/render/deform.rs.
@compute @workgroup_size(128)
fn skin(@builtin(global_invocation_id) id: vec3u) {
    let vertex_index = id.x;
    if vertex_index >= arrayLength(&unskinned) {
        return;
    }
    var blend = mat4x4f();
    for (var slot = 0u; slot < INFLUENCES_PER_VERTEX; slot++) {
        let influence = influences[vertex_index * INFLUENCES_PER_VERTEX + slot];
        let weight = influence & 0xffff;
        if weight == 0 {
            break;
        }
        blend += palette[influence >> 16] * f32(weight);
    }
    // Every affine matrix has a 1 in its last element, so that element of the blend is the sum of the weights.
    blend *= 1.0 / blend[3].w;

    let vertex = unskinned[vertex_index];
    let linear = mat3x3f(blend[0].xyz, blend[1].xyz, blend[2].xyz);
    let tangent = unpack_direction(vertex.tangent);
    let position = linear * vertex.position + blend[3].xyz;
    let head_weight = blend[0].w;
    skinned[vertex_index] = Vertex(
        position,
        head_weight,
        pack_direction(normal_matrix(linear) * unpack_direction(vertex.normal).xyz, 0.0),
        pack_direction(linear * tangent.xyz, tangent.w * handedness(linear)),
    );
}
