// The distances that GTAO searches, at half size, where its taps are cheaper and lie closer together.

import engine::camera::view_position;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::gbuffer::gbuffer_depth_at;
import engine::occlusion::NOTHING;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) u32 {
    let depth = gbuffer_depth_at(vec2u(in.position.xy) * 2u);
    return bitcast<u32>(select(NOTHING, -view_position(vec2f(0.5), depth).z, depth > 0.0));
}
