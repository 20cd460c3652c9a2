// One triangle that covers the viewport.

struct Fullscreen {
    @builtin(position) position: vec4f,
    // From (0, 0) at the viewport's top left to (1, 1).
    @location(0) uv: vec2f,
}

// The triangle lies on the far plane, which is 0 because depth is reversed.
fn fullscreen_vertex(vertex_index: u32) -> Fullscreen {
    let uv = vec2f(f32(vertex_index & 1u), f32(vertex_index >> 1u)) * 2.0;
    return Fullscreen(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

// For drawing into one layer or cube face, which the draw gives as its instance index.
struct FullscreenLayer {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat, either) layer: u32,
}

fn fullscreen_layer_vertex(vertex_index: u32, layer: u32) -> FullscreenLayer {
    let corner = fullscreen_vertex(vertex_index);
    return FullscreenLayer(corner.position, corner.uv, layer);
}
