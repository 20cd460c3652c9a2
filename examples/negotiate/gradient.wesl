import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::real::{real, real4};

struct Colors {
    top: real4,
    bottom: real4,
}

@group(0) @binding(0) var<uniform> colors: Colors;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    return vec4f(mix(colors.top, colors.bottom, real(in.uv.y)));
}
