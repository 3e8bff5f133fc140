// Vertex shaders for shapes that write only depth, in order to control where later draws may go.
//
// build.rs joins this file to view.wgsl.

// Projects a corner of a mirror's glass, which is given in world space.
@vertex
fn mirror_glass_vertex(@location(0) corner: vec3f, @builtin(view_index) eye: u32) -> @builtin(position) vec4f {
    return view.eyes[eye].clip_from_world * vec4f(corner, 1.0);
}

// Projects a corner of the headset's hidden-area mesh, which covers the pixels that cannot be seen through the lenses.
//
// The corner's x and y are the tangents of its angles from straight ahead, and z is the index of the eye that it is
// for.
@vertex
fn hidden_area_vertex(@location(0) corner: vec3f, @builtin(view_index) eye: u32) -> @builtin(position) vec4f {
    let top_left = view.eyes[eye].tangents.xy;
    let bottom_right = view.eyes[eye].tangents.zw;
    let uv = (corner.xy - top_left) / (bottom_right - top_left);
    // Multiview draws every triangle for both eyes, so the other eye's triangles are collapsed to a point.
    let is_for_this_eye = u32(corner.z) == eye;
    return vec4f(select(vec2f(), uv * 2.0 - 1.0, is_for_this_eye), 1.0, 1.0);
}
