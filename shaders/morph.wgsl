// Adds a mesh's weighted morph targets (blend shapes) to its rest shape, with one thread for each vertex.
//
// The targets are stored sparsely: each vertex lists only the targets that move it.
//
// build.rs joins this file to vertex.wgsl.

// How one morph target, at a weight of 1, changes one vertex. The layout matches `MorphDelta` in src/render/mesh.rs.
struct MorphDelta {
    position: vec3f,
    target_index: u32,
    normal: vec3f,
}

@group(0) @binding(0) var<storage, read> rest: array<Vertex>;
// The deltas of vertex i run from first_delta[i] up to, but not including, first_delta[i + 1].
@group(0) @binding(1) var<storage, read> first_delta: array<u32>;
// The weight of each morph target.
@group(0) @binding(2) var<storage, read> weights: array<f32>;
@group(0) @binding(3) var<storage, read_write> morphed: array<Vertex>;
@group(0) @binding(4) var<storage, read> deltas: array<MorphDelta>;

// The workgroup size matches `WORKGROUP_SIZE` in src/render/deform.rs.
@compute @workgroup_size(128)
fn morph(@builtin(global_invocation_id) id: vec3u) {
    let vertex_index = id.x;
    if vertex_index >= arrayLength(&rest) {
        return;
    }
    var vertex = rest[vertex_index];
    var normal = unpack_direction(vertex.normal).xyz;
    for (var index = first_delta[vertex_index]; index < first_delta[vertex_index + 1]; index++) {
        let weight = weights[deltas[index].target_index];
        if weight != 0.0 {
            vertex.position += deltas[index].position * weight;
            normal += deltas[index].normal * weight;
        }
    }
    vertex.normal = pack_direction(normal, 0.0);
    morphed[vertex_index] = vertex;
}
