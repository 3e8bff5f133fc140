// Lines, as ribbons that face the eye. Each is one instance of six corners.

const LINE_METRES = 0.004;
const LEAST_LINE_PIXELS = 2.0;

struct Ribbon {
    @builtin(position) clip: vec4f,
    @builtin(clip_distances) kept: array<f32, 1>,
    @location(0) color: vec3f,
}

@vertex
fn line_vertex(
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    @location(2) color: vec3f,
    @builtin(vertex_index) corner: u32,
    @builtin(view_index) eye: u32,
) -> Ribbon {
    let along = select(start, end, corner == 2 || corner > 3);
    let across = cross(end - start, along - eye_position(eye));
    let width = max(LINE_METRES, LEAST_LINE_PIXELS * picture_height_at(along, eye) / view.height_pixels);
    let position = vec4f(along + across / max(length(across), 1e-12) * width * (f32(corner & 1) - 0.5), 1.0);
    var out: Ribbon;
    out.clip = view.eyes[eye].clip_from_world * position;
    out.kept[0] = dot(view.clip_plane, position);
    out.color = color;
    return out;
}

@fragment
fn line_fragment(@location(0) color: vec3f) -> @location(0) vec4f {
    return vec4f(color, 1.0);
}
