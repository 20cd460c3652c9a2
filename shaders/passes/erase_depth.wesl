// Clears the depth within the scissor, which a render pass cannot do by itself.

import engine::fullscreen::fullscreen_vertex;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_vertex(index).position;
}
