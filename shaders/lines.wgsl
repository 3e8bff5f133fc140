// Draws unlit lines as ribbons that face the eye. Each line is one instance of six vertices, which form two triangles.
//
// build.rs joins this file to view.wgsl.

const LINE_WIDTH_METRES = 0.004;
// A distant line is widened so that it stays at least this wide on the screen.
const MIN_LINE_WIDTH_PIXELS = 2.0;

struct LineOutput {
    @builtin(position) clip: vec4f,
    @builtin(clip_distances) clip_distances: array<f32, 1>,
    @location(0) color: vec3f,
}

// `start` and `end` are in world space.
@vertex
fn line_vertex(
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    @location(2) color: vec3f,
    @builtin(vertex_index) corner: u32,
    @builtin(view_index) eye: u32,
) -> LineOutput {
    // Corners 0, 1 and 3 are at the start of the line, and 2, 4 and 5 at the end. Odd and even corners are on opposite
    // sides of the line.
    let endpoint = select(start, end, corner == 2 || corner > 3);
    let side = f32(corner & 1) - 0.5;

    let across = cross(end - start, endpoint - eye_position(eye));
    let unit_across = across / max(length(across), 1e-12);
    let min_width = MIN_LINE_WIDTH_PIXELS * picture_height_at(endpoint, eye) / view.height_pixels;
    let width = max(LINE_WIDTH_METRES, min_width);
    let position = vec4f(endpoint + unit_across * width * side, 1.0);

    var out: LineOutput;
    out.clip = view.eyes[eye].clip_from_world * position;
    out.clip_distances[0] = dot(view.clip_plane, position);
    out.color = color;
    return out;
}

@fragment
fn line_fragment(@location(0) color: vec3f) -> @location(0) vec4f {
    return vec4f(color, 1.0);
}
