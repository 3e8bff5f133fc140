// Shapes that write only depth, to say where later drawing may go.

// A corner of a mirror's glass, in the world.
@vertex
fn pane_vertex(@location(0) corner: vec3f, @builtin(view_index) eye: u32) -> @builtin(position) vec4f {
    return view.eyes[eye].clip_from_world * vec4f(corner, 1.0);
}

// A corner of what the lenses hide: its tangents in x and y, and in z the eye that it belongs to.
@vertex
fn hidden_area_vertex(@location(0) corner: vec3f, @builtin(view_index) eye: u32) -> @builtin(position) vec4f {
    let tangents = view.eyes[eye].tangents;
    let uv = (corner.xy - tangents.xy) / (tangents.zw - tangents.xy);
    return vec4f(select(vec2f(), uv * 2.0 - 1.0, u32(corner.z) == eye), 1.0, 1.0);
}
