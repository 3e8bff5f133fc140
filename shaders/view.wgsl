// The point of view that the scene is drawn from: the wearer's eyes, a camera, a reflection of either, or a light.
//
// Throughout the shaders, a parameter called `eye` is the multiview index: 0 for the left eye or a single camera, and 1
// for the right eye. Depth is reversed, so 1 is near and 0 is far.

enable clip_distances;

// The layout matches `EyeUniform` in src/render/view_context.rs.
struct Eye {
    clip_from_world: mat4x4f,
    world_from_eye: mat4x4f,
    // The tangents of the angles from straight ahead to the left, top, right and bottom edges of the picture.
    tangents: vec4f,
}

// The layout matches `ViewUniform` in src/render/view_context.rs.
struct View {
    eyes: array<Eye, 2>,
    // A plane in world space. Only what lies on its positive side is drawn.
    clip_plane: vec4f,
    // The centre of the floor's mesh, and in w its half width, which is 0 if there is no floor.
    floor: vec4f,
    // Surfaces are clipped where more than this fraction of their skin weight is on the wearer's head.
    max_head_weight: f32,
    // The height of the picture.
    height_pixels: f32,
    // The strength of the comfort vignette, from 0 to 1.
    vignette: f32,
    // The time by which textures scroll.
    seconds: f32,
}

@group(0) @binding(0) var<uniform> view: View;

// Returns the eye's position in world space.
fn eye_position(eye: u32) -> vec3f {
    return view.eyes[eye].world_from_eye[3].xyz;
}

// Returns how many metres the picture's height spans at the distance of `position`, which is in world space.
fn picture_height_at(position: vec3f, eye: u32) -> f32 {
    let tangents = view.eyes[eye].tangents;
    return distance(position, eye_position(eye)) * (tangents.y - tangents.w);
}
