// Colour grading as a pass of its own.

import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::picture::picture_at;
import package::table::graded;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let texel = picture_at(in.uv);
    return vec4f(graded(texel.rgb), texel.a);
}
