import engine::color::for_display;
import engine::environment::linear_sampler;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};

@group(1) @binding(0) var source: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let texel = textureSampleLevel(source, linear_sampler, in.uv, 0.0);
    return vec4f(for_display(texel.rgb), texel.a);
}
