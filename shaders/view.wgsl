// Where the scene is seen from: the wearer's eyes, a camera, their reflection in a mirror, or the sun.

enable clip_distances;

struct Eye {
    clip_from_world: mat4x4f,
    world_from_eye: mat4x4f,
    // Of the angles to the left, top, right and bottom edges.
    tangents: vec4f,
}

struct View {
    eyes: array<Eye, 2>,
    // Only what lies on its positive side is drawn.
    clip_plane: vec4f,
    // Vertices with a greater head share are left out.
    head_limit: f32,
    height_pixels: f32,
    vignette: f32,
}

@group(0) @binding(0) var<uniform> view: View;

// Always true. Lavapipe shades a multisampled fragment even when it has failed the depth test, but it does skip
// a branch that only such fragments take. A costly shader stands behind this one, which costs a GPU nothing.
fn worth_shading() -> bool {
    return view.height_pixels > 0.0;
}

fn eye_position(eye: u32) -> vec3f {
    return view.eyes[eye].world_from_eye[3].xyz;
}

// How many metres the picture's height spans at `position`.
fn picture_height_at(position: vec3f, eye: u32) -> f32 {
    let tangents = view.eyes[eye].tangents;
    return distance(position, eye_position(eye)) * (tangents.y - tangents.w);
}
