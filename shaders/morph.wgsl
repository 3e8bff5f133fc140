// Adds a mesh's weighted morph targets to its rest shape. Each vertex lists only the targets that move it.

struct Delta {
    position: vec3f,
    morph: u32,
    normal: vec3f,
}

@group(0) @binding(0) var<storage, read> rest: array<Vertex>;
// The deltas of vertex i run from first_delta[i] up to first_delta[i + 1].
@group(0) @binding(1) var<storage, read> first_delta: array<u32>;
@group(0) @binding(2) var<storage, read> weights: array<f32>;
@group(0) @binding(3) var<storage, read_write> morphed: array<Vertex>;
@group(0) @binding(4) var<storage, read> deltas: array<Delta>;

@compute @workgroup_size(128)
fn morph(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&rest) {
        return;
    }
    var vertex = rest[id.x];
    var normal = unpack_direction(vertex.normal).xyz;
    for (var at = first_delta[id.x]; at < first_delta[id.x + 1]; at++) {
        let weight = weights[deltas[at].morph];
        if weight != 0.0 {
            vertex.position += deltas[at].position * weight;
            normal += deltas[at].normal * weight;
        }
    }
    vertex.normal = pack_direction(normal, 0.0);
    morphed[id.x] = vertex;
}
